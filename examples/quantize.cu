// Symmetric int8 quantization.
#include <algorithm>

#include "gpu.h"

EX_DEVICE int8_t to_int8(float x) {
  const float rounded = nearbyintf(x);
  return static_cast<int8_t>(std::clamp(rounded, -128.f, 127.f));
}

__global__ void quantize(const float* in, const float* scales, int8_t* out, int count, int groups) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = to_int8(in[i] / scales[std::clamp(i / 128, 0, groups - 1)]);
}

// Host code may keep std::clamp.
int blocks_for(int count) { return std::clamp((count + 255) / 256, 1, 65535); }
