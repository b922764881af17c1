// Defines a function for each direction of rounding, which its result knows as `to`.
#define PORTFIX_DIRECTED(name, Result, parameters, ...) \
  __device__ inline Result name##rn parameters {        \
    constexpr Direction to = to_nearest;                \
    return __VA_ARGS__;                                 \
  }                                                     \
  __device__ inline Result name##ru parameters {        \
    constexpr Direction to = upward;                    \
    return __VA_ARGS__;                                 \
  }                                                     \
  __device__ inline Result name##rd parameters {        \
    constexpr Direction to = downward;                  \
    return __VA_ARGS__;                                 \
  }                                                     \
  __device__ inline Result name##rz parameters {        \
    constexpr Direction to = to_zero;                   \
    return __VA_ARGS__;                                 \
  }
PORTFIX_DIRECTED(__fadd_, float, (float x, float y), rounded_sum<to>(x, y))
PORTFIX_DIRECTED(__fsub_, float, (float x, float y), rounded_sum<to>(x, -y))
PORTFIX_DIRECTED(__fmul_, float, (float x, float y), rounded_product<to>(x, y))
PORTFIX_DIRECTED(__fmaf_, float, (float x, float y, float z), rounded_fma<to>(x, y, z))
PORTFIX_DIRECTED(__fmaf_ieee_, float, (float x, float y, float z), rounded_fma<to>(x, y, z))
PORTFIX_DIRECTED(__fdiv_, float, (float x, float y), rounded_quotient<to>(x, y))
PORTFIX_DIRECTED(__frcp_, float, (float x), rounded_quotient<to>(1.f, x))
PORTFIX_DIRECTED(__fsqrt_, float, (float x), rounded_root<to>(x))
PORTFIX_DIRECTED(__dadd_, double, (double x, double y), rounded_sum<to>(x, y))
PORTFIX_DIRECTED(__dsub_, double, (double x, double y), rounded_sum<to>(x, -y))
PORTFIX_DIRECTED(__dmul_, double, (double x, double y), rounded_product<to>(x, y))
PORTFIX_DIRECTED(__fma_, double, (double x, double y, double z), rounded_fma<to>(x, y, z))
PORTFIX_DIRECTED(__ddiv_, double, (double x, double y), rounded_quotient<to>(x, y))
PORTFIX_DIRECTED(__drcp_, double, (double x), rounded_quotient<to>(1.0, x))
PORTFIX_DIRECTED(__dsqrt_, double, (double x), rounded_root<to>(x))
PORTFIX_DIRECTED(__double2float_, float, (double x), to_float<to>(x))
PORTFIX_DIRECTED(__int2float_, float, (int x), from_integer<to, float>(x))
PORTFIX_DIRECTED(__uint2float_, float, (unsigned x), from_integer<to, float>(x))
PORTFIX_DIRECTED(__ll2float_, float, (long long x), from_integer<to, float>(x))
PORTFIX_DIRECTED(__ull2float_, float, (unsigned long long x), from_integer<to, float>(x))
PORTFIX_DIRECTED(__ll2double_, double, (long long x), from_integer<to, double>(x))
PORTFIX_DIRECTED(__ull2double_, double, (unsigned long long x), from_integer<to, double>(x))
PORTFIX_DIRECTED(__float2int_, int, (float x), to_integer<int>(x, to))
PORTFIX_DIRECTED(__float2uint_, unsigned, (float x), to_integer<unsigned>(x, to))
PORTFIX_DIRECTED(__float2ll_, long long, (float x), to_integer<long long>(x, to))
PORTFIX_DIRECTED(__float2ull_, unsigned long long, (float x), to_integer<unsigned long long>(x, to))
PORTFIX_DIRECTED(__double2int_, int, (double x), to_integer<int>(x, to))
PORTFIX_DIRECTED(__double2uint_, unsigned, (double x), to_integer<unsigned>(x, to))
PORTFIX_DIRECTED(__double2ll_, long long, (double x), to_integer<long long>(x, to))
PORTFIX_DIRECTED(__double2ull_, unsigned long long, (double x), to_integer<unsigned long long>(x, to))
#undef PORTFIX_DIRECTED

__device__ inline int __popc(unsigned x) { return __builtin_popcount(x); }
__device__ inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__device__ inline int __ffs(int x) { return __builtin_ffs(x); }
__device__ inline int __ffsll(long long x) { return __builtin_ffsll(x); }
__device__ inline unsigned __sad(int x, int y, unsigned z) { return z + (x < y ? unsigned(y) - x : unsigned(x) - y); }
__device__ inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__device__ inline float __saturatef(float x) {
  if (x > 1) return 1;
  return x > 0 ? x : 0;
}
__device__ inline float __frsqrt_rn(float x) { return rounded_reciprocal_root(x); }
__device__ inline float __log2f(float x) { return __builtin_log2f(x); }
__device__ inline float __powf(float x, float y) { return __builtin_exp2f(y * __builtin_log2f(x)); }
__device__ inline float __tanhf(float x) { return ::tanhf(x); }
// CUDA takes the reciprocal of a divisor above 2^126 as zero.
__device__ inline float __fdividef(float x, float y) {
  return x / (__builtin_fabsf(y) > 0x1p126f ? y * __builtin_inff() : y);
}

// An address in shared memory is an offset of 32 bits.
__device__ inline size_t __cvta_generic_to_shared(const void* at) {
  return (size_t)(const __attribute__((address_space(3))) void*)at;
}
__device__ inline void* __cvta_shared_to_generic(size_t at) {
  return (void*)(__attribute__((address_space(3))) void*)at;
}
__device__ inline size_t __cvta_generic_to_local(const void* at) {
  return (size_t)(const __attribute__((address_space(5))) void*)at;
}
__device__ inline void* __cvta_local_to_generic(size_t at) {
  return (void*)(__attribute__((address_space(5))) void*)at;
}
__device__ inline size_t __cvta_generic_to_global(const void* at) { return (size_t)at; }
__device__ inline void* __cvta_global_to_generic(size_t at) { return (void*)at; }
__device__ inline size_t __cvta_generic_to_constant(const void* at) { return (size_t)at; }
__device__ inline void* __cvta_constant_to_generic(size_t at) { return (void*)at; }
