
// `kind` is s, u, b, f or p as in PTX, B for bf16, T for tf32, and 4 or 5 for e4m3 and e5m2.
struct Type {
  char kind;
  int bits, count;
  constexpr bool is_integer() const { return kind == 's' || kind == 'u' || kind == 'b'; }
};

// Its `kind` is 0 if the word names no type.
constexpr Type type_named(const char* word) {
  if (word[0] == 'p' && word[1] == 'r' && word[2] == 'e') return {'p', 1, 1};
  if (word[0] == 'e' && (word[1] == '4' || word[1] == '5')) return {word[1], 8, word[4] == 'x' ? 2 : 1};
  Type type = {word[0], 0, 1};
  const char* digit = word + 1;
  if ((word[0] == 'b' || word[0] == 't') && word[1] == 'f') {
    type.kind = word[0] == 'b' ? 'B' : 'T';
    ++digit;
  } else if (!type.is_integer() && type.kind != 'f') {
    return {};
  }
  for (; *digit >= '0' && *digit <= '9'; ++digit) type.bits = type.bits * 10 + *digit - '0';
  if (*digit == 'x') type.count = 2;
  return type.bits ? type : Type{};
}

// An instruction's modifiers, such as "rn.f16.f32".
template <char... letters>
struct Form {
  static constexpr bool has(const char* word) {
    const char text[] = {'.', letters..., '.', 0};
    for (const char* start = text; *start; ++start) {
      if (*start != '.') continue;
      int length = 0;
      while (word[length] && word[length] == start[length + 1]) ++length;
      if (!word[length] && start[length + 1] == '.') return true;
    }
    return false;
  }

  static constexpr Type type(int place = 0) {
    const char text[] = {'.', letters..., '.', 0};
    for (const char* start = text; start[1]; ++start) {
      if (*start != '.' || !type_named(start + 1).kind) continue;
      if (place == 0) return type_named(start + 1);
      --place;
    }
    return {};
  }
};

template <auto value>
constexpr auto known = value;

// Which of the uses that were foreseen gives a macro's PTX these pieces, or -1.
template <int pieces, int uses>
constexpr int place_among(const char* const (&actual)[pieces], const char* const (&foreseen)[uses][pieces]) {
  for (int use = 0; use < uses; ++use) {
    int piece = 0;
    while (piece < pieces && __builtin_strcmp(actual[piece], foreseen[use][piece]) == 0) ++piece;
    if (piece == pieces) return use;
  }
  return -1;
}

template <char kind, int bits>
struct Native {
  typedef unsigned long long type;
};
template <char kind>
struct Native<kind, 8> {
  typedef unsigned char type;
};
template <char kind>
struct Native<kind, 16> {
  typedef unsigned short type;
};
template <char kind>
struct Native<kind, 32> {
  typedef unsigned type;
};
template <>
struct Native<'p', 1> {
  typedef bool type;
};
template <>
struct Native<'s', 8> {
  typedef signed char type;
};
template <>
struct Native<'s', 16> {
  typedef short type;
};
template <>
struct Native<'s', 32> {
  typedef int type;
};
template <>
struct Native<'s', 64> {
  typedef long long type;
};
template <>
struct Native<'f', 32> {
  typedef float type;
};
template <>
struct Native<'f', 64> {
  typedef double type;
};
template <class F, int place = 0>
using Value = typename Native<F::type(place).kind, F::type(place).bits>::type;
template <class F, int place = 0>
using Word = typename Native<'u', F::type(place).bits * F::type(place).count>::type;

// Bits, which each instruction reads as its own type. A signed value is stored with its sign extended.
struct Register {
  unsigned long long bits;

  Register() = default;
  template <class T>
  __device__ __forceinline__ Register(T value) : bits((unsigned long long)value) {}
  __device__ __forceinline__ Register(float value) : bits(same_bits<unsigned>(value)) {}
  __device__ __forceinline__ Register(double value) : bits(same_bits<unsigned long long>(value)) {}

  template <class T>
  __device__ __forceinline__ T as() const {
    if constexpr (__is_same(T, float)) {
      return same_bits<float>(unsigned(bits));
    } else if constexpr (__is_same(T, double)) {
      return same_bits<double>(bits);
    } else {
      return (T)bits;
    }
  }

  template <class T>
  __device__ __forceinline__ operator T() const {
    return as<T>();
  }
};

// An "n" operand, as nvcc writes it into PTX: signed, whatever its type.
template <class T>
constexpr long long immediate(T value) {
  return typename Native<'s', 8 * sizeof(T)>::type(value);
}

// Operands in braces, or several results.
struct Registers {
  Register at[8];
};

template <class Assign>
struct Targets {
  Assign assign;
  __device__ __forceinline__ void operator=(const Registers& results) const { assign(results); }
};

template <class Target, class... Others>
__device__ __forceinline__ void assign_each(const Register* results, Target& target, Others&... others) {
  target = *results;
  if constexpr (sizeof...(others) > 0) assign_each(results + 1, others...);
}

template <class... T>
__device__ __forceinline__ auto tie(T&&... targets) {
  const auto assign = [&](const Registers& results) { assign_each(results.at, targets...); };
  return Targets<decltype(assign)>{assign};
}

template <class F>
constexpr Direction direction_of = [] {
  if (F::has("rz") || F::has("rzi")) return to_zero;
  if (F::has("rm") || F::has("rmi")) return downward;
  if (F::has("rp") || F::has("rpi")) return upward;
  return to_nearest;
}();

template <class T>
__device__ __forceinline__ T kept_between(T value, T least, T most) {
  if (value < least) return least;
  return value > most ? most : value;
}

template <class T, class Wide>
__device__ __forceinline__ T clamped(Wide value) {
  return T(kept_between<Wide>(value, lowest<T>(), highest<T>()));
}
