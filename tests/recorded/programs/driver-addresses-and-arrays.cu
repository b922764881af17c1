// build: nvcc -arch=sm_80 -lcuda driver-addresses-and-arrays.cu -o prog
// The driver's addresses are integers, its arrays describe themselves, and the limits of the L2 cache can be set.
#include <cuda.h>
#include <stdio.h>

void describe(int bits, int channels, cudaChannelFormatKind kind) {
  const int rest = channels > 2 ? bits : 0;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc(bits, channels > 1 ? bits : 0, rest, rest, kind);
  cudaArray_t array;
  cudaMallocArray(&array, &format, 12, 5);
  CUDA_ARRAY_DESCRIPTOR shape;
  const int status = cuArrayGetDescriptor(&shape, (CUarray)array);
  printf("%d: %zu x %zu, format %d, %u channels\n", status, shape.Width, shape.Height, int(shape.Format), shape.NumChannels);
}

int main() {
  printf("limit: %d\n", int(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 0)));
  int values[4] = {10, 11, 12, 13}, third = 0, last = 0;
  CUdeviceptr start;
  cuMemAlloc(&start, sizeof values);
  cuMemcpyHtoD(start, values, sizeof values);
  cuMemcpyDtoH(&third, start + 3 * sizeof(int) - sizeof(int), sizeof(int));
  CUdeviceptr at = start;
  at += 3 << 2;
  cuMemcpyDtoH(&last, at, sizeof(int));
  printf("%d %d %d\n", third, last, int(at - start));
  describe(8, 4, cudaChannelFormatKindUnsigned);
  describe(16, 2, cudaChannelFormatKindSigned);
  describe(32, 1, cudaChannelFormatKindSigned);
  describe(16, 1, cudaChannelFormatKindFloat);
  describe(32, 4, cudaChannelFormatKindFloat);
}
