// The services that kernels ask the host for: printing, and memory for their heap.
#pragma once
#include <vector>

#include "../base.h"

namespace emulator {

u64 hostcall_buffer();
u64 device_heap();
// A wave sleeps while it waits for an answer. Returns whether there was a request.
bool serve_hostcalls();

// `message` is a word that chooses the stream, then the format, then the arguments. Returns what printf does.
int print_message(const std::vector<u64>& message);

}  // namespace emulator
