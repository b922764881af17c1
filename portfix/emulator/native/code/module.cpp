#include "module.h"

#include <cxxabi.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

#include "../gpu.h"
#include "../isa/instruction.h"
#include "tools.h"

namespace emulator {
namespace {

constexpr u16 amd_gpu = 224;
constexpr u32 metadata_note = 32;
constexpr u64 bytes_disassembled_at_once = 96 << 10;

std::vector<Metadata> metadata_in(Bytes notes) {
  std::vector<Metadata> found;  // Linking with -fgpu-rdc leaves several.
  while (notes.size >= sizeof(Elf64_Nhdr)) {
    const auto note = notes.at<Elf64_Nhdr>(0);
    const u64 start = sizeof note + rounded_up(note.n_namesz, 4);
    Bytes content = notes.part(start, note.n_descsz);
    if (note.n_type == metadata_note) found.push_back(Metadata::read(content));
    notes = notes.from(std::min(notes.size, start + rounded_up(note.n_descsz, 4)));
  }
  return found;
}

}  // namespace

std::string Kernel::readable_name() const {
  const char* plain = starts_with(name, "_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr;
  return plain ? plain : name;
}

Module::Module(Bytes elf) {
  if (elf.at<Elf64_Ehdr>(0).e_machine != amd_gpu || elf.at<Elf64_Ehdr>(0).e_type != ET_DYN) throw BadImage{};
  const std::vector<Metadata> notes = load_segments(elf);
  link(elf);
  for (const Metadata& note : notes) {
    const std::string& triple = note["amdhsa.target"].text;
    if (const size_t at = triple.find("gfx"); at != triple.npos) target = triple.substr(at, triple.find(':') - at);
    for (const Metadata& facts : note["amdhsa.kernels"].items) {
      const auto descriptor = symbols.find(facts[".symbol"].text);
      if (descriptor == symbols.end() || descriptor->second.size < sizeof(Descriptor)) throw BadImage{};
      const std::string& name = facts[".name"].text;
      Kernel& kernel =
          kernels[name] = {this, name, facts, reinterpret_cast<const Descriptor*>(descriptor->second.start)};
      kernel.lanes = facts[".wavefront_size"].number == 64 ? 64 : 32;
      kernel.vector_registers = std::min<u64>(facts[".vgpr_count"].number, 256);
      kernel.accumulators = std::min<u64>(facts[".agpr_count"].number, 256);
      kernel.has_dynamic_stack = facts[".uses_dynamic_stack"].number;
    }
  }
  const int file = memfd_create("code object", MFD_CLOEXEC);
  if (write(file, elf.start, elf.size) != ssize_t(elf.size)) stop("cannot keep a copy of a code object");
  path_ = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
}

std::vector<Metadata> Module::load_segments(Bytes elf) {
  const auto header = elf.at<Elf64_Ehdr>(0);
  std::vector<Elf64_Phdr> segments;
  u64 size = 0, code_size = 0;
  for (u64 at = 0; at < header.e_phnum; at++) {
    const auto& segment = segments.emplace_back(elf.at<Elf64_Phdr>(header.e_phoff + at * sizeof(Elf64_Phdr)));
    if (segment.p_type != PT_LOAD) continue;
    if ((segment.p_vaddr | segment.p_memsz) >= Gpu::memory || segment.p_filesz > segment.p_memsz) throw BadImage{};
    size = std::max(size, segment.p_vaddr + segment.p_memsz);
    if (segment.p_flags & PF_X) code_size = std::max(code_size, segment.p_vaddr + segment.p_filesz);
  }
  if (!size || code_size > 2 * elf.size + (1 << 20) || !(image_ = allocate(size, Kind::internal, 0, 4096)))
    throw BadImage{};
  word_count_ = code_size / 4;
  steps_.reset(new std::atomic<const Step*>[word_count_]());
  std::vector<Metadata> notes;
  for (const Elf64_Phdr& segment : segments) {
    const Bytes content = elf.part(segment.p_offset, segment.p_filesz);
    if (segment.p_type == PT_LOAD) memcpy(image_ + segment.p_vaddr, content.start, content.size);
    if (segment.p_type == PT_NOTE)
      for (Metadata& note : metadata_in(content)) notes.push_back(std::move(note));
  }
  return notes;
}

void Module::link(Bytes elf) {
  const auto header = elf.at<Elf64_Ehdr>(0);
  const Bytes image{image_, allocation_at(image_)->size};
  const auto section = [&](u64 index) { return elf.at<Elf64_Shdr>(header.e_shoff + index * sizeof(Elf64_Shdr)); };
  const auto content = [&](u64 index) { return elf.part(section(index).sh_offset, section(index).sh_size); };
  for (u64 index = 0; index < header.e_shnum; index++) {
    const Elf64_Shdr own = section(index);
    for (u64 at = 0; own.sh_type == SHT_DYNSYM && at < own.sh_size; at += sizeof(Elf64_Sym))
      if (const auto symbol = content(index).at<Elf64_Sym>(at); symbol.st_shndx && symbol.st_shndx != SHN_ABS)
        symbols[content(own.sh_link).text_at(symbol.st_name)] = {u64(image.part(symbol.st_value, symbol.st_size).start),
                                                                 symbol.st_size};
    for (u64 at = 0; own.sh_type == SHT_RELA && own.sh_flags & SHF_ALLOC && at < own.sh_size;
         at += sizeof(Elf64_Rela)) {
      const auto entry = content(index).at<Elf64_Rela>(at);
      const u64 value = u64(image_) +
                        content(own.sh_link).at<Elf64_Sym>(ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym)).st_value +
                        entry.r_addend;
      memcpy(const_cast<u8*>(image.part(entry.r_offset, 8).start), &value, 8);
    }
  }
}

const Module::Step& Module::decode_at(u64 pc) {
  const u64 offset = pc - u64(image_);
  if (offset / 4 >= word_count_) throw Fault{"it jumped to " + hex(pc) + ", which is no code of its own"};
  std::lock_guard guard(decoding_);
  if (const Step* known = steps_[offset / 4]) return *known;
  if (!lines_.count(offset)) disassemble_from(offset);
  if (!lines_.count(offset)) throw Fault{"llvm-objdump cannot read its code; it may be too old for " + target};
  const Line& line = lines_.at(offset);
  const Step* step = new Step{decode(line.text, pc + line.size), pc + line.size};
  if (!step->action) throw Fault{"the instruction is not emulated"};
  steps_[offset / 4].store(step, std::memory_order_release);
  return *step;
}

void Module::disassemble_from(u64 offset) {
  std::vector<std::string> arguments{"-d", "-z", "--start-address=" + hex(offset),
                                     "--stop-address=" + hex(offset + bytes_disassembled_at_once), path_};
  if (gpu().generation > 9 && !kernels.empty() && kernels.begin()->second.lanes == 64)
    arguments.push_back("--mattr=+wavefrontsize64");
  std::istringstream listing(output_of("PORTFIX_RUN_OBJDUMP", arguments));
  // As in "\ts_endpgm      // 000000001A40: BF810000"
  for (std::string line; getline(listing, line);) {
    const size_t note = line.find("// ");
    if (note == line.npos || line[0] != '\t') continue;
    char* words;
    const u64 address = strtoull(line.c_str() + note + 3, &words, 16);
    if (*words == ':')
      lines_[address] = {line.substr(1, line.find_last_not_of(' ', note - 1)),
                         strspn(words + 1, " 0123456789ABCDEF") / 9 * 4};
  }
}

std::string Module::describe(u64 pc) {
  const u64 offset = pc - u64(image_);
  std::lock_guard guard(decoding_);
  std::string text = lines_.count(offset) ? "\n  instruction: " + lines_.at(offset).text : "";
  std::istringstream frames(output_of("PORTFIX_RUN_SYMBOLIZER", {"--functions=none", "--obj=" + path_, hex(offset)}));
  for (std::string frame; getline(frames, frame);)
    if (!frame.empty() && !starts_with(frame, "??") && !contains(frame, ":0:0")) text += "\n  at " + frame;
  return text;
}

}  // namespace emulator
