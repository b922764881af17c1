
// Elements 2 * pair and the next of a register of small numbers, as halves.
template <class F, int place> __device__ __forceinline__ unsigned widened(Register word, int pair) {
  constexpr Type type = F::type(place);
  if constexpr (type.bits >= 16) return word;
  else if constexpr (type.is_integer()) return as_halves(int(part_of<F, place>(word.bits, 2 * pair, type.bits)), int(part_of<F, place>(word.bits, 2 * pair + 1, type.bits)));
  else return as_halves(real_in<F, place>(word, 2 * pair), real_in<F, place>(word, 2 * pair + 1));
}

// The smaller shapes are the largest one with zeros.
PORTFIX_INSTRUCTION Registers mma_(F, Registers a, Registers b, Registers c) {
  constexpr Type type = F::type(1);
  if constexpr (type.bits == 64) {
    double sums[] = {c.at[0], c.at[1]};
    add_double_product(sums, a.at[0], b.at[0]);
    return {sums[0], sums[1]};
  } else {
    constexpr Element element = type.kind == 'T' ? Element::tf32 : type.kind == 'B' ? Element::bf16 : Element::f16;
    Packed<float, 4> sums = -0.f;
#pragma unroll
    for (int pair = 0; pair * type.bits < 16; ++pair)
      sums += tile_product<element>({{widened<F, 1>(a.at[0], pair), widened<F, 1>(a.at[1], pair), widened<F, 1>(a.at[2], pair), widened<F, 1>(a.at[3], pair)},
                                     {widened<F, 2>(b.at[0], pair), widened<F, 2>(b.at[1], pair)}});
    Registers results;
#pragma unroll
    for (int at = 0; at < 4; ++at) {
      if constexpr (type.is_integer()) results.at[at] = integer_sum(0ll + c.at[at].as<int>() + int(sums[at]), PORTFIX_HAS(satfinite));
      else results.at[at] = sums[at] += known<F::type(3).bits> == 16 ? real_in<F, 3>(c.at[at / 2], at % 2) : c.at[at].as<float>();
    }
    if constexpr (F::type().bits == 32) return results;
    else return {joined(HalfFormat::narrow(sums[0]), HalfFormat::narrow(sums[1])), joined(HalfFormat::narrow(sums[2]), HalfFormat::narrow(sums[3]))};
  }
}

// Lanes 8m to 8m + 7 give the rows of matrix m. This is where one of the caller's two elements of it lies.
template <class F> __device__ __forceinline__ char* matrix_element(Address address, int matrix, int which) {
  const unsigned own = PORTFIX_HAS(shared) ? unsigned(address.base.bits) : unsigned((unsigned long)(char __attribute__((address_space(3)))*)address.base.as<char*>());
  const int row = wave_lane() >> 2 & 7, column = (wave_lane() & 3) * 2 + which;
  return in_space<char, 3>({from_warp_lane(8 * matrix + (PORTFIX_HAS(trans) ? column : row), own), address.offset + 2 * (PORTFIX_HAS(trans) ? row : column)});
}
template <class F> constexpr int matrices_of = F::has("x4") ? 4 : F::has("x2") ? 2 : 1;
typedef unsigned __attribute__((may_alias)) MatrixPair;
typedef unsigned short __attribute__((may_alias)) MatrixElement;

// The lanes read what others wrote, so the compiler must not move accesses across.
PORTFIX_INSTRUCTION Registers ldmatrix_(F, Address address) {
  Registers results;
  keep_order();
#pragma unroll
  for (int at = 0; at < matrices_of<F>; ++at) {
    if constexpr (PORTFIX_HAS(trans)) results.at[at] = joined(*(MatrixElement*)matrix_element<F>(address, at, 0), *(MatrixElement*)matrix_element<F>(address, at, 1));
    else results.at[at] = *(MatrixPair*)matrix_element<F>(address, at, 0);
  }
  keep_order();
  return results;
}
PORTFIX_INSTRUCTION void stmatrix_(F, Address address, Registers values) {
  keep_order();
#pragma unroll
  for (int at = 0; at < 2 * matrices_of<F>; ++at) *(MatrixElement*)matrix_element<F>(address, at / 2, at % 2) = values.at[at / 2].bits >> at % 2 * 16;
  keep_order();
}
PORTFIX_INSTRUCTION Register movmatrix_(F, Register a) {
  const int row = wave_lane() >> 2 & 7, first = (wave_lane() & 3) * 8 + row / 2;
  return joined(from_warp_lane(first, a.as<unsigned>()) >> row % 2 * 16, from_warp_lane(first + 4, a.as<unsigned>()) >> row % 2 * 16);
}
