#include <cuda_runtime.h>
// PTX whose scopes and registers span statements. Each row of the output is one way's.
__device__ void note_spanning(unsigned* out, int row, unsigned value) {
  atomicAdd(out + row * 32 + threadIdx.x % 32, value * (2 * threadIdx.x + 1));
}

__device__ unsigned larger_of(unsigned a, unsigned b) {
  asm volatile("{ .reg .pred p;");
  asm volatile("setp.gt.u32 p, %0, %1;" :: "r"(a), "r"(b));
  unsigned larger = b;
  asm volatile("@p mov.u32 %0, %1; }" : "+r"(larger) : "r"(a));
  return larger;
}

#define KEEP_IF_ODD(value) \
  asm volatile("{ .reg .b32 bit; .reg .pred odd;"); \
  asm volatile("and.b32 bit, %0, 1; setp.ne.u32 odd, bit, 0;" :: "r"(value)); \
  asm volatile("@!odd mov.u32 %0, 5;" : "+r"(value)); \
  asm volatile("}")
#define DECLARE_STATE() asm volatile(".reg .u32 state<2>;")
#define STIR(to, from) asm volatile("mad.lo.u32 " #to ", " #from ", 33, " #to ";")

extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, mixed = t * 2654435761u;
  note_spanning(out, 0, larger_of(mixed, ~mixed) + larger_of(t, 64));

  unsigned result;
  asm volatile(".reg .u32 %sum; .reg .f32 half;");
  asm volatile("mov.u32 %sum, 0;");
  for (unsigned step = 0; step < t % 5; ++step) {
    asm volatile("{ .reg .u32 square; mul.lo.u32 square, %0, %0; add.u32 %%sum, %%sum, square; }" :: "r"(mixed + step));
  }
  asm volatile("{ .reg .u32 %sum; mov.u32 %sum, 9; }");
  asm volatile("cvt.rn.f32.u32 half, %sum; mul.f32 half, half, 0.5;");
  asm volatile("mov.b32 %0, half;" : "=r"(result));
  note_spanning(out, 1, result);

  // Two scopes in one block give one name two types. The second goes through a shuffle, which another rule translates.
  asm volatile("{"); asm volatile(".reg .u64 r;"); asm volatile("mul.wide.u32 r, %0, %0;" :: "r"(mixed));
  asm volatile("shr.u64 r, r, 20; cvt.u32.u64 %0, r; } { .reg .pred q;" : "=r"(result));
  asm volatile(".reg .u32 r;");
  asm volatile("shfl.sync.up.b32 r|q, %0, 3, 0, -1;" :: "r"(result));
  asm volatile("selp.u32 %0, r, 77, q;" : "=r"(result));
  asm volatile("}");
  note_spanning(out, 2, result);

  unsigned first = t, second = mixed >> 3;
  KEEP_IF_ODD(first);
  KEEP_IF_ODD(second);
  note_spanning(out, 3, first + second);

  DECLARE_STATE();
  asm volatile("mov.u32 state0, %0; mov.u32 state1, %1;" :: "r"(t), "r"(mixed));
  STIR(state0, state1);
  STIR(state1, state0);
  asm volatile("xor.b32 %0, state0, state1;" : "=r"(result));
  note_spanning(out, 4, result);

#ifdef SPANNING_IS_SIGNED
  asm volatile("{ .reg .b32 chosen; shr.s32 chosen, %0, 4;" :: "r"(mixed));
#else
  asm volatile("{ .reg .b32 chosen; shr.u32 chosen, %0, 4;" :: "r"(mixed));
#endif
  asm volatile("mov.b32 %0, chosen; }" : "=r"(result));
  note_spanning(out, 5, result);
}
