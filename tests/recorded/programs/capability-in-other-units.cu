// build: nvcc -arch=sm_75 -DOLDER -c capability-in-other-units.cu -o older.o && nvcc -x c++ -DHOST -c capability-in-other-units.cu -o host.o && nvcc -x c -DHOST -c capability-in-other-units.cu -o c.o && nvcc -arch=sm_86 -lcuda capability-in-other-units.cu older.o host.o c.o -o prog
// subject: the build
// Kernels of two capabilities are asked about from each other's units, and from C and C++ that got no -arch.
// Only what holds on every GPU that can run them is printed.
#include <cuda.h>
#include <cuda_runtime.h>
#include <stdio.h>

#if defined(HOST) && !defined(__cplusplus)
void from_c(const void* kernel) {
  struct cudaFuncAttributes has;
  int major, minor, shared;
  cudaFuncGetAttributes(&has, kernel);
  cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
  cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
  cuDeviceGetAttribute(&shared, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 0);
  printf("C: kernel %d, GPU is new enough %d, shared %d\n", has.ptxVersion, major * 10 + minor >= 86, shared);
}
#elif defined(HOST)
void from_cpp(const void* kernel) {
  cudaFuncAttributes has;
  cudaDeviceProp gpu;
  cudaFuncGetAttributes(&has, kernel);
  cudaGetDeviceProperties(&gpu, 0);
  printf("C++: kernel %d, GPU is new enough %d\n", has.ptxVersion, gpu.major * 10 + gpu.minor >= 86);
}
#elif defined(OLDER)
__global__ void older(int*) {}
const void* older_kernel() { return (const void*)older; }
#else
extern "C" void from_c(const void*);
void from_cpp(const void*);
const void* older_kernel();

template <int count>
__global__ void newer(int* out) {
  __shared__ volatile int tile[count];
  tile[threadIdx.x] = 1;
  *out = tile[*out];
}
__global__ void __launch_bounds__(192) bounded(int*) {}

int attribute(cudaDeviceAttr which) {
  int value = -1;
  cudaDeviceGetAttribute(&value, which, 0);
  return value;
}

int main() {
  for (const void* kernel : {older_kernel(), (const void*)newer<256>}) {
    cudaFuncAttributes has;
    cudaFuncGetAttributes(&has, kernel);
    printf("CUDA: kernel %d, dynamic shared %d\n", has.ptxVersion, has.maxDynamicSharedSizeBytes);
    from_cpp(kernel);
    from_c(kernel);
  }
  cudaFuncAttributes has;
  cudaFuncSetAttribute(newer<256>, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
  cudaFuncGetAttributes(&has, newer<256>);
  printf("granted %d\n", has.maxDynamicSharedSizeBytes);

  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  printf("grid %d %d %d, registers %d %d\n", gpu.maxGridSize[0], gpu.maxGridSize[1], attribute(cudaDevAttrMaxGridDimZ),
         gpu.regsPerBlock, attribute(cudaDevAttrMaxRegistersPerMultiprocessor));
  printf("more on request %d %d\n", gpu.sharedMemPerBlockOptin >= 65536,
         attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) == gpu.sharedMemPerBlockOptin);
  printf("textures %d %d %d %d\n", attribute(cudaDevAttrMaxTexture2DWidth), gpu.maxTexture2D[1], gpu.maxTexture3D[2],
         gpu.maxTextureCubemapLayered[1]);

  int blocks, small_blocks, grid, block;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, older_kernel(), 512, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&small_blocks, older_kernel(), 32, 0);
  printf("full %d %d\n", blocks * 512 == gpu.maxThreadsPerMultiProcessor,
         small_blocks == gpu.maxBlocksPerMultiProcessor);
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded);
  printf("best block: bounded %d, fills %d\n", block <= 192,
         grid * block == gpu.multiProcessorCount * gpu.maxThreadsPerMultiProcessor);
}
#endif
