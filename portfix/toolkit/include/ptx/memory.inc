
// An operand in square brackets. In shared or local memory, an address is an offset of 32 bits.
struct Address {
  Register base;
  long long offset = 0;
};
template <class T, int space> __device__ __forceinline__ T* in_space(Address address) {
  if constexpr (space == 3 || space == 5) return (T*)((char __attribute__((address_space(space)))*)(unsigned long)address.base.as<unsigned>() + int(address.offset));
  else return (T*)((char __attribute__((address_space(space)))*)address.base.bits + address.offset);
}
template <class F> constexpr int space_of = F::has("shared") ? 3 : F::has("local") ? 5 : F::has("global") ? 1 : 0;

PORTFIX_INSTRUCTION Register cvta_(F, Register a) {
  if constexpr (space_of<F> < 3) return a;
  else if constexpr (PORTFIX_HAS(to)) return (unsigned long)(char __attribute__((address_space(space_of<F>)))*)a.as<char*>();
  else return in_space<char, space_of<F>>({a});
}

template <class F> constexpr int order_of = F::has("acquire") ? __ATOMIC_ACQUIRE : F::has("release") ? __ATOMIC_RELEASE
                                            : F::has("acq_rel") ? __ATOMIC_ACQ_REL : __ATOMIC_RELAXED;
template <class F> constexpr int scope_of = F::has("cta") ? __HIP_MEMORY_SCOPE_WORKGROUP : F::has("sys") ? __HIP_MEMORY_SCOPE_SYSTEM : __HIP_MEMORY_SCOPE_AGENT;
template <class F> constexpr bool is_ordered = F::has("relaxed") || F::has("acquire") || F::has("release");
template <class F> constexpr bool passes_the_cache = F::has("volatile") || F::has("cg") || F::has("cv") || F::has("wt");
template <class F> constexpr int count_of = F::has("v8") ? 8 : F::has("v4") ? 4 : F::has("v2") ? 2 : 1;

// PTX's memory has no types, so these may alias anything.
template <class T, int count> struct Cells { typedef T __attribute__((ext_vector_type(count), may_alias)) type; };

// Like an asm's "memory" clobber, it only keeps the compiler from reordering.
__device__ __forceinline__ void keep_order() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

PORTFIX_INSTRUCTION auto ld_(F, Address address) {
  typedef typename Cells<Word<F>, count_of<F>>::type Data;
  Data data;
  if constexpr (is_ordered<F>)
    for (int at = 0; at < count_of<F>; ++at) data[at] = __hip_atomic_load(in_space<Word<F>, space_of<F>>(address) + at, order_of<F>, scope_of<F>);
  else if constexpr (passes_the_cache<F>) keep_order(), data = *(volatile Data*)in_space<char, space_of<F>>(address), keep_order();
  else data = *(Data*)in_space<char, space_of<F>>(address);
  Registers results;
  for (int at = 0; at < count_of<F>; ++at) results.at[at] = Register(Word<F>(data[at])).as<Value<F>>();
  if constexpr (count_of<F> == 1) return results.at[0];
  else return results;
}
PORTFIX_INSTRUCTION void st_(F, Address address, const Register (&values)[count_of<F>]) {
  typedef typename Cells<Word<F>, count_of<F>>::type Data;
  Data data;
  for (int at = 0; at < count_of<F>; ++at) data[at] = values[at].bits;
  if constexpr (is_ordered<F>)
    for (int at = 0; at < count_of<F>; ++at) __hip_atomic_store(in_space<Word<F>, space_of<F>>(address) + at, Word<F>(data[at]), order_of<F>, scope_of<F>);
  else if constexpr (passes_the_cache<F>) keep_order(), *(volatile Data*)in_space<char, space_of<F>>(address) = data, keep_order();
  else *(Data*)in_space<char, space_of<F>>(address) = data;
}

PORTFIX_INSTRUCTION Register atom_(F, Address address, Register b, Register c = 0) {
  constexpr int order = order_of<F>, scope = scope_of<F>;
  Word<F>* const word = in_space<Word<F>, space_of<F>>(address);
  Value<F>* const number = (Value<F>*)word;
  if constexpr (PORTFIX_HAS(add) && F::type().bits > 16) return __hip_atomic_fetch_add(number, b.as<Value<F>>(), order, scope);
  else if constexpr (PORTFIX_HAS(min)) return __hip_atomic_fetch_min(number, b.as<Value<F>>(), order, scope);
  else if constexpr (PORTFIX_HAS(max)) return __hip_atomic_fetch_max(number, b.as<Value<F>>(), order, scope);
  else if constexpr (PORTFIX_HAS(and)) return __hip_atomic_fetch_and(word, b.bits, order, scope);
  else if constexpr (PORTFIX_HAS(or)) return __hip_atomic_fetch_or(word, b.bits, order, scope);
  else if constexpr (PORTFIX_HAS(xor)) return __hip_atomic_fetch_xor(word, b.bits, order, scope);
  else if constexpr (PORTFIX_HAS(exch)) return __hip_atomic_exchange(word, b.bits, order, scope);
  else {
    const Word<F> operand = b;
    const auto next = [&](Word<F> old) -> Word<F> {
      if constexpr (PORTFIX_HAS(add)) return real_sum(F(), old, b);
      else if constexpr (PORTFIX_HAS(cas)) return old == operand ? c.as<Word<F>>() : old;
      else return PORTFIX_HAS(inc) ? (old >= operand ? 0 : old + 1) : (old == 0 || old > operand ? operand : old - 1);
    };
    // The weak form, since LLVM 19 loses the result of the strong one on 16 bits.
    Word<F> seen = __hip_atomic_load(word, __ATOMIC_RELAXED, scope);
    while (!__hip_atomic_compare_exchange_weak(word, &seen, next(seen), order, __ATOMIC_RELAXED, scope)) {}
    return seen;
  }
}
PORTFIX_INSTRUCTION void red_(F, Address address, Register b) { atom_(F(), address, b); }

// The copy is done at once, so there is nothing to commit or to wait for. What is not read is filled with zeros.
template <int bytes, class F> __device__ __forceinline__ void cp_async(F, Address to, Address from, Register read = bytes) {
  typedef typename Cells<unsigned, bytes / 4>::type Data;
  const char* const source = in_space<char, 1>(from);
  Data data = {};
  if (read.as<unsigned>() >= bytes) data = *(const Data*)source;
  else
    for (unsigned at = 0; at < read.as<unsigned>(); ++at) data[at / 4] |= (source[at] & 255u) << at % 4 * 8;
  *(Data*)in_space<char, 3>(to) = data;
}

// A barrier for some of the block's warps: a count of arrivals and of rounds. Nothing clears shared memory when a block
// starts, so a checksum tells a state from garbage. One that an earlier block left has no arrivals.
__device__ __forceinline__ unsigned long long* barrier_state(unsigned number) {
  __shared__ unsigned long long barriers[16];
  return barriers + number % 16;
}
PORTFIX_INSTRUCTION void bar_count(F, Register number, Register threads) {
  unsigned long long* const own = barrier_state(number);
  const auto sealed = [](unsigned state) { return (unsigned long long)((state ^ 0x6b43a9b5) * 0x9e3779b1) << 32 | state; };
  const bool leads = wave_lane() % 32 == 0;
  unsigned state = 0;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  for (unsigned long long seen = 0; leads;) {
    state = seen == sealed(seen) ? seen : 0;
    const unsigned next = state % 2048 + 32 < threads.as<unsigned>() ? state + 32 : (state | 2047) + 1;
    if (__hip_atomic_compare_exchange_weak(own, &seen, sealed(next), __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP)) break;
  }
  __builtin_amdgcn_wave_barrier();
  while (PORTFIX_HAS(sync) && leads && unsigned(__hip_atomic_load(own, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP)) / 2048 == state / 2048)
    __builtin_amdgcn_s_sleep(1);
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
PORTFIX_INSTRUCTION Register bar_red(F, Register vote) {
  return PORTFIX_HAS(popc) ? __syncthreads_count(vote.bits) : PORTFIX_HAS(and) ? __syncthreads_and(vote.bits) : __syncthreads_or(vote.bits);
}

// One step is up to 128 cycles, which is about 64 ns.
PORTFIX_INSTRUCTION void nanosleep_(F, Register time) {
  for (unsigned steps = (time.as<unsigned>() < 1000000 ? time.as<unsigned>() : 1000000) / 64; steps; steps--) __builtin_amdgcn_s_sleep(2);
}
