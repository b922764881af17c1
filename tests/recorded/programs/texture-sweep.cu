// build: nvcc -o prog texture-sweep.cu
// Each line is a digest of many reads of one texture, inside and far outside, in each mode of addressing.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>
#include <cuda_fp16.h>

__host__ __device__ unsigned mixed(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}
constexpr int reads = 512, width = 13, height = 6, depth = 5;

// The first waves stay inside. Some places lie next to where a weight or an index changes, or have the least weight.
__device__ float place(unsigned n, int axis, int size, bool is_normalized) {
  const unsigned seed = mixed(3 * n + axis);
  const float unit = (seed >> 8) * 0x1p-24f;
  float texels = n % reads < 128 ? 0.5f + unit * (size - 1) : (unit - 0.4f) * size * (seed & 1 ? 4 : 1.5f);
  if (seed % 8 == 2) texels = __int_as_float(__float_as_int(floorf(texels * 512) / 512 + 0x1p-9f) ^ (seed >> 4 & 1));
  if (seed % 8 == 3) texels = floorf(texels) + 0.5f + 0x1p-8f;
  if (n % reads >= 448) texels *= 1 << seed % 20;
  return is_normalized ? texels * (1.f / 8) : texels;
}

template <class T> __global__ void sweep(cudaTextureObject_t texture, int axes, bool is_normalized, unsigned* digest) {
  const unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = place(n, 0, is_normalized ? 8 : width, is_normalized);
  const float y = place(n, 1, is_normalized ? 8 : height, is_normalized);
  const float z = place(n, 2, is_normalized ? 8 : depth, is_normalized);
  const T result = axes == 3 ? tex3D<T>(texture, x, y, z) : tex2D<T>(texture, x, y);
  unsigned words[4] = {}, sum = n;
  memcpy(words, &result, sizeof result);
  for (unsigned word : words) sum = mixed(sum + word);
  atomicAdd(digest, sum);
}

// Sums of these floats are exact, in whatever order. One of them is infinite.
template <class Part> Part content(unsigned at) { return Part(mixed(at)); }
template <> float content(unsigned at) { return at == 20 ? INFINITY : int(mixed(at) % 512 - 128) / 256.f; }
template <> __half content(unsigned at) { return mixed(at) % 256 / 256.f; }

template <class T, class Part> void try_all(const char* name, int channels, cudaChannelFormatKind kind, bool as_share, int rounds) {
  const int bits = 8 * sizeof(Part);
  const cudaChannelFormatDesc format = {bits, bits * (channels > 1), bits * (channels > 2), bits * (channels > 2), kind};
  std::vector<Part> data(width * height * depth * channels);
  for (unsigned at = 0; at < data.size(); ++at) data[at] = content<Part>(at);
  unsigned* digest;
  cudaMallocManaged(&digest, 4);
  for (int axes : {2, 3}) {
    cudaResourceDesc memory = {};
    cudaMalloc3DArray(&memory.res.array.array, &format, {width, height, size_t(axes == 3 ? depth : 0)});
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {data.data(), width * channels * sizeof(Part), width, height};
    copy.dstArray = memory.res.array.array, copy.kind = cudaMemcpyHostToDevice;
    copy.extent = {width, height, size_t(axes == 3 ? depth : 1)};
    cudaMemcpy3D(&copy);
    for (int filters = 0; filters <= (as_share || kind == cudaChannelFormatKindFloat); ++filters) {
      printf("%s, %d axes, %s:", name, axes, filters ? "filtered" : "nearest");
      for (int way = 0; way < 10; ++way) {
        cudaTextureDesc how = {};
        // The last two have another mode along each axis.
        for (int axis = 0; axis < 3; ++axis) how.addressMode[axis] = cudaTextureAddressMode((way / 2 + (way >= 8) * axis) % 4);
        how.normalizedCoords = way % 2, how.filterMode = cudaTextureFilterMode(filters), how.readMode = cudaTextureReadMode(as_share);
        cudaTextureObject_t texture;
        if (cudaCreateTextureObject(&texture, &memory, &how, nullptr)) exit(1);
        *digest = 0;
        sweep<T><<<rounds * reads / 128, 128>>>(texture, axes, how.normalizedCoords, digest);
        if (cudaDeviceSynchronize()) exit(1);
        printf(" %08x", *digest);
        cudaDestroyTextureObject(texture);
      }
      printf("\n");
    }
  }
}

int main(int count, char** given) {
  const int rounds = count > 1 ? atoi(given[1]) : 1;
  try_all<float, float>("float", 1, cudaChannelFormatKindFloat, false, rounds);
  try_all<float4, float>("float4", 4, cudaChannelFormatKindFloat, false, rounds);
  try_all<float, __half>("half", 1, cudaChannelFormatKindFloat, false, rounds);
  try_all<float, unsigned char>("uchar as a share", 1, cudaChannelFormatKindUnsigned, true, rounds);
  try_all<float4, unsigned char>("uchar4 as shares", 4, cudaChannelFormatKindUnsigned, true, rounds);
  try_all<float4, unsigned short>("ushort4 as shares", 4, cudaChannelFormatKindUnsigned, true, rounds);
  try_all<float, short>("short as a share", 1, cudaChannelFormatKindSigned, true, rounds);
  try_all<char2, signed char>("char2", 2, cudaChannelFormatKindSigned, false, rounds);
}
