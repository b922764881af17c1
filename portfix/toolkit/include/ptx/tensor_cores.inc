
struct MatrixShape {
  int m, n, k;
};

// From a modifier such as m16n8k32.
template <char... letters>
constexpr MatrixShape shape_in(Form<letters...>) {
  const char text[] = {'.', letters..., 0};
  const char* letter = text + 1;
  while (letter[-1] != '.' || *letter != 'm') ++letter;
  int sizes[3] = {};
  for (int& size : sizes) {
    while (*++letter >= '0' && *letter <= '9') size = size * 10 + *letter - '0';
  }
  return {sizes[0], sizes[1], sizes[2]};
}

template <class F>
constexpr MatrixShape shape_of = shape_in(F());

template <class F>
constexpr Element element_of = [] {
  constexpr Type type = F::type(1);
  if (type.is_integer()) return Element::integer;
  if (type.kind == 'T') return Element::tf32;
  return type.kind == 'B' ? Element::bf16 : Element::f16;
}();

// A register of small numbers makes several of halves.
template <class F>
constexpr int pairs_of = F::type(1).bits < 16 ? 16 / F::type(1).bits : 1;

template <class F, int place>
__device__ __forceinline__ unsigned widened(unsigned word, int pair) {
  constexpr Type type = F::type(place);
  if constexpr (type.bits >= 16) {
    return word;
  } else if constexpr (type.is_integer()) {
    return integer_pair<type.bits, type.kind == 's'>(word, pair);
  } else {
    return as_halves(real_in<F, place>(word, 2 * pair), real_in<F, place>(word, 2 * pair + 1));
  }
}

// Four elements of an accumulator. Its type is named by the `kind` and the `bits` of a `Type`.
template <char kind, int bits>
struct Accumulator {
  typedef typename Native<kind, 32>::type Number;

  __device__ __forceinline__ static Packed<Number, 4> read(const Register* from) {
    Packed<Number, 4> sums;
#pragma unroll
    for (int at = 0; at < 4; ++at) {
      sums[at] = bits == 16 ? Number(number_in<Element::f16>(from[at / 2], at % 2)) : from[at].as<Number>();
    }
    return sums;
  }

  __device__ __forceinline__ static Registers written(Packed<Number, 4> sums) {
    if constexpr (bits == 32) {
      return {sums[0], sums[1], sums[2], sums[3]};
    } else {
      return {joined(HalfFormat::narrow(sums[0]), HalfFormat::narrow(sums[1])),
              joined(HalfFormat::narrow(sums[2]), HalfFormat::narrow(sums[3]))};
    }
  }
};

template <class F, int place>
using AccumulatorOf = Accumulator<F::type(place).kind, F::type(place).bits>;

// The smallest shapes are larger ones with zeros.
template <class F>
__device__ __forceinline__ Registers dense_mma(const Registers& a, const Registers& b, const Registers& c) {
  constexpr int pairs = pairs_of<F>;
  constexpr int depth = shape_of<F>.k > 16 ? shape_of<F>.k / 8 : 2;
  RowWords<depth> rows;
  ColumnWords<depth> columns;
#pragma unroll
  for (int word = 0; word < depth; ++word) {
    rows[2 * word] = widened<F, 1>(a.at[word / pairs * 2], word % pairs);
    rows[2 * word + 1] = widened<F, 1>(a.at[word / pairs * 2 + 1], word % pairs);
    columns[word] = widened<F, 2>(b.at[word / pairs], word % pairs);
  }
  const auto addends = AccumulatorOf<F, 3>::read(c.at);
  return AccumulatorOf<F, 0>::written(
      multiply_add<element_of<F>, depth>(rows, columns, addends, PORTFIX_HAS(satfinite)));
}

// The larger shapes are made of m8n8k4's. The registers of `a` go down the rows first, and then along the depth.
template <class F>
__device__ __forceinline__ Registers double_mma(const Registers& a, const Registers& b, const Registers& c) {
  constexpr int tiles = shape_of<F>.m / 8;
  Registers results;
#pragma unroll
  for (int tile = 0; tile < tiles; ++tile) {
    double sums[] = {c.at[2 * tile], c.at[2 * tile + 1]};
#pragma unroll
    for (int step = 0; step < shape_of<F>.k / 4; ++step)
      add_double_product(sums, a.at[step * tiles + tile], b.at[step]);
    results.at[2 * tile] = sums[0];
    results.at[2 * tile + 1] = sums[1];
  }
  return results;
}

template <class F>
__device__ __forceinline__ Registers bit_mma(const Registers& a, const Registers& b, const Registers& c) {
  constexpr int tiles = shape_of<F>.m / 8;
  Registers results;
#pragma unroll
  for (int tile = 0; tile < tiles; ++tile) {
    Packed<unsigned, 2> sums = {c.at[2 * tile].as<unsigned>(), c.at[2 * tile + 1].as<unsigned>()};
#pragma unroll
    for (int step = 0; step < shape_of<F>.k / 128; ++step) {
      sums += bit_counts(a.at[step * tiles + tile], b.at[step], PORTFIX_HAS(and));
    }
    results.at[2 * tile] = int(sums[0]);
    results.at[2 * tile + 1] = int(sums[1]);
  }
  return results;
}

// Volta's m8n8k4 on halves. Lanes 4q to 4q + 3 and the four that are 16 further on compute a product of their own.
struct QuadPair {
  __device__ __forceinline__ static int member() { return (wave_lane() & 3) + (wave_lane() >> 2 & 4); }

  // One of the four halves in two registers of a member.
  __device__ __forceinline__ static float half_of(int member, const Register* words, int which) {
    const int lane = (wave_lane() & 12) + (member & 3) + (member & 4) * 4;
    const unsigned long long both = words[0].as<unsigned>() | words[1].bits << 32;
    return HalfFormat::widen(from_warp_lane(lane, both) >> 16 * which);
  }

  // A member holds the whole depth of one row or column, or else four of them at one depth.
  template <bool holds_depth>
  __device__ __forceinline__ static float factor(const Registers& words, int outer, int k) {
    return holds_depth ? half_of(outer, words.at, k) : half_of((outer & 4) + k, words.at, outer & 3);
  }
};

template <class F>
__device__ __forceinline__ Registers quad_pair_mma(const Registers& a, const Registers& b, const Registers& c) {
  constexpr bool a_holds_depth = F::has("row.row") || F::has("row.col");
  constexpr bool b_holds_depth = F::has("row.col") || F::has("col.col");
  static_assert(a_holds_depth || b_holds_depth || F::has("col.row"), "the two layouts have to follow each other");
  constexpr bool gives_floats = F::type(0).bits == 32;
  constexpr bool takes_floats = F::type(3).bits == 32;
  const int member = QuadPair::member();
  Registers results = {};
#pragma unroll
  for (int at = 0; at < 8; ++at) {
    // A member has a row of halves, and floats of two rows.
    const int row = gives_floats ? (member & 5) + (at & 2) : member;
    const int column = gives_floats ? (member & 2) + (at & 5) : at;
    float sum = -0.f;
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const float left = QuadPair::factor<a_holds_depth>(a, row, k);
      const float right = QuadPair::factor<b_holds_depth>(b, column, k);
      sum = __builtin_fmaf(left, right, sum);
    }
    if (takes_floats) {
      sum += c.at[at].as<float>();
    } else if (gives_floats) {
      sum += QuadPair::half_of(row, c.at + at / 4 * 2, column & 3);
    } else {
      sum += number_in<Element::f16>(c.at[at / 2], at % 2);
    }
    if (gives_floats) results.at[at] = sum;
    if (!gives_floats) results.at[at / 2].bits |= unsigned(HalfFormat::narrow(sum)) << at % 2 * 16;
  }
  return results;
}

PORTFIX_INSTRUCTION Registers mma_(F, Registers a, Registers b, Registers c) {
  constexpr int bits = F::type(1).bits;
  if constexpr (bits == 64) {
    return double_mma<F>(a, b, c);
  } else if constexpr (bits == 1) {
    return bit_mma<F>(a, b, c);
  } else if constexpr (bits == 16 && shape_of<F>.k == 4) {
    return quad_pair_mma<F>(a, b, c);
  } else {
    return dense_mma<F>(a, b, c);
  }
}
