// What the functions of HIP's API share. Work is done at once, in the order of the calls, unless a stream captures it.
#pragma once
#include <functional>
#include <mutex>

#include "../dispatch/launch.h"
#include "../gpu.h"

// portfix finds the functions that are emulated by this word. Every other one stops the run.
#define API extern "C" __attribute__((visibility("default")))

namespace emulator {

using Error = int;
enum : Error {
  success = 0,
#define ERROR(name, code, ...) name = code,
#include "errors.inc"
#undef ERROR
};

// Remembers an error for hipGetLastError.
Error fail(Error error);

template <class T, class Value>
Error give(T* result, Value value) {
  return result ? (*result = value, success) : fail(InvalidValue);
}

// Held while the GPU works, and while the runtime's tables change.
std::recursive_mutex& device_lock();

using Work = std::function<void()>;
struct Stream;
Error submit(Stream* stream, Work work);

// HIP's `NAME_spt` is `NAME`, with the thread's own stream in the place of stream 0.
inline Stream* with_own_default(Stream* stream) { return stream ? stream : reinterpret_cast<Stream*>(2); }
template <class T>
T with_own_default(T other) {
  return other;
}

template <auto function>
struct PerThread;
template <class Result, class... Given, Result (*function)(Given...)>
struct PerThread<function> {
  static Result call(Given... given) { return function(with_own_default(given)...); }
};

// A function that takes no stream needs none of these: portfix links its `_spt` name to itself.
#define PER_THREAD(name)                                                                          \
  extern "C" void* find_##name##_spt() { return reinterpret_cast<void*>(PerThread<name>::call); } \
  API void name##_spt() __attribute__((ifunc("find_" #name "_spt")))

struct Node {
  Work work;
  std::vector<Node*> after;
};

struct Graph {
  std::vector<std::unique_ptr<Node>> nodes;

  Node* add(Work work, std::vector<Node*> after) { return nodes.emplace_back(new Node{work, after}).get(); }
};

// These check their arguments, and give the work to do.
Error prepare_launch(Work& work, const Kernel* kernel, Dim3 grid, Dim3 block, void** arguments, u64 shared,
                     void** extra = nullptr);
Error prepare_copy(Work& work, void* to, u64 to_pitch, const void* from, u64 from_pitch, u64 width, u64 height,
                   int kind);
Error prepare_fill(Work& work, void* to, u64 pitch, u32 value, u64 value_size, u64 width, u64 height);

// Both take the address that stands for it in the host's code. A kernel may also be given as itself.
const Kernel* kernel_for(const void* function);
std::optional<Allocation> variable_for(const void* symbol);

// Gives the program's device variables their first values.
void restore_variables();

struct PitchedPointer {
  u8* start;
  u64 pitch, width, height;
};

struct Extent {
  u64 x, y, z;
};

struct Copy3D {
  void* from_array;
  Extent from_place;
  PitchedPointer from;
  void* to_array;
  Extent to_place;
  PitchedPointer to;
  Extent extent;
  int kind;
};

Error prepare_copy(Work& work, const Copy3D* copy);

}  // namespace emulator
