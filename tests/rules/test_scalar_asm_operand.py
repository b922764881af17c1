import pytest
from portfix_codemods.asm.scalar_asm_operand import ScalarAsmOperand

from portfix.testing import run

WORDWISE = """
namespace lib {
__device__ int amd_wave_read_first_lane(int v) { return __builtin_amdgcn_readfirstlane(v); }
template <class T> __device__ auto amd_wave_read_first_lane(const T& v) {
  T out;
  for (int i = 0; i < sizeof(T) / 4; ++i) ((int*)&out)[i] = amd_wave_read_first_lane(((const int*)&v)[i]);
  return out;
}
}
"""
ONLY_CLASSES = WORDWISE.replace("<class T>", "<class T, class = std::enable_if_t<std::is_class_v<T>>>")
UNRELATED = "__device__ int scalar_wave_id(int t) { return __builtin_amdgcn_readfirstlane(t / 64); }"
ONE_WORD = "__device__ int read_first_lane(int v) { return __builtin_amdgcn_readfirstlane(v); }"
TRUNCATING = "template <class T> __device__ T read_first_lane(T v) { return (T)__builtin_amdgcn_readfirstlane(v); }"
LOAD = '__device__ void f(int* p, int n) { asm("s_load_dword s0, %0, %1" :: "s"(p), "s"(n)); }'


@pytest.mark.parametrize(
    ("header", "code", "for_pointer", "for_int"),
    [
        (WORDWISE, f"namespace lib {{ {LOAD} }}", "amd_wave_read_first_lane", "amd_wave_read_first_lane"),
        (WORDWISE, LOAD, "lib::amd_wave_read_first_lane", "lib::amd_wave_read_first_lane"),
        (ONE_WORD, LOAD, "portfix::read_first_lane", "read_first_lane"),
        (ONLY_CLASSES, LOAD, "portfix::read_first_lane", "lib::amd_wave_read_first_lane"),
        (UNRELATED, LOAD, "portfix::read_first_lane", "portfix::read_first_lane"),
        (TRUNCATING, LOAD, "portfix::read_first_lane", "portfix::read_first_lane"),
    ],
)
def test_the_projects_helper_is_preferred_where_it_moves_the_whole_value(header, code, for_pointer, for_int):
    outcome = run(ScalarAsmOperand, {"kernel.cu": f'#include "lib.h"\n{code}', "lib.h": header})
    assert f'"s"({for_pointer}(p)), "s"({for_int}(n))' in outcome.code
    assert ("portfix_first_lane.h" in outcome.files) == ("portfix" in for_pointer)
    assert not outcome.left


@pytest.mark.parametrize(
    ("head", "statements", "safety"),
    [
        ("__global__ void f(int x)", "", None),
        ("__global__ void f(const int& x)", "", "safe"),
        ("__device__ void f(int x)", "", "safe"),
        ("__device__ void f(int x)", "x = __builtin_amdgcn_readfirstlane(x);", None),
        ("__device__ void f()", "const int x = 4 * sizeof(int);", None),
        ("__global__ void f(int* p)", "int x = *p;", "safe"),
        ("__global__ void f(int x)", "x += threadIdx.x;", "unsafe"),
        ("__global__ void f(int x)", "if (threadIdx.x) x = 4;", "unsafe"),
        ("__device__ int tid() { return threadIdx.x; } __global__ void f()", "int x = tid();", "unsafe"),
        ("#define TID threadIdx.x\n__global__ void f()", "int x = TID;", "unsafe"),
        ("__global__ void f(int* p)", "int x = p[threadIdx.x] / 64;", "unsafe"),
        ("__global__ void f(int* p)", "int x = atomicAdd(p, 1);", "unsafe"),
        ("__global__ void f(float s)", "int x = (int)s;", "safe"),
        ("__device__ void bump(int& n); __global__ void f(int x)", "bump(x);", "safe"),
        ("__global__ void f(int x)", "for (; x < 9; ++x) if (x == threadIdx.x) break;", "unsafe"),
        ("__global__ void f()", "if (threadIdx.x == 0) for (int x = 0; x < 4; ++x)", None),
        ("__device__ void f(int x)", "x = __builtin_amdgcn_readfirstlane(x); x += 4; while (true)", None),
        ("#define WAVE __builtin_amdgcn_readfirstlane(threadIdx.x / 64)\n__device__ void f()", "int x = WAVE;", None),
        ("__global__ void f()", "int x = __lane_id() * 4;", "unsafe"),
        ("__global__ void f()", "int x = threadIdx.x / 64 * 4;", "safe"),
    ],
)
def test_uniformity(head, statements, safety):
    found = run(ScalarAsmOperand, f'{head} {{ {statements} asm("s_load_dword s0, s[2:3], %0" :: "s"(x)); }}').findings
    assert [item.fix.safety for item in found] == ([safety] if safety else [])


@pytest.mark.parametrize(
    "statement",
    [
        'asm("s_mov_b32 m0, %0" :: "s"(x));',
        'asm("v_add_u32 v0, %0, v1" :: "s"(threadIdx.x));',
        'asm("s_load_dword %0, s[2:3], 0" : "+s"(x));',
        'asm("s_load_dword s0, s[2:3], 0\\n v_mov_b32 v0, %0" :: "s"(x));',
    ],
)
def test_left_alone(statement):
    assert not run(ScalarAsmOperand, f"__device__ void f(int x) {{ {statement} }}").findings
