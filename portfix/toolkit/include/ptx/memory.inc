
// An operand in square brackets. In shared or local memory, an address is an offset of 32 bits.
struct Address {
  Register base;
  long long offset = 0;
};

// LLVM numbers the spaces: 0 is generic, 1 global, 3 shared and 5 local.
template <class F>
constexpr int space_of = [] {
  if (F::has("global")) return 1;
  if (F::has("shared")) return 3;
  if (F::has("local")) return 5;
  return 0;
}();

template <class T, int space>
__device__ __forceinline__ T* in_space(Address address) {
  typedef char __attribute__((address_space(space))) Byte;
  if constexpr (space == 3 || space == 5) {
    return (T*)((Byte*)(unsigned long)address.base.as<unsigned>() + int(address.offset));
  } else {
    return (T*)((Byte*)address.base.bits + address.offset);
  }
}

PORTFIX_INSTRUCTION Register cvta_(F, Register a) {
  typedef char __attribute__((address_space(space_of<F>))) Byte;
  if constexpr (space_of<F> < 3) {
    return a;
  } else if constexpr (PORTFIX_HAS(to)) {
    return (unsigned long)(Byte*)a.as<char*>();
  } else {
    return in_space<char, space_of<F>>({a});
  }
}

template <class F>
constexpr int order_of = [] {
  if (F::has("acquire")) return __ATOMIC_ACQUIRE;
  if (F::has("release")) return __ATOMIC_RELEASE;
  if (F::has("acq_rel")) return __ATOMIC_ACQ_REL;
  return __ATOMIC_RELAXED;
}();

template <class F>
constexpr int scope_of = [] {
  if (F::has("cta")) return __HIP_MEMORY_SCOPE_WORKGROUP;
  if (F::has("sys")) return __HIP_MEMORY_SCOPE_SYSTEM;
  return __HIP_MEMORY_SCOPE_AGENT;
}();

template <class F>
constexpr int count_of = [] {
  if (F::has("v8")) return 8;
  if (F::has("v4")) return 4;
  if (F::has("v2")) return 2;
  return 1;
}();

template <class F>
constexpr bool is_ordered = F::has("relaxed") || F::has("acquire") || F::has("release");

template <class F>
constexpr bool passes_the_cache = F::has("volatile") || F::has("cg") || F::has("cv") || F::has("wt");

// PTX's memory has no types, so these may alias anything.
template <class T, int count>
struct Cells {
  typedef T __attribute__((ext_vector_type(count), may_alias)) type;
};

// Like an asm's "memory" clobber, it only keeps the compiler from reordering.
__device__ __forceinline__ void keep_order() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

PORTFIX_INSTRUCTION auto ld_(F, Address address) {
  typedef typename Cells<Word<F>, count_of<F>>::type Data;
  Word<F>* const words = in_space<Word<F>, space_of<F>>(address);
  Data data;
  if constexpr (PORTFIX_HAS(mmio)) {
    data[0] = __hip_atomic_load((volatile Word<F>*)words, order_of<F>, scope_of<F>);
  } else if constexpr (is_ordered<F>) {
    for (int at = 0; at < count_of<F>; ++at) data[at] = __hip_atomic_load(words + at, order_of<F>, scope_of<F>);
  } else if constexpr (passes_the_cache<F>) {
    keep_order();
    data = *(volatile Data*)words;
    keep_order();
  } else {
    data = *(Data*)words;
  }
  Registers results;
  for (int at = 0; at < count_of<F>; ++at) results.at[at] = Register(Word<F>(data[at])).as<Value<F>>();
  if constexpr (count_of<F> == 1) {
    return results.at[0];
  } else {
    return results;
  }
}

PORTFIX_INSTRUCTION void st_(F, Address address, const Register (&values)[count_of<F>]) {
  typedef typename Cells<Word<F>, count_of<F>>::type Data;
  Word<F>* const words = in_space<Word<F>, space_of<F>>(address);
  Data data;
  for (int at = 0; at < count_of<F>; ++at) data[at] = values[at].bits;
  if constexpr (PORTFIX_HAS(mmio)) {
    __hip_atomic_store((volatile Word<F>*)words, Word<F>(data[0]), order_of<F>, scope_of<F>);
  } else if constexpr (is_ordered<F>) {
    for (int at = 0; at < count_of<F>; ++at)
      __hip_atomic_store(words + at, Word<F>(data[at]), order_of<F>, scope_of<F>);
  } else if constexpr (passes_the_cache<F>) {
    keep_order();
    *(volatile Data*)words = data;
    keep_order();
  } else {
    *(Data*)words = data;
  }
}

// What an atomic operation that has no builtin leaves in memory.
template <class F>
__device__ __forceinline__ Word<F> updated(Word<F> old, Word<F> b, Word<F> c) {
  if constexpr (PORTFIX_HAS(add)) {
    return real_sum(F(), old, b);
  } else if constexpr (PORTFIX_HAS(cas)) {
    return old == b ? c : old;
  } else if constexpr (PORTFIX_HAS(inc)) {
    return old >= b ? 0 : old + 1;
  } else {
    return old == 0 || old > b ? b : old - 1;
  }
}

PORTFIX_INSTRUCTION Register atom_(F, Address address, Register b, Register c = 0) {
  constexpr int order = order_of<F>;
  constexpr int scope = scope_of<F>;
  Word<F>* const word = in_space<Word<F>, space_of<F>>(address);
  Value<F>* const number = (Value<F>*)word;
  if constexpr (PORTFIX_HAS(add) && F::type().bits > 16) {
    return __hip_atomic_fetch_add(number, b.as<Value<F>>(), order, scope);
  } else if constexpr (PORTFIX_HAS(add) && order == __ATOMIC_RELAXED && scope == __HIP_MEMORY_SCOPE_AGENT) {
    return fetch_and_add<Format<F>>(word, b.as<Word<F>>());
  } else if constexpr (PORTFIX_HAS(min)) {
    return __hip_atomic_fetch_min(number, b.as<Value<F>>(), order, scope);
  } else if constexpr (PORTFIX_HAS(max)) {
    return __hip_atomic_fetch_max(number, b.as<Value<F>>(), order, scope);
  } else if constexpr (PORTFIX_HAS(and)) {
    return __hip_atomic_fetch_and(word, b.bits, order, scope);
  } else if constexpr (PORTFIX_HAS(or)) {
    return __hip_atomic_fetch_or(word, b.bits, order, scope);
  } else if constexpr (PORTFIX_HAS(xor)) {
    return __hip_atomic_fetch_xor(word, b.bits, order, scope);
  } else if constexpr (PORTFIX_HAS(exch)) {
    return __hip_atomic_exchange(word, b.bits, order, scope);
  } else {
    // The weak form, since LLVM 19 loses the result of the strong one on 16 bits.
    Word<F> seen = __hip_atomic_load(word, __ATOMIC_RELAXED, scope);
    while (!__hip_atomic_compare_exchange_weak(word, &seen, updated<F>(seen, b, c), order, __ATOMIC_RELAXED, scope)) {
    }
    return seen;
  }
}

PORTFIX_INSTRUCTION void red_(F, Address address, Register b) { atom_(F(), address, b); }

// The copy is done at once, so there is nothing to commit or to wait for. What is not read is filled with zeros.
template <int bytes, class F>
__device__ __forceinline__ void cp_async(F, Address to, Address from, Register read = bytes) {
  typedef typename Cells<unsigned, bytes / 4>::type Data;
  alignas(16) static const char zeros[16] = {};
  const char* const source = in_space<char, 1>(from);
  const unsigned count = read;
  Data data = {};
  if (count >= bytes || count == 0) {
    // With no branch between them, the loads of several copies are under way at once.
    data = *in_space<const Data, 1>({count ? source : zeros});
  } else {
    for (unsigned at = 0; at < count; ++at) data[at / 4] |= (source[at] & 255u) << (at % 4 * 8);
  }
  *(Data*)in_space<char, 3>(to) = data;
}
