#pragma once
#include <cuda.h>
#include "tiles/macros.h"

namespace tiles {
struct Copy {
  CUtensorMap map;
};

template <int stage>
TILES_DEVICE float wait_for(float sum) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(sum));
  return sum;
}

__device__ float finish(float sum) { return wait_for<0>(sum); }

inline void allow_overlap(cudaLaunchAttribute& attribute) {
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
}
}  // namespace tiles
