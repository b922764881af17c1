// Products that are zero, or underflow to it, keep their sign. Each thread takes one pair of operands.
#include <cuda_runtime.h>
#include <cuda_fp16.h>
// block: 64 1
namespace half_signed_zero {
__device__ const unsigned short operands[8] = {0, 0x8000, 1, 0x8001, 0x3c00, 0xbc00, 0x0400, 0xfc00};
__device__ inline unsigned bits(__half2 pair) {
  return __half_as_ushort(__low2half(pair)) | unsigned(__half_as_ushort(__high2half(pair))) << 16;
}
}  // namespace half_signed_zero
extern "C" __global__ void probe(unsigned* out) {
  using namespace half_signed_zero;
  const __half x = __ushort_as_half(operands[threadIdx.x / 8]), y = __ushort_as_half(operands[threadIdx.x % 8]);
  const __half minus_zero = __ushort_as_half(0x8000);
  const __half2 pair = __halves2half2(x, y), swapped = __halves2half2(y, x);
  out += threadIdx.x;
  out[0] = __half_as_ushort(__hmul_rn(x, y));
  out[64] = bits(__hmul2_rn(pair, swapped));
  out[128] = __half_as_ushort(__hmul_rn(x, __ushort_as_half(0xc000)));
  out[192] = __half_as_ushort(__hadd_rn(__hmul_rn(x, y), minus_zero));
  out[256] = __half_as_ushort(__hsub_rn(x, y));
  out[320] = bits(__hcmadd(pair, swapped, __halves2half2(minus_zero, minus_zero)));
  out[384] = __half_as_ushort(__hfma_relu(x, y, minus_zero));
}
