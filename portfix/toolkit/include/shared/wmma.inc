// Products on gfx11 and gfx12, where a wave is a warp. WMMA computes the transposed product, with 8 rows to spare.
#if defined(__GFX11__) || defined(__HIDDEN__GFX11__)
// Each half of the wave has the whole depth. The rows of the result alternate between the halves.
struct Wmma {
  static constexpr int sources = 4;
  typedef Packed<unsigned, 8> Words;
  __device__ __forceinline__ static int first_source() { return 0; }
  __device__ __forceinline__ static int own_column() { return (wave_lane() & 1) * 4 + (wave_lane() >> 1 & 3); }

  template <Element element>
  __device__ __forceinline__ static Packed<float, 8> plus(Packed<float, 8> sums, Words x, Words y) {
    typedef Packed<_Float16, 16> Halves;
    typedef Packed<short, 16> Bfloats;
    if (element == Element::bf16) {
      return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(same_bits<Bfloats>(x), same_bits<Bfloats>(y), sums);
    }
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(same_bits<Halves>(x), same_bits<Halves>(y), sums);
  }
};
#else
// Each half of the wave has half of the depth, and 8 rows of the result.
struct Wmma {
  static constexpr int sources = 2;
  typedef Packed<unsigned, 4> Words;
  __device__ __forceinline__ static int first_source() { return wave_lane() >> 4 << 1; }
  __device__ __forceinline__ static int own_column() { return (wave_lane() >> 1 & 4) + (wave_lane() & 3); }

  template <Element element>
  __device__ __forceinline__ static Packed<float, 8> plus(Packed<float, 8> sums, Words x, Words y) {
    typedef Packed<_Float16, 8> Halves;
    typedef Packed<short, 8> Bfloats;
    if (element == Element::bf16) {
      return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(same_bits<Bfloats>(x), same_bits<Bfloats>(y), sums);
    }
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(same_bits<Halves>(x), same_bits<Halves>(y), sums);
  }
};
#endif

// A lane needs the words of several `sources` among the four lanes that share its row or column. A shuffle reads one
// register of each lane, so neighbours take turns to offer row g and row g + 8.
template <Element element>
__device__ __forceinline__ Packed<float, 8> plus_wmma(Packed<float, 8> sums, RowWords<2> a, ColumnWords<2> b) {
  const int odd = wave_lane() & 1;
  const int lower = wave_lane() >> 3 & 1;
  const int row = (wave_lane() & 7) * 4 + Wmma::first_source();
  const int column = Wmma::own_column() * 4 + Wmma::first_source();
  Wmma::Words columns, rows;
#pragma unroll
  for (int at = 0; at < 2 * Wmma::sources; at += 2) {
    const int word = at / Wmma::sources;
    const int t = at % Wmma::sources;
    const unsigned top = a[2 * word];
    const unsigned bottom = a[2 * word + 1];
    const unsigned first = from_lane(row + t + lower, odd ? bottom : top);
    const unsigned second = from_lane(row + t + 1 - lower, odd ? top : bottom);
    rows[at] = lower ? second : first;
    rows[at + 1] = lower ? first : second;
    columns[at] = from_lane<unsigned>(column + t, b[word]);
    columns[at + 1] = from_lane<unsigned>(column + t + 1, b[word]);
  }
  return Wmma::plus<element>(sums, columns, rows);
}

template <Element element, int depth>
__device__ __forceinline__ Packed<float, 4> product_by_wmma(RowWords<depth> a, ColumnWords<depth> b) {
  Packed<float, 8> all = {};
#pragma unroll
  for (int word = 0; word < depth; word += 2) {
    const RowWords<2> rows = {a[2 * word], a[2 * word + 1], a[2 * word + 2], a[2 * word + 3]};
    all = plus_wmma<element>(all, rows, ColumnWords<2>{b[word], b[word + 1]});
  }
  const int odd = wave_lane() & 1;
  const int lower = wave_lane() >> 3 & 1;
  const int back = (wave_lane() & 2) * 8 + (wave_lane() >> 2);
  Packed<float, 4> sums;
#pragma unroll
  for (int at = 0; at < 2; ++at) {
    const float first = from_lane(back + 8 * odd, either(lower, all[2 + at], all[at]));
    const float second = from_lane(back + 8 - 8 * odd, either(lower, all[at], all[2 + at]));
    sums[at] = odd ? second : first;
    sums[2 + at] = odd ? first : second;
  }
  return sums;
}

template <Element element, int depth, class Sums>
__device__ __forceinline__ Sums multiply_add(RowWords<depth> a, ColumnWords<depth> b, Sums c, bool saturates = false) {
  if constexpr (element == Element::tf32) {
    return plus_product(c, product_by_shuffles<element, depth>(a, b), saturates);
  } else {
    return plus_product(c, product_by_wmma<element, depth>(a, b), saturates);
  }
}
