// build: nvcc -arch=sm_80 -rdc=true undefined-arithmetic.cu -o prog
// compilers: hipcc-5.7 hipcc-6.4 hipcc-clang20 hipcc-7.2
// Shifts by the width or more, division by zero, and floats that do not fit their integer, for every type.
#include <cmath>
#include <cstdio>
#include <vector>
typedef unsigned long long u64;

template <class T>
__global__ void shifts(const T* values, const int* counts, u64* out) {
  const T value = values[blockIdx.x];
  const int count = counts[threadIdx.x];
  u64* own = out + (blockIdx.x * blockDim.x + threadIdx.x) * 2;
  own[0] = value << count;
  own[1] = value >> count;
}
template <class T>
__global__ void quotients(const T* values, const T* divisors, T* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = T(values[blockIdx.x] / divisors[threadIdx.x]);
}
template <class T>
__global__ void remainders(const T* values, const T* divisors, T* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = T(values[blockIdx.x] % divisors[threadIdx.x]);
}
template <class To, class From>
__global__ void narrowed(const From* values, To* out) {
  out[threadIdx.x] = To(values[threadIdx.x]);
}

template <class T>
T* managed(std::vector<T> values) {
  T* memory;
  cudaMallocManaged(&memory, values.size() * sizeof(T));
  std::copy(values.begin(), values.end(), memory);
  return memory;
}
template <class T>
void show(const char* type, const char* what, T* out, int count) {
  cudaDeviceSynchronize();
  printf("%s %s:", type, what);
  for (int at = 0; at < count; ++at) printf(" %llx", u64(out[at]) & (~0ull >> (64 - 8 * sizeof(T))));
  printf("\n");
}

template <class T>
void integers(const char* type) {
  const T lowest = T(u64(1) << (8 * sizeof(T) - 1));
  T* values = managed<T>({0, 7, T(-7), lowest, T(0x123456789)});
  u64* out = managed(std::vector<u64>(80));
  shifts<<<5, 8>>>(values, managed<int>({1, 31, 32, 33, 63, 64, 256, -1}), out);
  show(type, "shifts", out, 80);
  T* results = managed(std::vector<T>(15));
  T* divisors = managed<T>({0, T(-1), 3});
  quotients<<<5, 3>>>(values, divisors, results);
  show(type, "quotients", results, 15);
  remainders<<<5, 3>>>(values, divisors, results);
  show(type, "remainders", results, 15);
}
template <class To, class From>
void from(const char* type, const char* what) {
  const std::vector<From> values = {-1e30, -3e9, -70000, -300, -1.5, 200.5, 300, 70000, 3e9, 5e9, 1e19, 1e30, NAN};
  To* out = managed(std::vector<To>(values.size()));
  narrowed<<<1, values.size()>>>(managed(values), out);
  show(type, what, out, values.size());
}
template <class T>
void all(const char* type) {
  integers<T>(type);
  from<T, float>(type, "from float");
  from<T, double>(type, "from double");
}
int main() {
  all<signed char>("s8");
  all<unsigned char>("u8");
  all<short>("s16");
  all<unsigned short>("u16");
  all<int>("s32");
  all<unsigned>("u32");
  all<long long>("s64");
  all<u64>("u64");
}
