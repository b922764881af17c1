// build: nvcc -arch=sm_80 texture-views.cu -o prog
// Resource views that read texels as another type, and that show only some layers, cubes or levels.
#include "arrays.h"

cudaTextureObject_t viewed(cudaResourceDesc resource, cudaResourceViewDesc view) {
  cudaTextureDesc how = {};
  how.normalizedCoords = resource.resType == cudaResourceTypeMipmappedArray;
  how.maxMipmapLevelClamp = 8;
  cudaTextureObject_t texture = 0;
  printf("status %d, ", cudaCreateTextureObject(&texture, &resource, &how, &view));
  return texture;
}

// Its texels count up from `first`.
void fill(cudaArray_t array, size_t side, size_t slices, int first) {
  std::vector<int> texels(side * side * slices);
  for (int& texel : texels) texel = first++;
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(texels.data(), side * 4, side, side);
  copy.dstArray = array;
  copy.extent = make_cudaExtent(side, side, slices);
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
}

template <class T = int> cudaResourceDesc array_of(size_t slices, unsigned flags, int first) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaResourceDesc resource = {};
  cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(2, 2, slices), flags);
  fill(resource.res.array.array, 2, slices ? slices : 1, first);
  return resource;
}

__global__ void as_float(cudaTextureObject_t texture, float* out) {
  if (texture) *out = tex2D<float>(texture, 0, 0);
}
__global__ void as_bytes(cudaTextureObject_t texture, float* out) {
  if (texture) *out = tex2D<uchar4>(texture, 1, 0).x * 1000 + tex2D<uchar4>(texture, 1, 0).w;
}
__global__ void as_shares(cudaTextureObject_t texture, float* out) {
  if (texture) *out = roundf(tex2D<float4>(texture, 1, 0).w * 255);
}
__global__ void layers(cudaTextureObject_t texture, float* out) {
  if (texture) out[threadIdx.x] = tex2DLayered<int>(texture, 0, 0, threadIdx.x);
}
__global__ void cubes(cudaTextureObject_t texture, float* out) {
  if (texture) out[threadIdx.x] = texCubemapLayered<int>(texture, 1, 0.5, 0.5, threadIdx.x);
}
__global__ void levels(cudaTextureObject_t texture, float* out) {
  if (texture) out[threadIdx.x] = tex2DLod<int>(texture, 0, 0, threadIdx.x);
}

void read(const char* what, void (*kernel)(cudaTextureObject_t, float*), int count, cudaTextureObject_t texture) {
  float* out = zeros<float>(count);
  kernel<<<1, count>>>(texture, out);
  show(what, out, count);
}

int main() {
  const cudaResourceDesc plain = array_of(0, 0, 0x3fc00000);
  read("as float", as_float, 1, viewed(plain, {cudaResViewFormatFloat1, 2, 2}));
  const cudaResourceViewDesc bytes = {cudaResViewFormatUnsignedChar4, 2, 2};
  read("ints as bytes", as_shares, 1, viewed(plain, bytes));
  read("floats as bytes", as_shares, 1, viewed(array_of<float>(0, 0, 0x3fc00000), bytes));
  read("shorts as bytes", as_bytes, 1, viewed(array_of<short2>(0, 0, 0x3fc00000), bytes));
  read("bytes as float", as_float, 1, viewed(array_of<uchar4>(0, 0, 0x3fc00000), {cudaResViewFormatFloat1, 2, 2}));
  read("too wide", as_float, 1, viewed(plain, {cudaResViewFormatFloat2, 2, 2}));
  const cudaResourceDesc layered = array_of(5, cudaArrayLayered, 0);
  read("layers", layers, 4, viewed(layered, {cudaResViewFormatSignedInt1, 2, 2, 5, 0, 0, 1, 2}));
  read("no layers named", layers, 4, viewed(layered, {cudaResViewFormatSignedInt1, 2, 2, 5}));
  const cudaResourceDesc cubed = array_of(18, cudaArrayLayered | cudaArrayCubemap, 0);
  read("cubes", cubes, 2, viewed(cubed, {cudaResViewFormatSignedInt1, 2, 2, 18, 0, 0, 6, 17}));

  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaResourceDesc mipmap = {cudaResourceTypeMipmappedArray};
  cudaMallocMipmappedArray(&mipmap.res.mipmap.mipmap, &format, make_cudaExtent(8, 8, 0), 4);
  for (int level = 0; level < 4; ++level) {
    cudaArray_t array;
    cudaGetMipmappedArrayLevel(&array, mipmap.res.mipmap.mipmap, level);
    fill(array, 8 >> level, 1, 100 * level);
  }
  read("levels", levels, 4, viewed(mipmap, {cudaResViewFormatSignedInt1, 8, 8, 0, 1, 2}));
  read("no levels named", levels, 4, viewed(mipmap, {cudaResViewFormatSignedInt1, 8, 8}));
}
