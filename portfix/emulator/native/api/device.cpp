// The one device, its properties and its context.
#include <array>

#include "api.h"

namespace emulator {
namespace {

struct Property {
  const char* name;
  int attribute;           // its number in hipDeviceAttribute_t
  int offset, old_offset;  // in hipDeviceProp_t from ROCm 6 on, and before
  int size;
  u64 value;
};

// -1 stands where HIP has no such attribute or member. What is not listed is 0.
std::vector<Property> properties() {
  const u64 shared = gpu().shared_memory, most = 0x7fffffff, major = gpu().generation;
  const u64 minor = gpu().name[gpu().name.size() - 2] - '0';
  return {
      {"totalGlobalMem", 84, 288, 256, 8, Gpu::memory},
      {"sharedMemPerBlock", 74, 296, 264, 8, shared},
      {"regsPerBlock", 71, 304, 272, 4, 65536},
      {"warpSize", 87, 308, 276, 4, u64(gpu().lanes)},
      {"memPitch", 58, 312, 712, 8, most},
      {"maxThreadsPerBlock", 56, 320, 280, 4, Gpu::most_threads},
      {"maxThreadsDim[0]", 26, 324, 284, 4, Gpu::most_threads},
      {"maxThreadsDim[1]", 27, 328, 288, 4, Gpu::most_threads},
      {"maxThreadsDim[2]", 28, 332, 292, 4, Gpu::most_threads},
      {"maxGridSize[0]", 29, 336, 296, 4, most},
      {"maxGridSize[1]", 30, 340, 300, 4, 65536},
      {"maxGridSize[2]", 31, 344, 304, 4, 65536},
      {"clockRate", 5, 348, 308, 4, 100000},
      {"totalConstMem", 83, 352, 320, 8, most},
      {"major", 23, 360, 328, 4, major},
      {"minor", 61, 364, 332, 4, minor},
      {"textureAlignment", 81, 368, 720, 8, 256},
      {"texturePitchAlignment", 82, 376, 728, 8, 256},
      {"deviceOverlap", 12, 384, -1, 4, 1},
      {"multiProcessorCount", 63, 388, 336, 4, Gpu::compute_units},
      {"canMapHostMemory", 3, 400, 388, 4, 1},
      {"asyncEngineCount", 2, 600, -1, 4, 1},
      {"unifiedAddressing", 85, 604, -1, 4, 1},
      {"memoryClockRate", 60, 608, 312, 4, 1000000},
      {"memoryBusWidth", 59, 612, 316, 4, 64},
      {"l2CacheSize", 19, 616, 340, 4, 4 << 20},
      {"maxThreadsPerMultiProcessor", 57, 624, 344, 4, Gpu::threads_per_unit},
      {"streamPrioritiesSupported", 78, 628, -1, 4, 1},
      {"sharedMemPerMultiprocessor", 76, 640, -1, 8, shared},
      {"regsPerMultiprocessor", 72, 648, -1, 4, 65536},
      {"managedMemory", 24, 652, 772, 4, 1},
      {"hostNativeAtomicSupported", 15, 664, -1, 4, 1},
      {"concurrentManagedAccess", 9, 676, 780, 4, 1},
      {"canUseHostPointerForRegisteredMem", 4, 684, -1, 4, 1},
      {"cooperativeLaunch", 10, 688, 656, 4, 1},
      {"sharedMemPerBlockOptin", 75, 696, -1, 8, shared},
      {"maxBlocksPerMultiProcessor", 25, 712, -1, 4, 32},
      {"hostRegisterSupported", 90, 728, -1, 4, 1},
      {"memoryPoolsSupported", 88, 744, -1, 4, 1},
      {"maxSharedMemoryPerMultiProcessor", 10002, 1416, 376, 8, shared},
      {"clockInstructionRate", 10000, 1424, 352, 4, 100000},
      {"arch", -1, 1428, 356, 4, 0xb7df},  // atomics, doubles, warp functions and the like
      {"physicalMultiProcessorCount", 10015, -1, -1, 4, Gpu::compute_units},
      {"wallClockRate", 10017, -1, -1, 4, 100000},
      {"numberOfXccs", 10018, -1, -1, 4, 1},
  };
}

std::string device_name() { return "portfix emulator (" + gpu().name + ")"; }
Error known(int device) { return device == 0 ? success : fail(InvalidDevice); }

Error describe(char* result, int device, bool is_old) {
  if (!result) return fail(InvalidValue);
  memset(result, 0, is_old ? 792 : 1472);
  strcpy(result, device_name().c_str());
  strcpy(result + (is_old ? 396 : 1160), gpu().name.c_str());
  for (const Property& property : properties())
    if (const int offset = is_old ? property.old_offset : property.offset; offset >= 0)
      memcpy(result + offset, &property.value, property.size);
  return known(device);
}

char context;
unsigned device_flags;
constexpr std::array<u64, 3> first_limits = {1024, 1 << 20, 8 << 20};  // the stack, printf's buffer and the heap
std::array<u64, 3> limits = first_limits;

}  // namespace

std::recursive_mutex& device_lock() {
  static auto* lock = new std::recursive_mutex;
  return *lock;
}

API Error hipGetDevicePropertiesR0600(char* result, int device) { return describe(result, device, false); }
API Error hipGetDevicePropertiesR0000(char* result, int device) { return describe(result, device, true); }
API Error hipGetDeviceProperties(char* result, int device) { return describe(result, device, true); }

API Error hipDeviceGetAttribute(int* result, int attribute, int device) {
  if (known(device)) return InvalidDevice;
  if (attribute < 0) return fail(InvalidValue);
  for (const Property& property : properties())
    if (property.attribute == attribute) return give(result, std::min<u64>(property.value, 0x7fffffff));
  return give(result, 0);
}

API Error hipDeviceGetName(char* name, int size, int device) {
  return snprintf(name, size, "%s", device_name().c_str()), known(device);
}
API Error hipDeviceComputeCapability(int* major, int* minor, int device) {
  return hipDeviceGetAttribute(major, 23, device) ?: hipDeviceGetAttribute(minor, 61, device);
}
API Error hipDeviceTotalMem(u64* bytes, int device) { return known(device) ?: give(bytes, Gpu::memory); }
API Error hipDeviceGetPCIBusId(char* text, int size, int device) {
  return snprintf(text, size, "0000:00:00.0"), known(device);
}
API Error hipDeviceGetUuid(char* uuid, int device) { return memset(uuid, 0, 16), known(device); }
API Error hipRuntimeGetVersion(int* version) { return give(version, 70200000); }
API Error hipDriverGetVersion(int* version) { return hipRuntimeGetVersion(version); }

API Error hipInit(unsigned) { return success; }
API Error hipGetDeviceCount(int* count) { return give(count, 1); }
API Error hipGetDevice(int* device) { return give(device, 0); }
API Error hipSetDevice(int device) { return known(device); }
API Error hipDeviceGet(int* device, int ordinal) { return known(ordinal) ?: give(device, 0); }
API Error hipChooseDeviceR0600(int* device, const void*) { return give(device, 0); }
API Error hipDeviceCanAccessPeer(int* can, int device, int peer) {
  return known(device) ?: known(peer) ?: give(can, 0);
}
API Error hipDeviceEnablePeerAccess(int, unsigned) { return fail(InvalidDevice); }
API Error hipSetDeviceFlags(unsigned flags) { return give(&device_flags, flags); }
API Error hipGetDeviceFlags(unsigned* flags) { return give(flags, device_flags); }
API Error hipDeviceSynchronize() {
  return submit(nullptr, [] {});
}
API Error hipDeviceReset() {
  restore_variables();
  limits = first_limits;
  device_flags = 0;
  return success;
}

API Error hipDeviceGetLimit(u64* value, unsigned which) {
  return which < std::size(limits) ? give(value, limits[which]) : fail(UnsupportedLimit);
}
API Error hipDeviceSetLimit(unsigned which, u64 value) {
  if (which == 0 && value > 128 << 10) return fail(InvalidValue);
  if (which == 0) dynamic_stack_bytes = std::max(dynamic_stack_bytes, value);
  return which < std::size(limits) ? give(&limits[which], value) : fail(UnsupportedLimit);
}

// These are only hints.
API Error hipDeviceSetCacheConfig(int) { return success; }
API Error hipDeviceGetCacheConfig(int* config) { return give(config, 0); }
API Error hipDeviceSetSharedMemConfig(int) { return success; }
API Error hipDeviceGetSharedMemConfig(int* config) { return give(config, 1); }
API Error hipProfilerStart() { return success; }
API Error hipProfilerStop() { return success; }

API Error hipCtxCreate(void** result, unsigned, int device) { return known(device) ?: give(result, &context); }
API Error hipCtxGetCurrent(void** result) { return give(result, &context); }
API Error hipCtxPopCurrent(void** result) { return result ? hipCtxGetCurrent(result) : success; }
API Error hipCtxPushCurrent(void*) { return success; }
API Error hipCtxSetCurrent(void*) { return success; }
API Error hipCtxDestroy(void*) { return success; }
API Error hipCtxGetDevice(int* device) { return give(device, 0); }
API Error hipCtxSynchronize() { return hipDeviceSynchronize(); }
API Error hipDevicePrimaryCtxRetain(void** result, int device) { return hipCtxCreate(result, 0, device); }
API Error hipDevicePrimaryCtxRelease(int device) { return known(device); }

}  // namespace emulator
