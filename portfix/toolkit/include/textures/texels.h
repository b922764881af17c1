// Finding a texel in memory, and making its channels into a result.
#pragma once
#include "formats.h"
#include "images.h"

namespace portfix {
namespace images {

// Each channel as a float's bits, or as an integer of 32 bits.
template <int count>
using Texel = unsigned __attribute__((ext_vector_type(count)));
template <int count>
using Floats = float __attribute__((ext_vector_type(count)));
// Memory that no kernel writes is read by the scalar unit, into registers that all lanes share.
template <class T>
using Fixed = const __attribute__((address_space(4))) T;
typedef Fixed<Sampler>& Constant;
__device__ inline Constant sampler_at(unsigned long long handle) { return *(Fixed<Sampler>*)handle; }

template <class T, class = void>
struct Channel {
  typedef T type;
};
template <class T>
struct Channel<T, decltype(void(T::x))> {
  typedef decltype(T::x) type;
};
template <class T>
constexpr int count_of = sizeof(T) / sizeof(typename Channel<T>::type);

template <class T>
__device__ inline T as(Texel<count_of<T>> texel) {
  typedef typename Channel<T>::type Part;
  static_assert(sizeof(Part) <= 4 && std::is_arithmetic<Part>::value,
                "a texture gives floats or integers of up to 32 bits");
  Part parts[count_of<T>];
  for (int at = 0; at < count_of<T>; ++at)
    parts[at] = std::is_same<Part, float>::value ? Part(__uint_as_float(texel[at])) : Part(texel[at]);
  return formats::same_bits<T>(parts);
}

__device__ inline const char* place_of(Fixed<Image>& image, unsigned x, unsigned y, unsigned z, unsigned texel_bytes) {
  const unsigned row = z * image.size[1] + y;
  return image.data + size_t(row) * unsigned(image.row) + size_t(x) * texel_bytes;
}
template <class T>
__device__ inline T stored_at(Fixed<Image>& image, int x, int y, int z) {
  return *(const T*)place_of(image, x, y, z, sizeof(T));
}

// Rounded as a division is, for the whole numbers and divisors that occur.
__device__ inline float quotient(float whole, float high, float low) {
  return __builtin_fmaf(whole, high, whole * low);
}
template <int divisor>
__device__ inline float divided_by(float whole) {
  constexpr float high = 1.0 / divisor;
  return quotient(whole, high, float(1.0 / divisor - high));
}

// The short ways, for the two layouts that a result of this type can have.
template <class T>
struct Short {
  static constexpr int count = count_of<T>;
  static constexpr bool is_floats = std::is_same<typename Channel<T>::type, float>::value;
  struct alignas(count == 3 ? 1 : count) Bytes {
    unsigned char at[count];
  };

  static constexpr unsigned as_stored = layout_as_stored(count, sizeof(T) / count);
  static constexpr unsigned byte_shares = is_floats ? layout_of_byte_shares(count) : 0;

  static __device__ T byte_shares_at(Fixed<Image>& image, int x, int y, int z) {
    const Bytes bytes = stored_at<Bytes>(image, x, y, z);
    Floats<count> shares = {};
    for (int at = 0; at < count; ++at) shares[at] = divided_by<255>(bytes.at[at]);
    return as<T>(Texel<count>(shares));
  }
};

// In the place of a channel that is not there, it reads the last again.
template <int count, class Part>
__device__ inline Texel<count> parts_at(const char* place, int channels) {
  Texel<count> parts = {};
  for (int at = 0; at < count; ++at) parts[at] = ((const Part*)place)[at ? unsigned(min(at, channels - 1)) : 0];
  return parts;
}

template <int count>
__device__ inline Texel<count> converted(Constant sampler, Texel<count> parts) {
  if (sampler.decoding & widens_half) {
    for (int at = 0; at < count; ++at) parts[at] = __float_as_uint(formats::HalfFormat::widen(parts[at]));
    return parts;
  }
  const int spare = sampler.sign_extension & 31;
  for (int at = 0; at < count; ++at) parts[at] = int(parts[at] << spare) >> spare;
  if (!(sampler.decoding & gives_share)) return parts;
  Floats<count> shares = {};
  for (int at = 0; at < count; ++at)
    shares[at] = fmaxf(quotient(int(parts[at]), sampler.of_largest.high, sampler.of_largest.low), sampler.least_share);
  if (sampler.decoding & looks_up_srgb) {
    for (int at = 0; at < count && at < 3; ++at) shares[at] = sampler.srgb[parts[at] & 255];
  }
  return Texel<count>(shares);
}

// Of any layout. An index of -1 is the border.
template <int count>
__device__ inline Texel<count> texel_at(Constant sampler, Fixed<Image>& image, int x, int y, int z) {
  Texel<count> texel = {};
  for (int at = 0; at < count; ++at) texel[at] = __builtin_bit_cast(unsigned, float(sampler.how.borderColor[at]));
  if ((x | y | z) >= 0) {
    const char* place = place_of(image, x, y, z, sampler.channels * sampler.channel_bytes);
    if (sampler.decoding & has_words) {
      texel = parts_at<count, unsigned>(place, sampler.channels);
    } else if (sampler.decoding & has_shorts) {
      texel = parts_at<count, unsigned short>(place, sampler.channels);
    } else {
      texel = parts_at<count, unsigned char>(place, sampler.channels);
    }
    texel = converted<count>(sampler, texel);
  }
  for (int at = 1; at < count; ++at) texel[at] = at < sampler.channels ? texel[at] : 0;
  return texel;
}

}  // namespace images
}  // namespace portfix
