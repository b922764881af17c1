// Allocating memory, and asking about it.
#include "api.h"

namespace emulator {
namespace {

Error allocate_as(Kind kind, void** result, u64 size, unsigned flags = 0) {
  if (!result) return fail(InvalidValue);
  *result = size ? allocate(size, kind, flags, size < 4096 ? 256 : 4096) : nullptr;
  return *result || !size ? success : fail(OutOfMemory);
}

Error release_if(void* start, std::initializer_list<Kind> kinds, Error otherwise = InvalidValue) {
  std::lock_guard guard(device_lock());
  const auto found = allocation_at(start);
  for (Kind kind : kinds)
    if (found && found->start == u64(start) && found->kind == kind) return release(start), success;
  return start ? fail(otherwise) : success;
}

struct PointerAttributes {
  int type, device;
  const void *device_pointer, *host_pointer;
  int is_managed;
  unsigned flags;
};

char default_pool;

}  // namespace

API Error hipMalloc(void** result, u64 size) { return allocate_as(Kind::device, result, size); }
API Error hipExtMallocWithFlags(void** result, u64 size, unsigned flags) {
  return allocate_as(Kind::device, result, size, flags);
}
API Error hipMallocManaged(void** result, u64 size, unsigned flags) {
  return allocate_as(Kind::managed, result, size, flags);
}
API Error hipHostMalloc(void** result, u64 size, unsigned flags) {
  return allocate_as(Kind::pinned, result, size, flags);
}
API Error hipHostAlloc(void** result, u64 size, unsigned flags) { return hipHostMalloc(result, size, flags); }
API Error hipMallocHost(void** result, u64 size) { return hipHostMalloc(result, size, 0); }
API Error hipMemAllocHost(void** result, u64 size) { return hipHostMalloc(result, size, 0); }

API Error hipMallocPitch(void** result, u64* pitch, u64 width, u64 height) {
  if (height && width > Gpu::memory / height) return fail(OutOfMemory);
  return give(pitch, rounded_up(width, 256)) ?: hipMalloc(result, *pitch * height);
}
API Error hipMemAllocPitch(void** result, u64* pitch, u64 width, u64 height, unsigned) {
  return hipMallocPitch(result, pitch, width, height);
}
API Error hipMalloc3D(PitchedPointer* result, Extent extent) {
  return give(result, PitchedPointer{nullptr, 0, extent.x, extent.y})
             ?: hipMallocPitch(reinterpret_cast<void**>(&result->start), &result->pitch, extent.x, extent.y * extent.z);
}

API Error hipFree(void* start) { return release_if(start, {Kind::device, Kind::managed, Kind::pinned}); }
API Error hipHostFree(void* start) { return release_if(start, {Kind::pinned, Kind::managed}); }
API Error hipFreeHost(void* start) { return hipHostFree(start); }

API Error hipMallocAsync(void** result, u64 size, Stream*) { return hipMalloc(result, size); }
API Error hipMallocFromPoolAsync(void** result, u64 size, void*, Stream*) { return hipMalloc(result, size); }
API Error hipStreamIsCapturing(Stream*, int*);
API Error hipFreeAsync(void* start, Stream* stream) {
  int is_captured;  // Then the graph needs the memory each time that it runs.
  return hipStreamIsCapturing(stream, &is_captured) ?: is_captured ? success : hipFree(start);
}
API Error hipDeviceGetDefaultMemPool(void** pool, int) { return give(pool, &default_pool); }
API Error hipDeviceGetMemPool(void** pool, int) { return give(pool, &default_pool); }
API Error hipMemPoolSetAttribute(void*, int, void*) { return success; }
API Error hipMemPoolTrimTo(void*, u64) { return success; }

API Error hipHostRegister(void* start, u64 size, unsigned flags) {
  if (!start || !size) return fail(InvalidValue);
  if (allocation_at(start)) return fail(HostMemoryAlreadyRegistered);
  return adopt({u64(start), size, Kind::registered, flags}), success;
}
API Error hipHostUnregister(void* start) { return release_if(start, {Kind::registered}, HostMemoryNotRegistered); }
API Error hipHostGetDevicePointer(void** result, void* host, unsigned) {
  return allocation_at(host) ? give(result, host) : fail(InvalidValue);
}
API Error hipHostGetFlags(unsigned* flags, void* host) {
  return allocation_at(host) ? give(flags, allocation_at(host)->flags) : fail(InvalidValue);
}

API Error hipMemGetInfo(u64* free, u64* total) {
  return give(free, Gpu::memory - allocated_bytes()) ?: give(total, Gpu::memory);
}
API Error hipMemGetAddressRange(u64* start, u64* size, void* address) {
  const auto found = allocation_at(address);
  if (found && start) *start = found->start;
  if (found && size) *size = found->size;
  return found ? success : fail(NotFound);
}
API Error hipPointerGetAttributes(PointerAttributes* result, const void* address) {
  const auto found = allocation_at(address);
  if (!found) return give(result, PointerAttributes{0, -2, nullptr, address, 0, 0});
  const bool is_managed = found->kind == Kind::managed,
             is_host = found->kind == Kind::pinned || found->kind == Kind::registered;
  int memory_type = is_host ? 1 : 2;
  if (is_managed) memory_type = 3;
  const auto on_host = is_managed || is_host ? address : nullptr;
  return give(result, PointerAttributes{memory_type, 0, address, on_host, is_managed, found->flags});
}

// All memory is in one place.
API Error hipMemPrefetchAsync(const void*, u64, int, Stream*) { return success; }
API Error hipMemAdvise(const void*, u64, int, int) { return success; }
API Error hipStreamAttachMemAsync(Stream*, void*, u64, unsigned) { return success; }

struct ChannelFormat {
  int x, y, z, w, kind;
};
API ChannelFormat hipCreateChannelDesc(int x, int y, int z, int w, int kind) { return {x, y, z, w, kind}; }

}  // namespace emulator
