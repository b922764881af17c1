#include <hip/hip_runtime.h>

#define NOT_INLINED __device__ __noinline__
#define STRING(x) #x
#define WAIT "\n\ts_waitcnt lgkmcnt(0)"
#define LOAD "s_load_dword %0, %1, 0"
#define LOAD_AT(out, base, offset) \
  asm volatile("s_load_dword %0, %1, " STRING(offset) WAIT : "=s"(out) : "s"(base))  // reported

typedef int Resource __attribute__((ext_vector_type(4)));
struct Args { unsigned* flags; int offset; float scale; unsigned long long wide; Resource resource; };

NOT_INLINED unsigned load(const Args& args) {
  unsigned seen;
  asm volatile("s_load_dword %0, %1, %2 glc" WAIT : "=s"(seen) : "s"(args.flags), "s"(args.offset));  // reported
  return seen;
}
NOT_INLINED void store(const Args& args) {
  asm volatile("s_store_dword %0, %1, 0 glc" ::"s"(args.scale), "s"(args.flags) : "memory");  // reported
  __asm__("s_store_dwordx2 %[data], %[base], 8" ::[data] "s"(args.wide), [base] "s"(args.flags + 2));  // reported
}
NOT_INLINED unsigned others(const Args& args) {
  unsigned a, b, c;
  asm volatile(LOAD WAIT : "=s"(a) : "s"(args.flags));  // reported
  asm volatile("s_buffer_load_dword %0, %1, 0" WAIT : "=s"(b) : "s"(args.resource));  // reported
  LOAD_AT(c, args.flags, 16);
  return a + b + c;
}
__global__ void caller(Args args, unsigned* out) { store(args); *out = load(args) + others(args); }

__global__ void by_lane(unsigned* flags, unsigned* out) {
  const int offset = threadIdx.x * 4;
  asm volatile("s_load_dword %0, %1, %2" WAIT : "=s"(*out) : "s"(flags), "s"(offset));  // reported, unsafe
  asm volatile("s_mov_b32 m0, %0" ::"s"(threadIdx.x));  // reported, unsafe
}

template <int kStep> __global__ void uniform(Args args, unsigned* flags, unsigned* out) {
  constexpr int kBase = 64;
  unsigned seen, total = 0;
  for (int i = 0; i < args.offset; i += kStep) {
    asm volatile("s_load_dword %0, %1, %2" WAIT : "=s"(seen) : "s"(flags + blockIdx.x), "s"(kBase + i));
    total += seen;
  }
  const int wave = __builtin_amdgcn_readfirstlane(threadIdx.x / 64);
  asm volatile("s_load_dword %0, %1, %2" WAIT : "=s"(seen) : "s"(args.flags), "s"(wave * 4));
  asm volatile("s_store_dword %0, %1, 0" ::"s"(seen), "s"(flags));
  *out = total;
}
template __global__ void uniform<4>(Args, unsigned*, unsigned*);
