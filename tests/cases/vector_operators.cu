#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#define BOTH inline __host__ __device__
using Vec = float3;

BOTH float2 operator/(float2 a, float2 b);  // reported
BOTH void operator+=(float2& a, float2 b) { a.x += b.x; a.y += b.y; }  // reported
BOTH float2 operator+(float2 a, float s) { return make_float2(a.x + s, s + a.y); }
BOTH float2 operator*(const float2& a, const float2& b) { return {a.x * b.x, b.y * a.y}; }  // reported
BOTH float dot(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }
BOTH float2 operator/(float2 a, float2 b) {  // reported
  float2 r;
  r.x = a.x / b.x, r.y = a.y / b.y;
  return r;
}
namespace geometry {
BOTH Vec operator-(Vec a, Vec b) { return Vec{a.x - b.x, a.y - b.y, a.z - b.z}; }
BOTH Vec& operator-=(Vec& a, const Vec& b) { a = a - b; return a; }  // reported
__global__ void shift(Vec* v) { v[0] -= v[1] - v[2]; }
}
__global__ void blend(float2* v) { v[0] += v[1] * v[2] / (v[3] + dot(v[0], v[1])); }
