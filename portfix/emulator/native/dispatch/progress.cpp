#include "progress.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace emulator {
namespace {

using Clock = std::chrono::steady_clock;
constexpr size_t longest_name = 120;

struct Totals {
  std::atomic<u64> launches{0}, steps{0}, nanoseconds{0};

  ~Totals() {
    if (getenv("PORTFIX_RUN_STATISTICS"))
      fprintf(stderr, "portfix run: %lu wave instructions in %lu ns\n", steps.load(), nanoseconds.load());
  }
} totals;

// From the first look at it, which comes with the first launch.
double seconds_so_far() {
  static const Clock::time_point start = Clock::now();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// In seconds, or 0 for no reports. `atof` would heed the program's locale.
double read_interval() {
  const char* setting = getenv("PORTFIX_RUN_PROGRESS_NANOSECONDS");
  return setting ? strtoull(setting, nullptr, 10) / 1e9 : 0;
}

// It is true for only one of the threads that ask.
bool is_report_due(double now) {
  static const double interval = read_interval();
  static std::atomic<double> due{interval};
  double expected = due;
  return interval > 0 && now >= expected && due.compare_exchange_strong(expected, now + interval);
}

std::string described(const Launch& launch, u64 finished_blocks, u64 seconds) {
  std::string kernel = launch.kernel->readable_name();
  if (kernel.size() > longest_name) kernel = kernel.substr(0, longest_name) + "...";
  return std::string(program_invocation_short_name) + " after " + std::to_string(seconds) + " s and " +
         std::to_string(totals.steps / 1000000) + " million wave instructions: launch " +
         std::to_string(totals.launches) + " has finished " + std::to_string(finished_blocks) + " of " +
         std::to_string(launch.grid.count()) + " blocks of " + kernel + "\n";
}

// The program's own stderr may be captured or compared, so the line goes through a pipe. As a reader of it too, we
// get no signal if `portfix run` has gone. A line for which there is no room is dropped.
void report(const std::string& line) {
  const char* path = getenv("PORTFIX_RUN_PROGRESS");
  const int pipe = path ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
  if (pipe < 0) return;
  [[maybe_unused]] const ssize_t written = write(pipe, line.data(), line.size());
  close(pipe);
}

}  // namespace

void count_launch() {
  totals.launches++;
  seconds_so_far();
}

void count_progress(const Launch& launch, u64 finished_blocks, u64 steps) {
  totals.steps += steps;
  const double now = seconds_so_far();
  if (is_report_due(now)) report(described(launch, finished_blocks, now));
}

void count_working_time(std::chrono::nanoseconds time) { totals.nanoseconds += time.count(); }

}  // namespace emulator
