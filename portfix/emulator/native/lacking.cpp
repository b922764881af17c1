// Each function that is not emulated calls this one.
#include "base.h"

extern "C" void portfix_lacks(const char* function) {
  emulator::stop(std::string("the program calls ") + function + ", which is not emulated");
}
