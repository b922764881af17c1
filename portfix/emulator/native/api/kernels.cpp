// Launching kernels, and asking about them.
#include "../unwritten.h"
#include "api.h"

namespace emulator {
namespace {

struct Configuration {
  Dim3 grid, block;
  u64 shared;
  Stream* stream;
};

// A launch's arguments may hold launches of their own.
thread_local std::vector<Configuration> configured;

struct Attributes {
  int binary_version, cache_mode;
  u64 constant_bytes, local_bytes;
  int most_dynamic_shared, most_threads, registers, carveout, ptx_version;
  u64 shared_bytes;
};

struct ExtendedLaunch {
  Configuration configuration;
  struct {
    int id;
    alignas(8) int value[16];
  }* attributes;
  unsigned count;
};

int most_threads(const Kernel& kernel) { return kernel.facts[".max_flat_workgroup_size"].number; }

Error launch(const void* function, Configuration how, void** arguments, bool is_cooperative, void** extra = nullptr) {
  const Kernel* kernel = kernel_for(function);
  Work work;
  if (Error error = prepare_launch(work, kernel, how.grid, how.block, arguments, how.shared, extra)) return error;
  if (is_cooperative &&
      how.grid.count() > u64(Gpu::compute_units) * blocks_per_compute_unit(*kernel, how.block.count(), how.shared))
    return fail(CooperativeLaunchTooLarge);
  return submit(how.stream, work);
}

}  // namespace

Error prepare_launch(Work& work, const Kernel* kernel, Dim3 grid, Dim3 block, void** arguments, u64 shared,
                     void** extra) {
  if (!kernel) return fail(InvalidDeviceFunction);
  for (int axis = 0; axis < 3; axis++)
    if (!grid[axis] || !block[axis] || block[axis] > Gpu::most_threads || u64(grid[axis]) * block[axis] >> 32)
      return fail(InvalidConfiguration);
  if (block.count() > Gpu::most_threads) return fail(InvalidConfiguration);
  if (block.count() > u64(most_threads(*kernel))) return fail(LaunchFailure);
  if (shared > gpu().shared_memory || kernel->descriptor->shared_bytes + shared > gpu().shared_memory)
    return fail(InvalidValue);
  const u64 size = kernel->facts[".kernarg_segment_size"].number;
  if (size > 1 << 20 || kernel->descriptor->private_bytes > 1 << 20) return fail(InvalidImage);
  Launch launch{kernel, grid, block, shared, std::vector<u8>(size)};
  // `extra` holds a mark, the laid-out arguments, another mark and their size.
  if (extra && size) memcpy(launch.arguments.data(), extra[1], std::min(size, *static_cast<u64*>(extra[3])));
  for (const Metadata& argument : kernel->facts[".args"].items) {
    const u64 offset = argument[".offset"].number, bytes = argument[".size"].number;
    if (extra || starts_with(argument[".value_kind"].text, "hidden_")) break;
    if (!arguments || offset > size || bytes > size - offset) return fail(InvalidValue);
    memcpy(launch.arguments.data() + offset, *arguments++, bytes);
  }
  note_numbers(launch.arguments.data(), size);
  work = [launch] { launch.run(); };
  return success;
}

API Error __hipPushCallConfiguration(Dim3 grid, Dim3 block, u64 shared, Stream* stream) {
  return configured.push_back({grid, block, shared, stream}), success;
}
API Error __hipPopCallConfiguration(Dim3* grid, Dim3* block, u64* shared, Stream** stream) {
  if (configured.empty()) stop("a kernel was called without a launch configuration");
  const Configuration last = configured.back();
  configured.pop_back();
  return *grid = last.grid, *block = last.block, *shared = last.shared, *stream = last.stream, success;
}

API Error hipLaunchKernel(const void* function, Dim3 grid, Dim3 block, void** arguments, u64 shared, Stream* stream) {
  return launch(function, {grid, block, shared, stream}, arguments, false);
}
API Error hipLaunchCooperativeKernel(const void* function, Dim3 grid, Dim3 block, void** arguments, u32 shared,
                                     Stream* stream) {
  return launch(function, {grid, block, shared, stream}, arguments, true);
}
API Error hipLaunchKernelExC(const ExtendedLaunch* how, const void* function, void** arguments) {
  bool is_cooperative = false;
  for (unsigned at = 0; at < how->count; at++)
    is_cooperative |= how->attributes[at].id == 2 && how->attributes[at].value[0];
  return launch(function, how->configuration, arguments, is_cooperative);
}
API Error hipModuleLaunchKernel(const void* function, u32 gx, u32 gy, u32 gz, u32 x, u32 y, u32 z, u32 shared,
                                Stream* stream, void** arguments, void** extra) {
  return launch(function, {{gx, gy, gz}, {x, y, z}, shared, stream}, arguments, false, extra);
}
API Error hipModuleLaunchCooperativeKernel(const void* function, u32 gx, u32 gy, u32 gz, u32 x, u32 y, u32 z,
                                           u32 shared, Stream* stream, void** arguments) {
  return launch(function, {{gx, gy, gz}, {x, y, z}, shared, stream}, arguments, true);
}

API Error hipFuncGetAttributes(Attributes* result, const void* function) {
  const Kernel* kernel = kernel_for(function);
  if (!kernel) return fail(InvalidDeviceFunction);
  const u32 shared = kernel->descriptor->shared_bytes;
  const int version = 10 * gpu().generation, registers = kernel->facts[".vgpr_count"].number;
  return give(result, Attributes{version, 0, 0, kernel->descriptor->private_bytes, int(gpu().shared_memory - shared),
                                 most_threads(*kernel), registers, 0, version, shared});
}
API Error hipFuncGetAttribute(int* result, unsigned which, const void* function) {
  Attributes all;
  if (Error error = hipFuncGetAttributes(&all, function)) return error;
  const int values[] = {all.most_threads, int(all.shared_bytes), 0, int(all.local_bytes),    all.registers,
                        all.ptx_version,  all.binary_version,    0, all.most_dynamic_shared, 0};
  return which < std::size(values) ? give(result, values[which]) : fail(InvalidValue);
}
API Error hipFuncSetAttribute(const void* function, int which, int value) {
  Attributes all;
  return hipFuncGetAttributes(&all, function)
             ?: which == 8 && (value < 0 || value > all.most_dynamic_shared) ? fail(InvalidValue)
                                                                             : success;
}
API Error hipFuncSetCacheConfig(const void*, int) { return success; }
API Error hipFuncSetSharedMemConfig(const void*, int) { return success; }

API Error hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads, u64 shared) {
  const Kernel* kernel = kernel_for(function);
  if (!kernel) return fail(InvalidDeviceFunction);
  return threads > 0 ? give(blocks, threads > Gpu::most_threads ? 0 : blocks_per_compute_unit(*kernel, threads, shared))
                     : fail(InvalidValue);
}
API Error hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                u64 shared) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared);
}
API Error hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                             u64 shared) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared);
}
API Error hipOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* function, u64 shared, int limit) {
  const Kernel* kernel = kernel_for(function);
  if (!kernel) return fail(InvalidDeviceFunction);
  const int threads = limit > 0 ? std::min(limit, most_threads(*kernel)) : most_threads(*kernel);
  return give(block, threads) ?: give(grid, Gpu::compute_units * blocks_per_compute_unit(*kernel, threads, shared));
}
API Error hipModuleOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* function, u64 shared, int limit) {
  return hipOccupancyMaxPotentialBlockSize(grid, block, function, shared, limit);
}

PER_THREAD(hipLaunchKernel);
PER_THREAD(hipLaunchCooperativeKernel);

}  // namespace emulator
