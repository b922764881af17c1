"""A PyTorch extension builds on ROCm: with the toolkit after `migrate`, and through hipify after `apply`."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support.command import REPOSITORY, findings, in_this_process, make_files, portfix, snapshot
from support.compilers import TOOLCHAINS, tool
from support.emulated import RUNTIME, emulated

SETUP = """from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CUDAExtension

assert CUDA_HOME is not None
flags = {"nvcc": ["--use_fast_math", "-gencode", "arch=compute_80,code=sm_80", "-U__CUDA_NO_HALF_OPERATORS__"]}
setup(
    name="sums",
    ext_modules=[CUDAExtension("sums", ["cudaops/k.cu"], extra_compile_args=flags)],
    cmdclass={"build_ext": BuildExtension},
)
"""
KERNEL = r"""
#include <ATen/cuda/DeviceUtils.cuh>
#include <c10/util/Half.h>
#include <cuda_fp8.h>
#include <mma.h>
#  include "seven.inl"
__global__ void sum(int* out, const c10::Half* half) {
  int total = threadIdx.x;
  for (int step = C10_WARP_SIZE / 2; step; step /= 2) total += WARP_SHFL_XOR(total, step);
  constexpr int at = std::min(0, 1);
  if (threadIdx.x == 63) out[at] = total + seven() + int(float(__ldg(half)));
}
extern "C" int second_warp() {
  int* out;
  cudaMallocManaged(&out, 8), out[1] = 0;
  sum<<<1, 64>>>(out, reinterpret_cast<c10::Half*>(out + 1));
  return cudaDeviceSynchronize(), *out;
}
"""
LOADER = r"""import torch.utils.cpp_extension


def build(folder):
    return torch.utils.cpp_extension.load_inline(
        "late", "", "#include <cuda_fp8.h>\n__global__ void k() { __syncwarp(); }",
        extra_cuda_cflags=["--expt-relaxed-constexpr"], build_directory=folder, is_python_module=False,
        no_implicit_headers=True,
    )
"""


def on_rocm(folder, *arguments):
    environment = {
        **os.environ,
        "PYTHONPATH": str(TOOLCHAINS.parent / "rocm-torch"),
        "HIPCC": tool("hipcc-7.2"),
        "ROCM_HOME": str(TOOLCHAINS.parent / "root-7.2"),
        "LIBRARY_PATH": str(RUNTIME),
        "LD_LIBRARY_PATH": f"{RUNTIME}:{TOOLCHAINS.parent}/rocm-torch/torch/lib",
        "PYTORCH_ROCM_ARCH": "gfx942",
    }
    return subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.usefixtures("overlay")
def test_an_extension_is_built_as_cuda_and_agrees_with_pytorch_on_the_warp(tmp_path):
    files = {"setup.py": SETUP, "cudaops/k.cu": KERNEL, "cudaops/seven.inl": "__device__ int seven() { return 7; }\n"}
    make_files(tmp_path, files)
    assert "AssertionError" in on_rocm(tmp_path, "setup.py", "build_ext").stderr
    assert portfix("migrate", cwd=tmp_path).status == 0
    assert (tmp_path / "cudaops/k.cu").read_text() == KERNEL
    before = snapshot(tmp_path)
    assert (portfix("migrate", cwd=tmp_path).status, snapshot(tmp_path), findings(tmp_path)) == (0, before, [])
    built = on_rocm(tmp_path, "setup.py", "build_ext", "--inplace")
    assert built.returncode == 0, built.stdout + built.stderr
    (library,) = tmp_path.glob("sums*.so")
    call = f"import ctypes; print(ctypes.CDLL({str(library)!r}, 1).second_warp())"
    paths = f"LD_LIBRARY_PATH={RUNTIME}:{TOOLCHAINS.parent}/rocm-torch/torch/lib"
    done = emulated("env", paths, sys.executable, "-c", call, arch="gfx942")
    assert done.stdout == f"{sum(range(32, 64)) + 7}\n", done.stderr


def test_only_the_migrated_file_compiles_with_the_toolkit_at_run_time(tmp_path):
    make_files(tmp_path, {"ops/loader.py": LOADER, "ops/k.cu": ""})
    portfix("migrate", cwd=tmp_path)
    program = "import ops.loader, torch.utils.cpp_extension as e; ops.loader.build('.'); print(e.CUDA_HOME)"
    done = on_rocm(tmp_path, "-c", program)
    assert done.stdout.endswith("None\n"), done.stdout + done.stderr
    assert (tmp_path / "late.so").exists()


PLAIN_SETUP = """from setuptools import setup
from torch.utils.cpp_extension import CUDAExtension
setup(name="e", version="1", packages=["ops"], ext_modules=[CUDAExtension("e", ["k.cu"])])
"""
PLAIN_KERNEL = "#include <cuda_runtime.h>\n__global__ void k(float* p) { p[threadIdx.x] *= 2; }\n"
WITH_PTX = '__device__ void f(int& x) { asm("brev.b32 %0, %0;" : "+r"(x)); }\n'
PLAIN_LOADER = 'from torch.utils.cpp_extension import load\nk = lambda: load("k", ["k.cu"])\n'


@pytest.mark.parametrize("script", [{"setup.py": PLAIN_SETUP}, {"ops.py": PLAIN_LOADER}], ids=["setup", "load"])
def test_an_extension_that_needs_only_hipify_gets_no_hook(tmp_path, script):
    before = snapshot(make_files(tmp_path, {**script, "k.cu": PLAIN_KERNEL}))
    result = in_this_process("migrate", cwd=tmp_path)
    assert (result.status, snapshot(tmp_path)) == (0, before)
    assert "needs nothing beyond PyTorch's own hipify" in result.out
    in_this_process("migrate", "--as-cuda", cwd=tmp_path)
    assert "portfix toolkit" in (tmp_path / next(iter(script))).read_text()


@pytest.mark.parametrize(
    ("name", "script", "code"),
    [
        ("setup.py", PLAIN_SETUP, "__device__ int sum(int v) { return v + __shfl_down(v, 16); }"),
        ("setup.py", PLAIN_SETUP, "__device__ void sum(volatile int* s, int t) { s[t] += s[t + 1]; }"),
        ("setup.py", PLAIN_SETUP, "#include <cuda_fp8.h>"),
        ("setup.py", PLAIN_SETUP.replace('["k.cu"]', '["k.cu"], extra_compile_args={"nvcc": ["--threads=8"]}'), ""),
        ("setup.py", PLAIN_SETUP + 'open(torch.utils.cpp_extension.CUDA_HOME + "/version.txt")\n', ""),
        ("ops.py", PLAIN_LOADER, "#include <cuda_fp8.h>"),
    ],
    ids=["shuffle", "lockstep", "header", "option", "toolkit", "header under load"],
)
def test_one_that_needs_more_is_hooked(tmp_path, name, script, code):
    in_this_process("migrate", cwd=make_files(tmp_path, {name: script, "k.cu": f"{PLAIN_KERNEL}{code}\n"}))
    assert "portfix toolkit" in (tmp_path / name).read_text()


@pytest.mark.parametrize("place", ["--external", "--vendor"])
def test_an_sdist_and_a_package_without_the_tree_work_on_rocm(tmp_path, monkeypatch, place):
    loader = "from torch.utils.cpp_extension import CUDA_HOME, load\nprint(CUDA_HOME)\n"
    tree = make_files(tmp_path / "tree", {"setup.py": PLAIN_SETUP, "k.cu": WITH_PTX, "ops/__init__.py": loader})
    portfix("migrate", place, cwd=tree)
    on_rocm(tree, "setup.py", "sdist")
    subprocess.run(["tar", "-xf", tree / "dist" / "e-1.tar.gz", "-C", tmp_path], check=True)
    assert (tmp_path / "e-1" / "portfix_asm.h").exists()
    shutil.copytree(tree / "ops", tmp_path / "site" / "ops")
    assert os.path.exists(on_rocm(tmp_path / "site", "-c", "import ops").stdout.splitlines()[-1] + "/bin/nvcc")
    folders = [folder for folder in os.get_exec_path() if not shutil.which("portfix", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    without_portfix = on_rocm(tmp_path / "e-1", "setup.py", "--version")
    if place == "--vendor":
        assert without_portfix.stdout.endswith("1\n"), without_portfix.stderr
    else:
        assert ["needs portfix on PATH" in line for line in without_portfix.stderr.splitlines()] == [True]


def test_the_wheel_of_a_package_that_compiles_when_it_is_imported_has_the_helpers(tmp_path):
    script = 'from setuptools import setup\nsetup(name="e", packages=["ops"], package_data={"ops": ["src/*.cu"]})\n'
    make_files(tmp_path, {"setup.py": script, "ops/__init__.py": PLAIN_LOADER, "ops/src/k.cu": WITH_PTX})
    in_this_process("migrate", cwd=tmp_path)
    assert in_this_process("migrate", "--dry-run", cwd=tmp_path).raw == b""
    on_rocm(tmp_path, "setup.py", "bdist_wheel")
    (wheel,) = tmp_path.glob("dist/*.whl")
    assert "ops/src/portfix_asm.h" in zipfile.ZipFile(wheel).namelist()


def test_an_extension_that_knows_rocm_keeps_hipify(tmp_path):
    make_files(tmp_path, {"setup.py": SETUP, "cudaops/k.cu": "#ifdef USE_ROCM\nint amd;\n#endif\n"})
    assert "compiled as HIP" in portfix("migrate", "--as-hip", cwd=tmp_path).out
    assert "portfix" not in (tmp_path / "setup.py").read_text()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("#include <cub/cub.cuh>\ncub::DoubleBuffer<int> keys;", "does not rename `cub::DoubleBuffer`"),
        ('#include "seven.inl"', "leaves `seven.inl` behind"),
        ('#if 1\n#  include "own.h"\n#endif', "does not follow this include"),
        ("cudaGraphConditionalHandle loop;", "does not rename `cudaGraphConditionalHandle`"),
    ],
)
def test_what_hipify_leaves_is_reported(tmp_path, code, message):
    script = 'from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension("k", ["cudaops/k.cu"])\n'
    make_files(tmp_path, {"setup.py": script, "cudaops/k.cu": code, "cudaops/seven.inl": ""})
    make_files(tmp_path, {"cudaops/own.h": "void launch(cudaStream_t);"})
    assert [message in item["message"] for item in findings(tmp_path)] == [True]


def test_two_sources_that_hipify_gives_one_name_are_kept_apart(tmp_path):
    script = "from torch.utils.cpp_extension import CUDAExtension as E\n"
    script += 'print(sorted(E("k", ["k.cpp", "k_cuda.cu"]).sources))\n'  # PyTorch passes them through a set.
    make_files(tmp_path, {"setup.py": script, "k.cpp": "#include <cuda.h>\n", "k_cuda.cu": "#include <cuda.h>\n"})
    assert ["objects collide" in item["message"] for item in findings(tmp_path)] == [True]
    assert on_rocm(tmp_path, "setup.py").stdout.splitlines()[-1].count("'k_hip.") == 2
    portfix("apply", cwd=tmp_path)
    assert findings(tmp_path) == []
    assert on_rocm(tmp_path, "setup.py").stdout.splitlines()[-1] == "['k_hip.cpp', 'k_rocm.hip']"


def test_one_run_reports_all_that_stops_the_script_and_it_then_gets_to_its_end(tmp_path):
    script = """from torch.utils.cpp_extension import CUDA_HOME, CUDAExtension
flags = ["--threads=8"]
if CUDA_HOME is not None:
    release = (12, 4)
if release >= (11, 8):
    flags.append("-gencode=arch=compute_90,code=sm_90")
if CUDA_HOME is None:
    raise RuntimeError("no toolkit")
module = CUDAExtension("k", ["k.cu"], extra_compile_args={"nvcc": flags}, extra_link_args=["-lcuda"])
print(flags, module.extra_link_args)
"""
    make_files(tmp_path, {"setup.py": script, "k.cu": ""})
    assert "NameError" in on_rocm(tmp_path, "setup.py").stderr
    rules = {item["rule"] for item in findings(tmp_path)}
    assert rules == {"nvcc-only-option", "unset-on-rocm", "cuda-home-gate", "cuda-library"}
    portfix("apply", "--unsafe-fixes", cwd=tmp_path)
    done = on_rocm(tmp_path, "setup.py")
    assert done.stdout.endswith("[] ['-lamdhip64']\n"), done.stderr


def test_the_names_that_hipify_renames_are_those_of_its_source(tmp_path):
    tool("torch-hipify")
    subprocess.run([sys.executable, REPOSITORY / "tools/names/torch_hipify.py", TOOLCHAINS, tmp_path / "t"], check=True)
    assert (tmp_path / "t").read_text() == (REPOSITORY / "codemods/tables/torch_hipify.toml").read_text()


def test_verify_goes_through_hipify_and_leaves_its_earlier_output_alone(tmp_path):
    script = 'from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension("k", ["k.cu", "bad.cu"])\n'
    files = {
        "setup.py": script,
        "k.cu": '#include "own.h"\n#include <algorithm>\nconstexpr int n = std::min(2, 3);\n',
        "own.h": "#include <cuda_runtime.h>\n#include <c10/macros/Export.h>\nvoid launch(cudaStream_t);\n",
        "own_hip.h": "// !!! This is a file automatically generated by hipify!!!\n",
        "bad.cu": "__global__ void k() {}\n#ifndef __HIP_DEVICE_COMPILE__\nint on_the_host = nothing;\n#endif\n",
    }
    before = snapshot(make_files(tmp_path, files))
    options = ("--compiler", tool("hipcc-7.2"), "--arch", "gfx942", "--output-format", "json")
    rows = json.loads(on_rocm(tmp_path, "-m", "portfix", "verify", *options).stdout)
    assert {row["path"]: row["status"] for row in rows} == {"k.cu": "fixed", "bad.cu": "unverified"}
    assert [(error["path"], error["line"]) for row in rows for error in row["errors"]] == [("bad.cu", 3)]
    assert snapshot(tmp_path) == before
