#include <cuda/atomic>
extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, zero = out[511];
  const unsigned key = t % 40 * 977 + 1 + zero;
  __shared__ unsigned table[64];
  if (t < 64) table[t] = 0;
  __syncthreads();
  for (unsigned slot = key % 64;; slot = (slot + 1) % 64) {
    unsigned seen = 0;
    if (cuda::atomic_ref<unsigned, cuda::thread_scope_block>(table[slot]).compare_exchange_strong(seen, key, cuda::memory_order_relaxed) || seen == key) break;
  }
  __syncthreads();
  if (t < 64) atomicAdd(out, table[t]), atomicAdd(out + 1, table[t] != 0);
}
