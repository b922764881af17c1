#include "launch.h"

#include <mutex>

#include "../gpu.h"
#include "hostcall.h"

namespace emulator {
namespace {

// How the device library meets at a barrier of the whole grid, where it does not use the hardware's.
struct GridBarrier {
  u64 shared_among_grids;
  u32 grid_id, grid_count;
  u64 threads_before, threads_in_all;
  u32 counters[2], block_count;
};

// Waves are large, so they are kept from one launch to the next.
struct SpareWaves {
  std::mutex lock;
  std::vector<std::unique_ptr<Wave>> waves;
};
SpareWaves& spare = *new SpareWaves;

std::unique_ptr<Wave> take_wave() {
  std::lock_guard guard(spare.lock);
  if (spare.waves.empty()) return std::unique_ptr<Wave>(new Wave);
  std::unique_ptr<Wave> wave = std::move(spare.waves.back());
  spare.waves.pop_back();
  return wave;
}

std::string shown(Dim3 place) {
  return "(" + std::to_string(place.x) + ", " + std::to_string(place.y) + ", " + std::to_string(place.z) + ")";
}

}  // namespace

u64 dynamic_stack_bytes = 16 << 10;

int blocks_per_compute_unit(const Kernel& kernel, u64 threads, u64 dynamic_shared) {
  const u64 shared = kernel.descriptor->shared_bytes + dynamic_shared;
  const u64 by_threads = Gpu::threads_per_unit / rounded_up(std::max<u64>(threads, 1), gpu().lanes);
  return std::min({u64(32), by_threads, shared ? gpu().shared_memory / shared : by_threads});
}

Packet::Packet(const Launch& launch) {
  const Metadata& facts = launch.kernel->facts;
  const u64 size = launch.arguments.size();
  memory_ = allocate(256 + size + 64, Kind::internal);
  memcpy(memory_ + 256, launch.arguments.data(), size);
  const u64 threads = launch.grid.count() * launch.block.count();
  auto* barrier = new (memory_ + 128) GridBarrier{0, 0, 1, 0, threads, {}, u32(launch.grid.count())};
  std::map<std::string, u64> hidden{{"grid_dims", 3},
                                    {"dynamic_lds_size", launch.dynamic_shared},
                                    {"multigrid_sync_arg", u64(barrier)},
                                    {"hostcall_buffer", hostcall_buffer()},
                                    {"heap_v1", device_heap()}};
  for (int axis = 0; axis < 3; axis++) {
    hidden[std::string("block_count_") + "xyz"[axis]] = launch.grid[axis];
    hidden[std::string("group_size_") + "xyz"[axis]] = launch.block[axis];
    reinterpret_cast<u16*>(memory_)[2 + axis] = launch.block[axis];
    reinterpret_cast<u32*>(memory_)[3 + axis] = launch.block[axis] * launch.grid[axis];
  }
  reinterpret_cast<u32*>(memory_)[7] = launch.kernel->descriptor->shared_bytes + launch.dynamic_shared;
  for (const Metadata& argument : facts[".args"].items) {
    const std::string& kind = argument[".value_kind"].text;
    if (kind == "hidden_printf_buffer") stop("buffered printf is not emulated; build without -mprintf-kind=buffered");
    if (starts_with(kind, "hidden_") && hidden.count(kind.substr(7)) && argument[".offset"].number < size)
      memcpy(memory_ + 256 + argument[".offset"].number, &hidden[kind.substr(7)],
             std::min<u64>(8, argument[".size"].number));
  }
}

Block::Block(const Launch& launch, const Packet& packet)
    : launch_(launch),
      packet_(packet),
      shared_(rounded_up(launch.kernel->descriptor->shared_bytes + launch.dynamic_shared, 4)) {
  const Kernel& kernel = *launch.kernel;
  thread_ids_.resize(rounded_up(launch.block.count(), kernel.lanes));
  Dim3 thread{0, 0, 0};
  for (u32& id : thread_ids_) {
    id = thread.x | thread.y << 10 | thread.z << 20;
    if (++thread.x == launch.block.x && (thread.x = 0, ++thread.y == launch.block.y)) thread.y = 0, thread.z++;
  }
  while (waves.size() < thread_ids_.size() / kernel.lanes) {
    Wave& wave = *waves.emplace_back(take_wave());
    wave.lanes = kernel.lanes;
    wave.scratch_per_lane =
        rounded_up(kernel.descriptor->private_bytes + (kernel.has_dynamic_stack ? dynamic_stack_bytes : 0), 4);
    wave.scratch.assign(wave.scratch_per_lane * wave.lanes, fresh_byte);
    std::fill(wave.known, std::end(wave.known), Allocation{});
    wave.look_ups = 0;
  }
}

Block::~Block() {
  std::lock_guard guard(spare.lock);
  for (auto& wave : waves) spare.waves.push_back(std::move(wave));
}

void Block::start(u64 index) {
  index_ = index;
  place_ = launch_.grid.place_of(index);
  std::fill(shared_.begin(), shared_.end(), fresh_byte);
  for (size_t at = 0; at < waves.size(); at++) start_wave(*waves[at], at);
}

void Block::start_wave(Wave& wave, u32 wave_index) {
  const Descriptor& descriptor = *launch_.kernel->descriptor;
  const u32 first_thread = wave_index * wave.lanes;
  memset(wave.v, fresh_byte, launch_.kernel->vector_registers * sizeof wave.v[0]);
  memset(wave.v + first_accumulator, fresh_byte, launch_.kernel->accumulators * sizeof wave.v[0]);
  memset(wave.s, fresh_byte, sizeof wave.s);
  for (int lane = 0; descriptor.private_bytes && lane < wave.lanes; lane++)
    memset(&wave.scratch[lane * wave.scratch_per_lane], fresh_byte, descriptor.private_bytes);
  wave.shared = &shared_;
  wave.pc = u64(&descriptor) + descriptor.entry_offset;
  wave.mode = descriptor.resources1 >> 12 & 0xff;
  wave.state = State::running;
  wave.scc = wave.has_looped = wave.has_changed_memory = false;
  wave.index_mode = wave.barrier_signals = 0;
  wave.divergence = {};
  wave.compute_unit = index_ % Gpu::compute_units;
  wave.s[exec + 1] = 0;  // A wave of 32 lanes never writes it, and ROCm's library reads it.
  wave.set_mask(exec, ones(std::min<u64>(wave.lanes, launch_.block.count() - first_thread)));

  // In order: the private buffer, the dispatch packet, the queue, the arguments, the dispatch's number, flat scratch.
  const u64 values[][2] = {{0, 1ull << 55}, {packet_.dispatch()}, {0}, {packet_.arguments()}, {0}, {0}};
  for (int bit = 0, reg = 0; bit < 6; bit++) {
    if (!(descriptor.wanted_registers >> bit & 1)) continue;
    memcpy(wave.s + reg, values[bit], bit ? 8 : 16);
    reg += bit ? 2 : 4;
  }
  give_block_ids(wave, wave_index);

  const u32* ids = &thread_ids_[first_thread];
  if (gpu().packs_thread_ids)
    std::copy_n(ids, wave.lanes, wave.v[0]);
  else
    for (int axis = 0; axis < 3; axis++)
      for (int lane = 0; lane < wave.lanes; lane++) wave.v[axis][lane] = ids[lane] >> 10 * axis & 1023;
}

void Block::give_block_ids(Wave& wave, u32 wave_index) const {
  const u32 resources = launch_.kernel->descriptor->resources2;
  const auto is_wanted = [&](int axis) { return resources >> (7 + axis) & 1; };
  if (gpu().generation >= 12) {
    wave.s[ttmp + 7] = u16(place_.y) | (is_wanted(2) ? place_.z << 16 : 0);
    wave.s[ttmp + 8] = wave_index << 25;
    wave.s[ttmp + 9] = place_.x;
    return;
  }
  int reg = resources >> 1 & 31;
  for (int axis = 0; axis < 3; axis++)
    if (is_wanted(axis)) wave.s[reg++] = place_[axis];
  wave.s[reg] = 0;  // the wave's offset in private memory
}

void Block::report(size_t index, u64 pc, const Fault& fault) const {
  const Wave& wave = *waves[index];
  const int lane = fault.lane >= 0 ? fault.lane : wave.active() ? __builtin_ctzll(wave.active()) : 0;
  stop(fault.what + "\n  kernel: " + launch_.kernel->readable_name() + "\n  block " + shown(place_) + ", thread " +
       shown(launch_.block.place_of(index * wave.lanes + lane)) + launch_.kernel->module->describe(pc));
}

}  // namespace emulator
