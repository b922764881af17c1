// NVIDIA's matrix products, in its layout of registers. Lane 4g + t of a warp holds rows g and g + 8 of the left
// operand and of the result, column g of the right operand, and columns 2t and 2t + 1 of the result.
template <class T, int count>
using Packed = T __attribute__((ext_vector_type(count)));
enum class Element { f16, bf16, tf32 };

__device__ __forceinline__ int wave_lane() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }

template <class T>
__device__ __forceinline__ T from_lane(int lane, T value) {
  if constexpr (sizeof(T) == 4) {
    return same_bits<T>(__builtin_amdgcn_ds_bpermute(lane * 4, same_bits<int>(value)));
  } else {
    const auto words = same_bits<Packed<int, 2>>(value);
    return same_bits<T>(Packed<int, 2>{from_lane<int>(lane, words[0]), from_lane<int>(lane, words[1])});
  }
}

template <class T>
__device__ __forceinline__ T from_warp_lane(int lane, T value) {
  return from_lane((wave_lane() & 32) + lane, value);
}

// One of the two numbers in a register. A register of tf32 has only the first.
template <Element element>
__device__ __forceinline__ float number_in(unsigned word, int which) {
  if (element == Element::tf32) return same_bits<float>(word & 0xffffe000);
  const unsigned bits = word >> (16 * which);
  return element == Element::f16 ? HalfFormat::widen(bits) : BfloatFormat::widen(bits);
}

// The operands of one product. `a` has rows g, g + 8, g, g + 8; its last two and b[1] hold the second half of the
// depth.
struct Factors {
  unsigned a[4], b[2];
};

template <Element element>
__device__ __forceinline__ Packed<float, 4> product_by_shuffles(const Factors& in) {
  const int row = wave_lane() & 28;
  const int column = (wave_lane() & 3) * 8;
  Packed<float, 4> sums = {};
#pragma nounroll
  for (int t = 0; t < 4; ++t) {
#pragma unroll
    for (int step = 0; step < 8; ++step) {
      const int at = step % 4;
      const int half = step / 4;
      const unsigned left = from_warp_lane(row + t, in.a[2 * half + at / 2]);
      const unsigned right = from_warp_lane(column + at % 2 * 4 + t, in.b[half]);
      sums[at] = __builtin_fmaf(number_in<element>(left, 0), number_in<element>(right, 0), sums[at]);
      if (element == Element::tf32) continue;
      sums[at] = __builtin_fmaf(number_in<element>(left, 1), number_in<element>(right, 1), sums[at]);
    }
  }
  return sums;
}

// A plain ?: of two elements becomes an index into the vector, which costs a chain of selects.
__device__ __forceinline__ float either(bool takes_first, float first, float second) {
  const unsigned bytes = takes_first ? 0x07060504 : 0x03020100;
  return same_bits<float>(__builtin_amdgcn_perm(same_bits<unsigned>(first), same_bits<unsigned>(second), bytes));
}

// The toolkit hides each GPU's macro, and keeps a note of it.
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__) || defined(__HIDDEN__gfx90a__) || \
    defined(__HIDDEN__gfx942__) || defined(__HIDDEN__gfx950__)
template <Element element>
__device__ __forceinline__ Packed<float, 4> wave_product(Packed<unsigned, 2> x, Packed<unsigned, 2> y) {
  Packed<float, 4> sums = {};
#if !defined(__gfx90a__) && !defined(__HIDDEN__gfx90a__)  // Its MFMA for 16 bits flushes subnormal numbers to zero.
  if constexpr (element == Element::f16) {
    typedef Packed<_Float16, 4> Halves;
    return __builtin_amdgcn_mfma_f32_16x16x16f16(same_bits<Halves>(x), same_bits<Halves>(y), sums, 0, 0, 0);
  }
  if constexpr (element == Element::bf16) {
    typedef Packed<short, 4> Bfloats;
    return __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(same_bits<Bfloats>(x), same_bits<Bfloats>(y), sums, 0, 0, 0);
  }
#endif
  constexpr int count = element == Element::tf32 ? 2 : 4;
#pragma unroll
  for (int at = 0; at < count; ++at) {
    const float left = number_in<element>(x[at % 2], at / 2);
    const float right = number_in<element>(y[at % 2], at / 2);
    sums = __builtin_amdgcn_mfma_f32_16x16x4f32(left, right, sums, 0, 0, 0);
  }
  return sums;
}

// Both warps share each MFMA: each has 8 of its rows and 8 of its columns. Products across warps are dropped.
template <Element element>
__device__ __forceinline__ Packed<float, 4> tile_product(const Factors& in) {
  // MFMA ignores which lanes are active. LLVM's whole-wave mode would allow for that, and crashes on large kernels.
  if (__builtin_expect(__builtin_amdgcn_read_exec() != ~0ull, 0)) return product_by_shuffles<element>(in);
  const int lane = wave_lane();
  const int t = lane >> 4;
  const int back = (lane & 3) * 16 + (lane >> 2);
  const int row = (lane & 15) * 4 + t;
  const int column = (lane & 2) * 16 + (((lane >> 1) & 6) + (lane & 1)) * 4 + t;
  const auto gathered = [](int from, unsigned first, unsigned second) {
    return Packed<unsigned, 2>{from_lane(from, first), from_lane(from, second)};
  };
  const auto columns = gathered(column, in.b[0], in.b[1]);
  Packed<float, 4> sums;
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const auto both = wave_product<element>(columns, gathered(row, in.a[half], in.a[half + 2]));
#pragma unroll
    for (int at = 0; at < 2; ++at) sums[2 * half + at] = from_lane(back, either(lane & 8, both[2 + at], both[at]));
  }
  return sums;
}
#elif (defined(__GFX11__) || defined(__HIDDEN__GFX11__)) && __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
template <Element element>
__device__ __forceinline__ Packed<float, 4> tile_product(const Factors& in) {
  if (element == Element::tf32) return product_by_shuffles<element>(in);
  const int lane = wave_lane();
  const int odd = lane & 1;
  const int lower = (lane >> 3) & 1;
  const int row = (lane & 7) * 4;
  const int column = (odd * 4 + ((lane >> 1) & 3)) * 4;
  const int back = (lane & 2) * 8 + (lane >> 2);
  Packed<unsigned, 8> columns, rows;
#pragma unroll
  for (int at = 0; at < 8; at += 2) {
    const unsigned top = in.a[at / 4 * 2];
    const unsigned bottom = in.a[at / 4 * 2 + 1];
    const unsigned first = from_lane(row + at % 4 + lower, odd ? bottom : top);
    const unsigned second = from_lane(row + at % 4 + 1 - lower, odd ? top : bottom);
    rows[at] = lower ? second : first;
    rows[at + 1] = lower ? first : second;
    columns[at] = from_lane(column + at % 4, in.b[at / 4]);
    columns[at + 1] = from_lane(column + at % 4 + 1, in.b[at / 4]);
  }
  Packed<float, 8> all = {};
  if constexpr (element == Element::f16) {
    typedef Packed<_Float16, 16> Halves;
    all = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(same_bits<Halves>(columns), same_bits<Halves>(rows), all);
  } else {
    typedef Packed<short, 16> Bfloats;
    all = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(same_bits<Bfloats>(columns), same_bits<Bfloats>(rows), all);
  }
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
#else
template <Element element>
__device__ __forceinline__ Packed<float, 4> tile_product(const Factors& in) {
  return product_by_shuffles<element>(in);
}
#endif

// m8n8k4 in doubles: each lane has one number of each operand, and adds to two of the result.
__device__ __forceinline__ void add_double_product(double* sums, double a, double b) {
#pragma unroll
  for (int step = 0; step < 8; ++step) {
    const int t = step / 2;
    const int column = (wave_lane() & 3) * 8 + step % 2 * 4;
    const double left = from_warp_lane((wave_lane() & 28) + t, a);
    const double right = from_warp_lane(column + t, b);
    sums[step % 2] = __builtin_fma(left, right, sums[step % 2]);
  }
}

// A product of 8 by 8, in which each lane has one word of each operand. `product` is that of two words.
template <class Product>
__device__ __forceinline__ Packed<int, 2> summed_over_words(unsigned a, unsigned b, Product product) {
  Packed<int, 2> sums = {};
#pragma unroll
  for (int t = 0; t < 4; ++t) {
    const unsigned left = from_warp_lane((wave_lane() & 28) + t, a);
    const int column = (wave_lane() & 3) * 8 + t;
    sums[0] += product(left, from_warp_lane(column, b));
    sums[1] += product(left, from_warp_lane(column + 4, b));
  }
  return sums;
}

__device__ __forceinline__ Packed<int, 2> bit_counts(unsigned a, unsigned b, bool is_and) {
  return summed_over_words(a, b, [=](unsigned x, unsigned y) { return __builtin_popcount(is_and ? x & y : x ^ y); });
}

template <bool is_signed>
__device__ __forceinline__ int nibble_product(unsigned x, unsigned y) {
  int sum = 0;
#pragma unroll
  for (int shift = 0; shift < 32; shift += 4) {
    if (is_signed) sum += (int(x << shift) >> 28) * (int(y << shift) >> 28);
    if (!is_signed) sum += (x >> shift & 15) * (y >> shift & 15);
  }
  return sum;
}

// Integers of 8 bits or less and fp8 are exact as halves, and so are sums of 16 products of the integers as floats.
__device__ __forceinline__ unsigned as_halves(float low, float high) {
  return same_bits<unsigned>(__builtin_amdgcn_cvt_pkrtz(low, high));
}

__device__ __forceinline__ int integer_sum(long long sum, bool saturates) {
  if (saturates && sum < lowest<int>()) return lowest<int>();
  if (saturates && sum > highest<int>()) return highest<int>();
  return int(sum);
}
