"""Code that is compiled for a GPU which lacks something in it."""

import re
import subprocess

import pytest
from support.compilers import tool

from portfix.engine.registry import Registry
from portfix.testing import run

RULE = Registry.installed().named("gpu-specific")
DOT = "*v = __builtin_amdgcn_sudot4(true, *v, true, v[1], 0, false);"
WMMA = "*(Eight*)v = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32{}(true, {}, true, {}, *(Eight*)v, false);"
WMMA_11 = WMMA.format("", "*(Four*)v", "*(Four*)v")
WMMA_12 = WMMA.format("_gfx12", "*(Two*)v", "*(Two*)v")
VECTORS = "".join(
    f"typedef int {name} __attribute__((ext_vector_type({size})));\n"
    for name, size in (("Two", 2), ("Four", 4), ("Eight", 8))
)
ASSEMBLY = [
    'asm volatile("s_nop 4\\n v_add_f32 %0, %0, %0 row_bcast:15 row_mask:0xa" : "+v"(*v));',
    'asm volatile("v_mov_b32_dpp %0, %0 row_xmask:1" : "+v"(*v));',
    'asm volatile("v_dot2_f32_f16 %0, %0, %0, %0" : "+v"(*v));',
    'asm volatile("global_load_dword %0, %1, off glc" : "=v"(*v) : "v"(v));',
    'asm volatile("s_wait_loadcnt 0");',
    'asm volatile("v_add_f32_e32 %0, %0, %0" : "+v"(*v));',
]
BUILTINS = [DOT, WMMA_11, WMMA_12, "*v = __builtin_amdgcn_update_dpp(0, *v, 0x142, 15, 15, false);"]


def kernel(body):
    return f"__global__ void work(int* v) {{\n{body}\n}}\n"


def messages(code, **settings):
    return [finding.message for finding in run(RULE, code, settings).findings]


def rejects(gpu, bodies):
    """Without HIP's headers, which takes a twentieth of the time."""
    functions = "".join(f"void work{at}(int* v) {{ {body} }}\n" for at, body in enumerate(bodies))
    options = ("--target=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-nogpulib", "-fno-crash-diagnostics", "-O1", "-c")
    command = [tool("clang-22"), *options, "-o", "/dev/null", "-xc++", "-"]
    environment = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    return subprocess.run(
        command, input=VECTORS + functions, text=True, capture_output=True, env=environment
    ).returncode


@pytest.mark.parametrize("gpu", ["gfx942", "gfx1031", "gfx1200", "gfx1250"])
def test_the_table_says_what_the_compiler_does(gpu):
    samples = [*ASSEMBLY, *BUILTINS]
    reported = [body for body in samples if messages(kernel(body), arch=[gpu])]
    assert [body for body in reported if not rejects(gpu, [body])] == []
    assert not rejects(gpu, [body for body in samples if body not in reported])


def test_a_guard_for_a_family_takes_in_a_gpu_that_differs():
    [message] = messages(kernel(f"#ifdef __GFX12__\n{WMMA_12}\n#endif"))
    assert message.startswith("gfx1250 lacks")


@pytest.mark.parametrize(
    "files",
    [
        {"k.hip": f"template <class T> __device__ T dot(T* v) {{ {DOT} }}\n{kernel('dot(v);')}"},
        {"k.hip": f'#include "dot.h"\n{kernel("DOT(v);")}', "dot.h": f"#define DOT(v) {DOT}\n"},
        {
            "k.hip": f'#include "d.h"\n{kernel("D::dot(v);")}',
            "d.h": f"struct D {{ static __device__ void dot(int* v) {{ {DOT} }} }};",
        },
        {"k.hip": f"template <int N> {kernel(DOT)}void go(int* v) {{ work<1><<<1, 1>>>(v); }}"},
        {"k.hip": kernel(f"#if HIP_VERSION_MAJOR >= 6\nif (*v) {DOT}\n#endif")},
        {"k.hip": kernel(DOT), "Makefile": "ARCHS = gfx1100 gfx1030\n"},
    ],
)
def test_what_a_kernel_reaches_is_reported(files):
    [message] = messages(files)
    assert re.search("gfx1030.* lacks? `__builtin_amdgcn_sudot4`", message)


@pytest.mark.parametrize(
    "files",
    [
        {"k.hip": kernel(f"#if defined(__GFX11__)\n{DOT}\n#endif")},
        {"k.hip": f"#ifdef __GFX11__\n#define RDNA3\n#endif\n{kernel(f'#ifdef RDNA3{chr(10)}{DOT}{chr(10)}#endif')}"},
        {"k.hip": kernel(f"#if __has_builtin(__builtin_amdgcn_sudot4)\n{DOT}\n#endif")},
        {"k.hip": kernel(f"#ifdef HAS_DOT\n{DOT}\n#endif")},
        {"k.hip": "#ifndef __GFX11__\n#error RDNA 3 only\n#endif\n" + kernel(DOT)},
        {"k.hip": f"template <bool B> {kernel(f'if constexpr (B) {DOT}')}void go(int* v) {{ work<0><<<1, 1>>>(v); }}"},
        {"k.hip": f"inline __device__ void dot(int* v) {{ {DOT} }}\n" + kernel("#if __GFX11__\ndot(v);\n#endif")},
        {"k.hip": f"inline __device__ void f(int* v) {{ {DOT} }}\n__device__ void f(int) {{}}\n{kernel('f(1);')}"},
        {"k.hip": kernel(DOT), "CMakeLists.txt": "set(GPU_TARGETS gfx1100 gfx1201) # Not gfx1030\n"},
        {"k.hip": kernel(f"#ifdef __GFX12__\n{WMMA_12}\n#endif"), "Makefile": "ARCHS = gfx942 gfx1201\n"},
        {"k.hip": kernel(DOT), "Makefile": "A = gfx942 gfx1100\nifeq ($(GPU),gfx1100)\nSOURCES += k.hip\nendif\n"},
        {"gfx11/k.hip": kernel(DOT)},
        {"k.hip": kernel('asm volatile("s_waitcnt vmcnt(0)");')},
    ],
)
def test_code_that_such_a_gpu_never_gets_is_left_alone(files):
    assert messages(files) == []
