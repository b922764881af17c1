import random
import re
from itertools import product

import pytest
from portfix_codemods.preprocessor.cuda_arch_guard import CudaArchGuard
from support.command import apply_all, copy_case, findings, make_files, marked_lines
from support.compilers import amd_assembly, hipcc, host_compiler, nvcc, passing
from support.seeds import SEEDS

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
        (kernel('asm("mapa.shared::cluster.u32 %0, %1, 1;" : "=r"(a) : "r"(b));'), "mapa"),
        (kernel("wait();", '__device__ void wait() { asm("wgmma.fence.sync.aligned;"); }'), "wgmma"),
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
        kernel('asm("wgmma.fence.sync.aligned;");').replace("#endif", "#endif\n*out = 1;"),
        kernel("*out = 1;").replace(">= 800", "< 600"),
        "#if __CUDA_ARCH__ >= 700\n#define MAX_BLOCKS 32\n#else\n#define MAX_BLOCKS 16\n#endif\n",
    ],
)
def test_left_alone(code):
    assert run(CudaArchGuard, code).findings == []


def test_a_call_into_a_template_parameter_makes_the_fix_unsafe():
    (finding,) = run(CudaArchGuard, kernel("Kernel::run(out);", "template <class Kernel>")).findings
    assert "`Kernel`" in finding.fix.assumption


def test_only_the_architecture_term_is_widened():
    outcome = run(CudaArchGuard, kernel("*out = 1;").replace("800", "700 && defined(WITH_TRACE)"))
    assert "#if (__CUDA_ARCH__ >= 700 || defined(__HIP_DEVICE_COMPILE__)) && defined(WITH_TRACE)\n" in outcome.code


def test_a_threshold_that_cannot_be_seen_makes_the_fix_unsafe():
    (finding,) = run(CudaArchGuard, kernel("*out = 1;").replace("800", "OLDEST_GPU")).findings
    assert "OLDEST_GPU" in finding.fix.assumption


def random_condition(choose, depth=3):
    if depth == 0 or choose.random() < 0.3:
        bound = choose.choice((350, 600, 700, 800))
        arch = [f"__CUDA_ARCH__ {symbol} {bound}" for symbol in (">=", ">=", "<")] + [f"{bound} <= __CUDA_ARCH__"]
        return choose.choice([*arch, "defined(__CUDA_ARCH__)", "defined(A)", "defined A", "B", "!defined(C)", "B > 1"])
    parts = [random_condition(choose, depth - 1) for _ in range(choose.randint(2, 3))]
    parts = [choose.choice(("{}", "({})", "({})", "!({})")).format(part) for part in parts]
    return choose.choice((" && ", " || ", " and ")).join(parts)


def random_kernel(choose, number):
    tests = [
        f"#if {random_condition(choose)}",
        *(f"#elif {random_condition(choose)}" for _ in range(choose.randint(0, 2))),
    ]
    branches = (f"{test}\n*out = {at};\n" for at, test in enumerate(tests + ["#else"] * choose.randint(0, 1)))
    return f"__global__ void k{number}(int* out) {{\n{''.join(branches)}#endif\n}}\n"


@pytest.mark.parametrize("seed", SEEDS)
def test_amd_takes_the_branch_of_a_current_nvidia_gpu_under_every_setting(tmp_path, seed):
    choose = random.Random(seed)
    before = [random_kernel(choose, number) for number in range(300)]
    after = [run(CudaArchGuard, code).code for code in before]
    assert sum(old != new for old, new in zip(before, after, strict=True)) > 100
    make_files(tmp_path, {"before.cpp": "".join(before), "after.cpp": "".join(after)})

    def bodies(name, *defines):
        options = (f"-D{define}" for define in defines if define)
        return passing(host_compiler(tmp_path / name, "-E", "-P", *options)).output.split("__global__")[1:]

    for switches in product(("", "A"), ("", "B=1", "B=2"), ("", "C")):
        nvidia = bodies("before.cpp", "__CUDA_ARCH__=900", *switches)
        assert bodies("after.cpp", "__CUDA_ARCH__=900", *switches) == nvidia
        assert bodies("after.cpp", *switches) == bodies("before.cpp", *switches)
        amd = bodies("after.cpp", "__HIP__", "__HIP_DEVICE_COMPILE__", *switches)
        for old, new, ours, theirs in zip(before, after, amd, nvidia, strict=True):
            # A test that is left alone may give AMD code for old GPUs where NVIDIA has none.
            assert ours == theirs or (old == new and "*out" not in theirs.partition("{")[2]), new
