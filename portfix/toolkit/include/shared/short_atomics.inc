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
// Only these GPUs add pairs rightly in every kind of memory: on gfx90a the instruction loses sums in the host's.
#if defined(__gfx942__) || defined(__HIDDEN__gfx942__) || defined(__gfx950__) || defined(__HIDDEN__gfx950__) || \
    defined(__GFX12__) || defined(__HIDDEN__GFX12__)
  if (sizeof(Word) == 4 && !__builtin_amdgcn_is_shared(address)) {
    typedef _Float16 Halves __attribute__((ext_vector_type(2)));
    typedef short Bfloats __attribute__((ext_vector_type(2)));
    const unsigned pair = addend;
    if (__is_same(Format, HalfFormat)) {
      const auto halves = (__attribute__((address_space(1))) Halves*)address;
      return same_bits<unsigned>(__builtin_amdgcn_global_atomic_fadd_v2f16(halves, same_bits<Halves>(pair)));
    }
    const auto bfloats = (__attribute__((address_space(1))) Bfloats*)address;
    return same_bits<unsigned>(__builtin_amdgcn_global_atomic_fadd_v2bf16(bfloats, same_bits<Bfloats>(pair)));
  }
#endif
  Word seen = __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  while (true) {
    const Word sum = sizeof(Word) == 4 ? PairRounding<Format>::sum(seen, addend) : Format::sum(seen, addend);
    if (exchanged(address, seen, sum)) return seen;
  }
}
