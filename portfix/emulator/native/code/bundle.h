// Finds the code objects in what a compiler embeds in a program: an offload bundle, which may be compressed.
#pragma once
#include <list>
#include <vector>

#include "bytes.h"

namespace emulator {

class Bundle {
 public:
  struct Entry {
    std::string target;  // such as gfx90a; empty for a bare code object
    Bytes code;
  };

  explicit Bundle(Bytes image);
  std::vector<std::string> targets() const;

  std::vector<Entry> entries;

 private:
  std::list<std::string> unpacked_;
};

}  // namespace emulator
