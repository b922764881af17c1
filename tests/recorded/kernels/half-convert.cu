// Each RECORD line hashes its results for 2,048 inputs into one word, so word N names the function on the Nth line.
#include <cuda_runtime.h>
#include <cuda_fp16.h>
#include <cuda_bf16.h>
namespace half_convert {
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
// Bits with nothing, a tie, nearly a tie or anything below the `kept` highest.
__device__ inline unsigned long long with_tail(unsigned long long bits, int kept, unsigned choice) {
  const unsigned long long tie = 1ull << (63 - kept), tails[] = {0, 1, tie - 1, tie, tie + 1, bits % (2 * tie)};
  return bits / (2 * tie) * (2 * tie) + tails[choice % 6];
}
__device__ const unsigned short edges[] = {0x0000, 0x0001, 0x007f, 0x0080, 0x3f00, 0x3fc0, 0x4020, 0x42fe, 0x42ff, 0x4300, 0x437f,
    0x4380, 0x46ff, 0x4700, 0x477f, 0x4780, 0x4eff, 0x4f00, 0x4f7f, 0x4f80, 0x5eff, 0x5f00, 0x5f7f, 0x5f80, 0x7f7f, 0x7f80, 0x7f81,
    0x7fc0, 0x57f8, 0x5800, 0x5c00, 0x7c00};
}  // namespace half_convert
#define RECORD(result) atomicAdd(word++, hash(result, n))
extern "C" __global__ void probe(unsigned* out) {
  using namespace half_convert;
#pragma unroll 1
  for (unsigned n = threadIdx.x; n < 2048; n += 128) {
    const unsigned r = mix(n + 1), sign = n / 32 % 2;
    const unsigned long long noise = (unsigned long long)r << 32 | mix(r);
    const unsigned short narrow = sign << 15 | (n < 768 ? edges[n % 32] : n < 1536 ? 0x3e00 + r % 0x2200 : r % 0x8000);
    const __half h = from_bits<__half>(narrow);
    const __nv_bfloat16 b = from_bits<__nv_bfloat16>(narrow), other = from_bits<__nv_bfloat16>(r);
    const unsigned tails[] = {0, 1, 0x7fff, 0x8000, 0x8001, 0xffff, r >> 16};
    const float f = from_bits<float>((unsigned)narrow << 16 | tails[n / 64 % 7]), g = from_bits<float>(r);
    // From below the smallest half to above the largest, with ties that rounding to float first would get wrong.
    const unsigned long long scaled = (unsigned long long)(sign << 11 | (996 + r % 45)) << 52 | noise >> 12;
    const double d = n < 448 && f == f ? f : from_bits<double>(with_tail(scaled, 22 - n % 3 * (r % 6), n / 64));
    const unsigned long long top = with_tail(noise | 1ull << 63, 8, n / 64), size = (top >> r % 64) + (n % 5 == 0);
    const unsigned long long whole = n < 256 ? (1ull << n % 64) - n / 64 % 2 : size, u64 = (n < 256 ? n / 128 : sign) ? 0 - whole : whole;
    unsigned* word = out;
    RECORD(__double2half(d));
    RECORD(__half2char_rz(h));
    RECORD(__half2uchar_rz(h));
    RECORD(f == f ? (__float2bfloat16_rn(f)) : __float2bfloat16_rz(f));  // HIP's own function keeps a NaN's bits.
    RECORD(__float2bfloat16_rz(f));
    RECORD(__float2bfloat16_rd(f));
    RECORD(__float2bfloat16_ru(f));
    RECORD(__float2bfloat162_rn(f));
    RECORD(__floats2bfloat162_rn(f, g));
    RECORD(__bfloat162char_rz(b));
    RECORD(__bfloat162uchar_rz(b));
    RECORD(__bfloat162int_rn(b));
    RECORD(__bfloat162int_rz(b));
    RECORD(__bfloat162int_rd(b));
    RECORD(__bfloat162int_ru(b));
    RECORD(__int2bfloat16_rn((int)u64));
    RECORD(__int2bfloat16_rz((int)u64));
    RECORD(__int2bfloat16_rd((int)u64));
    RECORD(__int2bfloat16_ru((int)u64));
    RECORD(__bfloat162short_rn(b));
    RECORD(__bfloat162short_rz(b));
    RECORD(__bfloat162short_rd(b));
    RECORD(__bfloat162short_ru(b));
    RECORD(__short2bfloat16_rn((short)u64));
    RECORD(__short2bfloat16_rz((short)u64));
    RECORD(__short2bfloat16_rd((short)u64));
    RECORD(__short2bfloat16_ru((short)u64));
    RECORD(__bfloat162uint_rn(b));
    RECORD(__bfloat162uint_rz(b));
    RECORD(__bfloat162uint_rd(b));
    RECORD(__bfloat162uint_ru(b));
    RECORD(__uint2bfloat16_rn((unsigned)u64));
    RECORD(__uint2bfloat16_rz((unsigned)u64));
    RECORD(__uint2bfloat16_rd((unsigned)u64));
    RECORD(__uint2bfloat16_ru((unsigned)u64));
    RECORD(__bfloat162ushort_rn(b));
    RECORD(__bfloat162ushort_rz(b));
    RECORD(__bfloat162ushort_rd(b));
    RECORD(__bfloat162ushort_ru(b));
    RECORD(__ushort2bfloat16_rn((unsigned short)u64));
    RECORD(__ushort2bfloat16_rz((unsigned short)u64));
    RECORD(__ushort2bfloat16_rd((unsigned short)u64));
    RECORD(__ushort2bfloat16_ru((unsigned short)u64));
    RECORD(__bfloat162ull_rn(b));
    RECORD(__bfloat162ull_rz(b));
    RECORD(make_bfloat162(b, other));
    RECORD(__bfloat162ull_rd(b));
    RECORD(__bfloat162ull_ru(b));
    RECORD(__ull2bfloat16_rn((unsigned long long)u64));
    RECORD(__ull2bfloat16_rz((unsigned long long)u64));
    RECORD(__ull2bfloat16_rd((unsigned long long)u64));
    RECORD(__ull2bfloat16_ru((unsigned long long)u64));
    RECORD(__bfloat162ll_rn(b));
    RECORD(__bfloat162ll_rz(b));
    RECORD(__bfloat162ll_rd(b));
    RECORD(__bfloat162ll_ru(b));
    RECORD(__ll2bfloat16_rn((long long)u64));
    RECORD(__ll2bfloat16_rz((long long)u64));
    RECORD(__ll2bfloat16_rd((long long)u64));
    RECORD(__ll2bfloat16_ru((long long)u64));
  }
}
#undef RECORD
