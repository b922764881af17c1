// hipCUB, rocThrust, the matrix cores and the rounding modes, each compared with the host.
#include <hip/hip_runtime.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <hipcub/block/block_scan.hpp>
#include <numeric>
#include <vector>

__global__ void scan(int* values) {
  using Scan = hipcub::BlockScan<int, 256>;
  __shared__ Scan::TempStorage storage;
  Scan(storage).InclusiveSum(values[threadIdx.x], values[threadIdx.x]);
}

__host__ __device__ int a_at(int row, int k) { return row - 2 * k; }
__host__ __device__ int b_at(int k, int column) { return k * column % 7; }

// The layouts are those of AMD's guides to the two instruction sets.
__global__ void multiply(float* product) {
  const int lane = threadIdx.x;
#if defined(__GFX9__)
  _Float16 __attribute__((ext_vector_type(4))) a, b;
  float __attribute__((ext_vector_type(4))) sum = {};
  for (int at = 0; at < 4; at++) a[at] = a_at(lane % 16, lane / 16 * 4 + at), b[at] = b_at(lane / 16 * 4 + at, lane % 16);
  sum = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, sum, 0, 0, 0);
  for (int at = 0; at < 4; at++) product[(lane / 16 * 4 + at) * 16 + lane % 16] = sum[at];
#elif defined(__GFX11__)
  _Float16 __attribute__((ext_vector_type(16))) a, b;
  float __attribute__((ext_vector_type(8))) sum = {};
  for (int at = 0; at < 16; at++) a[at] = a_at(lane % 16, at), b[at] = b_at(at, lane % 16);
  sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, sum);
  for (int at = 0; at < 8; at++) product[(2 * at + lane / 16) * 16 + lane % 16] = sum[at];
#endif
}

__global__ void round_up(float* out) {
  asm volatile("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1\ns_nop 2\nv_add_f32 %0, 1.0, %0" : "+v"(*out));
}

int main() {
  hipDeviceProp_t device;
  (void)hipGetDeviceProperties(&device, 0);
  std::vector<int> expected(50000);
  for (size_t at = 0; at < expected.size(); at++) expected[at] = at * 7919 % 1013;
  thrust::device_vector<int> values = expected;
  thrust::sort(values.begin(), values.end());
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  scan<<<1, 256>>>(values.data().get());
  std::sort(expected.begin(), expected.end());
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  std::partial_sum(expected.begin(), expected.begin() + 256, expected.begin());
  std::vector<int> got(expected.size());
  thrust::copy(values.begin(), values.end(), got.begin());
  if (got != expected) return 1;

  float* product;
  (void)hipMallocManaged(&product, 256 * sizeof(float));
  multiply<<<1, device.warpSize>>>(product);
  for (int at = 0; at < 256; at++) {
    int sum = 0;
    for (int k = 0; k < 16; k++) sum += a_at(at / 16, k) * b_at(k, at % 16);
    if (product[at] != sum) return 2;
  }
  *product = 1e-20f;
  round_up<<<1, 1>>>(product);
  return *product == 1 + 0x1p-23f ? 0 : 3;
}
