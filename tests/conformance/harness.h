// Gives each thread of a case its inputs, and keeps what it computes. The first half of the threads get edge values.
#include <cstdio>
#include <cstring>
#include <type_traits>
#include <cuda_runtime.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

typedef unsigned long long u64;
constexpr int threads = 256, most_results = 40, cases_per_kernel = 16;

struct Results {
  u64 count, types[most_results], values[most_results][threads];
};
struct Shared {
  Results results[cases_per_kernel];
  u64 handles[cases_per_kernel];
  alignas(32) u64 cells[threads][8];
};

__host__ __device__ inline u64 mixed(u64 x) {
  x = (x + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 29) * 0x94d049bb133111eb;
  return x ^ x >> 32;
}
template <class To, class From> __host__ __device__ inline To cast(From from) {
  To to = {};
  memcpy((void*)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

__device__ __align__(32) const u64 integer_edges[] = {
    0, 1, 2, 3, 7, 8, 16, 31, 32, 33, 63, 64, 127, 128, 255, 256, 2049, 2051, 0x7fff, 0x8000, 0xffff, 65520, 0x800000, 0x1000001,
    0x7fffffff, 0x80000000, 0x80008000, 0x7f7f8080, 0xffffffff, 0x100000000, 0x20000000000001, 0x7fffffffffffffff};
__device__ const double real_edges[] = {0, 1, 0.5, 1.5, 2, 2.5, 0.75, 127.5, 255.5, 448, 464, 57344, 61440, 65504, 65520, 0x1p31, 0x1p32, 0x1p63};

// The bits of a number with that many bits of exponent and of fraction.
__device__ __noinline__ u64 real_bits(int operand, int exponent_bits, int fraction_bits) {
  const u64 random = mixed(threadIdx.x * 64 + operand), top = (1ull << exponent_bits) - 1, one = 1ull << fraction_bits;
  const unsigned edge = operand ? random >> 40 : threadIdx.x;
  const u64 sign = u64(edge & 1) << (exponent_bits + fraction_bits), special[] = {1, one - 1, one, top * one - 1, top * one, top * one + one / 2};
  if (threadIdx.x >= threads / 2) {
    const u64 exponent = threadIdx.x % 4 == 3 ? (random >> 56) * 9 % top : top / 2 - 4 + (random >> 56) % 8;
    return (random >> 53 & 1) << (exponent_bits + fraction_bits) | exponent << fraction_bits | (random & (one - 1));
  }
  if (edge / 2 % 24 >= 18) return sign | special[edge / 2 % 24 - 18];
  const u64 bits = cast<u64>(real_edges[edge / 2 % 24]), exponent = (bits >> 52) - 1023 + top / 2;
  return sign | (!bits ? 0 : exponent >= top ? top * one : exponent << fraction_bits | (bits >> (52 - fraction_bits) & (one - 1)));
}
__device__ __noinline__ u64 integer_bits(int operand) {
  const u64 random = mixed(threadIdx.x * 64 + operand);
  const unsigned edge = operand ? random >> 40 : threadIdx.x;
  if (threadIdx.x >= threads / 2) return threadIdx.x % 2 ? random : u64((long long)random >> random % 64);
  return edge & 1 ? 0 - integer_edges[edge / 2 % 32] : integer_edges[edge / 2 % 32];
}

template <class T, class... Kinds> constexpr bool is_any = (std::is_same<T, Kinds>::value || ...);
template <class T> constexpr bool is_half = is_any<T, __half, __half_raw>;
template <class T> constexpr bool is_bfloat = is_any<T, __nv_bfloat16, __nv_bfloat16_raw>;
template <class T, class = void> struct Part { typedef typename std::remove_cv<decltype(T::x)>::type type; };
template <> struct Part<__half2_raw> { typedef __half type; };
template <> struct Part<__nv_bfloat162_raw> { typedef __nv_bfloat16 type; };

template <class T> __device__ T in(int operand) {
  if constexpr (std::is_integral<T>::value) return is_any<T, bool> ? integer_bits(operand) & 1 : integer_bits(operand);
  else if constexpr (is_any<T, double>) return cast<T>(real_bits(operand, 11, 52));
  else if constexpr (is_any<T, float>) return cast<T>(real_bits(operand, 8, 23));
  else if constexpr (is_half<T>) return cast<T>(real_bits(operand, 5, 10));
  else if constexpr (is_bfloat<T>) return cast<T>(real_bits(operand, 8, 7));
  else {
    typedef typename Part<T>::type One;
    struct { One at[sizeof(T) / sizeof(One)]; } parts;
    for (unsigned at = 0; at < sizeof(T) / sizeof(One); ++at) parts.at[at] = in<One>(operand + 8 * at);
    return cast<T>(parts);
  }
}

// A whole number from `least` on, and a number between -1 and 1.
__device__ inline int small(int operand, int count, int least = 0) { return int(mixed(threadIdx.x * 64 + operand) >> 40) % count + least; }
__device__ inline float unit(int operand) { return small(operand, 1 << 21, -(1 << 20)) * 0x1p-20f; }

__device__ __noinline__ void keep(Results* results, int place, char type, u64 bits) {
  results->values[place][threadIdx.x] = bits, results->types[place] = type, results->count = place + 1;
}

// Keeps values with their types, which are named as in Python's `struct`, and E for bfloat16.
struct Put {
  Results* results;
  int count = 0;
  template <class T> __device__ void operator()(T value) {
    if constexpr (std::is_arithmetic<T>::value || is_half<T> || is_bfloat<T>) {
      const char integer = (std::is_signed<T>::value ? " bh i   q" : " BH I   Q")[sizeof(T)];
      keep(results, count++, is_any<T, bool> ? '?' : is_any<T, float> ? 'f' : is_any<T, double> ? 'd' : is_half<T> ? 'e' : is_bfloat<T> ? 'E' : integer, cast<u64>(value));
    } else {
      typedef typename Part<T>::type One;
      struct Parts { One at[sizeof(T) / sizeof(One)]; };
      for (One part : cast<Parts>(value).at) (*this)(part);
    }
  }
  template <class T, class... More> __device__ void operator()(T value, More... more) { (*this)(value), (*this)(more...); }
};

// Global memory of the thread's own, which holds an input.
template <class T> __device__ T* cell(Shared* shared, int operand) {
  T* place = (T*)&shared->cells[threadIdx.x][operand % 4 * 2];
  return *place = in<T>(operand), place;
}

__shared__ __align__(32) char arena[2][8192];

inline void check(cudaError_t status) {
  if (status != cudaSuccess) fprintf(stderr, "%s\n", cudaGetErrorString(status)), exit(1);
}

// For each case it prints the number of results, their types, and then each result for every thread.
inline void run(void (*kernel)(Shared*), std::initializer_list<u64> handles) {
  static Shared *on_device, copy;
  if (!on_device) check(cudaMalloc(&on_device, sizeof copy));
  check(cudaMemset(on_device, 0, sizeof copy));
  check(cudaMemcpy(on_device->handles, handles.begin(), handles.size() * 8, cudaMemcpyHostToDevice));
  kernel<<<1, threads>>>(on_device);
  check(cudaGetLastError());
  check(cudaMemcpy(&copy, on_device, sizeof copy, cudaMemcpyDeviceToHost));
  for (size_t at = 0; at < handles.size(); ++at) {
    const Results& results = copy.results[at];
    fwrite(&results, 8, 1 + results.count, stdout), fwrite(results.values, 8 * threads, results.count, stdout);
  }
}
