import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from support.command import REPOSITORY, findings, make_files, on_a_terminal, portfix, snapshot
from support.compilers import hipcc, nvcc, passing, tool
from support.emulated import block_of, launch
from support.toolkit import BOTH_WAVES, stand_in

KERNELS = sorted((REPOSITORY / "tests" / "recorded" / "kernels").glob("*.cu"))
PLAIN = "#include <cuda_runtime.h>\nvoid f(void* p) { cudaFree(p); }  // cudaMalloc\n"
RUNTIME = "portfix_compat/portfix/runtime.h"
BLOCKED = {
    "gemm.cuh": "#include <cudnn.h>\n",
    **{f"user{at}.cu": '#include "gemm.cuh"\n' for at in range(2)},
    "nested <b>.cu": "__global__ void a();\n__global__ void b() { a<<<1, 1>>>(); }\n",
    "cache.cu": "cudaGraphConditionalHandle loop;\n",
    "guess.cu": "bool fast(cudaDeviceProp gpu) { return gpu.major >= 8; }\n",
    "fine.cu": "__global__ void k();\nvoid f() { k << <1, 1 >> >(); } // </pre><script>alert(1)</script>\n",
}


def flags(folder):
    return shlex.split(portfix("flags", cwd=folder).out)


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda path: path.stem)
def test_a_plain_cuda_kernel_is_right_after_migrate_alone(tmp_path, kernel):
    path = Path(shutil.copy(kernel, tmp_path))
    result = portfix("migrate", cwd=tmp_path)
    assert result.status == 0, result.out
    assert "ptx" in kernel.stem or not re.search(r"PORTFIX_(SHFL|WARP|BALLOT|H[A-Z]|DP|V[A-Z])", path.read_text())
    passing(stand_in(tmp_path, "-fatbin", path, "-o", "code"))
    for arch in BOTH_WAVES:
        assert launch(tmp_path / "code", arch, block=block_of(path)) == kernel.with_suffix(".expected").read_text()


def test_nvidia_gets_the_same_ptx(tmp_path):
    kernels = [shutil.copy(path, tmp_path) for path in KERNELS if path.stem not in ("clamp", "old-forms")]
    lines = [f'#define probe probe{at}\n#include "{path}"\n#undef probe\n' for at, path in enumerate(kernels)]
    path = make_files(tmp_path, {"all.txt": "".join(lines)}) / "all.txt"
    before = passing(nvcc(path, arch="sm_90")).output
    portfix("migrate", cwd=tmp_path)
    assert passing(nvcc(path, arch="sm_90")).output == before


def test_the_headers_that_are_included_are_written_whole(tmp_path):
    make_files(tmp_path, {"a.cu": PLAIN + "#include <cublas_v2.h>\n"})
    assert portfix("migrate", "--vendor", cwd=tmp_path).status == 0
    assert "#define cudaMemset hipMemset" in (tmp_path / RUNTIME).read_text()
    assert "#define cublasSgemm(" in (tmp_path / RUNTIME).with_name("cublas.h").read_text()
    assert not (tmp_path / "portfix_compat" / "cufft.h").exists()


def test_the_dry_run_is_a_patch_for_the_same_result(tmp_path):
    tree = shutil.copytree(REPOSITORY / "examples" / "heat", tmp_path / "a")
    before = snapshot(tree)
    result = portfix("migrate", "--dry-run", cwd=tree)
    assert (result.status, snapshot(tree)) == (1, before)
    subprocess.run(["git", "apply"], input=result.raw, cwd=make_files(tmp_path / "b", before), check=True)
    portfix("migrate", cwd=tree)
    assert snapshot(tmp_path / "b") == snapshot(tree)
    assert findings(tree) == []


def test_a_second_run_picks_up_new_code_and_keeps_a_hand_edit(tmp_path):
    make_files(tmp_path, {"a.cu": PLAIN})
    portfix("migrate", "--vendor", cwd=tmp_path)
    edited = (
        (tmp_path / RUNTIME).read_text().replace("#define cudaFree hipFree", "#define cudaFree(p) (void)hipFree(p)")
    )
    more = "#include <cuda_fp16.h>\nvoid g(cudaEvent_t* e) { cudaEventCreate(e, 0); cudaDeviceReset(); }\n"
    make_files(tmp_path, {RUNTIME: edited, "a.cu": PLAIN + more})
    assert {item["rule"] for item in findings(tmp_path)} == {"stale-compat"}
    assert "Your edits are kept" in portfix("migrate", cwd=tmp_path).out
    assert (tmp_path / RUNTIME).read_text().startswith(edited)
    assert portfix("migrate", "--dry-run", cwd=tmp_path).status == 0
    passing(hipcc("hipcc-7.2", tmp_path / "a.cu", *flags(tmp_path)))


def test_a_header_of_the_projects_is_never_shadowed(tmp_path):
    files = {
        "inc/cuda.h": "#define MINE 1\n",
        "a.cu": "#include <cuda.h>\nint a = MINE;\n",
        "b/b.cu": "#include <cuda.h>\n",
    }
    make_files(tmp_path, files)
    portfix("migrate", cwd=tmp_path)
    passing(hipcc("hipcc-7.2", tmp_path / "a.cu", *flags(tmp_path), f"-I{tmp_path / 'inc'}"))


def test_no_include_makes_it_write_outside_its_folder(tmp_path):
    make_files(tmp_path / "tree", {"a.cu": '#include "cub/../../../evil.cuh"\n#include <cub/cub.cuh>\n'})
    portfix("migrate", "--vendor", cwd=tmp_path / "tree")
    assert {name.split("/")[1] for name in snapshot(tmp_path)} == {"a.cu", "portfix_compat"}


def test_tests_for_nvcc_are_decided(tmp_path):
    code = """
#ifndef __CUDA_ARCH__
#ifndef __CUDACC__
extern uint3 threadIdx;
#define __global__
#endif
#endif
#if !defined(__CUDACC__) && !defined(NO_STUBS)
inline float fminf(float a, float b) { return a < b ? a : b; }
#endif
#if defined(__NVCC__) && __cplusplus > 1
__global__ void k(float* p) { *p = fminf(threadIdx.x, 1); }
#endif
void f(int n) { float rows[n] = {0}; k<<<1, 1>>>(rows); }
"""
    path = make_files(tmp_path, {"a.cu": code}) / "a.cu"
    before = passing(nvcc(path)).output
    assert portfix("migrate", cwd=tmp_path).status == 0
    passing(hipcc("hipcc-7.2", path, *flags(tmp_path)))
    assert passing(nvcc(path)).output == before


def test_a_hipified_tree_is_repaired(tmp_path):
    for name in ("cuda_runtime_forms.cu", "cuda_libraries.cu"):
        source = REPOSITORY / "tests" / "cases" / name
        done = subprocess.run([tool("hipify-perl"), "-quiet-warnings", source], capture_output=True, check=True)
        path = make_files(tmp_path, {name: done.stdout}) / name
        assert not hipcc("hipcc-7.2", path, mode=("-fsyntax-only",)).ok
        portfix("migrate", cwd=tmp_path)
        passing(hipcc("hipcc-7.2", path, *flags(tmp_path), mode=("-fsyntax-only",)))


def test_a_pytorch_extension_that_knows_rocm_is_mended_in_its_sources(tmp_path):
    files = {
        "setup.py": "from torch.utils.cpp_extension import CUDAExtension\n",
        "k.cu": "#ifdef USE_ROCM\n#endif\n__device__ int f(int* p) { return __ldcs(p); }\n",
    }
    make_files(tmp_path, files)
    portfix("migrate", "--as-hip", cwd=tmp_path)
    assert "PORTFIX_LDCS" in (tmp_path / "k.cu").read_text()


def test_the_summary_begins_with_what_blocks_most(tmp_path):
    make_files(tmp_path, BLOCKED)
    result = portfix("migrate", cwd=tmp_path)
    assert result.status == 1
    assert result.out.startswith("No equivalent on AMD\n")
    assert re.findall(r"(?m)^ +(\d+) files?  ([\w -]+)", result.out) == [
        ("3", "NVIDIA"),
        ("1", "dynamic parallelism"),
        ("1", "unmapped APIs "),
    ]
    assert "Of 7 files, 5 are blocked by what has no equivalent.\n" in result.out
    assert not re.search("Nothing found|No finding", result.out)


def test_the_summary_names_the_switch_that_a_cause_stands_under(tmp_path):
    code = (
        "#ifndef K_H\n#define K_H\n#  ifdef CUDNN  // Optional.\n#include <cudnn.h>\n#endif\n#include <npp.h>\n#endif\n"
    )
    printed = portfix("migrate", cwd=make_files(tmp_path, {"k.cuh": code})).out
    assert "HIP has no `cudnn.h` (under `# ifdef CUDNN`)\n" in printed
    assert "HIP has no `npp.h`\n" in printed


def test_the_report_is_one_page_in_which_source_stays_text(tmp_path):
    make_files(tmp_path / "tree", BLOCKED)
    portfix("migrate", "tree", "--dry-run", "--report", "report.html", cwd=tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "<svg" in page
    assert "&lt;/pre&gt;&lt;script&gt;" in page
    assert "nested &lt;b&gt;.cu" in page
    assert not re.search(r"<script|<b>\.cu|\b(src|href)=", page)


def test_progress_shows_only_on_a_terminal(tmp_path):
    make_files(tmp_path, {"a.cu": PLAIN})
    assert "Migrating [" in on_a_terminal("migrate", "--dry-run", cwd=tmp_path).out
    assert "Migrating [" not in portfix("migrate", cwd=tmp_path).err


@pytest.mark.parametrize("command", [("flags",), ("migrate", "a.cu"), ("migrate", "none"), ("migrate", ".", "..")])
def test_a_wrong_tree_gets_one_line(tmp_path, command):
    result = portfix(*command, cwd=make_files(tmp_path, {"a.cu": PLAIN}))
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)


def test_a_report_replaces_only_a_report(tmp_path):
    before = snapshot(make_files(tmp_path, {"a.cu": PLAIN}))
    result = portfix("migrate", "--report", "a.cu", cwd=tmp_path)
    assert (result.status, snapshot(tmp_path)) == (2, before)
    assert [portfix("migrate", "--report", "r.html", cwd=tmp_path).status for _ in range(2)] == [0, 0]


def test_host_functions_that_only_cuda_has_give_what_nvcc_gives(tmp_path):
    code = """
#include <cstdio>
#include <initializer_list>
#ifdef __HIP__
#include <nvToolsExt.h>
void mark() {
  nvtxEventAttributes_t event = {0};
  event.version = NVTX_VERSION, event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.colorType = NVTX_COLOR_ARGB, event.message.ascii = "all";
  nvtxRangePushEx(&event);
}
#endif
int main() {
  for (double x : {-7.25, -1., -.999, -.5, -1e-9, 0., 1e-200, 0.01, 0.3, 0.5, 0.75, 0.9999999, 1., 1.5, 2., 1e9 + .25})
    for (double y : {rcbrt(x), normcdf(x), erfinv(x), erfcinv(x), normcdfinv(x), sinpi(x), cospi(x)})
      printf("%.17g\\n", y);
}
"""
    path = make_files(tmp_path, {"a.cu": code}) / "a.cu"
    subprocess.run([tool("nvcc"), path, "-o", "theirs"], cwd=tmp_path, check=True)
    portfix("migrate", cwd=tmp_path)
    passing(hipcc("hipcc-7.2", path, *flags(tmp_path), mode=("--cuda-host-only", "-c", "-o", tmp_path / "a.o")))
    subprocess.run([tool("g++"), "a.o", "-o", "ours"], cwd=tmp_path, check=True)
    ours, theirs = (list(map(float, subprocess.check_output(tmp_path / name).split())) for name in ("ours", "theirs"))
    assert ours == pytest.approx(theirs, rel=1e-13, abs=0, nan_ok=True)
