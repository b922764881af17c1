#include "launch.h"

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

void Block::start(u64 index) {
  const u64 lanes = launch_.kernel->facts[".wavefront_size"].number == 64 ? 64 : 32;
  index_ = index;
  shared_.assign(rounded_up(launch_.kernel->descriptor->shared_bytes + launch_.dynamic_shared, 4), fresh_byte);
  waves.resize(rounded_up(launch_.block.count(), lanes) / lanes);
  for (size_t at = 0; at < waves.size(); at++) {
    if (!waves[at]) waves[at].reset(new Wave);
    waves[at]->lanes = lanes;
    start_wave(*waves[at], at * lanes);
  }
}

void Block::start_wave(Wave& wave, u32 first_thread) {
  const Descriptor& descriptor = *launch_.kernel->descriptor;
  const Metadata& facts = launch_.kernel->facts;
  memset(wave.v, fresh_byte, std::min<u64>(facts[".vgpr_count"].number, 256) * sizeof wave.v[0]);
  memset(wave.v + first_accumulator, fresh_byte, std::min<u64>(facts[".agpr_count"].number, 256) * sizeof wave.v[0]);
  memset(wave.s, fresh_byte, sizeof wave.s);
  const u64 fixed = descriptor.private_bytes;
  wave.scratch_per_lane = rounded_up(fixed + (facts[".uses_dynamic_stack"].number ? dynamic_stack_bytes : 0), 4);
  wave.scratch.resize(wave.scratch_per_lane * wave.lanes, fresh_byte);
  for (int lane = 0; fixed && lane < wave.lanes; lane++)
    memset(&wave.scratch[lane * wave.scratch_per_lane], fresh_byte, fixed);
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
  give_block_ids(wave, first_thread / wave.lanes);

  Dim3 thread = launch_.block.place_of(first_thread);
  for (int lane = 0, packs = gpu().packs_thread_ids; lane < wave.lanes; lane++) {
    if (packs)
      wave.v[0][lane] = thread.x | thread.y << 10 | thread.z << 20;
    else
      wave.v[0][lane] = thread.x, wave.v[1][lane] = thread.y, wave.v[2][lane] = thread.z;
    if (++thread.x == launch_.block.x && (thread.x = 0, ++thread.y == launch_.block.y)) thread.y = 0, thread.z++;
  }
}

void Block::give_block_ids(Wave& wave, u32 wave_index) const {
  const u32 resources = launch_.kernel->descriptor->resources2;
  const auto is_wanted = [&](int axis) { return resources >> (7 + axis) & 1; };
  const Dim3 place = launch_.grid.place_of(index_);
  if (gpu().generation >= 12) {
    wave.s[ttmp + 7] = u16(place.y) | (is_wanted(2) ? place.z << 16 : 0);
    wave.s[ttmp + 8] = wave_index << 25;
    wave.s[ttmp + 9] = place.x;
    return;
  }
  int reg = resources >> 1 & 31;
  for (int axis = 0; axis < 3; axis++)
    if (is_wanted(axis)) wave.s[reg++] = place[axis];
  wave.s[reg] = 0;  // the wave's offset in private memory
}

void Block::report(size_t index, u64 pc, const Fault& fault) const {
  const Wave& wave = *waves[index];
  const int lane = fault.lane >= 0 ? fault.lane : wave.active() ? __builtin_ctzll(wave.active()) : 0;
  stop(fault.what + "\n  kernel: " + launch_.kernel->readable_name() + "\n  block " +
       shown(launch_.grid.place_of(index_)) + ", thread " + shown(launch_.block.place_of(index * wave.lanes + lane)) +
       launch_.kernel->module->describe(pc));
}

}  // namespace emulator
