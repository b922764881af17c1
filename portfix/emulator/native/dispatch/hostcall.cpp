// The layout of the buffer is the one that ROCm's device library expects.
#include "hostcall.h"

#include <map>
#include <mutex>

#include "../isa/wave.h"

namespace emulator {
namespace {

constexpr u64 packet_count = 1024;  // more than there are waves on the GPU

struct Buffer {
  struct Header {
    u64 next, active_lanes;
    u32 service, is_waiting;
  };
  using Payload = u64[64][8];

  Header* header_table = headers;
  Payload* payload_table = payloads;
  u64* doorbell = signal;
  // The lower bits of each are an index. The upper ones change at each use.
  u64 free_stack = packet_count - 1, ready_stack = 0;
  u64 index_mask = packet_count - 1;

  u64 signal[8];
  Header headers[packet_count];
  Payload payloads[packet_count];
};

Buffer& buffer() {
  static Buffer* only = [] {
    auto* made = new (allocate(sizeof(Buffer), Kind::internal)) Buffer;
    for (u64 index = 1; index < packet_count; index++) made->headers[index].next = index - 1;
    return made;
  }();
  return *only;
}

// A message comes in pieces of up to seven words, each behind a word that describes it.
void receive_text(u64* slot) {
  static auto& unfinished = *new std::map<u64, std::vector<u64>>;
  static u64 last_id = 0;
  const bool begins = slot[0] & 1, ends = slot[0] & 2;
  const u64 id = begins ? ++last_id : slot[0] >> 8;
  unfinished[id].insert(unfinished[id].end(), slot + 1, slot + 1 + (slot[0] >> 5 & 7));
  slot[0] = ends ? print_message(unfinished.extract(id).mapped()) : id << 8;
}

void serve(u32 service, u64* slot) {
  constexpr u32 printing = 2, heap_memory = 3;
  if (service == printing)
    receive_text(slot);
  else if (service != heap_memory)
    stop("a kernel asks the host for service " + std::to_string(service) + ", which is not emulated");
  else if (!slot[0])
    slot[0] = u64(allocate(slot[1], Kind::device, 0, 2 << 20));
  else if (const auto given = allocation_at(reinterpret_cast<void*>(slot[0])); given && given->start == slot[0])
    release(reinterpret_cast<void*>(slot[0]));
  else
    stop("a kernel frees " + hex(slot[0]) + ", which was not allocated");
}

}  // namespace

u64 hostcall_buffer() { return u64(&buffer()); }

u64 device_heap() {
  static const u8* heap = allocate(128 << 10, Kind::internal);
  return u64(heap);
}

bool serve_hostcalls() {
  static std::mutex serving;
  if (!__atomic_load_n(&buffer().ready_stack, __ATOMIC_ACQUIRE)) return false;
  std::lock_guard guard(serving);
  for (u64 ready = __atomic_exchange_n(&buffer().ready_stack, 0, __ATOMIC_ACQ_REL); ready;) {
    const u64 index = ready & buffer().index_mask;
    Buffer::Header& header = buffer().headers[index];
    ready = header.next;
    for_each_lane(header.active_lanes, [&](int lane) { serve(header.service, buffer().payloads[index][lane]); });
    __atomic_store_n(&header.is_waiting, 0, __ATOMIC_RELEASE);
  }
  return true;
}

}  // namespace emulator
