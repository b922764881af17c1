// Loaded in the place of a library of ROCm's that the emulator cannot run.
#include "base.h"

__attribute__((constructor)) static void refuse() {
  emulator::stop("the program needs rocBLAS, MIOpen, RCCL or another binary library of ROCm's, which is not emulated");
}
