#include <cuda_runtime.h>
#define VOTE(result, x) \
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }" : "=r"(result) : "r"(x))
__device__ float scan_step(float v, int step) {
  float sum;
  asm volatile("{\n"
               "  .reg .f32 r0;\n"
               "  .reg .pred p;\n"
               "  shfl.sync.up.b32 r0|p, %1, %2, 0, 0xffffffff;\n"
               "  @p add.f32 r0, r0, %1;\n"
               "  mov.f32 %0, r0;\n"
               "}"
               : "=f"(sum)
               : "f"(v), "r"(step));
  return sum;
}
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x;
  unsigned a, b, c = t, votes, any, all;
  asm volatile("shfl.sync.idx.b32 %0, %1, 5, 0x181f, -1;" : "=r"(a) : "r"(t));
  asm volatile("shfl.sync.down.b32 %0, %1, %2, 0x1f, %3;" : "=r"(b) : "r"(t), "n"(6), "r"(0xffffffff));
  asm volatile("shfl.sync.bfly.b32 %0, %0, 9, 31, 0xffffffff;" : "+r"(c));
  out[t] = a << 16 | b << 8 | c;
  float v = t;
  for (int step = 1; step < 32; step *= 2) v = scan_step(v, step);
  out[128 + t] = v;
  VOTE(votes, t % 3);
  out[256 + t] = votes;
  asm volatile("{ .reg .pred p, q; setp.eq.s32 p, %1, 40; vote.sync.any.pred q, p, -1; selp.u32 %0, 1, 0, q; }" : "=r"(any) : "r"(t));
  asm volatile("{ .reg .pred %%p<2>; setp.gt.u32 %%p0, %1, 70; vote.sync.all.pred %%p1, !%%p0, -1; selp.b32 %0, 2, 0, %%p1; }" : "=r"(all) : "r"(t));
  asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
  unsigned peers, most;
  asm volatile("match.any.sync.b32 %0, %1, 0xffffffff;" : "=r"(peers) : "r"(t % 6));
  asm volatile("redux.sync.max.s32 %0, %1, 0xffffffff;" : "=r"(most) : "r"(50 - t));
  out[384 + t] = any + all + 4 * peers + 64 * most;
}
