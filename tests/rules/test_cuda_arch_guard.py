import re

import pytest
from portfix_codemods.preprocessor.cuda_arch_guard import CudaArchGuard
from support.command import apply_all, copy_case, findings, marked_lines
from support.compilers import amd_assembly, hipcc, nvcc, passing

from portfix.testing import run


def stored_numbers(path):
    return {int(number, 16) for number in re.findall(r"v_mov_b32\w* v\d+, (0x\w+)", amd_assembly("hipcc-6.4", path))}


def test_vanished_kernels_come_back_and_nvidia_is_unaffected(tmp_path):
    path = copy_case("cuda_arch_guard.cu", tmp_path)
    found = findings(tmp_path)
    assert {item["line"] for item in found} == marked_lines(path)
    assert {item["line"] for item in found if item["fix"]["safety"] == "unsafe"} == marked_lines(path, ", unsafe")
    wanted = set(range(1101, 1107))
    assert stored_numbers(path) & {*wanted, 2201} == {2201}
    ptx = passing(nvcc(path, "-DNDEBUG")).output
    apply_all(tmp_path)
    assert stored_numbers(path) >= {*wanted, 2201}
    passing(hipcc("hipcc-7.2", path))
    assert passing(nvcc(path, "-DNDEBUG")).output == ptx


def kernel(body, before=""):
    return f"{before}\n__global__ void k(float* out) {{\n#if __CUDA_ARCH__ >= 800\n{body}\n#endif\n}}\n"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (kernel("nvcuda::wmma::fill_fragment(f, 0.f);"), "`nvcuda`"),
        (kernel('asm("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(a) : "r"(b));'), "ldmatrix"),
        (kernel("wait();", '__device__ void wait() { asm("cp.async.wait_all;"); }'), "cp.async"),
        (kernel("*out = __CUDA_ARCH__;"), "`__CUDA_ARCH__`"),
        (kernel("fast();", "#ifndef __HIPCC__\n__device__ void fast() {}\n#endif"), "`fast`"),
        (kernel("*out = FAST;", "#ifdef __NVCC__\n#define FAST 1\n#endif"), "`FAST`"),
        (kernel("*out = 1;", "#define FAST (__CUDA_ARCH__ > 0)").replace("__CUDA_ARCH__ >= 800", "FAST"), "`FAST`"),
        (
            "#if __CUDA_ARCH__ > 0\n#define FAST 1\n#endif"
            + kernel("*out = 1;").replace("__CUDA_ARCH__ >= 800", "FAST"),
            "`FAST`",
        ),
        (kernel("child<<<1, 1>>>();"), "a launch from the device"),
        (kernel("__pipeline_commit();\n#else\n(void)out; assert(0);"), "`__pipeline_commit`"),
        (
            {
                "kernel.cu": kernel("fast();", '#include "a.h"'),
                "a.h": "#if __CUDA_ARCH__ >= 800\n__device__ void fast() {}\n#endif\n",
            },
            "a.h",
        ),
    ],
)
def test_a_body_that_stays_empty_is_an_error(code, cause):
    (finding,) = run(CudaArchGuard, code).findings
    assert (finding.severity, finding.fix) == ("error", None)
    assert cause in finding.advice


@pytest.mark.parametrize(
    "code",
    [
        kernel("*out = 1;").replace("800", "800 || defined(USE_ROCM)"),
        kernel("*out = 1;", "#ifdef __HIPCC__\n#define __CUDA_ARCH__ 1300\n#endif"),
        "#ifdef __NVCC__\n" + kernel("*out = 1;") + "#endif\n",
        kernel('asm("griddepcontrol.wait;");').replace("#endif", "#endif\n*out = 1;"),
        kernel("*out = 1;").replace(">= 800", "< 600"),
        "#if __CUDA_ARCH__ >= 700\n#define MAX_BLOCKS 32\n#else\n#define MAX_BLOCKS 16\n#endif\n",
    ],
)
def test_left_alone(code):
    assert run(CudaArchGuard, code).findings == []


def test_a_call_into_a_template_parameter_makes_the_fix_unsafe():
    (finding,) = run(CudaArchGuard, kernel("Kernel::run(out);", "template <class Kernel>")).findings
    assert "`Kernel`" in finding.fix.assumption
