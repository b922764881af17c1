// It may fail although the words are equal. LLVM 19 loses the result of the strong form on 16 bits.
// Like CUDA's atomics, it is relaxed, and for the whole device.
template <class Word>
__device__ inline bool exchanged(Word* address, Word& expected, Word wanted) {
  return __hip_atomic_compare_exchange_weak(address, &expected, wanted, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                            __HIP_MEMORY_SCOPE_AGENT);
}

__device__ inline unsigned short atomic_cas(unsigned short* address, unsigned short expected, unsigned short wanted) {
  unsigned short seen = expected;
  while (!exchanged(address, seen, wanted) && seen == expected) {
  }
  return seen;
}

// A word holds one number of the format, or a pair.
template <class Format, class Word>
__device__ inline Word fetch_and_add(Word* address, Word addend) {
  typedef Arithmetic<Format> Math;
  Word seen = __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  while (true) {
    const Bits low = Math::sum(seen, addend);
    const Bits high = sizeof(Word) == 4 ? Math::sum(seen >> 16, addend >> 16) : 0;
    if (exchanged(address, seen, Word(joined(low, high)))) return seen;
  }
}
