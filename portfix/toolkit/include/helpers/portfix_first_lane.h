#ifndef PORTFIX_FIRST_LANE_H
#define PORTFIX_FIRST_LANE_H
#ifdef __HIP__

extern "C++" {
namespace portfix {

// `threadIdx.x` on ROCm 5 and `warpSize` on ROCm 7 are empty objects that convert to a number.
template <class T, bool = __is_empty(T)>
struct LaneValue {
  typedef T type;
};
template <class T>
struct LaneValue<T, true> {
  typedef decltype(+T()) type;
};

// The first active lane's value, in scalar registers. The builtin alone takes an int, so it would
// cut a pointer in half and round a float.
template <class T>
__attribute__((device, always_inline)) inline typename LaneValue<T>::type read_first_lane(T given) {
  typename LaneValue<T>::type value = given;
  int words[(sizeof(value) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(value));
#pragma unroll
  for (unsigned i = 0; i < sizeof(words) / 4; ++i) words[i] = __builtin_amdgcn_readfirstlane(words[i]);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(value));
  return value;
}

}  // namespace portfix
}

#endif
#endif
