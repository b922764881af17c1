inline __host__ __device__ float3 operator*(float3 a, float3 b) { return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x); }
inline __host__ __device__ float3 operator+(float3 a, float b) { return make_float3(a.x + b, a.y, a.z); }
inline __host__ __device__ void operator+=(float3& a, float3 b) { a.x += b.x, a.y += b.y, a.z += b.z; }
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  float3 a = {float(t)}, b = make_float3(1, 2 + zero, 3), c = a * b + 1;
  c += b;
  out[t] = int(c.x), out[128 + t] = int(c.y), out[256 + t] = int(c.z);
}
