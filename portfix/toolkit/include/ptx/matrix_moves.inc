
template <class F>
constexpr int matrices_of = [] {
  if (F::has("x4")) return 4;
  if (F::has("x2")) return 2;
  return 1;
}();

typedef unsigned __attribute__((may_alias)) MatrixPair;

// Lanes 8m to 8m + 7 give the rows of matrix m. One shuffle hands row g of matrix t to lane 4g + t, which shares it
// with its three neighbours by DPP.
template <class F>
struct MatrixRows {
  unsigned row;
  long long offset;

  __device__ __forceinline__ explicit MatrixRows(Address address) : row(address.base), offset(address.offset) {
    typedef char __attribute__((address_space(3))) SharedByte;
    if (!PORTFIX_HAS(shared)) row = (unsigned long)(SharedByte*)address.base.as<char*>();
    row = from_warp_lane((wave_lane() & 3) * 8 + (wave_lane() >> 2 & 7), row);
  }

  __device__ __forceinline__ MatrixPair* own_pair(int matrix) const {
    const unsigned rows[] = {from_quad<0>(), from_quad<1>(), from_quad<2>(), from_quad<3>()};
    return in_space<MatrixPair, 3>({rows[matrix] + (wave_lane() & 3) * 4, offset});
  }

  template <int t>
  __device__ __forceinline__ unsigned from_quad() const {
    return __builtin_amdgcn_update_dpp(0, int(row), t * 0x55, 0xf, 0xf, true);
  }
};

__device__ __forceinline__ unsigned transposed_pair(unsigned pair) {
  const int row = wave_lane() >> 2 & 7;
  const int first = (wave_lane() & 3) * 8 + row / 2;
  const unsigned bytes = row % 2 ? 0x07060302 : 0x05040100;
  return __builtin_amdgcn_perm(from_warp_lane(first + 4, pair), from_warp_lane(first, pair), bytes);
}

// Two matrices need no more shuffles than one. A lane pairs like columns of both. Even rows offer their even column
// first, and odd rows their odd one.
__device__ __forceinline__ void transpose_both(Register& one, Register& other) {
  const int row = wave_lane() >> 2 & 7;
  const bool is_odd = row % 2;
  const int source = (wave_lane() & 3) * 8 + row / 2 + 4 * is_odd;
  const unsigned like = is_odd ? 0x07060302 : 0x05040100;
  const unsigned first = from_warp_lane(source, __builtin_amdgcn_perm(other, one, like));
  const unsigned second = from_warp_lane(source ^ 4, __builtin_amdgcn_perm(other, one, like ^ 0x02020202));
  const unsigned in_order = is_odd ? 0x01000504 : 0x05040100;
  one = __builtin_amdgcn_perm(second, first, in_order);
  other = __builtin_amdgcn_perm(second, first, in_order | 0x02020202);
}

PORTFIX_INSTRUCTION Registers transposed_if_asked(F, Registers pairs) {
  if constexpr (PORTFIX_HAS(trans)) {
    if (matrices_of<F> == 1) pairs.at[0] = transposed_pair(pairs.at[0]);
    if (matrices_of<F> >= 2) transpose_both(pairs.at[0], pairs.at[1]);
    if (matrices_of<F> == 4) transpose_both(pairs.at[2], pairs.at[3]);
  }
  return pairs;
}

// The lanes read what others wrote, so the compiler must not move accesses across.
PORTFIX_INSTRUCTION Registers ldmatrix_(F, Address address) {
  const MatrixRows<F> rows(address);
  Registers results;
  keep_order();
#pragma unroll
  for (int at = 0; at < matrices_of<F>; ++at) results.at[at] = *rows.own_pair(at);
  keep_order();
  return transposed_if_asked(F(), results);
}

PORTFIX_INSTRUCTION void stmatrix_(F, Address address, Registers values) {
  const MatrixRows<F> rows(address);
  const Registers pairs = transposed_if_asked(F(), values);
  keep_order();
#pragma unroll
  for (int at = 0; at < matrices_of<F>; ++at) *rows.own_pair(at) = pairs.at[at];
  keep_order();
}

PORTFIX_INSTRUCTION Register movmatrix_(F, Register a) { return transposed_pair(a); }
