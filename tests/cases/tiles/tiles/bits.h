// A header library with CUTLASS's traits. The tests count on the numbers of its lines.
#pragma once
#include <cuda/std/cstdint>
#include "tiles/macros.h"

namespace tiles {
TILES_DEVICE unsigned field(unsigned word) {
  unsigned found;
  asm("bfe.u32 %0, %1, " TILES_FIELD ";" : "=r"(found) : "r"(word));
  return found;
}

#if __CUDA_ARCH__ >= 800
TILES_DEVICE unsigned larger(unsigned a, unsigned b) {
  asm("max.u32 %0, %0, %1;"
      : "+r"(a)
      : "r"(b));
  return a;
}
#else
TILES_DEVICE unsigned larger(unsigned a, unsigned b) { return a > b ? a : b; }
#endif
constexpr int line_after_a_skipped_fix = __LINE__;

template <int count>
struct Tile {
  template <class Word>
  static TILES_DEVICE void read(Word* words) {
    TILES_UNROLL
    for (int at = 0; at < count; ++at) words[at] = larger(field(words[at]), 1);
  }
};

// Only nvcc takes this cast, and no rule fixes it: the stand-in has to mend the fixed copy.
inline int low_bits(void* address) { return (int)address & 3; }

// As in a bundled CUB. Elsewhere the name would show code for 64 lanes, and the second statement has no translation.
#define CUB_PTX_WARP_THREADS 32
TILES_DEVICE float from_the_left(float x) {
  asm("shfl.sync.up.b32 %0, %0, 1, 0, -1;" : "+f"(x));
  return x;
}
TILES_DEVICE float never_called(float x) {
  asm("{ shfl.sync.up.b32 %0, %0, 1, 0, -1; wgmma.fence.sync.aligned; }" : "+f"(x));
  return x;
}
}  // namespace tiles
