"""A macro's argument that only NVIDIA compiles is no evidence about AMD's build, and needs no fix."""

import pytest
from support.command import apply_all, findings, make_files
from support.compilers import hipcc, nvcc, passing
from support.emulated import emulated, program

MACROS = """#ifdef __HIP__
#include <hip/hip_runtime.h>
#define PICK(amd, nvidia) amd
#define ON_NVIDIA(...)
#define ON_AMD(...) __VA_ARGS__
#else
#define PICK(amd, nvidia) nvidia
#define ON_NVIDIA(...) __VA_ARGS__
#define ON_AMD(...)
#endif
"""
WHOLE_WAVE = """#include <cstdio>
#include "macros.h"
#define FROM_ABOVE(v, d) PICK(__shfl_down(v, d), __shfl_down_sync(0xffffffff, v, d))
__device__ float picked(float v, int d) { return PICK(__shfl_down(v, d), __shfl_down_sync(0xffffffff, v, d)); }
__device__ float listed(float v, int d) {
  ON_NVIDIA(float a = 0, b = __shfl_down_sync(0xffffffff, v, d); asm("mov.f32 %0, %1;" : "=f"(a) : "f"(b));)
  ON_AMD(float a = __shfl_down(v, d);)
  return a;
}
__global__ void total(float* p, int lanes) {
  float w = threadIdx.x;
  for (int d = lanes / 2; d; d /= 2) w += (picked(w, d) + listed(w, d) + FROM_ABOVE(w, d)) / 3;
  if (threadIdx.x == 0) *p = w;
}
int main() {
  const int lanes = PICK(64, 32);
  float* p;
  (void)PICK(hipMallocManaged, cudaMallocManaged)(&p, 4);
  total<<<1, lanes>>>(p, lanes);
  (void)PICK(hipDeviceSynchronize, cudaDeviceSynchronize)();
  printf("%g", *p);
}
"""


def test_a_sum_over_the_whole_wave_is_left_right(tmp_path):
    make_files(tmp_path, {"macros.h": MACROS, "k.cu": WHOLE_WAVE})
    assert findings(tmp_path) == []
    passing(nvcc(tmp_path / "k.cu"))
    assert emulated(program("hipcc-7.2", tmp_path / "k.cu"), arch="gfx942").stdout == "2016"


@pytest.mark.parametrize(
    "use",
    ["PICK(__shfl_down_sync(0xffffffff, *p, 1), 0)", "PICK(1, 2) + __shfl_down_sync(0xffffffff, *p, 1)"],
)
def test_what_amd_keeps_is_still_fixed(tmp_path, use):
    make_files(tmp_path, {"k.cu": f"{MACROS}__global__ void k(int* p) {{ *p = {use}; }}\n"})
    assert not hipcc("hipcc-7.2", tmp_path / "k.cu").ok
    apply_all(tmp_path)
    passing(hipcc("hipcc-7.2", tmp_path / "k.cu"))
