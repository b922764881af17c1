// Counts a program's work, and now and then tells `portfix run` how far it has come.
#pragma once
#include <chrono>

#include "launch.h"

namespace emulator {

void count_launch();
// `steps` are the wave instructions that have not been counted yet.
void count_progress(const Launch& launch, u64 finished_blocks, u64 steps);
void count_working_time(std::chrono::nanoseconds time);

}  // namespace emulator
