// nvcuda::wmma. A fragment's elements lie where they do on NVIDIA's GPUs of capability 8.0.
#pragma once
#include "half_type.h"
#include "bfloat16_type.h"

namespace portfix {
namespace formats {
#include "shared/matrix.inc"
#include "shared/fragment_layout.inc"
}  // namespace formats
}  // namespace portfix

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}
namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

__device__ inline float __float_to_tf32(float x) {
  return x - x == 0 ? __uint_as_float((__float_as_uint(x) + 0x1000) & 0xffffe000) : x;
}

namespace details {
using namespace portfix::formats;

// What holds elements of a type, and how many of them.
template <class T, int elements = 1>
struct StoredIn {
  typedef T type;
  static constexpr int count = elements;
};
template <class T>
struct Storage : StoredIn<T> {};
template <>
struct Storage<precision::tf32> : StoredIn<float> {};
template <>
struct Storage<experimental::precision::u4> : StoredIn<unsigned, 8> {};
template <>
struct Storage<experimental::precision::s4> : StoredIn<int, 8> {};
template <>
struct Storage<experimental::precision::b1> : StoredIn<unsigned, 32> {};

template <class Use>
constexpr Operand operand_of() {
  if (std::is_same<Use, accumulator>::value) return Operand::sum;
  return std::is_same<Use, matrix_a>::value ? Operand::a : Operand::b;
}

// Of an operand's rows or columns, those of one group of 8, in one half of the depth.
template <class Fragment>
__device__ inline unsigned word_of(const Fragment& operand, int group, int half) {
  constexpr int size = sizeof operand.x[0];
  const int word = Fragment::layout::is_tall ? group / 2 * 4 + half * 2 + group % 2 : group * 2 + half;
  if constexpr (size == 4)
    return same_bits<unsigned>(operand.x[word]);
  else if constexpr (size == 2)
    return joined(operand.x[2 * word].__x, operand.x[2 * word + 1].__x);
  else
    return as_halves(operand.x[4 * group + 2 * half], operand.x[4 * group + 2 * half + 1]);
}

template <class Fragment>
constexpr Element element_of() {
  typedef typename Fragment::storage_element_type T;
  if (std::is_integral<T>::value) return Element::integer;
  if (std::is_same<T, float>::value) return Element::tf32;
  return std::is_same<T, __nv_bfloat16>::value ? Element::bf16 : Element::f16;
}

template <class Tall, class Wide, class Sums>
__device__ inline Sums plus_tile(Sums c, const Tall& a, int row, const Wide& b, int column, bool saturates) {
  const RowWords<2> rows = {word_of(a, 2 * row, 0), word_of(a, 2 * row + 1, 0), word_of(a, 2 * row, 1),
                            word_of(a, 2 * row + 1, 1)};
  const ColumnWords<2> columns = {word_of(b, column, 0), word_of(b, column, 1)};
  return multiply_add<element_of<Tall>(), 2>(rows, columns, c, saturates);
}

// The shape 8 by 8 is the upper half of a tile.
template <class T>
__device__ inline Packed<int, 4> plus_nibbles(Packed<int, 4> c, T a, T b, bool saturates) {
  RowWords<4> rows = {};
  ColumnWords<4> columns;
#pragma unroll
  for (int pair = 0; pair < 4; ++pair) {
    rows[2 * pair] = integer_pair<4, std::is_signed<T>::value>(a, pair);
    columns[pair] = integer_pair<4, std::is_signed<T>::value>(b, pair);
  }
  return multiply_add<Element::integer, 4>(rows, columns, c, saturates);
}

// An element of an accumulator as it is summed, and back.
template <class T>
__device__ inline T as_sum(T element) {
  return element;
}
__device__ inline float as_sum(__half element) { return __half2float(element); }

template <class T, class Sum>
__device__ inline T as_element(Sum sum, bool saturates) {
  if constexpr (std::is_same<Sum, float>::value) {
    const float most = sizeof(T) == 2 ? 65504 : __FLT_MAX__;
    if (saturates) sum = sum != sum ? 0 : fminf(fmaxf(sum, -most), most);
  }
  if constexpr (sizeof(T) == 2) {
    return __float2half(sum);
  } else {
    return sum;
  }
}
}  // namespace details

template <class Use, int m, int n, int k, class T, class Order = void>
struct fragment {
  typedef T element_type;
  typedef typename details::Storage<T>::type storage_element_type;
  static constexpr int packed = details::Storage<T>::count;
  typedef typename std::conditional<(packed > 1), void, storage_element_type>::type in_memory;
  typedef details::FragmentLayout<details::operand_of<Use>(), m, n, k / packed, sizeof(storage_element_type)> layout;
  static_assert(packed == 1 ||
                    std::is_same<Order, typename std::conditional<layout::is_a, row_major, col_major>::type>::value,
                "elements of 4 bits and of 1 are packed along the depth");
  // An operand of halves has 16 elements in every shape, and repeats those that it holds.
  enum {
    num_storage_elements = !layout::is_sum && std::is_same<T, __half>::value ? 16 : layout::held,
    num_elements = num_storage_elements * packed
  };
  alignas(8) storage_element_type x[num_storage_elements];
};

#define PORTFIX_EACH(Fragment) _Pragma("unroll") for (int at = 0; at < Fragment::num_storage_elements; ++at)
template <class Fragment>
__device__ inline void fill_fragment(Fragment& all, const typename Fragment::storage_element_type& value) {
  if constexpr (Fragment::packed > 1) {
    constexpr unsigned mask = (1u << 32 / Fragment::packed) - 1;
    all.x[0] = (value & mask) * (~0u / mask);
  } else {
    PORTFIX_EACH(Fragment) all.x[at] = value;
  }
}
template <class Fragment>
__device__ inline void load_matrix_sync(Fragment& all, const typename Fragment::in_memory* from, unsigned stride,
                                        layout_t order) {
  typedef unsigned __attribute__((may_alias)) Word;
  __syncwarp();
  if constexpr (Fragment::packed > 1) {
    all.x[0] = ((const Word*)from)[Fragment::layout::offset_of(0, stride / Fragment::packed, order == mem_row_major)];
  } else {
    PORTFIX_EACH(Fragment) all.x[at] = from[Fragment::layout::offset_of(at, stride, order == mem_row_major)];
  }
}
template <class Use, int m, int n, int k, class T, class Order>
__device__ inline void load_matrix_sync(fragment<Use, m, n, k, T, Order>& all,
                                        const typename fragment<Use, m, n, k, T, Order>::in_memory* from,
                                        unsigned stride) {
  static_assert(!std::is_void<Order>::value, "an accumulator is loaded with a layout");
  wmma::load_matrix_sync(all, from, stride, std::is_same<Order, row_major>::value ? mem_row_major : mem_col_major);
}
template <class Fragment>
__device__ inline void store_matrix_sync(typename Fragment::storage_element_type* to, const Fragment& all,
                                         unsigned stride, layout_t order) {
  PORTFIX_EACH(Fragment) to[Fragment::layout::offset_of(at, stride, order == mem_row_major)] = all.x[at];
  __syncwarp();
}
#undef PORTFIX_EACH

template <int m, int n, int k, class T, class A, class B, class C>
__device__ inline void mma_sync(fragment<accumulator, m, n, k, T>& d, const A& a, const B& b, const C& c,
                                bool saturates = false) {
  using namespace details;
  if constexpr (std::is_same<T, double>::value) {
    d = c;
    add_double_product(d.x, a.x[0], b.x[0]);
  } else if constexpr (A::packed > 1) {
    static_assert(A::packed == 8, "fragments of 1 bit are multiplied by bmma_sync");
    const Packed<int, 4> sums = plus_nibbles(Packed<int, 4>{c.x[0], c.x[1], 0, 0}, a.x[0], b.x[0], saturates);
    for (int at = 0; at < 2; ++at) d.x[at] = sums[at];
  } else {
#pragma unroll
    for (int tile = 0; tile < 2; ++tile) {
      Packed<decltype(as_sum(c.x[0])), 4> sums;
#pragma unroll
      for (int at = 0; at < 4; ++at) sums[at] = as_sum(c.x[4 * tile + at]);
      if constexpr (m == 8)
        sums = plus_tile(sums, b, tile, a, 0, saturates);
      else
        sums = plus_tile(sums, a, m == n ? 0 : tile, b, m == n ? tile : 0, saturates);
#pragma unroll
      for (int at = 0; at < 4; ++at) d.x[4 * tile + at] = as_element<T>(sums[at], saturates);
    }
  }
}

template <class A, class B>
__device__ inline void bmma_sync(fragment<accumulator, 8, 8, 128, int>& d, const A& a, const B& b,
                                 const fragment<accumulator, 8, 8, 128, int>& c,
                                 experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
                                 experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  const auto counts = details::bit_counts(a.x[0], b.x[0], operation == experimental::bmmaBitOpAND);
  for (int at = 0; at < 2; ++at) d.x[at] = c.x[at] + counts[at];
}

}  // namespace wmma
}  // namespace nvcuda
