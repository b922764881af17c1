// NVIDIA's matrix products, in its layout of registers. Lane 4g + t of a warp holds rows g and g + 8 of the left
// operand and of the result, column g of the right operand, and columns 2t and 2t + 1 of the result.
template <class T, int count>
using Packed = T __attribute__((ext_vector_type(count)));
// Integers are multiplied as halves.
enum class Element { f16, bf16, tf32, integer };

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
  return element == Element::bf16 ? BfloatFormat::widen(bits) : HalfFormat::widen(bits);
}

template <Element element>
__device__ __forceinline__ float plus_word_product(float sum, unsigned left, unsigned right) {
  sum = __builtin_fmaf(number_in<element>(left, 0), number_in<element>(right, 0), sum);
  if (element == Element::tf32) return sum;
  return __builtin_fmaf(number_in<element>(left, 1), number_in<element>(right, 1), sum);
}

// A lane's words of the operands. For each of the `depth` words of its column, it has one of row g and one of g + 8.
template <int depth>
using RowWords = Packed<unsigned, 2 * depth>;
template <int depth>
using ColumnWords = Packed<unsigned, depth>;

template <Element element, int depth>
__device__ inline Packed<float, 4> product_by_shuffles(RowWords<depth> a, ColumnWords<depth> b) {
  const int row = wave_lane() & 28;
  const int column = (wave_lane() & 3) * 8;
  Packed<float, 4> sums = {};
#pragma nounroll
  for (int t = 0; t < 4; ++t) {
#pragma unroll
    for (int step = 0; step < 4 * depth; ++step) {
      const int at = step % 4;
      const int word = step / 4;
      const unsigned left = from_warp_lane<unsigned>(row + t, a[2 * word + at / 2]);
      const unsigned right = from_warp_lane<unsigned>(column + at % 2 * 4 + t, b[word]);
      sums[at] = plus_word_product<element>(sums[at], left, right);
    }
  }
  return sums;
}

__device__ __forceinline__ Packed<float, 4> plus_product(Packed<float, 4> c, Packed<float, 4> product, bool) {
  return product + c;
}

// Floats hold the products of small integers exactly, and their sums over any depth that there is.
__device__ __forceinline__ Packed<int, 4> plus_product(Packed<int, 4> c, Packed<float, 4> product, bool saturates) {
  const Packed<int, 4> whole = __builtin_convertvector(product, Packed<int, 4>);
  if (saturates) return __builtin_elementwise_add_sat(c, whole);
  return Packed<int, 4>(Packed<unsigned, 4>(c) + Packed<unsigned, 4>(whole));
}

// A plain ?: of two elements becomes an index into the vector, which costs a chain of selects.
__device__ __forceinline__ float either(bool takes_first, float first, float second) {
  const unsigned bytes = takes_first ? 0x07060504 : 0x03020100;
  return same_bits<float>(__builtin_amdgcn_perm(same_bits<unsigned>(first), same_bits<unsigned>(second), bytes));
}

// The toolkit hides each GPU's macro, and keeps a note of it.
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__) || defined(__HIDDEN__gfx90a__) || \
    defined(__HIDDEN__gfx942__) || defined(__HIDDEN__gfx950__)
#include "mfma.inc"
#elif ((defined(__GFX11__) || defined(__HIDDEN__GFX11__)) &&                                                          \
       __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)) ||                                                  \
    ((defined(__gfx1200__) || defined(__HIDDEN__gfx1200__) || defined(__gfx1201__) || defined(__HIDDEN__gfx1201__) || \
      defined(__gfx12_generic__) || defined(__HIDDEN__gfx12_generic__)) &&                                            \
     __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12))
#include "wmma.inc"
#else
template <Element element, int depth, class Sums>
__device__ __forceinline__ Sums multiply_add(RowWords<depth> a, ColumnWords<depth> b, Sums c, bool saturates = false) {
  return plus_product(c, product_by_shuffles<element, depth>(a, b), saturates);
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

// m8n8k128 in bits: each lane has one word of each operand.
__device__ __forceinline__ Packed<unsigned, 2> bit_counts(unsigned a, unsigned b, bool is_and) {
  Packed<unsigned, 2> counts = {};
#pragma unroll
  for (int step = 0; step < 8; ++step) {
    const int t = step / 2;
    const int column = (wave_lane() & 3) * 8 + step % 2 * 4;
    const unsigned left = from_warp_lane((wave_lane() & 28) + t, a);
    const unsigned right = from_warp_lane(column + t, b);
    counts[step % 2] += __builtin_popcount(is_and ? left & right : left ^ right);
  }
  return counts;
}

// Integers of 8 bits or less and fp8 are exact as halves.
__device__ __forceinline__ unsigned as_halves(float low, float high) {
  return same_bits<unsigned>(__builtin_amdgcn_cvt_pkrtz(low, high));
}

// Integers 2 * pair and the next of a word.
template <int bits, bool is_signed>
__device__ __forceinline__ unsigned integer_pair(unsigned word, int pair) {
  const unsigned low = word << (32 - bits * (2 * pair + 1));
  const unsigned high = word << (32 - bits * (2 * pair + 2));
  if (is_signed) return as_halves(int(low) >> (32 - bits), int(high) >> (32 - bits));
  return as_halves(low >> (32 - bits), high >> (32 - bits));
}
