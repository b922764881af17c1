#include "divergence.h"

#include <string>

namespace emulator {

// Lanes that skip a barrier and join the others at the next have lost nothing, since they stayed in step. But each
// side's having had a barrier of its own shows that the two were to meet.
void DivergenceWatch::at_barrier(u64 active) {
  if (!active) return;
  const u64 late = active & ~at_every_barrier_;
  if (late && (at_every_barrier_ & ~active))
    throw Fault{
        "this thread comes to a barrier, and other threads of its wave have passed one without it. The lanes of a wave "
        "run one branch after the other, so they cannot meet at barriers in different branches",
        __builtin_ctzll(late)};
  at_every_barrier_ &= active;
}

// The machine code has lost the mask. Two sides that each read from the other must have been named in one.
void DivergenceWatch::at_shuffle(u64 active, u64 sources) {
  if (!active) return;
  const u64 missed = sources & ~active;
  const bool is_other_side = !(active & readers_);
  if (is_other_side && (active & missed_sources_) && (missed & readers_))
    throw Fault{
        "this shuffle reads from lanes that made theirs in another branch, and they from this one. The lanes of a wave "
        "run one branch after the other, so they cannot meet in shuffles in different branches",
        __builtin_ctzll(active & missed_sources_)};
  if (active != readers_) missed_sources_ = 0;
  readers_ = active;
  missed_sources_ |= missed;
}

}  // namespace emulator
