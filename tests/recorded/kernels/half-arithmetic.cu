// Each RECORD line hashes its results for 2,048 inputs into one word, so word N names the function on the Nth line.
#include <cuda_runtime.h>
#include <cuda_fp16.h>
#include <cuda_bf16.h>
namespace half_arithmetic {
__device__ inline unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}
template <class T>
__device__ T from_bits(unsigned long long bits) {
  T value;
  __builtin_memcpy((void*)&value, &bits, sizeof value);
  return value;
}
template <class T>
__device__ unsigned hash(T value, unsigned n) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return mix(mix(mix(n) + unsigned(bits)) + unsigned(bits >> 32));
}
// Zero, denormals, half a unit in the last place of 1, values round 1, the largest, infinity and both kinds of NaN.
__device__ const unsigned short edges[2][12] = {
    {0, 1, 0x03ff, 0x0400, 0x1000, 0x3800, 0x3c00, 0x3c01, 0x7bff, 0x7c00, 0x7c01, 0x7e00},
    {0, 1, 0x007f, 0x0080, 0x3b80, 0x3f00, 0x3f80, 0x3f81, 0x7f7f, 0x7f80, 0x7f81, 0x7fc0}};
// Operand `which` of case `n`: every pair of edges, products that are ties beside a tiny addend, values near 1, and noise.
__device__ inline unsigned operand(int is_bf16, unsigned n, unsigned which) {
  const unsigned r = mix(3 * n + which + 1), edge = (which == 0 ? n : which == 1 ? n / 24 : r) % 24, one = edges[is_bf16][6];
  const unsigned unit = edges[is_bf16][3], sign = r >> 31 << 15;
  if (n < 576) return edge / 12 << 15 | edges[is_bf16][edge % 12];
  if (n < 832) return sign | (which == 0 ? one + unit / 2 : which == 1 ? one + r % unit : r % 3);
  return n < 1536 ? sign | (one - 3 * unit + r % (4 * unit)) : r & 0xffff;
}
template <class Pair>
__device__ Pair operands(int is_bf16, unsigned n, unsigned which) {
  return from_bits<Pair>(operand(is_bf16, n, which) | operand(is_bf16, (n * 5 + 7) % 2048, which) << 16);
}
template <int index, class T>
__device__ float widened(T bfloats) {
  unsigned short bits[2] = {};
  __builtin_memcpy(bits, &bfloats, sizeof bfloats);
  return from_bits<float>((unsigned)bits[index] << 16);
}
// NVIDIA's approximations have no specified bits, so this asks for their specified error, and the right sign and NaN.
__device__ inline unsigned is_tanh(float x, float result, double tolerance) {
  if (x != x) return 2 + (result != result);
  double t = (x > 20 ? 20 : x < -20 ? -20 : x) / 1048576.0;
  for (int i = 0; i < 20; i++) t = 2 * t / (1 + t * t);
  const double error = result - t;
  return error * error <= tolerance * tolerance && __float_as_uint(x) >> 31 == __float_as_uint(result) >> 31;
}
}  // namespace half_arithmetic
#define RECORD(result) atomicAdd(word++, hash(result, n))
extern "C" __global__ void probe(unsigned* out) {
  using namespace half_arithmetic;
  __shared__ unsigned cells[128], totals[4];
#pragma unroll 1
  for (unsigned n = threadIdx.x; n < 2048; n += 128) {
    const __half h0 = from_bits<__half>(operand(0, n, 0));
    const __half h1 = from_bits<__half>(operand(0, n, 1));
    const __half h2 = from_bits<__half>(operand(0, n, 2));
    const __half2 hh0 = operands<__half2>(0, n, 0);
    const __half2 hh1 = operands<__half2>(0, n, 1);
    const __half2 hh2 = operands<__half2>(0, n, 2);
    const __nv_bfloat16 b0 = from_bits<__nv_bfloat16>(operand(1, n, 0));
    const __nv_bfloat16 b1 = from_bits<__nv_bfloat16>(operand(1, n, 1));
    const __nv_bfloat16 b2 = from_bits<__nv_bfloat16>(operand(1, n, 2));
    const __nv_bfloat162 bb0 = operands<__nv_bfloat162>(1, n, 0);
    const __nv_bfloat162 bb1 = operands<__nv_bfloat162>(1, n, 1);
    const __nv_bfloat162 bb2 = operands<__nv_bfloat162>(1, n, 2);
    unsigned* const cell = cells + threadIdx.x;
    unsigned* word = out;
    RECORD(__hmax2(hh0, hh1));
    RECORD(__hmin2(hh0, hh1));
    RECORD(__heq2_mask(hh0, hh1));
    RECORD(__hne2_mask(hh0, hh1));
    RECORD(__hle2_mask(hh0, hh1));
    RECORD(__hge2_mask(hh0, hh1));
    RECORD(__hlt2_mask(hh0, hh1));
    RECORD(__hgt2_mask(hh0, hh1));
    RECORD(__hequ2_mask(hh0, hh1));
    RECORD(__hneu2_mask(hh0, hh1));
    RECORD(__hleu2_mask(hh0, hh1));
    RECORD(__hgeu2_mask(hh0, hh1));
    RECORD(__hltu2_mask(hh0, hh1));
    RECORD(__hgtu2_mask(hh0, hh1));
    RECORD(__hadd2_rn(hh0, hh1));
    RECORD(__hsub2_rn(hh0, hh1));
    RECORD(__hmul2_rn(hh0, hh1));
    RECORD(__hadd_rn(h0, h1));
    RECORD(__hsub_rn(h0, h1));
    RECORD(__hmul_rn(h0, h1));
    RECORD(__hfma_relu(h0, h1, h2));
    RECORD(__hmax2_nan(hh0, hh1));
    RECORD(__hmin2_nan(hh0, hh1));
    RECORD(__hfma2_relu(hh0, hh1, hh2));
    RECORD(__hcmadd(hh0, hh1, hh2));
    RECORD(is_tanh(__half2float(h0), __half2float(htanh_approx(h0)), 0x1p-9));
    RECORD(is_tanh(__low2float(hh0), __low2float(h2tanh_approx(hh0)), 0x1p-9));
    RECORD(is_tanh(__high2float(hh0), __high2float(h2tanh_approx(hh0)), 0x1p-9));
    RECORD(htanh(h0));
    RECORD(h2tanh(hh0));
    *cell = operand(0, n, 0) * 0x10001u;
    RECORD(atomicAdd((__half2*)cell, hh1));
    RECORD(*cell);
    *cell = operand(0, n, 0) * 0x10001u;
    RECORD(atomicAdd((__half*)cell + n % 2, h1));
    RECORD(*cell);
    RECORD(__hequ2(bb0, bb1));
    RECORD(__hneu2(bb0, bb1));
    RECORD(__hleu2(bb0, bb1));
    RECORD(__hgeu2(bb0, bb1));
    RECORD(__hltu2(bb0, bb1));
    RECORD(__hgtu2(bb0, bb1));
    RECORD(__heq2_mask(bb0, bb1));
    RECORD(__hne2_mask(bb0, bb1));
    RECORD(__hle2_mask(bb0, bb1));
    RECORD(__hge2_mask(bb0, bb1));
    RECORD(__hlt2_mask(bb0, bb1));
    RECORD(__hgt2_mask(bb0, bb1));
    RECORD(__hequ2_mask(bb0, bb1));
    RECORD(__hneu2_mask(bb0, bb1));
    RECORD(__hleu2_mask(bb0, bb1));
    RECORD(__hgeu2_mask(bb0, bb1));
    RECORD(__hltu2_mask(bb0, bb1));
    RECORD(__hgtu2_mask(bb0, bb1));
    RECORD(__hadd2_rn(bb0, bb1));
    RECORD(__hsub2_rn(bb0, bb1));
    RECORD(__hmul2_rn(bb0, bb1));
    RECORD(__hadd2_sat(bb0, bb1));
    RECORD(__hsub2_sat(bb0, bb1));
    RECORD(__hmul2_sat(bb0, bb1));
    RECORD(__hfma2_sat(bb0, bb1, bb2));
    RECORD(__hadd_rn(b0, b1));
    RECORD(__hsub_rn(b0, b1));
    RECORD(__hmul_rn(b0, b1));
    RECORD(__hadd_sat(b0, b1));
    RECORD(__hsub_sat(b0, b1));
    RECORD(__hmul_sat(b0, b1));
    RECORD(__hfma_sat(b0, b1, b2));
    RECORD(__hmax_nan(b0, b1));
    RECORD(__hmin_nan(b0, b1));
    RECORD(__hfma_relu(b0, b1, b2));
    RECORD(__hmax2_nan(bb0, bb1));
    RECORD(__hmin2_nan(bb0, bb1));
    RECORD(__hfma2_relu(bb0, bb1, bb2));
    RECORD(__hcmadd(bb0, bb1, bb2));
    RECORD(is_tanh(widened<0>(b0), widened<0>(htanh_approx(b0)), 0x1p-7));
    RECORD(is_tanh(widened<0>(bb0), widened<0>(h2tanh_approx(bb0)), 0x1p-7));
    RECORD(is_tanh(widened<1>(bb0), widened<1>(h2tanh_approx(bb0)), 0x1p-7));
    RECORD(is_tanh(widened<0>(b0), widened<0>(htanh(b0)), 0x1p-7));
    RECORD(is_tanh(widened<0>(bb0), widened<0>(h2tanh(bb0)), 0x1p-7));
    RECORD(is_tanh(widened<1>(bb0), widened<1>(h2tanh(bb0)), 0x1p-7));
    *cell = operand(1, n, 0) * 0x10001u;
    RECORD(atomicAdd((__nv_bfloat162*)cell, bb1));
    RECORD(*cell);
    *cell = operand(1, n, 0) * 0x10001u;
    RECORD(atomicAdd((__nv_bfloat16*)cell + n % 2, b1));
    RECORD(*cell);
    RECORD(atomicCAS((unsigned short*)cell + n % 2, (unsigned short)(*cell >> n % 3 * 8), (unsigned short)n));
    RECORD(*cell);
  }
  // All threads add to the same words, and to both halves of one. Each sum is exact in any order.
  if (threadIdx.x < 4) totals[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd((__half*)totals + threadIdx.x % 2, from_bits<__half>(0x3c00));
  atomicAdd((__half2*)totals + 1, from_bits<__half2>(0xc0003c00));
  atomicAdd((__nv_bfloat16*)(totals + 2) + threadIdx.x % 2, from_bits<__nv_bfloat16>(0x3f80));
  atomicAdd((__nv_bfloat162*)totals + 3, from_bits<__nv_bfloat162>(0xc0003f80));
  __syncthreads();
  if (threadIdx.x < 4) out[508 + threadIdx.x] = totals[threadIdx.x];
}
#undef RECORD
