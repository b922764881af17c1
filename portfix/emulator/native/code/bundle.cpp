#include "bundle.h"

#include <dlfcn.h>
#include <elf.h>

namespace emulator {
namespace {

template <class Function>
Function* function_of(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_NOW);
  if (!handle) stop(std::string("the program's kernels are compressed, and unpacking them needs ") + library);
  return reinterpret_cast<Function*>(dlsym(handle, name));
}

std::string unpack(Bytes image) {
  const u16 version = image.at<u16>(4), method = image.at<u16>(6);
  const u64 size = version == 1 ? image.at<u32>(8) : version == 2 ? image.at<u32>(12) : image.at<u64>(16);
  if (version > 3 || method > 1 || size >> 32) throw BadImage{};
  if (version > 1) image = image.part(0, version == 2 ? image.at<u32>(8) : image.at<u64>(8));
  const Bytes packed = image.from(version == 1 ? 20 : version == 2 ? 24 : 32);
  std::string plain(size, 0);
  u64 written = size;
  if (method == 0) {
    if (function_of<int(void*, u64*, const void*, u64)>("libz.so.1", "uncompress")(plain.data(), &written, packed.start,
                                                                                   packed.size))
      throw BadImage{};
  } else {
    const u64 frame =
        function_of<u64(const void*, u64)>("libzstd.so.1", "ZSTD_findFrameCompressedSize")(packed.start, packed.size);
    written = function_of<u64(void*, u64, const void*, u64)>("libzstd.so.1", "ZSTD_decompress")(
        plain.data(), size, packed.part(0, frame).start, frame);
  }
  if (written != size) throw BadImage{};
  return plain;
}

}  // namespace

Bundle::Bundle(Bytes image) {
  if (image.begins_with("CCOB")) image = Bytes::of(unpacked_.emplace_back(unpack(image)));
  if (image.begins_with(ELFMAG)) {
    const auto header = image.at<Elf64_Ehdr>(0);
    entries.push_back({"", image.part(0, header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr))});
    return;
  }
  if (!image.begins_with("__CLANG_OFFLOAD_BUNDLE__")) throw BadImage{};
  u64 at = 32;
  for (u64 count = image.at<u64>(24); count--;) {
    // As in hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-
    const std::string id = image.part(at + 24, image.at<u64>(at + 16)).text();
    if (const size_t name = id.find("gfx"); name != id.npos)
      entries.push_back({id.substr(name, id.find(':') - name), image.part(image.at<u64>(at), image.at<u64>(at + 8))});
    at += 24 + id.size();
  }
}

std::vector<std::string> Bundle::targets() const {
  std::vector<std::string> names;
  for (const Entry& entry : entries) names.push_back(entry.target);
  return names;
}

}  // namespace emulator
