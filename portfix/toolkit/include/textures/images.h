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

// What a texture's or a surface's handle points to, on the device.
struct Sampler {
  Image image;
  const Image* levels;
  int level_count, channels, channel_bytes;
  hipChannelFormatKind kind;
  hipTextureDesc how;
  hipResourceDesc resource;
};

}  // namespace images
}  // namespace portfix
