// build: nvcc -arch=sm_80 texture-with-view.cu -o prog
// A texture is made with a resource view, and the status is not read.
#include "arrays.h"
__global__ void k(cudaTextureObject_t t, float* o) {
  if (t) *o = tex2D<float>(t, 1, 1);
}
int main() {
  float f[] = {1, 2, 3, 4};
  auto c = cudaCreateChannelDesc<float>();
  cudaArray_t a;
  cudaMallocArray(&a, &c, 2, 2);
  cudaMemcpy2DToArray(a, 0, 0, f, 8, 8, 2, cudaMemcpyHostToDevice);
  cudaResourceDesc r = {};
  r.resType = cudaResourceTypeArray;
  r.res.array.array = a;
  cudaTextureDesc t = {};
  cudaResourceViewDesc v = {};
  v.format = cudaResViewFormatFloat1;
  v.width = v.height = 2;
  cudaTextureObject_t x = 0;
  cudaCreateTextureObject(&x, &r, &t, &v);
  float* o = zeros<float>(1);
  k<<<1, 1>>>(x, o);
  show("texel", o, 1);
}
