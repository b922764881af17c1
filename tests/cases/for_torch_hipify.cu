// What nvcc takes, and a PyTorch extension on ROCm does not. Each paragraph stands for a kind.
#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

template <int Bits>
__global__ void unpack(int* v) { v[threadIdx.x] >>= Bits; }
using Unpack = void (*)(int*);
struct Plan { Unpack kernel; };
static const Unpack by_width[] = {unpack<1>, unpack<2>};
#define LAUNCH(bits) by_width[bits]<<<1, 32>>>(v)

void launch(int* v, int bits, Plan* plan, Unpack pointer, cudaStream_t stream) {
  by_width[bits - 1]<<<1, 32, 0, stream>>>(v);
  plan->kernel<<<1, 32>>>(v);
  if (bits) (*pointer)<<<1, 32>>>(v);
  else (bits > 1 ? by_width[0] : pointer)<<<2, 32>>>(v);
  switch (bits) {
    case 0:
      plan[1].kernel<<<1, 32>>>(v);
      break;
    default:
      LAUNCH(1);
  }
  unpack<1><<<dim3{bits, 2}, 1 << bits>>>(v);
  by_width[1]<<<{1, 2}, bits < 4 ? 32 : 64, 0, stream>>>(v);
  unpack<1><<<std::min<int>(bits, 2), 64 >> bits>>>(v);
  (unpack<3>)<<<1, 32>>>(v);
  {unpack<4><<<1, 32>>>(v);}
}

struct Extent { int rows, columns; float scale; };
struct Shape { Shape(int rows, int columns = 1); };
void take(Extent);
Extent narrow(int64_t rows, int columns, double scale, const std::vector<int>& all) {
  const Extent whole{rows, columns, scale};
  const Extent named = {.rows = rows, .columns = 1, .scale = columns};
  const auto count = all.size();
  dim3 grid{columns, (count + 1) / 2};
  size_t sizes[] = {columns, 1};
  std::array<int, 2> pair{rows, rows};
  std::vector<int> list{rows};
  int single{rows};
  Shape shape{rows, rows};
  delete[] new int[2]{rows, 2};
  take({rows, rows, 1});
  take(Extent{rows, 2, 0.5});
  return {rows * 2, columns, 1};
}
__global__ void corner(int* out) {
  const int at[] = {threadIdx.x, blockIdx.x * 2};
  *out = at[*out];
}

double on_the_host(float x) {
  float sine, cosine;
  sincospif(x, &sine, &cosine);
  return rsqrtf(x) + ::rsqrt(2.0) + normcdfinvf(x) + sine;
}

void defaults(cudaEvent_t done, cudaArray_t* array, cudaChannelFormatDesc* format, cudaExtent extent,
              cudaStreamCaptureStatus* status, cudaGraphExec_t* ready, cudaGraph_t graph) {
  (void)cudaStreamWaitEvent(0, done);
  (void)cudaMalloc3DArray(array, format, extent);
  (void)cudaStreamGetCaptureInfo(0, status);
  (void)cudaGraphInstantiateWithFlags(ready, graph);
  (void)cudaLaunchCooperativeKernel((void*)corner, 1, 1, nullptr);
}
