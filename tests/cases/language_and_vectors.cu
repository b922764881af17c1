// nvcc takes all of this. Each marked line is an error for hipcc.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#include <array>

typedef float4 Color;
struct Ray { float4 origin; int depth; };
struct Hit { int id; float2 uv; };
__device__ void paint(Color);
__device__ void visit(uint3);
__device__ void size(dim3);

__device__ float4 black() { return {0}; }  // reported
__global__ void lists(float4* out, float x) {
  Color a = {x};  // reported
  float4 b{1, 2};  // reported
  float4 c[2] = {0};  // reported
  float4 d[2] = {{0.f}};  // reported
  float2 e[] = {1, 2, 3};  // reported
  float2 f[2][2] = {1, 2, 3, 4, 5};  // reported
  float4 g[2][2] = {{0}};  // reported
  float1 h = {x};  // reported
  out[0] = {1, x, 3,};  // reported
  paint({0});  // reported
  out[12] = float4{.y = x, .z = 2};  // reported
  std::array<float4, 2> pair = {0};  // reported
  Ray ray = {0};  // reported
  Hit hit = {1, {2}};  // reported
  float4 copy = {a}, zero{0}, none = {}, both[2] = {a, b};
  Hit fine = {0};
  out[1] = a, out[2] = b, out[3] = c[1], out[4] = d[1], out[5] = g[1][1], out[6] = ray.origin, out[7] = copy;
  out[8] = make_float4(e[1].x + e[1].y, f[1][0].x + f[0][1].y, h.x + hit.uv.x + hit.uv.y, fine.uv.x);
  out[9] = zero, out[10] = none, out[11] = both[1];
}

struct Place { uint3 block; };
// Not emitted, since nvcc would read the registers in another order after the fix.
inline __device__ void indices(uint3* out, Place* place) {
  uint3 a = threadIdx;  // reported
  uint3 b(blockIdx);  // reported
  const uint3 c{threadIdx};  // reported
  out[0] = blockDim;  // reported
  place->block = (gridDim);  // reported
  visit(blockIdx);  // reported
  out[1] = static_cast<uint3>(threadIdx);  // reported
  dim3 d = threadIdx;
  auto e = blockIdx;
  size(gridDim);
  out[a.y + d.z + e.x] = b, out[2] = c;
}

__global__ void mixed(int* p, unsigned u, int i, size_t n, long l, short s) {
  p[min(u, i)] = 1;  // reported
  p[max(threadIdx.x, i)] = 2;  // reported
  p[1 + ::min(u, 7)] = 3;  // reported
  *(p + min(n, l)) = 4;  // reported
  p[0] = max(s, i) % 3;  // reported
  p[1] = min(u, 8);
  p[min(i, 8)] = min(s, i);
}

struct Twice {
  template <class T> __device__ T operator()(T v) const { return v + v; }
  template <class T> __device__ static T apply(T v) { return v + v; }
};
template <class Op> __global__ void run(Op op, int* io) {
  io[0] = op.template apply(*io);  // reported
  io[1] = (&op) -> template /* why */ apply(*io);  // reported
  io[2] = Op::template apply(*io);  // reported
  io[3] = op.template operator()(*io);
  io[4] = op.template apply<int>(*io) + op.template operator()<int>(*io);
}
void launch(int* io) {
  run << <1, 64 >> > (Twice(), io);  // reported
  run<Twice> << < 1, 64 >>>(Twice(), io);  // reported
  run<<<1, 64 >> 1>>>(Twice(), io);
}
