#pragma once
#define TILES_UNROLL #pragma unroll
#define TILES_DEVICE __device__ __forceinline__
#ifndef TILES_FIELD
#define TILES_FIELD "0, 8"
#endif
