"""The rules about platform macros, versions and headers."""

import re
import subprocess

import pytest
from support.command import REPOSITORY, apply_all, make_files
from support.compilers import ROCM, hipcc, host_compiler, nvcc, passing, tool

from portfix.engine.registry import Registry
from portfix.testing import run

RULE = Registry.installed().named
CONSTANTS = REPOSITORY / "portfix/toolkit/include/helpers" / "portfix_math_constants.h"


def versioned(text):
    return re.sub(r"\b(MAJOR|MINOR|PATCH)\b", r"HIP_VERSION_\1", text) + "\n"


@pytest.mark.parametrize(
    ("condition", "meant"),
    [
        ("MAJOR >= 6 && MINOR >= 2", "V >= 602"),
        ("(MAJOR >= 6) and (MINOR > 2)", "V > 602"),
        ("2 <= MINOR && 6 <= MAJOR", "V >= 602"),
        ("MAJOR > 5 && MINOR >= 2", "V >= 602"),
        ("defined(MAJOR) && MAJOR >= 6 && \\\n  MINOR >= 2", "V >= 602"),
        ("!(MAJOR >= 6 && MINOR >= 2)", "V < 602"),
        ("MAJOR <= 6 && MINOR < 2", "V < 602"),
        ("MAJOR < 6 || MINOR < 2", "V < 602"),
        ("MAJOR > 6 || MINOR >= 2", "V >= 602"),
        ("MAJOR >= 7 || MINOR >= 2", "V >= 602"),
        ("MAJOR >= 5 && MINOR >= 7 && MAJOR <= 7 && MINOR <= 1", "V >= 507 && V <= 701"),
    ],
)
def test_fixed_version_test_is_right_on_every_release(tmp_path, condition, meant):
    def is_right(condition):
        releases = [(major, minor) for major in range(5, 9) for minor in range(9)]
        code = "".join(
            f"#define MAJOR {major}\n#define MINOR {minor}\n#define V {major * 100 + minor}\n"
            f"#if ({condition}) != ({meant})\n#error\n#endif\n#undef MAJOR\n#undef MINOR\n#undef V\n"
            for major, minor in releases
        )
        return host_compiler(make_files(tmp_path, {"v.cpp": versioned(code)}) / "v.cpp", "-E").ok

    fixed = run(RULE("hip-version-major-minor"), versioned(f"#if {condition}\n#endif")).code
    assert not is_right(condition)
    assert is_right(fixed.removeprefix("#if ").removesuffix("\n#endif\n"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "#if MAJOR >= 6\n#if MINOR >= 2\n#endif\n#endif",
            "#if MAJOR >= 6\n#if (MAJOR > 6 || MINOR >= 2)\n#endif\n#endif",
        ),
        (
            "#define SINCE(a, b) (MAJOR >= (a) && MINOR >= (b))",
            "#define SINCE(a, b) (MAJOR >= (a) && (MAJOR > (a) || MINOR >= (b)))",
        ),
        (
            "void f() { if (MAJOR >= 6 && MINOR >= 2) g(); }",
            "void f() { if (MAJOR >= 6 && (MAJOR > 6 || MINOR >= 2)) g(); }",
        ),
        ("bool b = MAJOR >= 6 && MINOR >= 2;", "bool b = MAJOR >= 6 && (MAJOR > 6 || MINOR >= 2);"),
        ("#if MAJOR >= 6 && MINOR >= 0\n#endif", None),
        ("#if MAJOR == 6 && MINOR >= 2\n#endif", None),
        ("#if MAJOR >= 7\n#elif MAJOR >= 6 && MINOR >= 2\n#endif", None),
        ("#if MAJOR >= 6\n#if MAJOR > 6 || MINOR >= 2\n#endif\n#endif", None),
        ("#if HIP_VERSION >= 70000000 || (MAJOR >= 6 && MINOR >= 2)\n#endif", None),
        ("#if MAJOR > 5 || MINOR >= 3\n#endif", None),
    ],
)
def test_version_tests_in_context(before, after):
    outcome = run(RULE("hip-version-major-minor"), versioned(before))
    assert (outcome.code, outcome.left) == (versioned(after or before), [])


def test_version_test_with_a_patch_number_has_no_fix():
    code = versioned("#if MAJOR >= 6 && MINOR >= 2 && PATCH >= 41133\n#endif")
    assert [finding.fix for finding in run(RULE("hip-version-major-minor"), code).findings] == [None]


@pytest.mark.parametrize(
    ("rule", "code", "count"),
    [
        ("hip-platform-hcc-macro", "#ifndef __HIP_PLATFORM_HCC__\n#elif defined __HIP_PLATFORM_NVCC__\n#endif", 2),
        ("hip-platform-hcc-macro", "#if defined(__HIPCC__) && defined(__HIP_PLATFORM_HCC__)\n#endif", 1),
        ("hip-platform-hcc-macro", "#if defined(__HIPCC__) || defined(__HIP_PLATFORM_HCC__)\n#endif", 0),
        ("hip-platform-hcc-macro", "#if !defined(__HIPCC__) && !defined(__HIP_PLATFORM_HCC__)\n#endif", 0),
        ("hip-platform-hcc-macro", "#ifdef __HIP_PLATFORM_AMD__\n#elif defined(__HIP_PLATFORM_HCC__)\n#endif", 0),
        ("hip-platform-hcc-macro", "#ifndef __HIP_PLATFORM_HCC__\n#define __HIP_PLATFORM_HCC__\n#endif", 0),
        (
            "hip-platform-hcc-macro",
            "#if defined(__HIP__) && !defined(__HIP_PLATFORM_HCC__)\n#define __HIP_PLATFORM_HCC__\n#endif",
            0,
        ),
        ("flat-library-include", '#  include "rocblas.h"\n#include <hiprand_kernel.h>', 2),
        ("flat-library-include", {"kernel.cu": "#include <hipblas.h>", "compat/hipblas.h": ""}, 0),
        ("flat-library-include", {"kernel.cu": "#include <rccl.h>", "a/rccl.h": "", "b/rccl.h": ""}, 0),
        ("flat-library-include", "#if ROCM_VERSION < 50200\n#include <hipblas.h>\n#endif", 0),
        ("cuda-only-header", "#include <cuda_runtime.h>\n#include <cooperative_groups/reduce.h>", 0),
        ("cuda-only-header", {"kernel.cu": '#include "math_functions.h"', "util/math_functions.h": ""}, 0),
        ("cuda-only-header", {"main.cpp": '#include "device_types.h"'}, 0),
        ("cuda-only-header", "#if __has_include(<math_constants.h>)\n#include <math_constants.h>\n#endif", 0),
        ("gfx-model-list", "#if defined(__gfx1030__) || defined(__gfx1200__)\n#endif", 2),
        ("gfx-model-list", "#if defined(__gfx1200__)\n#elif defined(__gfx1201__)\n#endif", 0),
        ("gfx-model-list", "#ifdef __GFX11__\n#ifdef __gfx1100__\n#endif\n#endif", 0),
    ],
)
def test_number_of_findings(rule, code, count):
    assert len(run(RULE(rule), code).findings) == count


def test_only_architectures_aimed_at_are_missed():
    code = "#ifdef __gfx1100__\n#endif"
    assert not run(RULE("gfx-model-list"), code, {"arch": ["gfx1100"]}).findings
    assert run(RULE("gfx-model-list"), code, {"arch": ["gfx1100", "gfx1101"]}).findings


def test_constants_are_supplied_only_where_they_are_used():
    code = "#include <math_constants.h>\nint version = CUDART_VERSION;\n"
    assert list(run(RULE("cuda-only-header"), code).files) == ["kernel.cu"]


def test_headers_and_platform_macros_compile_after(tmp_path):
    files = {
        "common.h": '#include "device_launch_parameters.h"\n#include <math_constants.h> /* pi,\n and more */\n',
        "k.cu": """#ifdef __HIP__
            #include <hip/hip_runtime.h>
            #include <hipblas.h>
            #ifndef __HIP_PLATFORM_HCC__
            #error not AMD
            #endif
            #endif
            #include <sm_20_atomic_functions.h>
            #include "common.h"
            __global__ void k(float* p) { atomicAdd(p + threadIdx.x, fminf(*p * CUDART_PI_F, CUDART_INF_F)); }
            """,
    }
    path = make_files(tmp_path, files) / "k.cu"
    assert not hipcc("hipcc-6.4", path, mode=("--cuda-device-only", "-fsyntax-only")).ok
    before = passing(nvcc(path)).output
    apply_all(tmp_path)
    for compiler in ROCM:
        passing(hipcc(compiler, path, mode=("--cuda-device-only", "-fsyntax-only")))
    assert passing(nvcc(path)).output == before


def test_constants_have_the_bits_of_cudas(tmp_path):
    names = re.findall(r"#define (CUDART_\w+)", CONSTANTS.read_text())
    program = f"""#include <cstdio>
        #include <cstring>
        template <class To, class From> To as(From x) {{ To y{{}}; memcpy(&y, &x, sizeof x); return y; }}
        #define __int_as_float as<float>
        #define __longlong_as_double as<double>
        template <class T> void show(T x) {{ printf("%zu %llx\\n", sizeof x, as<unsigned long long>(x)); }}
        int main() {{ {"".join(f"show({name});" for name in names)} }}"""
    path = make_files(tmp_path, {"show.cpp": program}) / "show.cpp"
    passing(host_compiler(path, "-D__HIP__", "-include", CONSTANTS, "-o", tmp_path / "ours"))
    cuda = (tool("nvcc"), "-cudart", "none", "-include", "math_constants.h", path, "-o", tmp_path / "theirs")
    subprocess.run(cuda, check=True)
    assert subprocess.check_output(tmp_path / "ours") == subprocess.check_output(tmp_path / "theirs")
