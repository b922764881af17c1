
template <class F>
constexpr Operand operand_of = [] {
  if (F::has("a")) return Operand::a;
  if (F::has("b")) return Operand::b;
  return Operand::sum;
}();

// What a lane holds of the matrix that `wmma.load` or `wmma.store` names.
template <class F>
struct Fragment {
  // Elements of less than a byte are moved in words.
  static constexpr int packed = F::type().bits < 8 ? 32 / F::type().bits : 1;
  static constexpr int bits = F::type().bits * packed;
  typedef FragmentLayout<operand_of<F>, shape_of<F>.m, shape_of<F>.n, shape_of<F>.k / packed, bits / 8> Layout;
  typedef typename Native<'u', bits>::type __attribute__((may_alias)) Cell;
  static constexpr int in_register = bits < 32 ? 32 / bits : 1;
  // An operand of halves has 16 elements in every shape, and repeats those that it holds.
  static constexpr int count = F::has("f16") && !Layout::is_sum ? 16 : Layout::held;
  static constexpr int tight_stride = (F::has("row") ? Layout::columns : Layout::rows) * packed;

  __device__ static Cell* cell(Address address, int at, Register stride) {
    return (Cell*)in_space<char, space_of<F>>(address) +
           Layout::offset_of(at, stride.as<unsigned>() / packed, PORTFIX_HAS(row));
  }
};

// Lanes read what others of the warp wrote.
__device__ __forceinline__ void meet_in_memory() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

PORTFIX_INSTRUCTION Registers wmma_load(F, Address address, Register stride = Fragment<F>::tight_stride) {
  typedef Fragment<F> Own;
  Registers results = {};
  meet_in_memory();
#pragma unroll
  for (int at = 0; at < Own::count; ++at) {
    const unsigned long long element = *Own::cell(address, at, stride);
    results.at[at / Own::in_register].bits |= element << (at % Own::in_register * Own::bits);
  }
  return results;
}

PORTFIX_INSTRUCTION void wmma_store(F, Address address, Registers values, Register stride = Fragment<F>::tight_stride) {
  typedef Fragment<F> Own;
#pragma unroll
  for (int at = 0; at < Own::count; ++at) {
    *Own::cell(address, at, stride) = values.at[at / Own::in_register].bits >> (at % Own::in_register * Own::bits);
  }
  meet_in_memory();
}

// The registers of one tile, where each has `count`.
__device__ __forceinline__ Registers tile_of(const Registers& all, int tile, int count) {
  Registers some = {};
#pragma unroll
  for (int at = 0; at < count; ++at) some.at[at] = all.at[tile * count + at];
  return some;
}

// It has the four types of `mma`. The layouts in memory make no difference to the registers.
PORTFIX_INSTRUCTION Registers wmma_mma(F, Registers a, Registers b, Registers c) {
  if constexpr (shape_of<F>.m == 8 && shape_of<F>.n == 8) {
    return mma_(F(), a, b, c);
  } else {
    constexpr MatrixShape shape = shape_of<F>;
    constexpr bool is_square = shape.m == shape.n;
    constexpr int wide_count = F::type(1).bits == 8 ? 1 : 2;
    constexpr int sum_count = F::type().bits / 8;
    Registers results;
#pragma unroll
    for (int tile = 0; tile < 2; ++tile) {
      const Registers tall = tile_of(shape.m == 8 ? b : a, is_square ? 0 : tile, 2 * wide_count);
      const Registers wide = tile_of(shape.m == 8 ? a : b, is_square ? tile : 0, wide_count);
      const Registers sums = mma_(F(), tall, wide, tile_of(c, tile, known<F::type(3).bits> / 8));
#pragma unroll
      for (int at = 0; at < sum_count; ++at) results.at[tile * sum_count + at] = sums.at[at];
    }
    return results;
  }
}
