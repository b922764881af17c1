"""CUDA code sees none of HIP's macros, ROCm's headers see them all, and the order of includes changes neither."""

import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from support.command import CASES, REPOSITORY, copy_case, findings, make_files, portfix
from support.compilers import TOOLCHAINS, hipcc, host_compiler, passing, tool
from support.toolkit import printed, stand_in, variables

from portfix.toolkit import dialect, hip_macros, scripts
from portfix.toolkit.nvcc.clang import header_options
from portfix.toolkit.sources import HELPERS, assembled

ROCM = TOOLCHAINS.parent / "root-7.2" / "include"
PYTORCH = TOOLCHAINS.parent / "rocm-torch" / "torch" / "include"
NONE_IS_DEFINED = "".join(f"#ifdef {name}\n#error {name}\n#endif\n" for name in hip_macros.hidden())
FOR_ANY_COMPILER = ("cuda_runtime.h", "cuda.h", "cuda_fp16.h", "cublas_v2.h", "cusparse.h", "curand.h", "cuComplex.h")
OF_ROCM = ("hip/hip_runtime.h", "hip/hip_fp16.h", "hipblas/hipblas.h")
FOR_HIP = (
    *("thrust/scan.h", "thrust/system/cuda/execution_policy.h", "cub/cub.cuh", "rocprim/rocprim.hpp", "cuda/atomic"),
    *("cuda/pipeline", "cooperative_groups.h", "cuda_bf16.h", "curand_kernel.h", "mma.h"),
)


def including(headers):
    return "".join(f"#include <{header}>\n" for header in headers)


@pytest.mark.parametrize("source", ["k.cu", "k.cpp", "k.c"])
def test_no_source_sees_them_before_or_after_an_include(tmp_path, source):
    headers = [*FOR_ANY_COMPILER, "thrust/complex.h"] if source == "k.cu" else FOR_ANY_COMPILER
    text = NONE_IS_DEFINED + "".join(including([header]) + NONE_IS_DEFINED for header in headers)
    passing(stand_in(make_files(tmp_path, {source: text}), "-c", source))


def test_a_projects_macros_with_short_names_break_no_header(tmp_path):
    headers = ("cuda_runtime.h", "cuda_fp16.h", "cuda_bf16.h", "cooperative_groups.h", "mma.h", "cuda/atomic")
    code = "#define C 5\n#define _Float16 __half\n" + including(headers)
    code += 'static_assert(C + D + N + V == 14, "");\n'
    macros = ("-DD=2", "-DN=3", "-DV=4")
    passing(stand_in(make_files(tmp_path, {"k.cu": code}), *macros, "-ptx", "k.cu", archs=["gfx942"]))


@pytest.mark.parametrize("compiler", ["hipcc-6.4", "hipcc-7.2"])
@pytest.mark.parametrize("gpu", ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"])
def test_the_table_has_what_the_compiler_defines(compiler, gpu):
    mode = ("--cuda-device-only", "-nogpuinc", "-E", "-dM")
    defined = passing(hipcc(compiler, os.devnull, arch=gpu, mode=mode)).output
    telling = set(re.findall(r"#define (__(?:gfx|GFX|AMDGCN_WAVE|HIPCC|HIP_DEVICE|HIP_PLATFORM)\w+)", defined))
    assert f"__{gpu}__" in telling
    assert telling <= set(hip_macros.hidden())


def test_the_table_has_each_header_of_pytorch_that_tests_one():
    tool("hipcc-7.2")
    test = rf"^\s*#\s*(el)?if.*\b({'|'.join(hip_macros.hidden())})\b"
    command = ["grep", "-rlE", "--exclude-dir=test", test, "ATen", "c10", "caffe2", "torch"]
    testing = subprocess.run(command, cwd=PYTORCH, capture_output=True, text=True, check=True).stdout.split()
    # This one is the text of a kernel, in a string.
    testing = {name for name in testing if "reduction_template" not in name}
    assert testing <= dialect.pytorch_templates(["torch/extension.h"]).keys()


def test_a_helper_in_the_users_tree_tests_the_note_beside_a_hidden_macro():
    # The toolkit reads its own copy of some first, and gives what the last two give.
    settled = {path.name for path in (scripts.installed() / "portfix").iterdir()}
    settled |= {"portfix_wave_size.h", "portfix_math_constants.h"}
    tests = []
    for helper in HELPERS.glob("*.h"):
        if helper.name not in settled:
            tests += re.findall(r"(?m)^#(?:el)?if.*", assembled(helper).replace("\\\n", ""))
    assert any("__HIDDEN" in test for test in tests)
    for test in tests:
        words = set(re.findall(r"\w+", test))
        assert {f"__HIDDEN{name}" for name in words.intersection(hip_macros.hidden())} <= words, test


def code_by_header(preprocessed):
    """The words that each header of ROCm's and of the toolkit's has come to."""
    code = defaultdict(list)
    header = ""
    for line in preprocessed.splitlines():
        marker = re.match(r'# \d+ "(.*)"', line)
        if marker:
            header = marker[1]
        elif not line.startswith("#"):
            code[header] += line.split()
    wanted = re.compile(r"/(portfix|rocprim|hipcub|thrust|rocrand|hipblas)/[\w/.]+$")
    found = defaultdict(list)
    for header, words in code.items():
        path = Path(header).resolve().as_posix()
        # hipCUB itself asks there whether Thrust came first.
        if words and wanted.search(path) and not path.endswith("iterator/iterator_category.hpp"):
            # The text of `assert` names the header by the path that led to it.
            found[path] += [re.sub(r'"/[^"]*"', "", word) for word in words]
    return {path: sorted(words) for path, words in found.items()}


def toolkit_options(folder, is_copied):
    if not is_copied:
        return header_options(scripts.installed())
    portfix("migrate", "--all-names", "--select", "stale-compat", cwd=folder)
    return header_options(folder / "portfix_compat")


@pytest.mark.parametrize(("source", "is_copied"), [("k.cu", False), ("k.cu", True), ("k.cpp", False)])
def test_the_order_of_includes_changes_no_header(tmp_path, source, is_copied):
    headers = [*FOR_ANY_COMPILER, *OF_ROCM]
    if source == "k.cu":
        headers += FOR_HIP
    uses = "auto policy = thrust::cuda::par;\n" if source == "k.cu" else ""
    options = toolkit_options(make_files(tmp_path, {source: including(headers) + uses}), is_copied)
    from_rocm = headers.index(OF_ROCM[0])
    orders = (headers, headers[::-1], headers[from_rocm + 2 :] + headers[: from_rocm + 2])
    results = []
    for order in orders:
        path = make_files(tmp_path, {source: including(order) + NONE_IS_DEFINED}) / source
        if source == "k.cu":
            done = hipcc("hipcc-7.2", path, *options, mode=("--cuda-device-only", "-E", "-o", tmp_path / "k.i"))
        else:
            done = host_compiler(path, *options[:3], f"-isystem{ROCM}", "-E", "-o", tmp_path / "k.i")
        passing(done)
        results.append(code_by_header((tmp_path / "k.i").read_text()))
    assert len(results[0]) > 10
    for other in results[1:]:
        assert [path for path in results[0].keys() | other.keys() if results[0].get(path) != other.get(path)] == []
    of_rocm = [words for path, words in results[0].items() if "/rocprim/" in path]
    assert not any(word.startswith("portfix_attribute") for words in of_rocm for word in words)


@pytest.mark.parametrize("header", ["thrust/system/hip/detail/scan.h", "rocprim/device/device_scan.hpp"])
def test_rocprim_sees_the_real_gpu_behind_a_header_that_is_seldom_included(tmp_path, header):
    make_files(tmp_path, {"k.cu": including([header])})
    done = stand_in(tmp_path, "-E", "k.cu", archs=["gfx942"])
    assert "hipDeviceGetAttribute(&warp_size_attribute" in done.output


def test_a_host_source_can_include_rocms_headers(tmp_path):
    code = including(["hipblas/hipblas.h", "cuda_runtime.h", "hip/hip_bfloat16.h"]) + NONE_IS_DEFINED
    passing(stand_in(make_files(tmp_path, {"k.cpp": code}), "-c", "k.cpp"))


def test_a_scan_is_right_in_a_folder_with_all_names(tmp_path):
    copy_case("thrust_scan.cu", tmp_path)
    portfix("migrate", "--all-names", cwd=tmp_path)
    built = portfix("build", "--", "nvcc", "thrust_scan.cu", cwd=tmp_path, env={**os.environ, **variables()})
    assert built.status == 0, built.err
    assert printed(tmp_path / "a.out") == "499500"


WARP_CODE = "__device__ int next(int v) { return __shfl_down_sync(~0u, v, 1); }\n"
HAZARDS = {
    "a size by any name": "#ifdef __HIP__\nconstexpr int kGroup = 64;\n#else\nconstexpr int kGroup = 32;\n#endif\n",
    "the else": "#ifndef __HIP__\n#define LANE(x) (x & 31)\n#else\n#define LANE(x) (x & 0x3f)\n#endif\n",
    "one more step": "__device__ int f(int v) {\n#if defined(__HIP__)\nv += __shfl_xor(v, 32);\n#endif\nreturn v; }\n",
    "a builtin": "#ifdef __HIP__\n#define LANE __lane_id()\n#else\n#define LANE (threadIdx.x % 32)\n#endif\n",
    "a switch of its own": "#ifdef __HIP__\n#define ON_AMD\n#endif\n#ifdef ON_AMD\n#define WAVE 64\n#endif\n",
    "the pass": "#ifdef __HIP__\n#if __HIP_DEVICE_COMPILE__\n#define ON_GPU 1\n#endif\n#endif\n",
}
HARMLESS = {
    "a hidden macro": "#ifdef __HIP_PLATFORM_AMD__\n#define WARP 64\n#else\n#define WARP 32\n#endif\n",
    "a switch that nothing sets": "#ifdef USE_ROCM\n#define WARP 64\n#else\n#define WARP 32\n#endif\n",
    "no mask": "#ifdef __HIP__\n#define X(v) __shfl_xor(v, 1, 32)\n"
    "#else\n#define X(v) __shfl_xor_sync(~0u, v, 1)\n#endif\n",
    "a fix": '__device__ int id() { int l; asm("mov.u32 %0, %%laneid;" : "=r"(l));\n'
    'asm("bfe.u32 %0, %0, 63, 1;" : "+r"(l));\nreturn l; }\n',
}


def migrated(folder, files, *options):
    """With the rule's findings left in it."""
    portfix("migrate", "--ignore", "own-amd-branch", *options, cwd=make_files(folder, files))
    return folder


def test_a_branch_for_the_wave_is_reported_and_fixed_and_no_other(tmp_path):
    cases = {f"{name.replace(' ', '_')}.cu": text + WARP_CODE for name, text in (HAZARDS | HARMLESS).items()}
    cases["tuning.cu"] = "#ifdef __HIP__\n#define TILE 64\n#else\n#define TILE 32\n#endif\n"
    found = [(item["rule"], item["path"]) for item in findings(migrated(tmp_path, cases))]
    assert sorted(found) == sorted(("own-amd-branch", f"{name.replace(' ', '_')}.cu") for name in HAZARDS)
    portfix("apply", cwd=tmp_path)
    assert findings(tmp_path) == []


def test_use_rocm_is_set_in_a_pytorch_extension(tmp_path):
    script = 'from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension("k", ["k.cu"])\n'
    migrated(tmp_path, {"setup.py": script, "k.cu": HARMLESS["a switch that nothing sets"]})
    assert [item["rule"] for item in findings(tmp_path)] == ["own-amd-branch"]


def test_an_older_folder_is_known_to_show_them(tmp_path):
    migrated(tmp_path, {"k.cu": HARMLESS["a hidden macro"]}, "--vendor")
    entry = tmp_path / "portfix_compat" / "portfix" / "implicit.h"
    entry.write_text(entry.read_text().replace('#include "hidden_macros.h"\n', ""))
    (found,) = findings(tmp_path)
    assert (found["rule"], found["fix"]) == ("own-amd-branch", None)
    assert "migrate` again" in found["advice"]


def test_an_editors_stubs_are_hidden_anew(tmp_path):
    stubs = "#if !defined(__CUDA_ARCH__) && !defined(__HIPCC__)\nextern uint3 threadIdx;\n#endif\n"
    assert "&& !defined(__HIP__)" in (migrated(tmp_path, {"k.cu": stubs}) / "k.cu").read_text()


@pytest.mark.parametrize(
    ("test", "is_translated"),
    [(">= 890", True), ("== 860", True), ("< 750", True), ("< 530", True), (">= 900", False)],
)
def test_ptx_is_translated_for_each_capability_that_can_be_asked_for(tmp_path, test, is_translated):
    code = f"__device__ void f(int& x) {{\n#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ {test}\n"
    code += '  asm("brev.b32 %0, %0;" : "+r"(x));\n#endif\n}\n'
    assert ("portfix::" in (migrated(tmp_path, {"k.cu": code}) / "k.cu").read_text()) == is_translated
    assert findings(tmp_path) == []


@pytest.mark.parametrize("compiler", ["hipcc-6.4", "hipcc-7.2"])
def test_a_projects_own_functions_for_old_gpus_collide_with_none(tmp_path, compiler):
    arrays = f"-I{REPOSITORY}/tests/recorded/programs"
    passing(stand_in(tmp_path, "-arch=sm_50", arrays, CASES / "polyfills.cu", "-o", "app", compiler=compiler))
    assert printed(tmp_path / "app") == f"sum: 32\nout: 64 {64 * 5} 4 63 {sum(range(32, 64))} 64"
