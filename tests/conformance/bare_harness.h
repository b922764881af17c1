// What harness.h gives a case, at the least cost: an operand is one load, and a result one store.
#include <type_traits>
#include <cuda_runtime.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

typedef unsigned long long u64;
constexpr int threads = 256, slot_bytes = 32;
struct Shared {
  alignas(32) u64 cells[threads][8];
};
__device__ __align__(32) u64 integer_edges[32];
__shared__ __align__(32) char arena[2][8192];

template <class To, class From> __device__ inline To cast(From from) {
  To to = {};
  __builtin_memcpy((void*)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}
template <class T> __device__ inline T& slot(const char* memory, int place) {
  return *(T*)(memory + threadIdx.x * 1024 + place * slot_bytes);
}

struct Put {
  char* results;
  int count = 0;
  template <class... T> __device__ void operator()(T... values) { ((slot<T>(results, count++) = values), ...); }
};

// A case is a member of a class that derives from this, so that it finds these names.
struct Operands {
  const char* memory;
  template <class T> __device__ T in(int operand) { return slot<T>(memory, operand); }
  __device__ int small(int operand, int, int = 0) { return in<int>(operand); }
  __device__ float unit(int operand) { return in<float>(operand); }
  template <class T> __device__ T* cell(Shared* shared, int operand) { return &slot<T>((char*)shared, operand); }
};
