// Arrays, textures and surfaces lie in plain memory. gfx942 has no texture hardware, and that of others differs.
#pragma once

namespace portfix {
namespace images {

// Its rows and slices are a whole number of bytes apart. A layer or a face of a cube is a slice.
struct Image {
  char* data;
  size_t row, slice;
  int size[3];
};

// How a coordinate becomes an index: it is cut to a whole number of steps, each of which is a fraction of a texel.
struct Axis {
  float steps_in_one;
  int step;  // In 2^-32 texels.
  int last;
  int period_mask;   // Of the steps, where the image repeats. Otherwise 0.
  int turn;          // The sum of an index and its mirror image.
  int below, above;  // What an index outside becomes. The border is -1.
};

struct Level {
  Image image;
  Axis axes[3];
};

// To divide by a number is to multiply by the sum of these.
struct Reciprocal {
  float high, low;
};

// Each layout of texels that need no decoding has a bit. A read tests for those that suit its result's type.
constexpr unsigned layout_as_stored(int channels, int channel_bytes) { return 1u << (channels + 4 * channel_bytes); }
constexpr unsigned layout_of_byte_shares(int channels) { return 1u << channels; }

// The steps of reading any other.
enum Decoding { has_words = 1, has_shorts = 2, widens_half = 4, gives_share = 8, looks_up_srgb = 16 };

// What a texture's or a surface's handle points to, on the device. All that a read can know beforehand is in it.
struct Sampler {
  Level first;
  // The layout's bit, or 0. The arrays are for reads along 1, 2 and 3 axes.
  unsigned layout, layout_if_filtered, layout_if_nearest_and_clamped[3];
  int all_clamp[3];
  int is_filtered;

  int channels, channel_bytes, sign_extension;
  unsigned decoding;
  Reciprocal of_largest, of_filter_steps;
  float least_share, filter_steps;
  const float* srgb;

  const Level* levels;
  int level_count;
  hipChannelFormatKind kind;
  hipTextureDesc how;
  hipResourceDesc resource;
};

}  // namespace images
}  // namespace portfix
