// Runs LLVM's tools, which `portfix run` has found.
#pragma once
#include <vector>

#include "../base.h"

namespace emulator {

// What the program that an environment variable names prints. It is empty if there is no such program.
std::string output_of(const char* variable, std::vector<std::string> arguments);

}  // namespace emulator
