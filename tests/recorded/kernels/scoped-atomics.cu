#include <cuda_runtime.h>
// block: 1 1

// Each value that an atomic returns shows what the one before it left.
template <class T> __device__ T* bound_and_mask_atomically(T* cell) {
  T* seen = cell + 1;
  *seen++ = atomicMin_block(cell, T(-5));
  *seen++ = atomicMax_block(cell, 7);
  *seen++ = atomicMax_block(cell, T(-9));
  *seen++ = atomicMin_block(cell, 6);
  *seen++ = atomicOr_block(cell, T(-4000));
  *seen++ = atomicAnd_block(cell, T(-259));
  *seen++ = atomicXor_block(cell, 0x7777);
  return seen;
}

template <class T> __device__ T* add_and_swap_atomically(T* cell) {
  T* seen = cell + 1;
  *seen++ = atomicExch_block(cell, T(-2));
  *seen++ = atomicAdd_block(cell, 5);
  *seen++ = atomicCAS_block(cell, 4, 8);
  *seen++ = atomicCAS_block(cell, 3, 9);
  return seen;
}

extern "C" __global__ void probe(unsigned* out) {
  add_and_swap_atomically(bound_and_mask_atomically(reinterpret_cast<int*>(out)));
  add_and_swap_atomically(bound_and_mask_atomically(out + 32));
  add_and_swap_atomically(bound_and_mask_atomically(reinterpret_cast<unsigned long long*>(out + 64)));
  bound_and_mask_atomically(reinterpret_cast<long long*>(out + 96));
  float* single = reinterpret_cast<float*>(out + 128);
  single[1] = atomicExch_block(single, 0.1f);
  single[2] = atomicAdd_block(single, 3);
  double* wide = reinterpret_cast<double*>(out + 132);
  atomicAdd_block(wide, 0.1);
  wide[1] = atomicAdd_block(wide, 0.2);
  out[137] = atomicSub_block(out + 136, 3);
  out[139] = atomicSub_block(reinterpret_cast<int*>(out + 138), -2147483647 - 1);
  for (unsigned i = 1; i < 8; i++) {
    const unsigned limit = i < 6 ? 3 : 0;
    out[160 + i] = atomicInc_block(out + 160, limit);
    out[168 + i] = atomicDec_block(out + 168, limit);
    out[176 + i] = atomicInc_system(out + 176, limit);
    out[184 + i] = atomicDec_system(out + 184, limit);
    __nanosleep(100 * i);
  }
}
