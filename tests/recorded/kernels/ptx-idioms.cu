#include <cuda_runtime.h>
// Each thread tries every idiom on operands that include the edge values. Each row of the output is one idiom's.
#define LOP3(out, a, b, c, table) asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(out) : "r"(a), "r"(b), "r"(c), "n"(table))
__device__ void note_idiom(unsigned* out, int row, unsigned long long value) {
  atomicXor(out + row * 32 + threadIdx.x % 32, (unsigned(value) + unsigned(value >> 32) * 40503u) * (2 * threadIdx.x + 1));
}
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x;
  const unsigned edges[] = {0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 0x80ff7f01};
  const unsigned a = t % 11 < 6 ? edges[t % 11] : t * 2654435761u, b = t % 13 < 6 ? edges[t % 13] : ~t * 40503u, c = t * 0x9e3779b1;
  const unsigned amounts[] = {0, 1, 5, 31, 32, 33, 63, 64, 200, 257};
  const unsigned at = amounts[t % 10], length = amounts[t / 10 % 10];
  const unsigned long long wide = 1ull * a << 32 | b, other = 1ull * c << 32 | a;
  unsigned r, s;
  int i;
  unsigned long long w;
  long long signed_wide;

  LOP3(r, a, b, c, (0xf0 & 0xcc) | 0xaa);
  asm("lop3.b32 %0, %1, %2, %3, 0x1b;" : "=r"(s) : "r"(a), "r"(b), "r"(c));
  note_idiom(out, 0, r + 3 * s);
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c));
  asm("prmt.b32 %0, %1, 0, 0xb591;" : "=r"(s) : "r"(a));
  note_idiom(out, 1, r + 3 * s);
  asm("bfe.u32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(at), "r"(length));
  asm("bfe.s32 %0, %1, %2, %3;" : "=r"(i) : "r"(a), "r"(at), "r"(length));
  note_idiom(out, 2, r + 3u * i);
  // For 64 bits, PTX defines only positions and lengths up to 255.
  asm("bfe.u64 %0, %1, %2, %3;" : "=l"(w) : "l"(wide), "r"(at & 255), "r"(length & 255));
  asm("bfe.s64 %0, %1, %2, %3;" : "=l"(signed_wide) : "l"(wide), "r"(at & 255), "r"(length & 255));
  note_idiom(out, 3, w + 3ull * signed_wide);
  asm("bfi.b32 %0, %1, %2, %3, %4;" : "=r"(r) : "r"(a), "r"(b), "r"(at), "r"(length));
  note_idiom(out, 4, r);
  asm("bfi.b64 %0, %1, %2, %3, %4;" : "=l"(w) : "l"(wide), "l"(other), "r"(at & 255), "r"(length & 255));
  note_idiom(out, 5, w);
  asm("bfind.u32 %0, %1;" : "=r"(r) : "r"(a));
  asm("bfind.s64 %0, %1;" : "=r"(s) : "l"(wide));
  asm("bfind.s32 %0, %1;" : "=r"(i) : "r"(b));
  note_idiom(out, 6, r + 67 * s + 4099u * i);
  asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(at));
  asm("shf.l.clamp.b32 %0, %1, %2, %3;" : "=r"(s) : "r"(a), "r"(b), "r"(at));
  note_idiom(out, 7, r + 3 * s);
  asm("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(at));
  asm("shf.r.clamp.b32 %0, %1, %2, %3;" : "=r"(s) : "r"(a), "r"(b), "r"(at));
  note_idiom(out, 8, r + 3 * s);
  asm("mul.hi.u32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b));
  asm("mul.hi.s32 %0, %1, %2;" : "=r"(i) : "r"(a), "r"(b));
  asm("mul.lo.s32 %0, %1, %2;" : "=r"(s) : "r"(a), "r"(b));
  note_idiom(out, 9, r + 3u * i + 5 * s);
  asm("mul.hi.u64 %0, %1, %2;" : "=l"(w) : "l"(wide), "l"(other));
  asm("mul.hi.s64 %0, %1, %2;" : "=l"(signed_wide) : "l"(wide), "l"(other));
  note_idiom(out, 10, w + 3ull * signed_wide);
  asm("mul.wide.s32 %0, %1, %2;" : "=l"(signed_wide) : "r"(a), "r"(b));
  asm("{ .reg .b32 x, y; and.b32 x, %1, %2; or.b32 y, x, 0xf0; xor.b32 %0, y, %1; }" : "=r"(r) : "r"(a), "r"(b));
  note_idiom(out, 11, signed_wide + 3ull * r);

  double d;
  float f;
  short low, high;
  asm("mov.b64 %0, {%1, %2};" : "=d"(d) : "r"(int(a)), "r"(int(t | 0x40000000)));
  asm("mov.b64 {%0, %1}, %2;" : "=r"(i), "=f"(f) : "d"(d * 2));
  asm("mov.b32 {%0, %1}, %2;" : "=h"(low), "=h"(high) : "r"(b));
  asm("mov.b32 %0, {%2, %1};" : "=r"(r) : "h"(low), "h"(high));
  asm("mov.b64 {_, %0}, %1;" : "=r"(s) : "l"(wide));
  note_idiom(out, 12, i + 3 * __float_as_uint(f) + 5 * r + 7 * s + low);

  // The last two rows are the scratch memory of the first 16 threads.
  uint4 v = {};
  if (t < 16) {
    unsigned* own = out + 448 + 4 * t;
    asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(own), "r"(a), "r"(b), "r"(c), "r"(int(t)) : "memory");
    asm("st.global.wb.f32 [%0+4], %1;" ::"l"(own), "f"(f) : "memory");
    asm volatile("st.release.gpu.global.b32 [%0 + 12], %1;" ::"l"(own), "r"(~b) : "memory");
    asm volatile("membar.gl;" ::: "memory");
  }
  asm volatile("bar.sync 0;" ::: "memory");
  const unsigned* theirs = out + 448 + 4 * (t % 16 ^ 1);
  asm volatile("ld.global.cg.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(theirs) : "memory");
  asm("ld.global.L2::128B.b32 %0, [%1+4];" : "=f"(f) : "l"(theirs) : "memory");
  asm("ld.s8 %0, [%1+11];" : "=r"(i) : "l"(theirs) : "memory");
  asm volatile("ld.global.acquire.gpu.b32 %0, [%1];" : "=r"(r) : "l"(theirs + 3) : "memory");
  note_idiom(out, 13, v.x + 3 * v.y + 5 * v.z + 7 * v.w + 11 * __float_as_uint(f) + 13u * i + 17 * r);
  if (t > 999) asm("trap;");
}
