// Written for ROCm 6, where every component is filled.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
using Color = float4;
constexpr int2 ones = int2(1);  // reported
struct Pixel {
  Color color;
  __device__ Pixel(float grey) : color(grey) {}  // reported
};
__device__ float next(float* p) { return ++*p; }

extern "C" __global__ void fill(float* out) {
  float seven = 7.f, six = 6.f;
  float4 a = static_cast<float4>(seven);  // reported
  float4 b = (Color)7;  // reported
  float4 c = Color(next(&six));  // reported
  float4 d(seven);  // reported
  float3 e(seven * 1.f);  // reported
  float4 f = float4(a);
  const int one = int2(ones).y;
  float4* p = &a;
  float sum = a.w + b.w + c.w + d.w + e.z + f.w + Pixel(7.f).color.w + six + one;
  sum += p->data[3] + a.data.y;  // reported
  sum += b.data[one];  // reported
  *out = sum;
}
