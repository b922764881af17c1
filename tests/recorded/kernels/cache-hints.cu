#include <cuda_runtime.h>
// block: 1 1

// Each load and each store moves one element; the gaps between the copies show a store that is too wide.
template <class T> __device__ unsigned* copy_with_each_hint(const unsigned* source, unsigned* target) {
  const T* from = reinterpret_cast<const T*>(source);
  T* to = reinterpret_cast<T*>(target);
  __stwb(to, __ldca(from));
  __stcg(to + 2, __ldcg(from + 1));
  __stcs(to + 4, __ldcs(from + 2));
  __stwt(to + 6, __ldcv(from + 3));
  to[8] = __ldlu(from + 4);
  return target + (10 * sizeof(T) + 15) / 16 * 4;
}

template <class... T> __device__ unsigned* copy_each_type(const unsigned* source, unsigned* target) {
  ((target = copy_with_each_hint<T>(source, target)), ...);
  return target;
}

extern "C" __global__ void probe(unsigned* out) {
  for (unsigned i = 0; i < 32; i++) out[i] = (i + 1) * 2654435761u;
  __syncthreads();
  unsigned* rest = copy_each_type<char, unsigned char, short, int, long long, float, double>(out, out + 32);
  rest = copy_each_type<char2, uchar4, short2, ushort4, int2, uint4, float2, float4, double2, longlong2>(out, rest);
  // The value is converted to the pointer's type.
  __stcs(reinterpret_cast<float*>(rest), 3);
  __stcg(reinterpret_cast<long long*>(rest + 2), -1);
  __stwt(reinterpret_cast<short*>(rest + 4), threadIdx.x);
  __stwb(reinterpret_cast<int*>(rest + 5), 2.75);
}
