
// Elements 2 * pair and the next of a register of small numbers, as halves.
template <class F, int place>
__device__ __forceinline__ unsigned widened(Register word, int pair) {
  constexpr Type type = F::type(place);
  if constexpr (type.bits >= 16) {
    return word;
  } else if constexpr (type.is_integer()) {
    const int low = part_of<F, place>(word.bits, 2 * pair, type.bits);
    const int high = part_of<F, place>(word.bits, 2 * pair + 1, type.bits);
    return as_halves(low, high);
  } else {
    return as_halves(real_in<F, place>(word, 2 * pair), real_in<F, place>(word, 2 * pair + 1));
  }
}

template <class F>
constexpr Element element_of = [] {
  if (F::has("tf32")) return Element::tf32;
  if (F::has("bf16")) return Element::bf16;
  return Element::f16;
}();

// The smaller shapes are the largest one with zeros.
template <class F>
__device__ __forceinline__ Packed<float, 4> matrix_product(const Registers& a, const Registers& b) {
  Packed<float, 4> sums = -0.f;
#pragma unroll
  for (int pair = 0; pair * known<F::type(1).bits> < 16; ++pair) {
    Factors factors;
#pragma unroll
    for (int at = 0; at < 4; ++at) factors.a[at] = widened<F, 1>(a.at[at], pair);
#pragma unroll
    for (int at = 0; at < 2; ++at) factors.b[at] = widened<F, 2>(b.at[at], pair);
    sums += tile_product<element_of<F>>(factors);
  }
  return sums;
}

template <class F>
__device__ __forceinline__ Registers integer_mma(const Registers& a, const Registers& b, const Registers& c) {
  const Packed<float, 4> sums = matrix_product<F>(a, b);
  Registers results;
#pragma unroll
  for (int at = 0; at < 4; ++at) {
    results.at[at] = integer_sum((long long)c.at[at].as<int>() + int(sums[at]), PORTFIX_HAS(satfinite));
  }
  return results;
}

template <class F>
__device__ __forceinline__ Registers real_mma(const Registers& a, const Registers& b, const Registers& c) {
  Packed<float, 4> sums = matrix_product<F>(a, b);
#pragma unroll
  for (int at = 0; at < 4; ++at) {
    sums[at] += known<F::type(3).bits> == 16 ? real_in<F, 3>(c.at[at / 2], at % 2) : c.at[at].as<float>();
  }
  if (known<F::type().bits> == 32) return {sums[0], sums[1], sums[2], sums[3]};
  return {joined(HalfFormat::narrow(sums[0]), HalfFormat::narrow(sums[1])),
          joined(HalfFormat::narrow(sums[2]), HalfFormat::narrow(sums[3]))};
}

template <class F>
constexpr int depth_of = [] {
  if (F::has("m16n8k16")) return 16;
  if (F::has("m16n8k8")) return 8;
  return 4;
}();

// The larger shapes are made of m8n8k4's. The registers of `a` go down the rows first, and then along the depth.
template <class F>
__device__ __forceinline__ Registers double_mma(const Registers& a, const Registers& b, const Registers& c) {
  constexpr int tiles = F::has("m8n8k4") ? 1 : 2;
  Registers results;
#pragma unroll
  for (int tile = 0; tile < tiles; ++tile) {
    double sums[] = {c.at[2 * tile], c.at[2 * tile + 1]};
#pragma unroll
    for (int step = 0; step < depth_of<F> / 4; ++step) add_double_product(sums, a.at[step * tiles + tile], b.at[step]);
    results.at[2 * tile] = sums[0];
    results.at[2 * tile + 1] = sums[1];
  }
  return results;
}

PORTFIX_INSTRUCTION Registers mma_(F, Registers a, Registers b, Registers c) {
  if constexpr (F::type().is_integer()) {
    return integer_mma<F>(a, b, c);
  } else if constexpr (PORTFIX_HAS(f64)) {
    return double_mma<F>(a, b, c);
  } else {
    return real_mma<F>(a, b, c);
  }
}

// Lanes 8m to 8m + 7 give the rows of matrix m. This is where one of the caller's two elements of it lies.
template <class F>
__device__ __forceinline__ char* matrix_element(Address address, int matrix, int which) {
  typedef char __attribute__((address_space(3))) SharedByte;
  unsigned own_row = address.base;
  if (!PORTFIX_HAS(shared)) own_row = (unsigned long)(SharedByte*)address.base.as<char*>();
  const int group = (wave_lane() >> 2) & 7;
  const int place = (wave_lane() & 3) * 2 + which;
  const int row = PORTFIX_HAS(trans) ? place : group;
  const int column = PORTFIX_HAS(trans) ? group : place;
  return in_space<char, 3>({from_warp_lane(8 * matrix + row, own_row), address.offset + 2 * column});
}

template <class F>
constexpr int matrices_of = [] {
  if (F::has("x4")) return 4;
  if (F::has("x2")) return 2;
  return 1;
}();

typedef unsigned __attribute__((may_alias)) MatrixPair;
typedef unsigned short __attribute__((may_alias)) MatrixElement;

// The lanes read what others wrote, so the compiler must not move accesses across.
PORTFIX_INSTRUCTION Registers ldmatrix_(F, Address address) {
  Registers results;
  keep_order();
#pragma unroll
  for (int at = 0; at < matrices_of<F>; ++at) {
    if constexpr (PORTFIX_HAS(trans)) {
      const unsigned short low = *(MatrixElement*)matrix_element<F>(address, at, 0);
      const unsigned short high = *(MatrixElement*)matrix_element<F>(address, at, 1);
      results.at[at] = joined(low, high);
    } else {
      results.at[at] = *(MatrixPair*)matrix_element<F>(address, at, 0);
    }
  }
  keep_order();
  return results;
}

PORTFIX_INSTRUCTION void stmatrix_(F, Address address, Registers values) {
  keep_order();
#pragma unroll
  for (int at = 0; at < matrices_of<F>; ++at) {
    *(MatrixElement*)matrix_element<F>(address, at, 0) = values.at[at].bits;
    *(MatrixElement*)matrix_element<F>(address, at, 1) = values.at[at].bits >> 16;
  }
  keep_order();
}

PORTFIX_INSTRUCTION Register movmatrix_(F, Register a) {
  const int row = (wave_lane() >> 2) & 7;
  const int first = (wave_lane() & 3) * 8 + row / 2;
  const int shift = row % 2 * 16;
  const unsigned low = from_warp_lane(first, a.as<unsigned>()) >> shift;
  const unsigned high = from_warp_lane(first + 4, a.as<unsigned>()) >> shift;
  return joined(low, high);
}
