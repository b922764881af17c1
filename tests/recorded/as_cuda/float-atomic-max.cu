__device__ float atomicMax(float* at, float value) {
  return value >= 0 ? __int_as_float(atomicMax((int*)at, __float_as_int(value))) : __uint_as_float(atomicMin((unsigned*)at, __float_as_uint(value)));
}
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  if (t < 8) out[t] = __float_as_uint(-INFINITY);
  __syncthreads();
  atomicMax((float*)out + t % 8, (t * 13 % 29 + zero) * 0.25f - t % 8 * 2);
}
