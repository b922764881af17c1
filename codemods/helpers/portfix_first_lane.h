#ifndef PORTFIX_FIRST_LANE_H
#define PORTFIX_FIRST_LANE_H
#ifdef __HIP__

extern "C++" {
namespace portfix {

// The first active lane's value, in scalar registers. The builtin alone takes an int, so it would
// cut a pointer in half and round a float.
template <class T>
__attribute__((device, always_inline)) inline T read_first_lane(T value) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned i = 0; i < sizeof(words) / 4; ++i) words[i] = __builtin_amdgcn_readfirstlane(words[i]);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

}  // namespace portfix
}

#endif
#endif
