// build: nvcc -arch=sm_89 -o prog rounding-sweep.cu
// Each line is a digest of one function's results. The first operand takes every value of 16 bits, or every top half
// of a wider one. An argument asks for so many rounds, each with other seeded bits in the remaining places.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

typedef unsigned long long u64;
__device__ unsigned mixed(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}
template <class To, class From> __device__ To cast(From from) {
  To to = {};
  memcpy((void*)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}
// The payload of a NaN counts only in 16 bits.
template <class T> __device__ unsigned digest(T value, unsigned n) {
  if constexpr (std::is_floating_point<T>::value) value = value == value ? value : 12345;
  const u64 bits = cast<u64>(value);
  return mixed(n + unsigned(bits) * 0x9e3779b1u + unsigned(bits >> 32));
}

__device__ unsigned fused_ftz_sat(unsigned a, unsigned b, unsigned c) {
  asm("fma.rn.ftz.sat.f16x2 %0, %1, %2, %3;" : "=r"(a) : "r"(a), "r"(b), "r"(c));
  return a;
}
__device__ unsigned fused_ftz(unsigned a, unsigned b, unsigned c) {
  asm("fma.rn.ftz.f16x2 %0, %1, %2, %3;" : "=r"(a) : "r"(a), "r"(b), "r"(c));
  return a;
}
__device__ unsigned product_ftz(unsigned a, unsigned b) {
  asm("mul.ftz.f16x2 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
  return a;
}
__device__ unsigned larger_ftz_nan(unsigned a, unsigned b) {
  asm("max.ftz.NaN.f16x2 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
  return a;
}
__device__ unsigned finite_halves(unsigned a, unsigned b) {
  asm("cvt.rn.satfinite.f16x2.f32 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
  return a;
}
__device__ unsigned smaller_float(unsigned a, unsigned b) {
  asm("min.f32 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
  return a;
}
__device__ unsigned larger_float_nan(unsigned a, unsigned b) {
  asm("max.NaN.ftz.f32 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
  return a;
}

#define DIRECTED(X, name, ...) X(name##rn(__VA_ARGS__)) X(name##rz(__VA_ARGS__)) X(name##rd(__VA_ARGS__)) X(name##ru(__VA_ARGS__))
#define OF_A_FORMAT(X, type, a, b, c)                                                                              \
  DIRECTED(X, __float2##type##_, f) DIRECTED(X, __int2##type##_, i) X(__uint2##type##_rn(i)) X(__ll2##type##_rd(l)) \
  X(__double2##type(d == d ? d : 1)) X(__##type##2int_rn(a.x)) X(__##type##2short_rd(a.x))                         \
  X(__##type##2ushort_ru(a.x))                                                                                     \
  X(__##type##2ll_rn(a.x)) X(__hadd_rn(a.x, b.x)) X(__hmul_rn(a.x, b.x)) X(__hadd2_rn(a, b)) X(__hsub2_rn(a, b))   \
  X(__hmul2_rn(a, b)) X(__hfma_relu(a.x, b.x, c.x)) X(__hfma2_relu(a, b, c)) X(__hfma2_sat(a, b, c))               \
  X(__hadd_sat(a.x, b.x)) X(__hcmadd(a, b, c)) X(__hmax(a.x, b.x)) X(__hmin_nan(a.x, b.x)) X(__hmin2(a, b))        \
  X(__hmax2_nan(a, b)) X(hrint(a.x)) X(h2floor(a)) X(hsqrt(a.x)) X(hrcp(a.x))
#define OF_FP8(X, format, type)                                                                       \
  X(__nv_cvt_float_to_fp8(f, __NV_SATFINITE, format)) X(__nv_cvt_float_to_fp8(f, __NV_NOSAT, format)) \
  X(float(cast<type>(n))) X(__nv_cvt_fp8_to_halfraw(n, format))
#define FUNCTIONS(X)                                                                                                \
  OF_A_FORMAT(X, half, h0, h1, h2) OF_A_FORMAT(X, bfloat16, b0, b1, b2) X(__hfma2(b0, b1, b2))                      \
  OF_FP8(X, __NV_E4M3, __nv_fp8_e4m3) OF_FP8(X, __NV_E5M2, __nv_fp8_e5m2)                                           \
  X(int(f)) X(unsigned(f)) X(int(d)) X(unsigned(d)) X(short(f)) X(__float2int_rn(f)) X(__float2uint_ru(f))          \
  X(__double2int_rd(d)) X(__double2uint_rn(d)) X(__float2ll_rn(f)) X(__float2ull_rz(f)) X(__double2ll_ru(d))        \
  DIRECTED(X, __int2float_, i) X(__uint2float_ru(i)) DIRECTED(X, __ll2float_, l) X(__ull2float_ru(l))               \
  X(__ll2double_rd(l)) X(__ull2double_ru(l)) X(__double2float_rz(d)) DIRECTED(X, __fdiv_, f, g)                     \
  DIRECTED(X, __fsqrt_, f) X(__frsqrt_rn(f)) X(__fadd_rn(__fmul_rn(f, g), f)) X(__ddiv_rz(d, g))                    \
  X(fused_ftz_sat(w0, w1, w2)) X(fused_ftz(w0, w1, 0)) X(product_ftz(w0, w1)) X(larger_ftz_nan(w0, w1))             \
  X(finite_halves(f_bits, g_bits)) X(cast<float>(smaller_float(f_bits, g_bits)))                                    \
  X(cast<float>(larger_float_nan(f_bits, g_bits)))

// Half of the time the low bits are zero, which makes ties and exact results.
__device__ unsigned ragged(unsigned seed) { return mixed(seed) & ~0u << (mixed(~seed) & 31) * (mixed(~seed) >> 31); }
// A second operand of any size, or one near 1.
__device__ unsigned second(unsigned seed) { return seed & 1 ? mixed(seed) : (ragged(seed) >> 16 & 0x83ff) ^ 0x3c00; }

__global__ void sweep(unsigned* digests, unsigned first) {
  const unsigned n = first + blockIdx.x * blockDim.x + threadIdx.x, seed = mixed(n), low = ragged(seed);
  const unsigned f_bits = n << 16 | low >> 16;
  const unsigned g_bits = seed & 2 ? ragged(seed + 1) : ragged(seed + 1) >> 8 ^ 0x3f000000;
  const float f = cast<float>(f_bits), g = cast<float>(g_bits);
  const double d = seed & 4 ? cast<double>(u64(n) << 48 | u64(low) << 16) : double(f) * (1 + int(low) * 0x1p-52);
  const long long l = (long long)(u64(n) << 48 | u64(low) << 16 | (seed >> 8 & 1)) >> (seed >> 26);
  const int i = int(f_bits) >> (seed >> 28);
  // The third operand is often tiny, and then decides a tie.
  const unsigned w0 = (n & 0xffff) | seed << 16, w1 = second(seed), w2 = ragged(~n) >> 3 | seed << 31;
  const __half2 h0 = cast<__half2>(w0), h1 = cast<__half2>(w1), h2 = cast<__half2>(w2);
  const auto b0 = cast<__nv_bfloat162>(w0), b1 = cast<__nv_bfloat162>(seed & 8 ? w1 : w1 & 0xffe0ffe0);
  const auto b2 = cast<__nv_bfloat162>(mixed(~n));
  // Each thread has words of its own.
  unsigned* word = digests + n % 65536;
#define ADD(...) *word += digest(__VA_ARGS__, n), word += 65536;
  FUNCTIONS(ADD)
}

int main(int count, char** given) {
#define NAME(...) #__VA_ARGS__,
  const char* names[] = {FUNCTIONS(NAME)};
  const int rounds = count > 1 ? atoi(given[1]) : 1;
  const size_t bytes = sizeof names / sizeof *names * 65536 * 4;
  unsigned* digests;
  cudaMallocManaged(&digests, bytes), cudaMemset(digests, 0, bytes);
  for (int round = 0; round < rounds; ++round) sweep<<<256, 256>>>(digests, round * 65536);
  if (cudaDeviceSynchronize()) return 1;
  for (const char* name : names) {
    unsigned sum = 0;
    for (int at = 0; at < 65536; ++at) sum += *digests++;
    printf("%08x %s\n", sum, name);
  }
}
