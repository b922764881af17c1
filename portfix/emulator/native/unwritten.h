// Notices when a copy brings device memory that nothing has written to the host. `portfix run` prints the notes.
//
// Such memory still holds the pattern that it was filled with. Padding and the unused part of a buffer do too, so a
// copy that those could explain is only a doubt, which is shown if the program fails.
#pragma once
#include "memory.h"

namespace emulator {

// Whether what a store writes could be taken for the pattern later.
template <int bytes>
bool is_like_fresh(const u32* words) {
  constexpr u32 mask = ones(bytes < 4 ? 8 * bytes : 32);
  bool is_like = false;
  for (int word = 0; word < (bytes + 3) / 4; word++) is_like |= (words[word] & mask) == (fresh_word & mask);
  return is_like;
}

// The program has put the pattern into an allocation itself, so that it proves nothing there.
void note_written_pattern(const void* place);
// The program may keep the used length of a buffer in them.
void note_numbers(const void* start, u64 size);
void note_copy(const void* to, const void* from, u64 size);

}  // namespace emulator
