// MessagePack, as far as the notes of a code object use it.
#pragma once
#include <vector>

#include "bytes.h"

namespace emulator {

struct Metadata {
  u64 number = 0;
  std::string text;
  std::vector<Metadata> items;  // For a map, keys and values take turns.

  // A missing key gives an empty value.
  const Metadata& operator[](std::string_view key) const {
    static const Metadata& none = *new Metadata;
    for (size_t at = 0; at + 1 < items.size(); at += 2)
      if (items[at].text == key) return items[at + 1];
    return none;
  }

  static Metadata read(Bytes& rest, int depth = 0) {
    const auto big_endian = [&](int size) {
      u64 number = 0;
      for (; size--; rest = rest.from(1)) number = number << 8 | rest.at<u8>(0);
      return number;
    };
    Metadata value;
    u64 count = 0;
    const u8 tag = big_endian(1);
    if (depth > 16) throw BadImage{};
    if (tag < 0x80)
      value.number = tag;
    else if (tag < 0xa0)
      count = (tag & 15) * (tag < 0x90 ? 2 : 1);
    else if (tag < 0xc0 || (tag >= 0xd9 && tag <= 0xdb)) {
      const u64 size = tag < 0xc0 ? tag & 31 : big_endian(1 << (tag - 0xd9));
      value.text = rest.part(0, size).text();
      rest = rest.from(size);
    } else if (tag >= 0xcc && tag <= 0xd3)
      value.number = big_endian(1 << (tag - 0xcc) % 4);
    else if (tag >= 0xdc && tag <= 0xdf)
      count = big_endian(tag & 1 ? 4 : 2) * (tag < 0xde ? 1 : 2);
    else
      value.number = tag == 0xc3;
    while (count--) value.items.push_back(read(rest, depth + 1));
    return value;
  }
};

}  // namespace emulator
