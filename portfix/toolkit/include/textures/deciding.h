// What is decided once, when a texture is made or its settings change, so that a read need not.
#pragma once
#include <cmath>
#include <vector>
#include "images.h"

namespace portfix {
namespace images {

constexpr int srgb_count = 256;
// An `Axis` has no room for more. CUDA's own limits are far lower.
constexpr int largest_size = 1 << 20;

inline Axis axis_for(int size, hipTextureAddressMode mode, const hipTextureDesc& how) {
  // A normalized coordinate is cut to a fixed number of bits. Any other needs one more than a weight has.
  const int bits = how.normalizedCoords ? 21 + (size > 1 << 13) + (size > 1 << 16) : 9;
  Axis axis = {};
  axis.steps_in_one = float(1 << bits);
  axis.step = int(unsigned(how.normalizedCoords ? size : 1) << (32 - bits));
  axis.last = axis.above = size - 1;
  axis.turn = 1 << 30;
  // Without normalized coordinates, wrapping and mirroring clamp. So they do where each read gives the same texel.
  const bool may_repeat = how.normalizedCoords && (size > 1 || how.filterMode == hipFilterModeLinear);
  if (mode == hipAddressModeBorder) {
    axis.below = axis.above = -1;
  } else if (mode == hipAddressModeWrap && may_repeat) {
    axis.period_mask = (1 << bits) - 1;
    axis.below = axis.last;
    axis.above = 0;
  } else if (mode == hipAddressModeMirror && may_repeat) {
    axis.period_mask = (2 << bits) - 1;
    axis.turn = int(2u * size - 1);
  }
  return axis;
}
inline bool clamps(const Axis& axis) { return !axis.period_mask && axis.below == 0; }

inline Reciprocal reciprocal_of(double number) {
  const float high = float(1 / number);
  return {high, float(1 / number - high)};
}

inline void decide_on_texels(Sampler& sampler) {
  const int bits = 8 * sampler.channel_bytes;
  const bool is_signed = sampler.kind == hipChannelFormatKindSigned;
  const bool is_byte = bits == 8 && !is_signed;
  sampler.is_filtered = sampler.how.filterMode == hipFilterModeLinear;
  sampler.sign_extension = is_signed ? 32 - bits : 0;
  sampler.decoding = (bits == 32 ? has_words : 0) | (bits == 16 ? has_shorts : 0);
  sampler.layout = 0;
  sampler.filter_steps = 1;
  if (bits < 32 && sampler.kind == hipChannelFormatKindFloat) {
    sampler.decoding |= widens_half;
  } else if (bits < 32 && sampler.how.readMode == hipReadModeNormalizedFloat) {
    sampler.decoding |= gives_share | (is_byte && sampler.how.sRGB ? looks_up_srgb : 0);
    sampler.of_largest = reciprocal_of((1 << (bits - is_signed)) - 1);
    // Shares are filtered as integers of 16 bits, and only then kept from falling below -1.
    sampler.filter_steps = is_signed ? 32767 : 65535;
    sampler.least_share = sampler.is_filtered ? -2 : -1;
    if (is_byte && !sampler.how.sRGB) sampler.layout = layout_of_byte_shares(sampler.channels);
  } else {
    sampler.layout = layout_as_stored(sampler.channels, sampler.channel_bytes);
  }
  sampler.of_filter_steps = reciprocal_of(sampler.filter_steps);
}

// From the sampler's format and `how`, and the levels' images.
inline void decide(Sampler& sampler, std::vector<Level>& levels) {
  decide_on_texels(sampler);
  for (Level& level : levels)
    for (int at = 0; at < 3; ++at)
      level.axes[at] = axis_for(level.image.size[at], sampler.how.addressMode[at], sampler.how);
  sampler.first = levels[0];
  sampler.layout_if_filtered = sampler.is_filtered ? sampler.layout : 0;
  bool all_clamp = true;
  for (int at = 0; at < 3; ++at) {
    all_clamp = all_clamp && clamps(sampler.first.axes[at]);
    sampler.all_clamp[at] = all_clamp;
    sampler.layout_if_nearest_and_clamped[at] = !sampler.is_filtered && all_clamp ? sampler.layout : 0;
  }
}

// By Newton's method. With `pow`, each program would have to be linked with libm, and NVIDIA's need not.
inline double fifth_root_of_a_fraction(double fraction) {
  double root = 1;
  for (int step = 0; step < 16; ++step) root = (4 * root + fraction / (root * root * root * root)) / 5;
  return root;
}

// The share of full brightness that a byte stands for.
inline float from_srgb(int byte) {
  const double share = byte / 255.0;
  if (share <= 0.04045) return float(share / 12.92);
  const double base = (share + 0.055) / 1.055;
  const double square = base * base;
  return float(square * fifth_root_of_a_fraction(square));  // The base to the power of 2.4.
}

}  // namespace images
}  // namespace portfix
