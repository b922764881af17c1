#include <cuda_fp16.h>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  unsigned q = t * 0x9e3779b9u + zero, h[2];
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(h[0]) : "r"(q), "n"(0x000f000f), "n"(0x64006400), "n"((0xf0 & 0xcc) | 0xaa));
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(h[1]) : "r"(q), "n"(0x00f000f0), "n"(0x64006400), "n"((0xf0 & 0xcc) | 0xaa));
  asm("sub.f16x2 %0, %1, %2;" : "=r"(h[0]) : "r"(h[0]), "r"(0x64086408));
  asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(h[1]) : "r"(h[1]), "r"(0x2c002c00), "r"(0xd480d480));
  half2 scaled = __hmul2(*reinterpret_cast<half2*>(h + 1), __half2half2(__float2half(0.37f)));
  out[t] = h[0], out[128 + t] = reinterpret_cast<unsigned&>(scaled);
}
