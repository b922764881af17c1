template <class T>
struct plus {
  PORTFIX_CG_INLINE T operator()(T a, T b) const { return a + b; }
};
template <class T>
struct less {
  PORTFIX_CG_INLINE T operator()(T a, T b) const { return b < a ? b : a; }
};
template <class T>
struct greater {
  PORTFIX_CG_INLINE T operator()(T a, T b) const { return a < b ? b : a; }
};
template <class T>
struct bit_and {
  PORTFIX_CG_INLINE T operator()(T a, T b) const { return a & b; }
};
template <class T>
struct bit_or {
  PORTFIX_CG_INLINE T operator()(T a, T b) const { return a | b; }
};
template <class T>
struct bit_xor {
  PORTFIX_CG_INLINE T operator()(T a, T b) const { return a ^ b; }
};

// `Lanes` says how a group is asked for ranks and values. The operands are combined in CUDA's order.
template <class Lanes>
struct Collectives {
  template <class T, class Group, class Op>
  static PORTFIX_CG_INLINE T inclusive_scan(const Group& group, T value, Op op) {
    for (unsigned step = 1; step < Lanes::size(group); step *= 2) {
      const T earlier = Lanes::from_below(group, value, step);
      if (Lanes::rank(group) >= step) value = op(value, earlier);
    }
    return value;
  }
  template <class T, class Group, class Op>
  static PORTFIX_CG_INLINE T exclusive_scan(const Group& group, T value, Op op) {
    const T earlier = Lanes::from_below(group, inclusive_scan(group, value, op), 1);
    return Lanes::rank(group) ? earlier : T{};
  }
  template <class T, class Group, class Op>
  static PORTFIX_CG_INLINE T reduce_by_scan(const Group& group, T value, Op op) {
    return Lanes::from_rank(group, inclusive_scan(group, value, op), Lanes::size(group) - 1);
  }
  // The size must be a power of two.
  template <class T, class Group, class Op>
  static PORTFIX_CG_INLINE T reduce_by_halves(const Group& group, T value, Op op) {
    for (unsigned step = Lanes::size(group) / 2; step > 0; step /= 2)
      value = op(value, Lanes::from_partner(group, value, step));
    return value;
  }
};
