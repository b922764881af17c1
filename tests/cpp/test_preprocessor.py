from dataclasses import replace

import pytest

from portfix.config.settings import Settings
from portfix.core.model import Span, Truth
from portfix.platforms.target import RocmRange
from portfix.testing import analyse

YES, NO, MAYBE = Truth.YES, Truth.NO, Truth.MAYBE


def here(file):
    at = file.source.text.index(b"HERE")
    return Span(at, at + 4)


@pytest.mark.parametrize(
    ("lines", "live"),
    [
        ("#ifdef __HIPCC__", YES),
        ("#ifndef USE_ROCM", NO),
        ("#if defined(__NVCC__) || defined __CUDACC__", NO),
        ("#if defined(GGML_USE_HIP) && !defined(__HIP_PLATFORM_NVIDIA__)", YES),
        ("#if OTHER", MAYBE),
        ("#if OTHER && __NVCC__", NO),
        ("#if OTHER || __HIP_PLATFORM_AMD__", YES),
        ("#if __CUDA_ARCH__ >= 300", NO),
        ("#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 300", YES),
        ("#if HIP_VERSION >= 50000000", YES),
        ("#if HIP_VERSION_MAJOR >= 6", MAYBE),
        ("#if 0\n#elif __HIPCC__\n#else", NO),
        ("#if OTHER\n#elif 1", MAYBE),
        ("#if __NVCC__\n#if 1", NO),
        ("#if (1 ? 0x10 : 2) / 4 == 4 and not 0", YES),
        ("#if 1 / 0", MAYBE),
        ("#if (((", MAYBE),
        ("#if __has_include(<x.h>)", MAYBE),
        ("#if defined(__HIPCC__) /* a\nb */ && \\\n 0", NO),
        ("#ifdef __HIPCC__\n#define ON_AMD 1\n#else\n#define ON_AMD 0\n#endif\n#if !ON_AMD", NO),
        ("#ifdef __NVCC__\n#define ON_NVIDIA\n#endif\n#ifdef ON_NVIDIA", NO),
        ("#if A\n#define N 1\n#else\n#define N 2\n#endif\n#if N > 0", YES),
        ("#ifndef N\n#define N 0\n#endif\n#if N", MAYBE),
        ("#define AT_LEAST(n) (HIP_VERSION_MAJOR >= n)\n#if AT_LEAST(5)", YES),
        ("#define A 1\n#undef A\n#ifdef A", NO),
        ("#define A B\n#define B A\n#if A", MAYBE),
        ("#define __CUDA_ARCH__ 1300\n#if __CUDA_ARCH__ >= 300", YES),
        ('const char* s = R"(\n#if 0\n)";', YES),
    ],
)
def test_liveness_on_amd(lines, live):
    file = analyse(f"{lines}\nHERE\n")
    assert file.is_live(here(file)) is live


def test_macros_come_from_headers_with_guards_and_cycles():
    file = analyse(
        {
            "kernel.cu": '#include "lib/a.h"\n#if IS_CUDA\nHERE\n#endif\n',
            "include/lib/a.h": '#ifndef A_H\n#define A_H\n#include "b.h"\n#endif\n',
            "include/lib/b.h": '#pragma once\n#include "a.h"\n#define IS_CUDA !defined(USE_ROCM)\n',
        }
    )
    assert file.is_live(here(file)) is NO
    assert file.is_live(here(file), file.nvidia) is YES


def test_settings_decide_what_is_otherwise_unknown():
    settings = Settings(
        defines=("LEVEL=2",), undefines=("OLD",), rocm=RocmRange.parse("6.4"), arch=frozenset({"gfx942"})
    )
    code = "#if LEVEL == 2 && !defined(OLD) && HIP_VERSION_MINOR == 4 && __GFX9__\nHERE\n#endif\n"
    file = analyse(code, settings=settings)
    assert file.is_live(here(file), replace(file.amd, device_pass=YES)) is YES


@pytest.mark.parametrize(("condition", "compiled"), [("#ifdef __NVCC__", False), ("#ifdef OTHER", True)])
def test_a_header_is_dead_if_every_include_of_it_is(condition, compiled):
    files = {"kernel.cu": f'{condition}\n#include "a.h"\n#endif\n', "a.h": '#include "b.h"\n', "b.h": ""}
    assert analyse(files, "b.h").is_compiled() is compiled
