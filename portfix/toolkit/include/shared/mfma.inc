// Products on gfx9, where a wave holds two warps.
template <Element element>
__device__ __forceinline__ Packed<float, 4> plus_mfma(Packed<float, 4> sums, Packed<unsigned, 2> x,
                                                      Packed<unsigned, 2> y) {
#if defined(__gfx90a__) || defined(__HIDDEN__gfx90a__)
  // Its MFMA for 16 bits flushes subnormal numbers to zero. That for floats keeps them, and has a quarter of the depth.
  constexpr bool needs_floats = element != Element::integer;
#else
  constexpr bool needs_floats = element == Element::tf32;
#endif
  if constexpr (needs_floats) {
    constexpr int count = element == Element::tf32 ? 2 : 4;
#pragma unroll
    for (int at = 0; at < count; ++at) {
      const float left = number_in<element>(x[at % 2], at / 2);
      const float right = number_in<element>(y[at % 2], at / 2);
      sums = __builtin_amdgcn_mfma_f32_16x16x4f32(left, right, sums, 0, 0, 0);
    }
    return sums;
  } else if constexpr (element == Element::bf16) {
    typedef Packed<short, 4> Bfloats;
    return __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(same_bits<Bfloats>(x), same_bits<Bfloats>(y), sums, 0, 0, 0);
  } else {
    typedef Packed<_Float16, 4> Halves;
    return __builtin_amdgcn_mfma_f32_16x16x16f16(same_bits<Halves>(x), same_bits<Halves>(y), sums, 0, 0, 0);
  }
}

// Only numbers of 8 bits or less are this deep, and they come as halves.
template <Element element>
__device__ __forceinline__ Packed<float, 4> plus_mfma(Packed<float, 4> sums, Packed<unsigned, 4> x,
                                                      Packed<unsigned, 4> y) {
#if defined(__gfx950__) || defined(__HIDDEN__gfx950__)
  typedef Packed<_Float16, 8> Halves;
  return __builtin_amdgcn_mfma_f32_16x16x32_f16(same_bits<Halves>(x), same_bits<Halves>(y), sums, 0, 0, 0);
#else
  return plus_mfma<element>(plus_mfma<element>(sums, x.lo, y.lo), x.hi, y.hi);
#endif
}

template <Element element>
__device__ __forceinline__ Packed<float, 4> plus_mfma(Packed<float, 4> sums, Packed<unsigned, 8> x,
                                                      Packed<unsigned, 8> y) {
  return plus_mfma<element>(plus_mfma<element>(sums, x.lo, y.lo), x.hi, y.hi);
}

template <int depth>
__device__ __forceinline__ Packed<unsigned, depth> words_from(int address, Packed<unsigned, depth> words) {
#pragma unroll
  for (int at = 0; at < depth; ++at) words[at] = __builtin_amdgcn_ds_bpermute(address, words[at]);
  return words;
}

// Both warps share each MFMA: each has 8 of its rows and 8 of its columns. Products across warps are dropped.
// These are the lanes that a lane reads for its row, its column and its results, and the bytes that it keeps of two
// sums.
__device__ __forceinline__ Packed<int, 4> routes_for_mfma() {
  const int lane = wave_lane();
  const int t = lane >> 4;
  const int row = (lane & 15) * 4 + t;
  const int column = (lane & 2) * 16 + (((lane >> 1) & 6) + (lane & 1)) * 4 + t;
  const int back = (lane & 3) * 16 + (lane >> 2);
  return {4 * row, 4 * column, 4 * back, lane & 8 ? 0x07060504 : 0x03020100};
}

template <Element element, int depth>
__device__ __forceinline__ Packed<float, 4> product_by_mfma(RowWords<depth> a, ColumnWords<depth> b,
                                                            Packed<int, 4> routes) {
  typedef Packed<unsigned, 4> Words;
  const Packed<unsigned, depth> columns = words_from<depth>(routes[1], b);
  const Words upper = Words(plus_mfma<element>(Packed<float, 4>{}, columns, words_from<depth>(routes[0], a.even)));
  const Words lower = Words(plus_mfma<element>(Packed<float, 4>{}, columns, words_from<depth>(routes[0], a.odd)));
  Words own;
#pragma unroll
  for (int at = 0; at < 2; ++at) {
    own[at] = __builtin_amdgcn_perm(upper[2 + at], upper[at], routes[3]);
    own[2 + at] = __builtin_amdgcn_perm(lower[2 + at], lower[at], routes[3]);
  }
  own = words_from<4>(routes[2], own);
  return Packed<float, 4>(own);
}

// It is rarely needed, and a kernel may have hundreds of products.
template <Element element, int depth>
__device__ __attribute__((noinline)) inline Packed<float, 4> product_of_one_warp(RowWords<depth> a,
                                                                                 ColumnWords<depth> b) {
  return product_by_shuffles<element, depth>(a, b);
}

// nvcc/product_runs.py knows this function by its name, and gives calls in a row one test of their first argument.
template <Element element, int depth, class Sums>
__device__ __forceinline__ Sums multiply_add_in_wave(bool is_whole, Sums c, RowWords<depth> a, ColumnWords<depth> b,
                                                     bool saturates, Packed<int, 4> routes) {
  if (__builtin_expect(is_whole, 1)) return plus_product(c, product_by_mfma<element, depth>(a, b, routes), saturates);
  return plus_product(c, product_of_one_warp<element, depth>(a, b), saturates);
}

// MFMA ignores which lanes are active. LLVM's whole-wave mode would allow for that, and crashes on large kernels.
template <Element element, int depth, class Sums>
__device__ __forceinline__ Sums multiply_add(RowWords<depth> a, ColumnWords<depth> b, Sums c, bool saturates = false) {
  return multiply_add_in_wave<element, depth>(__builtin_amdgcn_read_exec() == ~0ull, c, a, b, saturates,
                                              routes_for_mfma());
}
