#ifndef PORTFIX_WARP_H
#define PORTFIX_WARP_H

// CUDA's warp on any GPU. On AMD a wave of 64 lanes is two logical warps of 32, each with masks of 32 bits.
// It holds what this project uses, and portfix adds to it as needed.
#ifndef __HIP__
#define PORTFIX_WARP_SIZE warpSize
#define PORTFIX_SHFL_SYNC __shfl_sync
#define PORTFIX_SHFL_UP_SYNC __shfl_up_sync
#define PORTFIX_SHFL_DOWN_SYNC __shfl_down_sync
#define PORTFIX_SHFL_XOR_SYNC __shfl_xor_sync
#define PORTFIX_BALLOT_SYNC __ballot_sync
#define PORTFIX_ANY_SYNC __any_sync
#define PORTFIX_ALL_SYNC __all_sync
#define PORTFIX_UNI_SYNC __uni_sync
#define PORTFIX_BALLOT __ballot
#define PORTFIX_ANY __any
#define PORTFIX_ALL __all
#define PORTFIX_ACTIVEMASK __activemask
#define PORTFIX_MATCH_ANY_SYNC __match_any_sync
#define PORTFIX_MATCH_ALL_SYNC __match_all_sync
#define PORTFIX_REDUCE_ADD_SYNC __reduce_add_sync
#define PORTFIX_REDUCE_MIN_SYNC __reduce_min_sync
#define PORTFIX_REDUCE_MAX_SYNC __reduce_max_sync
#define PORTFIX_REDUCE_AND_SYNC __reduce_and_sync
#define PORTFIX_REDUCE_OR_SYNC __reduce_or_sync
#define PORTFIX_REDUCE_XOR_SYNC __reduce_xor_sync
#define PORTFIX_SYNCWARP __syncwarp
#else
#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif
#define PORTFIX_WARP_SIZE 32
#define PORTFIX_SHFL_SYNC ::portfix::warp::shfl
#define PORTFIX_SHFL_UP_SYNC ::portfix::warp::shfl_up
#define PORTFIX_SHFL_DOWN_SYNC ::portfix::warp::shfl_down
#define PORTFIX_SHFL_XOR_SYNC ::portfix::warp::shfl_xor
#define PORTFIX_BALLOT_SYNC ::portfix::warp::ballot
#define PORTFIX_ANY_SYNC ::portfix::warp::any
#define PORTFIX_ALL_SYNC ::portfix::warp::all
#define PORTFIX_UNI_SYNC ::portfix::warp::uni
#define PORTFIX_BALLOT(...) ::portfix::warp::ballot(~0u, __VA_ARGS__)
#define PORTFIX_ANY(...) ::portfix::warp::any(~0u, __VA_ARGS__)
#define PORTFIX_ALL(...) ::portfix::warp::all(~0u, __VA_ARGS__)
#define PORTFIX_ACTIVEMASK ::portfix::warp::active_mask
#define PORTFIX_MATCH_ANY_SYNC ::portfix::warp::match_any
#define PORTFIX_MATCH_ALL_SYNC ::portfix::warp::match_all
#define PORTFIX_REDUCE_ADD_SYNC ::portfix::warp::reduce_add
#define PORTFIX_REDUCE_MIN_SYNC ::portfix::warp::reduce_min
#define PORTFIX_REDUCE_MAX_SYNC ::portfix::warp::reduce_max
#define PORTFIX_REDUCE_AND_SYNC ::portfix::warp::reduce_and
#define PORTFIX_REDUCE_OR_SYNC ::portfix::warp::reduce_or
#define PORTFIX_REDUCE_XOR_SYNC ::portfix::warp::reduce_xor
#define PORTFIX_SYNCWARP ::portfix::warp::sync
#define PORTFIX_WARP_INLINE __attribute__((device, always_inline)) inline
#define PORTFIX_WARP_UNSET __attribute__((maybe_undef))  // Lanes that only receive may pass a value that was never set.

extern "C++" {
namespace portfix {
namespace warp {
// What CUDA's overloads return: a short, an enum or ROCm 5's threadIdx.x becomes a number; a __half stays as it is.
template <class T, bool = __is_class(T) && !__is_empty(T)>
struct Value {
  typedef T type;
};
template <class T>
struct Value<T, false> {
  typedef decltype(+T()) type;
};

PORTFIX_WARP_INLINE unsigned lane_id() { return __lane_id() & 31; }
PORTFIX_WARP_INLINE unsigned warp_id() {
  return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / 32;
}
PORTFIX_WARP_INLINE unsigned lanemask_eq() { return 1u << lane_id(); }
PORTFIX_WARP_INLINE unsigned lanemask_lt() { return lanemask_eq() - 1; }
PORTFIX_WARP_INLINE unsigned lanemask_le() { return (2u << lane_id()) - 1; }
PORTFIX_WARP_INLINE unsigned lanemask_gt() { return ~lanemask_le(); }
PORTFIX_WARP_INLINE unsigned lanemask_ge() { return ~lanemask_lt(); }

// `lane` counts over the whole wave.
template <class T>
PORTFIX_WARP_INLINE T from_wave_lane(PORTFIX_WARP_UNSET T value, unsigned lane) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned i = 0; i < sizeof(words) / 4; ++i) words[i] = __builtin_amdgcn_ds_bpermute(lane << 2, words[i]);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

// The lanes of a wave run in step, so a shuffle has no use for its mask. As on NVIDIA, only the
// low five bits of a lane operand count.
template <class T, class V = typename Value<T>::type>
PORTFIX_WARP_INLINE V shfl(unsigned, PORTFIX_WARP_UNSET T value, int lane, int width = 32) {
  return from_wave_lane<V>(value, (__lane_id() & ~(width - 1)) | (lane & (width - 1)));
}
template <class T, class V = typename Value<T>::type>
PORTFIX_WARP_INLINE V shfl_up(unsigned, PORTFIX_WARP_UNSET T value, unsigned delta, int width = 32) {
  const int self = __lane_id();
  const int other = self - (delta & 31);
  return from_wave_lane<V>(value, other < (self & ~(width - 1)) ? self : other);
}
template <class T, class V = typename Value<T>::type>
PORTFIX_WARP_INLINE V shfl_down(unsigned, PORTFIX_WARP_UNSET T value, unsigned delta, int width = 32) {
  const int self = __lane_id();
  const int other = self + (delta & 31);
  return from_wave_lane<V>(value, (self & (width - 1)) + int(delta & 31) >= width ? self : other);
}
template <class T, class V = typename Value<T>::type>
PORTFIX_WARP_INLINE V shfl_xor(unsigned, PORTFIX_WARP_UNSET T value, int bits, int width = 32) {
  const unsigned self = __lane_id();
  const unsigned other = self ^ (bits & 31);
  return from_wave_lane<V>(value, width < 32 && other > (self | (width - 1)) ? self : other);
}

// PTX's shfl. `bounds` holds the last lane in bits 0 to 4, and the segment mask in bits 8 to 12.
enum class Shuffle { idx, up, down, bfly };
template <Shuffle mode, class T, class V = typename Value<T>::type>
PORTFIX_WARP_INLINE V ptx_shfl(PORTFIX_WARP_UNSET T value, unsigned operand, unsigned bounds,
                               bool* in_range = nullptr) {
  const int self = lane_id();
  const int by = operand & 31;
  const int segment = bounds >> 8 & 31;
  const int limit = (self & segment) | (bounds & 31 & ~segment);
  int source = (self & segment) | (by & ~segment);
  if (mode == Shuffle::up) source = self - by;
  if (mode == Shuffle::down) source = self + by;
  if (mode == Shuffle::bfly) source = self ^ by;
  const bool valid = mode == Shuffle::up ? source >= limit : source <= limit;
  if (in_range) *in_range = valid;
  return from_wave_lane<V>(value, (__lane_id() & 32) | (valid ? source : self));
}

PORTFIX_WARP_INLINE unsigned own_half(unsigned long long wave_bits) { return wave_bits >> (__lane_id() & 32); }
PORTFIX_WARP_INLINE unsigned ballot(unsigned mask, int vote) { return own_half(__ballot(vote)) & mask; }
PORTFIX_WARP_INLINE unsigned active_mask() { return ballot(~0u, 1); }
PORTFIX_WARP_INLINE int any(unsigned mask, int vote) { return ballot(mask, vote) != 0; }
PORTFIX_WARP_INLINE int all(unsigned mask, int vote) { return ballot(mask, !vote) == 0; }
PORTFIX_WARP_INLINE int uni(unsigned mask, int vote) { return all(mask, vote) | !any(mask, vote); }

// Matching compares bits: -0.0 differs from 0.0, and a NaN equals itself.
template <class T>
PORTFIX_WARP_INLINE unsigned long long bits_of(T given) {
  const typename Value<T>::type value = given;
  static_assert(sizeof(value) <= 8, "only values of up to 64 bits can be matched");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(value));
  return bits;
}
template <class T>
PORTFIX_WARP_INLINE unsigned match_any(unsigned mask, T value) {
  const unsigned long long bits = bits_of(value);
  unsigned long long peers = 0;
  for (unsigned long long waiting = __ballot(1); waiting;) {
    const bool same = bits == from_wave_lane(bits, __builtin_ctzll(waiting));
    const unsigned long long group = __ballot(same);
    if (same) peers = group;
    waiting &= ~group;
  }
  return own_half(peers) & mask;
}
template <class T>
PORTFIX_WARP_INLINE unsigned match_all(unsigned mask, T value, int* all_same) {
  const unsigned members = ballot(mask, 1);
  const unsigned long long bits = bits_of(value);
  *all_same = all(mask, bits == shfl(mask, bits, __builtin_ctz(members)));
  return *all_same ? members : 0;
}

template <class T, class Combine>
PORTFIX_WARP_INLINE T reduce(unsigned mask, T value, Combine combine) {
  unsigned members = ballot(mask, 1);
  if (members == ~0u) {
#pragma unroll
    for (int step = 16; step > 0; step /= 2) value = combine(value, shfl_xor(mask, value, step));
    return value;
  }
  T result = shfl(mask, value, __builtin_ctz(members));
  while (members &= members - 1) result = combine(result, shfl(mask, value, __builtin_ctz(members)));
  return result;
}
template <class T, class V = typename Value<T>::type>
PORTFIX_WARP_INLINE V reduce_add(unsigned mask, T value) {
  return reduce<unsigned>(mask, value, [](unsigned a, unsigned b) { return a + b; });
}
template <class T, class V = typename Value<T>::type>
PORTFIX_WARP_INLINE V reduce_min(unsigned mask, T value) {
  return reduce<V>(mask, value, [](V a, V b) { return b < a ? b : a; });
}
template <class T, class V = typename Value<T>::type>
PORTFIX_WARP_INLINE V reduce_max(unsigned mask, T value) {
  return reduce<V>(mask, value, [](V a, V b) { return a < b ? b : a; });
}
PORTFIX_WARP_INLINE unsigned reduce_and(unsigned mask, unsigned value) {
  return reduce(mask, value, [](unsigned a, unsigned b) { return a & b; });
}
PORTFIX_WARP_INLINE unsigned reduce_or(unsigned mask, unsigned value) {
  return reduce(mask, value, [](unsigned a, unsigned b) { return a | b; });
}
PORTFIX_WARP_INLINE unsigned reduce_xor(unsigned mask, unsigned value) {
  return reduce(mask, value, [](unsigned a, unsigned b) { return a ^ b; });
}

// The lanes are in step already; this keeps memory accesses on their side of the call.
PORTFIX_WARP_INLINE void sync(unsigned = ~0u) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
}  // namespace warp
}  // namespace portfix
}
#endif
#endif
