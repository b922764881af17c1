// The copy is done at once.
__device__ inline void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  if (!zeros) {
    __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), bytes);
    return;
  }
  for (size_t at = 0; at < bytes; ++at) ((char*)to)[at] = at + zeros < bytes ? ((const char*)from)[at] : 0;
}
__device__ inline void __pipeline_commit() {}
__device__ inline void __pipeline_wait_prior(size_t) {}
