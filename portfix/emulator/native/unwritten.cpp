#include "unwritten.h"

#include <cstdio>
#include <mutex>
#include <set>
#include <vector>

namespace emulator {
namespace {

constexpr u64 largest_padding = 12, largest_element = 32, largest_copy_of_numbers = 256;
constexpr size_t most_notes = 100, most_numbers = 1 << 16;

// Unwritten words that lie side by side. Its offsets count from the start of the copy.
struct Hole {
  u64 start, end;
};

struct Note {
  std::string text;
  u64 used_bytes;  // Of a copy in which only the end is unwritten; otherwise 0.
};

struct Observed {
  std::mutex lock;
  std::set<u32> numbers;
  std::set<std::string> doubts;
  std::vector<Note> notes;
};

// It is never destroyed, since a program's own destructors may still copy memory.
Observed& observed() {
  static Observed* only = new Observed;
  return *only;
}

void write_line(const char* kind, const std::string& text) {
  const char* path = getenv("PORTFIX_RUN_NOTES");
  if (FILE* file = path ? fopen(path, "ae") : nullptr) {
    fprintf(file, "%s %s\n", kind, text.c_str());
    fclose(file);
  }
}

// The first two.
std::vector<Hole> holes_in(const u8* start, u64 size) {
  std::vector<Hole> holes;
  for (u64 at = -u64(start) % 4; at + 4 <= size; at += 4) {
    if (load<u32>(start + at) != fresh_word) continue;
    if (!holes.empty() && holes.back().end == at)
      holes.back().end += 4;
    else if (holes.size() == 2)
      break;
    else
      holes.push_back({at, at + 4});
  }
  return holes;
}

// Padding ends where an aligned member or the next element starts, and its structure is at least 16 bytes long.
bool may_be_padding(Hole hole, u64 copy_size) {
  const u64 length = hole.end - hole.start, alignment = length == 4 ? 8 : 16;
  return hole.start && length <= largest_padding && hole.end % alignment == 0 && copy_size >= 16;
}

// Several holes are the padding of elements or of rows, or the border of a grid.
bool may_be_layout(const std::vector<Hole>& holes, u64 copy_size) {
  return holes.size() > 1 || may_be_padding(holes[0], copy_size);
}

// Whether a kernel was given, or the host has fetched, the number of elements that were written.
bool is_known_length(u64 bytes) {
  for (u64 element = 1; bytes && element <= largest_element; element++)
    if (bytes % element == 0 && observed().numbers.count(bytes / element)) return true;
  return false;
}

void note_holes(const std::vector<Hole>& holes, const Allocation& memory, u64 offset, u64 size) {
  const Hole first = holes[0];
  const std::string text =
      "never-written device memory was copied to the host: " + std::to_string(first.end - first.start) +
      " bytes at offset " + std::to_string(offset + first.start) + " of an allocation of " +
      std::to_string(memory.size) + " bytes" + (holes.size() > 1 ? ", and more after them" : "");
  std::lock_guard guard(observed().lock);
  if (observed().doubts.size() >= most_notes || !observed().doubts.insert(text).second) return;
  write_line("doubt", text);
  if (!may_be_layout(holes, size)) observed().notes.push_back({text, first.end + 4 > size ? first.start : 0});
}

// A program may fetch a buffer's length after the buffer.
__attribute__((destructor)) void write_notes() {
  for (const Note& note : observed().notes)
    if (!is_known_length(note.used_bytes)) write_line("note", note.text);
}

}  // namespace

void note_written_pattern(const void* place) {
  const auto memory = allocation_at(place);
  if (memory && !memory->has_own_pattern) set_own_pattern(place);
}

void note_numbers(const void* start, u64 size) {
  std::lock_guard guard(observed().lock);
  for (u64 at = 0; at + 4 <= size && observed().numbers.size() < most_numbers; at += 4)
    observed().numbers.insert(load<u32>(static_cast<const u8*>(start) + at));
}

void note_copy(const void* to, const void* from, u64 size) {
  const auto source = allocation_at(from), target = allocation_at(to);
  const bool shows_unwritten = source && source->kind == Kind::device && !source->has_own_pattern;
  if (target && target->kind == Kind::device) {
    const bool may_bring_pattern = size < 4 ? memchr(from, fresh_byte, size) : memmem(from, size, &fresh_word, 4);
    if (may_bring_pattern && !shows_unwritten) note_written_pattern(to);
    return;
  }
  if (source && size <= largest_copy_of_numbers) note_numbers(from, size);
  if (!shows_unwritten) return;
  const std::vector<Hole> holes = holes_in(static_cast<const u8*>(from), size);
  if (!holes.empty()) note_holes(holes, *source, u64(from) - source->start, size);
}

}  // namespace emulator
