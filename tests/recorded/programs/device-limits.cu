// build: nvcc -arch=sm_80 device-limits.cu -o prog
// Properties that programs size their work by, as tests that hold on every GPU of capability 8.
#include <cstdio>
__global__ void k(int*) {}
int main() {
  cudaDeviceProp p;
  cudaGetDeviceProperties(&p, 0);
  int w, lin, blocks, grid, block;
  cudaDeviceGetAttribute(&w, cudaDevAttrWarpSize, 0);
  cudaDeviceGetAttribute(&lin, cudaDevAttrMaxTexture1DLinearWidth, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, k, 256, 0);
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, k);
  printf("warp %d %d, threads %d, occupancy %d %d\n", p.warpSize, w, p.maxThreadsPerBlock,
         blocks * 256 == p.maxThreadsPerMultiProcessor, block);
  printf("textures fit: linear %d, 2D %d, 3D %d, layers %d, surface %d\n", lin >= 1 << 27, p.maxTexture2D[0] >= 65536,
         p.maxTexture3D[0] >= 2048, p.maxTexture2DLayered[2] >= 2048, p.maxSurface2D[0] >= 32768);
  printf("constant %zu, shared %zu, depth %d\n", p.totalConstMem, p.sharedMemPerBlock, p.maxThreadsDim[2]);
}
