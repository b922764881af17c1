// Runs a launch's blocks. Each core takes one block at a time, and more only while its blocks wait for others.
#include <sched.h>

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <list>
#include <thread>
#include <utility>

#include "../gpu.h"
#include "hostcall.h"
#include "launch.h"
#include "progress.h"

namespace emulator {
namespace {

using Clock = std::chrono::steady_clock;
constexpr u64 steps_per_turn = 4096;
// A launch that is shorter is over before another thread could have started.
constexpr u64 steps_between_looks = 8192;
constexpr auto patience = std::chrono::seconds(2);

// Tells whether a wave has come back to a state that it was in, by Brent's method for finding cycles.
class LoopWatch {
 public:
  bool repeats(const Wave& wave, const Kernel& kernel) {
    if (wave.has_changed_memory) return *this = {}, false;
    if (++turns_ < 4) return false;
    // Most loops count in a scalar register, so the far larger rest is seldom looked at.
    const u64 scalars = wave.pc ^ hash(wave.s, sizeof wave.s);
    if (scalars == scalars_ && hash_of_lanes(wave, kernel) == lanes_)
      period_ = turns_ - remembered_at_, remembered_at_ = turns_;
    else if (period_ && turns_ > remembered_at_ + period_)
      period_ = 0;
    if (!period_ && turns_ >= 2 * remembered_at_)
      scalars_ = scalars, lanes_ = hash_of_lanes(wave, kernel), remembered_at_ = turns_;
    return period_;
  }

 private:
  static u64 hash(const void* bytes, size_t size) {
    return std::hash<std::string_view>()({static_cast<const char*>(bytes), size});
  }
  static u64 hash_of_lanes(const Wave& wave, const Kernel& kernel) {
    return hash(wave.v, kernel.vector_registers * sizeof wave.v[0]) ^ hash(wave.scratch.data(), wave.scratch.size());
  }

  u64 scalars_ = 0, lanes_ = 0;  // The hashes of the state that is remembered.
  u64 turns_ = 0, remembered_at_ = 0, period_ = 0;
};

struct Resident {
  Block block;
  std::vector<LoopWatch> watches;
};

class Scheduler {
 public:
  explicit Scheduler(const Launch& launch)
      : launch_(launch),
        packet_(launch),
        room_(Gpu::compute_units *
              blocks_per_compute_unit(*launch.kernel, launch.block.count(), launch.dynamic_shared)) {}

  void run() {
    fenv_t callers;
    fegetenv(&callers);
    work(true);
    fesetenv(&callers);
    for (std::thread& helper : helpers_) helper.join();
  }

 private:
  enum class Round { finished, advanced, waited, stuck };

  void start_helpers() {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    const u64 blocks_left = launch_.grid.count() - std::min<u64>(next_block_, launch_.grid.count());
    while (helpers_.size() < std::min<u64>(CPU_COUNT(&cores) - 1, blocks_left))
      helpers_.emplace_back([this] { work(false); });
  }

  void work(bool works_alone) {
    fesetenv(FE_DFL_ENV);
    const auto began = Clock::now();
    std::list<Resident> residents, spare;
    u64 steps = 0, counted_steps = 0, seen_progress = 0;
    auto progress_at = began;
    for (bool wants_more = true; (wants_more && admit(residents, spare)) || !residents.empty();) {
      bool has_advanced = false;
      wants_more = true;
      for (auto resident = residents.begin(); resident != residents.end();) {
        const Round round = run_round(*resident, steps);
        has_advanced |= round != Round::stuck;
        wants_more &= round != Round::advanced;
        if (round == Round::finished)
          spare.splice(spare.end(), residents, resident++), room_++, finished_blocks_++;
        else
          ++resident;
      }
      if (steps - counted_steps >= steps_between_looks) {
        if (std::exchange(works_alone, false)) start_helpers();
        count_progress(launch_, finished_blocks_, steps - counted_steps);
        counted_steps = steps;
      }
      if (has_advanced)
        progress_.fetch_add(1, std::memory_order_relaxed);
      else if (progress_ != seen_progress || launch_.kernel->module->is_decoding())
        seen_progress = progress_, progress_at = Clock::now();
      else if (Clock::now() - progress_at > patience)
        report_hang(residents.front().block);
      if (!has_advanced) std::this_thread::yield();
    }
    count_progress(launch_, finished_blocks_, steps - counted_steps);
    count_working_time(Clock::now() - began);
  }

  bool admit(std::list<Resident>& residents, std::list<Resident>& spare) {
    const u64 index = room_-- > 0 ? next_block_++ : ~0ull;
    if (index >= launch_.grid.count()) return room_++, false;
    if (spare.empty()) spare.push_back({Block(launch_, packet_), {}});
    residents.splice(residents.end(), spare, spare.begin());
    residents.back().block.start(index);
    residents.back().watches.assign(residents.back().block.waves.size(), {});
    return true;
  }

  // Gives each wave of a block one turn.
  Round run_round(Resident& resident, u64& steps) {
    auto& waves = resident.block.waves;
    Round round = Round::stuck;
    for (size_t at = 0; at < waves.size(); at++) {
      Wave& wave = *waves[at];
      if (wave.state == State::at_grid_barrier && i32(grid_barriers_passed_ - wave.grid_barrier_size) > 0)
        wave.state = State::running;
      if (wave.state != State::running) continue;
      steps += take_turn(resident.block, at);
      if (wave.state == State::at_grid_barrier) arrive(wave);
      const bool yields = wave.state == State::yielding;
      if (yields) wave.state = State::running, wave.has_changed_memory |= serve_hostcalls();
      // Most barriers are met on the way forward, so only the turns that went round a loop are watched.
      const bool repeats = wave.state != State::ended && (wave.has_looped || yields) &&
                           resident.watches[at].repeats(wave, *launch_.kernel);
      if (!repeats) round = std::min(round, yields ? Round::waited : Round::advanced);
      if (wave.has_looped || yields) wave.has_changed_memory = false;
    }
    if (std::all_of(waves.begin(), waves.end(), [](auto& wave) { return wave->state == State::ended; }))
      return Round::finished;
    pass_barrier(resident.block);
    return round;
  }

  // A wave goes on once all that have not ended have signalled as often as it has.
  static void pass_barrier(Block& block) {
    u64 completed = ~0ull;
    for (auto& wave : block.waves)
      if (wave->state != State::ended) completed = std::min(completed, wave->barrier_signals);
    for (auto& wave : block.waves)
      if (wave->state == State::at_barrier && wave->barrier_signals == completed) wave->state = State::running;
  }

  // A long turn ends where a loop does, so that a wave which spins is seen in the same few states.
  u64 take_turn(Block& block, size_t index) {
    Wave& wave = *block.waves[index];
    Module& module = *launch_.kernel->module;
    u64 pc = wave.pc, steps = 0;
    const Module::Step* step = nullptr;
    try {
      for (wave.has_looped = false; wave.state == State::running && (steps < steps_per_turn || !wave.has_looped);
           steps++) {
        if (steps + 1 == steps_per_turn) wave.has_looped = false;
        pc = wave.pc;
        step = step ? &module.step_after(*step, pc) : &module.step_at(pc);
        wave.pc = step->next;
        step->action(wave);
      }
    } catch (const Fault& fault) {
      block.report(index, pc, fault);
    }
    return steps;
  }

  // From here on, the wave's `grid_barrier_size` is the number of barriers that had been passed when it came.
  void arrive(Wave& wave) {
    std::lock_guard guard(grid_barrier_);
    const u32 size = std::exchange(wave.grid_barrier_size, grid_barriers_passed_);
    if (++arrivals_ == size) arrivals_ = 0, grid_barriers_passed_++;
  }

  [[noreturn]] static void report_hang(const Block& block) {
    size_t at = 0;
    while (at + 1 < block.waves.size() &&
           (block.waves[at]->state == State::ended || block.waves[at]->state == State::at_barrier))
      at++;
    block.report(at, block.waves[at]->pc,
                 {"a wave makes no progress: it waits for something that no running wave does. The lanes of a wave run "
                  "together, so one cannot wait for another"});
  }

  const Launch& launch_;
  const Packet packet_;
  std::atomic<i64> room_;  // for more blocks on the GPU
  std::atomic<u64> next_block_{0}, finished_blocks_{0}, progress_{0};
  std::vector<std::thread> helpers_;
  std::mutex grid_barrier_;
  std::atomic<u32> grid_barriers_passed_{0};
  u32 arrivals_ = 0;
};

}  // namespace

void Launch::run() const {
  count_launch();
  Scheduler(*this).run();
}

}  // namespace emulator
