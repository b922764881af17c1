// cuda::atomic and cuda::atomic_ref, with their scopes.
#pragma once
#include <atomic>
#include <cstddef>
#include <new>
#include "formats.h"

namespace cuda {

enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };
using ::std::memory_order;
using ::std::memory_order_acq_rel;
using ::std::memory_order_acquire;
using ::std::memory_order_consume;
using ::std::memory_order_relaxed;
using ::std::memory_order_release;
using ::std::memory_order_seq_cst;

#define PORTFIX_BOTH __host__ __device__
#ifdef __HIP__
#define PORTFIX_ATOMIC(operation, ...) __hip_atomic_##operation(__VA_ARGS__, __HIP_MEMORY_SCOPE_SYSTEM - int(scope))
#define PORTFIX_EXCHANGED(...) PORTFIX_ATOMIC(compare_exchange_weak, __VA_ARGS__)
#else
#define PORTFIX_ATOMIC(operation, ...) __atomic_##operation(__VA_ARGS__)
#define PORTFIX_EXCHANGED(word, seen, wanted, ...) __atomic_compare_exchange_n(word, seen, wanted, true, __VA_ARGS__)
#endif

PORTFIX_BOTH inline void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
#ifdef __HIP_DEVICE_COMPILE__
  if (order == memory_order_relaxed) return;
  if (scope == thread_scope_system) {
    __threadfence_system();
  } else if (scope == thread_scope_device) {
    __threadfence();
  } else {
    __threadfence_block();
  }
#else
  (void)scope;
  __atomic_thread_fence(int(order));
#endif
}

namespace details {

PORTFIX_BOTH inline void pause() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_s_sleep(1);
#endif
}

// `Place` is T for an atomic that holds its value, and a pointer for one that refers to it.
template <class T, thread_scope scope, class Place>
class Atomic {
  typedef ::std::conditional_t<sizeof(T) == 1, unsigned char,
                               ::std::conditional_t<sizeof(T) == 2, unsigned short,
                                                    ::std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>>>
      Word;
  typedef ::std::conditional_t<::std::is_pointer<T>::value, ptrdiff_t, T> Step;
  typedef ::std::remove_cv_t<T> Plain;
  static_assert(sizeof(T) == sizeof(Word), "an atomic has 1, 2, 4 or 8 bytes");

  PORTFIX_BOTH Word* word() const {
    if constexpr (::std::is_same<Place, T>::value)
      return (Word*)&place_;
    else
      return (Word*)place_;
  }
  PORTFIX_BOTH static Word bits(Plain value) { return portfix::formats::same_bits<Word>(value); }
  PORTFIX_BOTH static Plain valued(Word word) { return portfix::formats::same_bits<Plain>(word); }
  template <class Change>
  PORTFIX_BOTH Plain changed(memory_order order, Change change) const {
    Plain seen = load(memory_order_relaxed);
    while (!compare_exchange_weak(seen, change(seen), order)) {
    }
    return seen;
  }

 protected:
  alignas(sizeof(Place)) mutable Place place_;

 public:
  typedef T value_type;
  static constexpr bool is_always_lock_free = true;
  Atomic() = default;
  PORTFIX_BOTH constexpr Atomic(Place place) : place_(place) {}
  PORTFIX_BOTH bool is_lock_free() const { return true; }

#define PORTFIX_ORDER memory_order order = memory_order_seq_cst
#ifdef __HIP__
  PORTFIX_BOTH Plain load(PORTFIX_ORDER) const { return valued(PORTFIX_ATOMIC(load, word(), int(order))); }
  PORTFIX_BOTH void store(Plain value, PORTFIX_ORDER) const { PORTFIX_ATOMIC(store, word(), bits(value), int(order)); }
#else
  Plain load(PORTFIX_ORDER) const { return valued(__atomic_load_n(word(), int(order))); }
  void store(Plain value, PORTFIX_ORDER) const { __atomic_store_n(word(), bits(value), int(order)); }
#endif
  PORTFIX_BOTH operator Plain() const { return load(); }
  PORTFIX_BOTH Plain exchange(Plain value, PORTFIX_ORDER) const {
    return changed(order, [&](Plain) { return value; });
  }

  PORTFIX_BOTH bool compare_exchange_weak(Plain& expected, Plain wanted, PORTFIX_ORDER,
                                          memory_order failure = memory_order_relaxed) const {
    Word seen = bits(expected);
    const bool is_done = PORTFIX_EXCHANGED(word(), &seen, bits(wanted), int(order), __ATOMIC_RELAXED);
    const bool order_acquires = order != memory_order_relaxed && order != memory_order_release;
    const bool failure_acquires = failure != memory_order_relaxed || order_acquires;
    if (!is_done && failure_acquires) atomic_thread_fence(memory_order_acquire, scope);
    expected = valued(seen);
    return is_done;
  }
  // LLVM 19 loses the result of its own strong form on 16 bits.
  PORTFIX_BOTH bool compare_exchange_strong(Plain& expected, Plain wanted, PORTFIX_ORDER,
                                            memory_order failure = memory_order_relaxed) const {
    const Word first = bits(expected);
    while (!compare_exchange_weak(expected, wanted, order, failure)) {
      if (bits(expected) != first) return false;
    }
    return true;
  }

#define PORTFIX_UPDATE(name, symbol, assigning, builtin, operand)                        \
  PORTFIX_BOTH Plain fetch_##name(Step by, PORTFIX_ORDER) const {                        \
    if constexpr (::std::is_integral<T>::value)                                          \
      return valued(PORTFIX_ATOMIC(fetch_##builtin, word(), Word(operand), int(order))); \
    else                                                                                 \
      return changed(order, [&](Plain old) { return old symbol by; });                   \
  }                                                                                      \
  PORTFIX_BOTH Plain operator assigning(Step by) const { return fetch_##name(by) symbol by; }
  PORTFIX_UPDATE(add, +, +=, add, by)
  PORTFIX_UPDATE(sub, -, -=, add, 0 - Word(by))
  PORTFIX_UPDATE(and, &, &=, and, by)
  PORTFIX_UPDATE(or, |, |=, or, by)
  PORTFIX_UPDATE(xor, ^, ^=, xor, by)
  PORTFIX_BOTH Plain fetch_min(Plain other, PORTFIX_ORDER) const {
    return changed(order, [&](Plain old) { return other < old ? other : old; });
  }
  PORTFIX_BOTH Plain fetch_max(Plain other, PORTFIX_ORDER) const {
    return changed(order, [&](Plain old) { return old < other ? other : old; });
  }
  PORTFIX_BOTH Plain operator++() const { return *this += 1; }
  PORTFIX_BOTH Plain operator--() const { return *this -= 1; }
  PORTFIX_BOTH Plain operator++(int) const { return fetch_add(1); }
  PORTFIX_BOTH Plain operator--(int) const { return fetch_sub(1); }

  PORTFIX_BOTH void wait(Plain old, PORTFIX_ORDER) const {
    while (bits(load(order)) == bits(old)) pause();
  }
  PORTFIX_BOTH void notify_one() const {}
  PORTFIX_BOTH void notify_all() const {}
#undef PORTFIX_UPDATE
#undef PORTFIX_ORDER
};

}  // namespace details

template <class T, thread_scope scope = thread_scope_system>
struct atomic : details::Atomic<T, scope, T> {
  using details::Atomic<T, scope, T>::Atomic;
  atomic() = default;
  atomic(const atomic&) = delete;
  PORTFIX_BOTH T operator=(T value) {
    this->store(value);
    return value;
  }
};
template <class T, thread_scope scope = thread_scope_system>
struct atomic_ref : details::Atomic<T, scope, T*> {
  static constexpr size_t required_alignment = sizeof(T);
  PORTFIX_BOTH T operator=(T value) const {
    this->store(value);
    return value;
  }
  PORTFIX_BOTH explicit atomic_ref(T& place) : details::Atomic<T, scope, T*>(&place) {}
};

namespace std {
template <class T>
using atomic = cuda::atomic<T>;
template <class T>
using atomic_ref = cuda::atomic_ref<T>;
using cuda::atomic_thread_fence;
}  // namespace std

#undef PORTFIX_EXCHANGED
#undef PORTFIX_ATOMIC
#undef PORTFIX_BOTH
}  // namespace cuda
