#include "base.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <mutex>

namespace emulator {

void stop(const std::string& why) {
  static std::mutex only_the_first;
  only_the_first.lock();
  fflush(nullptr);
  fprintf(stderr, "portfix run: %s\n", why.c_str());
  // A parent process may ignore our status, so `portfix run` looks for this file too.
  if (const char* marker = getenv("PORTFIX_RUN_STOPPED")) close(open(marker, O_CREAT | O_WRONLY, 0600));
  _exit(125);
}

std::string hex(u64 value) {
  char text[20];
  snprintf(text, sizeof text, "0x%lx", value);
  return text;
}

}  // namespace emulator
