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

#include "shared/collectives.inc"

struct Lanes {
  // On ROCm 5.7 a tile's own size() and thread_rank() are ambiguous.
  template <class Group>
  static PORTFIX_CG_INLINE unsigned size(const Group& group) {
    return group.size();
  }
  template <class Group>
  static PORTFIX_CG_INLINE unsigned rank(const Group& group) {
    return group.thread_rank();
  }
  template <template <unsigned, class> class Tile, unsigned count, class Parent>
  static PORTFIX_CG_INLINE unsigned size(const Tile<count, Parent>&) {
    return count;
  }
  template <template <unsigned, class> class Tile, unsigned count, class Parent>
  static PORTFIX_CG_INLINE unsigned rank(const Tile<count, Parent>&) {
    return __lane_id() % count;
  }

  // HIP's groups shuffle only numbers, so a struct goes word by word.
  template <class Group, class T>
  static PORTFIX_CG_INLINE T from_rank(const Group& group, T value, unsigned source) {
    int words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned i = 0; i < sizeof(words) / 4; ++i) words[i] = group.shfl(words[i], source);
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }
  template <class Group, class T>
  static PORTFIX_CG_INLINE T from_below(const Group& group, T value, unsigned by) {
    return from_rank(group, value, rank(group) < by ? rank(group) : rank(group) - by);
  }
  template <class Group, class T>
  static PORTFIX_CG_INLINE T from_partner(const Group& group, T value, unsigned bits) {
    return from_rank(group, value, rank(group) ^ bits);
  }
};

template <class Group, class T, class Op = plus<T>>
PORTFIX_CG_INLINE auto inclusive_scan(const Group& group, T value, Op op = {}) -> decltype(op(value, value)) {
  return Collectives<Lanes>::inclusive_scan<decltype(op(value, value))>(group, value, op);
}

template <class Group, class T, class Op = plus<T>>
PORTFIX_CG_INLINE auto exclusive_scan(const Group& group, T value, Op op = {}) -> decltype(op(value, value)) {
  return Collectives<Lanes>::exclusive_scan<decltype(op(value, value))>(group, value, op);
}

template <class Group, class T, class Op>
PORTFIX_CG_INLINE auto reduce(const Group& group, T value, Op op) -> decltype(op(value, value)) {
  typedef decltype(op(value, value)) Result;
  const unsigned size = Lanes::size(group);
  if (size & (size - 1)) return Collectives<Lanes>::reduce_by_scan<Result>(group, value, op);
  return Collectives<Lanes>::reduce_by_halves<Result>(group, value, op);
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
