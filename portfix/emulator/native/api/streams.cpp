// Streams, events, and the capture of a stream's work into a graph.
#include <chrono>
#include <utility>

#include "api.h"

namespace emulator {

struct Stream {
  unsigned flags;
  int priority;
  // The streams and events that take part in one capture share this. It is null once the capture has ended.
  std::shared_ptr<Graph*> capture;

  Graph* graph() const { return capture ? *capture : nullptr; }
};

namespace {

struct Event {
  bool is_timed;
  std::optional<std::chrono::steady_clock::time_point> time;
  std::shared_ptr<Graph*> capture;
};

// 0, 1 and 2 stand for the default streams.
Stream& stream_of(Stream* handle) {
  static thread_local Stream defaults[3];
  return u64(handle) < 3 ? defaults[u64(handle)] : *handle;
}

}  // namespace

Error submit(Stream* stream, Work work) {
  std::lock_guard guard(device_lock());
  Graph* graph = stream_of(stream).graph();
  if (!graph)
    work();
  else
    graph->add(work, graph->nodes.empty() ? std::vector<Node*>{} : std::vector{graph->nodes.back().get()});
  return success;
}

API Error hipStreamCreateWithPriority(Stream** result, unsigned flags, int priority) {
  return flags > 1 ? fail(InvalidValue) : give(result, new Stream{flags, priority, {}});
}
API Error hipStreamCreateWithFlags(Stream** result, unsigned flags) {
  return hipStreamCreateWithPriority(result, flags, 0);
}
API Error hipStreamCreate(Stream** result) { return hipStreamCreateWithFlags(result, 0); }
API Error hipStreamDestroy(Stream* stream) { return u64(stream) < 3 ? fail(InvalidHandle) : (delete stream, success); }
API Error hipStreamGetFlags(Stream* stream, unsigned* flags) { return give(flags, stream_of(stream).flags); }
API Error hipStreamGetPriority(Stream* stream, int* priority) { return give(priority, stream_of(stream).priority); }
API Error hipStreamGetDevice(Stream*, int* device) { return give(device, 0); }
API int hipGetStreamDeviceId(Stream*) { return 0; }
API Error hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 1;
  if (greatest) *greatest = -1;
  return success;
}
API Error hipStreamSynchronize(Stream* stream) {
  return stream_of(stream).graph() ? fail(StreamCaptureUnsupported) : submit(stream, [] {});
}
API Error hipStreamQuery(Stream* stream) { return hipStreamSynchronize(stream); }
API Error hipLaunchHostFunc(Stream* stream, void (*function)(void*), void* data) {
  return submit(stream, [=] { function(data); });
}
API Error hipStreamAddCallback(Stream* stream, void (*function)(Stream*, Error, void*), void* data, unsigned) {
  return submit(stream, [=] { function(stream, success, data); });
}

API Error hipEventCreateWithFlags(Event** result, unsigned flags) {
  return give(result, new Event{!(flags & 2), {}, {}});
}
API Error hipEventCreate(Event** result) { return hipEventCreateWithFlags(result, 0); }
API Error hipEventDestroy(Event* event) { return event ? (delete event, success) : fail(InvalidHandle); }
API Error hipEventSynchronize(Event* event) { return event ? success : fail(InvalidHandle); }
API Error hipEventQuery(Event* event) { return hipEventSynchronize(event); }
API Error hipEventRecord(Event* event, Stream* stream) {
  if (!event) return fail(InvalidHandle);
  event->capture = stream_of(stream).capture;
  event->time = std::chrono::steady_clock::now();
  return success;
}
API Error hipEventRecordWithFlags(Event* event, Stream* stream, unsigned) { return hipEventRecord(event, stream); }
API Error hipEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  if (!start || !end || !start->time || !end->time || !start->is_timed || !end->is_timed) return fail(InvalidHandle);
  return give(milliseconds, std::chrono::duration<float, std::milli>(*end->time - *start->time).count());
}
API Error hipStreamWaitEvent(Stream* stream, Event* event, unsigned) {
  if (event && event->capture && *event->capture) stream_of(stream).capture = event->capture;
  return hipEventSynchronize(event);
}

API Error hipStreamBeginCapture(Stream* stream, int) {
  if (!stream) return fail(StreamCaptureUnsupported);
  return stream_of(stream).graph() ? fail(IllegalState)
                                   : give(&stream_of(stream).capture, std::make_shared<Graph*>(new Graph));
}
API Error hipStreamEndCapture(Stream* stream, Graph** result) {
  if (!stream_of(stream).graph()) return fail(IllegalState);
  return give(result, std::exchange(*stream_of(stream).capture, nullptr));
}
API Error hipStreamIsCapturing(Stream* stream, int* status) {
  return give(status, stream_of(stream).graph() != nullptr);
}
API Error hipStreamGetCaptureInfo(Stream* stream, int* status, u64* id) {
  if (id) *id = u64(stream_of(stream).graph());
  return hipStreamIsCapturing(stream, status);
}
API Error hipThreadExchangeStreamCaptureMode(int*) { return success; }

PER_THREAD(hipEventRecord);
PER_THREAD(hipLaunchHostFunc);
PER_THREAD(hipStreamAddCallback);
PER_THREAD(hipStreamBeginCapture);
PER_THREAD(hipStreamEndCapture);
PER_THREAD(hipStreamGetCaptureInfo);
PER_THREAD(hipStreamGetFlags);
PER_THREAD(hipStreamGetPriority);
PER_THREAD(hipStreamIsCapturing);
PER_THREAD(hipStreamQuery);
PER_THREAD(hipStreamSynchronize);
PER_THREAD(hipStreamWaitEvent);

}  // namespace emulator
