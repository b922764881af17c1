// Loaded in the place of NVIDIA's driver, which a child process that was built for NVIDIA would run its kernels on.
#include <link.h>

#include <cerrno>
#include <fstream>

#include "base.h"

namespace {

template <class T>
T read_at(std::ifstream& file, emulator::u64 offset) {
  T value{};
  file.seekg(offset).read(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

int add_section_names(dl_phdr_info* loaded, size_t, void* all) {
  std::ifstream file(*loaded->dlpi_name ? loaded->dlpi_name : "/proc/self/exe");
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  const auto section = read_at<Elf64_Shdr>(file, header.e_shoff + header.e_shstrndx * sizeof(Elf64_Shdr));
  std::string names(std::min<emulator::u64>(section.sh_size, 1 << 16), 0);
  file.seekg(section.sh_offset).read(names.data(), names.size());
  *static_cast<std::string*>(all) += names;
  return 0;
}

// A program that merely looks for NVIDIA's driver, as MPI does, finds none of its functions and goes on.
__attribute__((constructor)) void refuse() {
  std::string names;
  dl_iterate_phdr(add_section_names, &names);
  if (emulator::contains(names, ".nv_fatbin") && !emulator::contains(names, ".hip_fatbin"))
    emulator::stop(std::string(program_invocation_name) + " holds only NVIDIA's code; build it again for AMD");
}

}  // namespace
