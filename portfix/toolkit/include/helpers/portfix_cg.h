#ifndef PORTFIX_CG_H
#define PORTFIX_CG_H

// The reduction and the scans of cooperative groups, which HIP lacks. On NVIDIA, portfix::cg is CUDA's namespace.

#if defined(__HIP__)

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#define PORTFIX_CG_INLINE __attribute__((device, always_inline)) inline

extern "C++" {
namespace portfix {
namespace cg {

template <class T> struct plus { PORTFIX_CG_INLINE T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { PORTFIX_CG_INLINE T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { PORTFIX_CG_INLINE T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct bit_and { PORTFIX_CG_INLINE T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_or { PORTFIX_CG_INLINE T operator()(T a, T b) const { return a | b; } };
template <class T> struct bit_xor { PORTFIX_CG_INLINE T operator()(T a, T b) const { return a ^ b; } };

// On ROCm 5.7 a tile's own size() and thread_rank() are ambiguous.
template <class Group> PORTFIX_CG_INLINE unsigned size_of(const Group& group) { return group.size(); }
template <class Group> PORTFIX_CG_INLINE unsigned rank_in(const Group& group) { return group.thread_rank(); }
template <template <unsigned, class> class Tile, unsigned size, class Parent>
PORTFIX_CG_INLINE unsigned size_of(const Tile<size, Parent>&) { return size; }
template <template <unsigned, class> class Tile, unsigned size, class Parent>
PORTFIX_CG_INLINE unsigned rank_in(const Tile<size, Parent>&) { return __lane_id() % size; }

// HIP's groups shuffle only numbers, so a struct goes word by word.
template <class Group, class T> PORTFIX_CG_INLINE T from_rank(const Group& group, T value, unsigned rank) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned i = 0; i < sizeof(words) / 4; ++i) words[i] = group.shfl(words[i], rank);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

// On tiles the operands are combined in CUDA's order, so floating-point results are the same.
template <class Group, class T, class Op>
PORTFIX_CG_INLINE auto inclusive_scan(const Group& group, T value, Op op) -> decltype(op(value, value)) {
  decltype(op(value, value)) result = value;
  const unsigned rank = rank_in(group);
  for (unsigned step = 1; step < size_of(group); step *= 2) {
    const auto earlier = from_rank(group, result, rank < step ? rank : rank - step);
    if (rank >= step) result = op(result, earlier);
  }
  return result;
}

template <class Group, class T, class Op>
PORTFIX_CG_INLINE auto exclusive_scan(const Group& group, T value, Op op) -> decltype(op(value, value)) {
  const unsigned rank = rank_in(group);
  const auto earlier = from_rank(group, cg::inclusive_scan(group, value, op), rank ? rank - 1 : 0);
  return rank ? earlier : decltype(op(value, value)){};
}

template <class Group, class T> PORTFIX_CG_INLINE T inclusive_scan(const Group& group, T value) {
  return cg::inclusive_scan(group, value, plus<T>());
}
template <class Group, class T> PORTFIX_CG_INLINE T exclusive_scan(const Group& group, T value) {
  return cg::exclusive_scan(group, value, plus<T>());
}

template <class Group, class T, class Op>
PORTFIX_CG_INLINE auto reduce(const Group& group, T value, Op op) -> decltype(op(value, value)) {
  const unsigned size = size_of(group);
  if (size & (size - 1)) return from_rank(group, cg::inclusive_scan(group, value, op), size - 1);
  decltype(op(value, value)) result = value;
  for (unsigned step = size / 2; step > 0; step /= 2)
    result = op(result, from_rank(group, result, rank_in(group) ^ step));
  return result;
}

}  // namespace cg
}  // namespace portfix
}

#undef PORTFIX_CG_INLINE

#elif defined(__CUDACC__)

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace portfix {
namespace cg = ::cooperative_groups;
}

#endif
#endif
