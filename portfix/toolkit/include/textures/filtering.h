// From coordinates to texels, and their blend, as NVIDIA's hardware does it.
#pragma once
#include "texels.h"

namespace portfix {
namespace images {

// The two texels along one axis, and the weight of the second in 256ths.
struct Span {
  int first, second, weight;
  // A choice between the members themselves would become one between addresses, and put them in memory.
  __device__ int index(bool is_second) const {
    const int one = first;
    const int other = second;
    return is_second ? other : one;
  }
};

// In 2^-32 texels. A filter starts half a texel earlier, and its weight is rounded to the nearest.
constexpr int filter_offset = 255 << 23;

// Below zero it gives 0, which leads to the same texel where the axis clamps.
__device__ inline unsigned long long clamped_place(Fixed<Axis>& axis, float coordinate) {
  const unsigned steps = formats::to_integer<unsigned>(coordinate * axis.steps_in_one, formats::to_zero);
  return (unsigned long long)steps * unsigned(axis.step);
}
__device__ inline int nearest_index(Fixed<Axis>& axis, float coordinate) {
  return min(unsigned(clamped_place(axis, coordinate) >> 32), unsigned(axis.last));
}
__device__ inline Span clamped_span(Fixed<Axis>& axis, float coordinate, bool is_filtered) {
  const long long place = clamped_place(axis, coordinate) - (is_filtered ? filter_offset : 0);
  const int index = place >> 32;
  const int first = min(max(index, 0), axis.last);
  const int second = min(index + 1, axis.last);
  return {first, second, first == second ? 0 : int(unsigned(place) >> 24)};
}

__device__ inline int addressed(Fixed<Axis>& axis, int index) {
  const int below = axis.below;
  const int above = axis.above;
  const int mirrored = min(index, axis.turn - index);
  const int outside = mirrored < 0 ? below : above;
  return unsigned(mirrored) > unsigned(axis.last) ? outside : mirrored;
}
__device__ inline Span any_span(Fixed<Axis>& axis, float coordinate, bool is_filtered) {
  if (fabsf(coordinate) < 0x1p-126f) coordinate = 0;
  const bool repeats = axis.period_mask;
  const float near = repeats ? coordinate - 2 * truncf(coordinate * 0.5f) : coordinate;
  const int steps = formats::to_integer<int>(near * axis.steps_in_one, formats::downward);
  const int within = steps & (repeats ? axis.period_mask : -1);
  const long long place = (long long)within * axis.step - (is_filtered ? filter_offset : 0);
  const int first = addressed(axis, place >> 32);
  const int second = addressed(axis, (place >> 32) + 1);
  return {first, second, repeats | (first != second) ? int(unsigned(place) >> 24) : 0};
}

// The texels round a place. Bits 0, 1 and 2 of a corner's number tell which one it is along x, y and z.
struct Cell {
  Span x, y, z;

  // The weights have 8 bits, and add up to `share`.
  __device__ int weight(int corner, int share = 256) const {
    const int behind = (__mul24(share, z.weight) + 128) >> 8;
    const int slice = corner & 4 ? behind : share - behind;
    const int right = (__mul24(slice, x.weight) + 128) >> 8;
    const int column = corner & 1 ? right : slice - right;
    const int lower = (__mul24(column, y.weight) + 127 + (corner & 1)) >> 8;
    return corner & 2 ? lower : column - lower;
  }
  // A texel that is reached may still have a weight that is rounded to zero.
  __device__ bool reaches(int corner) const {
    return (x.weight || !(corner & 1)) && (y.weight || !(corner & 2)) && (z.weight || !(corner & 4));
  }
  __device__ bool touches_the_border() const {
    return (x.first | x.second | y.first | y.second | z.first | z.second) < 0;
  }
  template <class T>
  __device__ T stored(Fixed<Image>& image, int corner) const {
    return stored_at<T>(image, x.index(corner & 1), y.index(corner & 2), z.index(corner & 4));
  }
};
constexpr int corners_of(int axes) { return axes > 2 ? 8 : 4; }

__device__ inline int slice_of(Fixed<Level>& level, int layer) {
  return min(unsigned(layer), unsigned(level.axes[2].last));
}

// A layer is not filtered.
template <int axes, Span span_of(Fixed<Axis>&, float, bool)>
__device__ __forceinline__ Cell cell_at(Fixed<Level>& level, float3 place, int layer, bool is_filtered) {
  Cell cell = {span_of(level.axes[0], place.x, is_filtered), {}, {slice_of(level, layer)}};
  if (axes > 1) cell.y = span_of(level.axes[1], place.y, is_filtered);
  if (axes > 2) cell.z = span_of(level.axes[2], place.z, is_filtered);
  return cell;
}

// Also under options that let the compiler assume it.
__device__ inline bool is_finite(float x) {
  constexpr int nans_and_infinities = 0x207;
  return !__builtin_amdgcn_classf(x, nans_and_infinities);
}

// It is right only if the result is finite. Each slice is summed on its own.
template <class T, int axes, int count = count_of<T>>
__device__ __forceinline__ Floats<count> blended_floats(Fixed<Image>& image, const Cell& cell) {
  Floats<count> of_slice[2] = {};
#pragma unroll
  for (int corner = 0; corner < corners_of(axes); ++corner) {
    const T stored = cell.stored<T>(image, corner);
    Floats<count> texel = {};
    __builtin_memcpy(&texel, &stored, sizeof stored);
    Floats<count>& sum = of_slice[corner / 4];
    for (int at = 0; at < count; ++at) sum[at] = __builtin_fmaf(cell.weight(corner) * 0x1p-8f, texel[at], sum[at]);
  }
  return axes > 2 ? of_slice[0] + of_slice[1] : of_slice[0];
}

// A byte is filtered as the 16 bits that hold it twice, and the result is rounded to 16 bits.
template <class T, int axes, int count = count_of<T>>
__device__ __forceinline__ T blended_byte_shares(Fixed<Image>& image, const Cell& cell) {
  Texel<count> sums = {};
#pragma unroll
  for (int corner = 0; corner < corners_of(axes); ++corner) {
    const auto bytes = cell.stored<typename Short<T>::Bytes>(image, corner);
    for (int at = 0; at < count; ++at) sums[at] += __mul24(cell.weight(corner), bytes.at[at]);
  }
  Floats<count> shares = {};
  for (int at = 0; at < count; ++at) shares[at] = divided_by<65535>(sums[at] + ((sums[at] + 128) >> 8));
  return as<T>(Texel<count>(shares));
}

// A texel that is not finite counts wherever it is reached, even with a weight of zero.
template <int count>
__device__ inline Floats<count> with_texel(Floats<count> sum, int weight, Floats<count> texel) {
  for (int at = 0; at < count; ++at)
    sum[at] = __builtin_fmaf(is_finite(texel[at]) ? weight * 0x1p-8f : 1, texel[at], sum[at]);
  return sum;
}

// For any texture. It takes one texel at a time, and so needs few registers.
// If there is nothing to blend, `total` becomes the bits of the one texel.
template <int count, int axes>
__device__ __forceinline__ void add_texels(Floats<count>& total, Constant sampler, Fixed<Image>& image,
                                           const Cell& cell, int share, bool blends) {
#pragma nounroll
  for (int slice = 0; slice < (axes > 2 && sampler.is_filtered ? 2 : 1); ++slice) {
    Floats<count> sum = {};
#pragma nounroll
    for (int in_slice = 0; in_slice < (sampler.is_filtered ? 4 : 1); ++in_slice) {
      const int corner = 4 * slice + in_slice;
      const int y = cell.y.index(axes > 1 && corner & 2);
      const Floats<count> texel =
          Floats<count>(texel_at<count>(sampler, image, cell.x.index(corner & 1), y, cell.z.index(slice)));
      const bool is_share = sampler.decoding & gives_share;
      const Floats<count> filtered = is_share ? __builtin_elementwise_roundeven(texel * sampler.filter_steps) : texel;
      const int weight = sampler.is_filtered ? cell.weight(corner, share) : share;
      if (!blends) {
        sum = texel;
      } else if (!sampler.is_filtered || cell.reaches(corner)) {
        sum = with_texel<count>(sum, weight, filtered);
      }
    }
    total = blends ? total + sum : sum;
  }
}

// A result from texels of fewer than 32 bits has 16, and its ties round up.
template <int count>
__device__ inline Floats<count> finished(Constant sampler, Floats<count> sum) {
  if (sampler.decoding & widens_half) {
    for (int at = 0; at < count; ++at)
      sum[at] = formats::HalfFormat::widen(formats::HalfFormat::narrow(sum[at] * (1 + 0x1p-23f)));
  } else if (!(sampler.decoding & has_words)) {
    for (int at = 0; at < count; ++at)
      sum[at] = fmaxf(quotient(floorf(sum[at] + 0.5f), sampler.of_filter_steps.high, sampler.of_filter_steps.low), -1);
  }
  return sum;
}

template <class T>
__device__ __forceinline__ T fetched(Constant sampler, int x) {
  Fixed<Image>& image = sampler.first.image;
  if (unsigned(x) >= unsigned(image.size[0])) return T{};
  if (sampler.layout & Short<T>::as_stored) return stored_at<T>(image, x, 0, 0);
  if (sampler.layout & Short<T>::byte_shares) return Short<T>::byte_shares_at(image, x, 0, 0);
  return as<T>(texel_at<count_of<T>>(sampler, image, x, 0, 0));
}

template <class T, int axes, int count = count_of<T>>
__device__ __forceinline__ T read(Constant sampler, float3 place, int layer = 0) {
  Fixed<Level>& level = sampler.first;
  const unsigned if_nearest = sampler.layout_if_nearest_and_clamped[axes - 1];
  if (if_nearest & (Short<T>::as_stored | Short<T>::byte_shares)) {
    const int x = nearest_index(level.axes[0], place.x);
    const int y = axes > 1 ? nearest_index(level.axes[1], place.y) : 0;
    const int z = axes > 2 ? nearest_index(level.axes[2], place.z) : slice_of(level, layer);
    if (!(if_nearest & Short<T>::byte_shares)) return stored_at<T>(level.image, x, y, z);
    return Short<T>::byte_shares_at(level.image, x, y, z);
  }

  unsigned if_filtered = sampler.layout_if_filtered;
  Cell cell;
  if (sampler.all_clamp[axes - 1]) {
    cell = cell_at<axes, clamped_span>(level, place, layer, sampler.is_filtered);
  } else {
    cell = cell_at<axes, any_span>(level, place, layer, sampler.is_filtered);
    // Both ways give the same, so the whole wave can take one.
    if (__builtin_amdgcn_ballot_w64(cell.touches_the_border())) if_filtered = 0;
  }
  if constexpr (Short<T>::is_floats) {
    if (if_filtered & Short<T>::as_stored) {
      const Floats<count> blend = blended_floats<T, axes>(level.image, cell);
      float of_all = blend[0];
      for (int at = 1; at < count; ++at) of_all += blend[at];
      if (!__builtin_amdgcn_ballot_w64(!is_finite(of_all))) return as<T>(Texel<count>(blend));
    } else if (if_filtered & Short<T>::byte_shares) {
      return blended_byte_shares<T, axes>(level.image, cell);
    }
  }
  Floats<count> total = {};
  add_texels<count, axes>(total, sampler, level.image, cell, 256, sampler.is_filtered);
  return as<T>(Texel<count>(sampler.is_filtered ? finished<count>(sampler, total) : total));
}

// In 256ths.
__device__ inline int level_of(Constant sampler, float wanted) {
  const float level = fminf(fmaxf(wanted + sampler.how.mipmapLevelBias, sampler.how.minMipmapLevelClamp),
                            sampler.how.maxMipmapLevelClamp);
  const int fixed = fminf(fmaxf(level, 0), sampler.level_count - 1) * 256;
  return sampler.how.mipmapFilterMode == hipFilterModeLinear ? fixed : (fixed + 128) & ~255;
}

// Two levels of a mipmap share the weight, as two slices of a volume do.
template <class T, int axes, int count = count_of<T>>
__device__ __forceinline__ T read(Constant sampler, float3 place, int layer, float wanted_level) {
  const unsigned fixed = level_of(sampler, wanted_level);
  const int of_next = fixed % 256;
  const bool blends = sampler.is_filtered || of_next;
  Floats<count> total = {};
#pragma nounroll
  for (int next = 0; next <= (of_next != 0); ++next) {
    Fixed<Level>& level = ((Fixed<Level>*)sampler.levels)[fixed / 256 + next];
    const Cell cell = cell_at<axes, any_span>(level, place, layer, sampler.is_filtered);
    add_texels<count, axes>(total, sampler, level.image, cell, next ? of_next : 256 - of_next, blends);
  }
  return as<T>(Texel<count>(blends ? finished<count>(sampler, total) : total));
}

// The face in `z`, and the place on it.
__device__ inline float3 on_cube(Constant sampler, float x, float y, float z) {
  const float scale = sampler.how.normalizedCoords ? 0.5f : 0.5f * sampler.first.image.size[0];
  const auto on_face = [scale](int axis, float major, float s, float t) {
    return float3{(s + 1) * scale, (t + 1) * scale, float(2 * axis + (major < 0))};
  };
  if (fabsf(z) >= fmaxf(fabsf(x), fabsf(y))) return on_face(2, z, x / z, -y / fabsf(z));
  if (fabsf(y) >= fabsf(x)) return on_face(1, y, x / fabsf(y), z / y);
  return on_face(0, x, -z / x, -y / fabsf(x));
}

template <class T, class... Lod>
__device__ __forceinline__ T read_cube(Constant sampler, float x, float y, float z, int layer, Lod... level) {
  const float3 place = on_cube(sampler, x, y, z);
  const int cube = min(unsigned(layer), sampler.first.image.size[2] / 6 - 1u);
  return read<T, 2>(sampler, place, 6 * cube + int(place.z), level...);
}

template <class T>
__device__ inline T gathered(Constant sampler, float x, float y, int channel) {
  const Cell cell = cell_at<2, any_span>(sampler.first, {x, y}, 0, true);
  Texel<4> gathered = {};
  // Anticlockwise from the lower left.
#pragma nounroll
  for (int at = 0; at < 4; ++at) {
    const Texel<4> texel =
        texel_at<4>(sampler, sampler.first.image, cell.x.index(at == 1 || at == 2), cell.y.index(at < 2), 0);
    gathered[at] = texel[channel];
  }
  return as<T>(gathered);
}

}  // namespace images
}  // namespace portfix
