// Textures of 7 by 5 by 3 texels, or fewer axes, with seeded contents.
#include <vector>

enum Shape { linear, pitched, array1, array2, array3, layered1, layered2, cube, layered_cube, mipmap };

template <class T, class One> std::vector<T> contents(size_t count, int seed) {
  std::vector<T> all(count);
  for (size_t at = 0; at < count * sizeof(T) / sizeof(One); ++at) {
    const u64 random = mixed(at + 1000 * seed);
    ((One*)all.data())[at] = std::is_integral<One>::value ? cast<One>(random) : One(float(random % 256) / 256);
  }
  return all;
}

template <class T, class One> void fill(cudaArray_t array, cudaExtent extent, int seed) {
  extent = {extent.width, extent.height + !extent.height, extent.depth + !extent.depth};
  std::vector<T> data = contents<T, One>(extent.width * extent.height * extent.depth, seed);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {data.data(), extent.width * sizeof(T), extent.width, extent.height};
  copy.dstArray = array, copy.extent = extent, copy.kind = cudaMemcpyHostToDevice;
  check(cudaMemcpy3D(&copy));
}

template <class T, class One> cudaResourceDesc resource(Shape shape, unsigned flags = 0) {
  cudaChannelFormatDesc format = {};
  for (size_t at = 0; at < sizeof(T) / sizeof(One); ++at) (&format.x)[at] = 8 * sizeof(One);
  format.f = !std::is_integral<One>::value ? cudaChannelFormatKindFloat : std::is_signed<One>::value ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
  cudaResourceDesc made = {};
  if (shape == linear || shape == pitched) {
    void* memory;
    check(cudaMalloc(&memory, 5 * 512));
    check(cudaMemcpy(memory, contents<T, One>(5 * 512 / sizeof(T), 0).data(), 5 * 512, cudaMemcpyHostToDevice));
    if (shape == linear) made.resType = cudaResourceTypeLinear, made.res.linear = {memory, format, 7 * sizeof(T)};
    else made.resType = cudaResourceTypePitch2D, made.res.pitch2D = {memory, format, 7, 5, 512};
  } else if (shape == mipmap) {
    made.resType = cudaResourceTypeMipmappedArray;
    check(cudaMallocMipmappedArray(&made.res.mipmap.mipmap, &format, {8, 4, 0}, 3));
    for (size_t level = 0; level < 3; ++level) {
      cudaArray_t array;
      check(cudaGetMipmappedArrayLevel(&array, made.res.mipmap.mipmap, level));
      fill<T, One>(array, {8u >> level, 4u >> level, 0}, level);
    }
  } else {
    const cudaExtent extents[] = {{7, 0, 0}, {7, 5, 0}, {7, 5, 3}, {7, 0, 3}, {7, 5, 3}, {7, 7, 6}, {7, 7, 12}};
    made.resType = cudaResourceTypeArray;
    check(cudaMalloc3DArray(&made.res.array.array, &format, extents[shape - array1], flags | (shape >= cube ? cudaArrayCubemap : 0) | (shape >= layered1 && shape != cube ? cudaArrayLayered : 0)));
    fill<T, One>(made.res.array.array, extents[shape - array1], 0);
  }
  return made;
}

template <class T, class One> u64 texture_of(Shape shape, cudaTextureAddressMode mode, bool filters, bool normalizes_places, bool normalizes_reads, unsigned flags = 0) {
  const cudaResourceDesc memory = resource<T, One>(shape, flags);
  cudaTextureDesc how = {};
  how.addressMode[0] = how.addressMode[1] = how.addressMode[2] = mode, how.normalizedCoords = normalizes_places;
  how.filterMode = how.mipmapFilterMode = filters ? cudaFilterModeLinear : cudaFilterModePoint, how.maxMipmapLevelClamp = shape == mipmap ? 2 : 0;
  how.readMode = normalizes_reads ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  if (std::is_same<One, float>::value) how.borderColor[0] = 0.25f, how.borderColor[1] = 0.5f;
  cudaTextureObject_t made;
  return check(cudaCreateTextureObject(&made, &memory, &how, nullptr)), made;
}

inline u64 long_row(size_t size) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc memory = {};
  check(cudaMallocArray(&memory.res.array.array, &format, size));
  fill<float, float>(memory.res.array.array, {size, 0, 0}, 0);
  cudaTextureDesc how = {};
  how.filterMode = cudaFilterModeLinear, how.normalizedCoords = 1;
  cudaTextureObject_t made;
  return check(cudaCreateTextureObject(&made, &memory, &how, nullptr)), made;
}

template <class T, class One> u64 surface_of(Shape shape) {
  const cudaResourceDesc memory = resource<T, One>(shape, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t made;
  return check(cudaCreateSurfaceObject(&made, &memory)), made;
}

// Inside and outside, and for some threads on the edge or in the middle of a texel.
__device__ inline float place(int axis, bool is_normalized) {
  const float in_texels = threadIdx.x % 4 ? unit(axis) * 8 + 3 : small(axis, 24, -4) * 0.5f;
  return is_normalized ? in_texels / 4 : in_texels;
}
