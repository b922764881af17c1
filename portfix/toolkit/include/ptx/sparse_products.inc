
// A word of a sparse row stands for two of a column. Each two bits of `choices` name the part that one of its own
// meets.
template <int bits>
__device__ __forceinline__ unsigned chosen_parts(unsigned first, unsigned second, unsigned choices) {
  if (bits >= 16) {
    const unsigned long long both = first | (unsigned long long)second << 32;
    return joined(both >> 16 * (choices & 3), both >> 16 * (choices >> 2 & 3));
  }
  const unsigned bytes =
      (choices & 3) | (choices << 6 & 0x300) | (choices << 12 & 0x30000) | (choices << 18 & 0x3000000);
  return __builtin_amdgcn_perm(second, first, bytes | 0x04040000);
}

// Those for word `step` that lane t of the four holds of row g, or of g + 8 if it is the `lower`.
template <int bits, int steps>
__device__ __forceinline__ unsigned choices_for(unsigned metadata, int selector, int step, int lower, int t) {
  const int row = wave_lane() & 28;
  if (bits >= 16) return from_warp_lane(row + selector * steps + step, metadata) >> (16 * lower + 4 * t);
  return from_warp_lane(row + 2 * (selector + step) + lower, metadata) >> 8 * t;
}

// A dense product with zeros would make a NaN of each infinity that the row leaves out. So this one uses shuffles.
PORTFIX_INSTRUCTION Registers mma_(F, Registers a, Registers b, Registers c, Register metadata, Register selector) {
  constexpr int bits = F::type(1).bits;
  constexpr int steps = shape_of<F>.k * bits / 256;
  Packed<float, 4> sums = {};
#pragma nounroll
  for (int t = 0; t < 4; ++t) {
#pragma unroll
    for (int turn = 0; turn < 4 * steps; ++turn) {
      const int at = turn % 4;
      const int step = turn / 4;
      const int column = (wave_lane() & 3) * 8 + at % 2 * 4 + t % 2 * 2;
      const unsigned early = b.at[2 * step];
      const unsigned late = b.at[2 * step + 1];
      const unsigned offered = t < 2 ? early : late;
      const unsigned choices = choices_for<bits, steps>(metadata, selector, step, at / 2, t);
      const unsigned left = from_warp_lane<unsigned>((wave_lane() & 28) + t, a.at[2 * step + at / 2]);
      const unsigned right =
          chosen_parts<bits>(from_warp_lane(column, offered), from_warp_lane(column + 1, offered), choices);
#pragma unroll
      for (int pair = 0; pair < pairs_of<F>; ++pair) {
        sums[at] = plus_word_product<element_of<F>>(sums[at], widened<F, 1>(left, pair), widened<F, 2>(right, pair));
      }
    }
  }
  return AccumulatorOf<F, 0>::written(plus_product(AccumulatorOf<F, 3>::read(c.at), sums, PORTFIX_HAS(satfinite)));
}
