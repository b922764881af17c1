// Barriers, pipelines and asynchronous copies. A copy is done at once, so only the waiting for other threads is left.
#pragma once
#include "cuda_atomic.h"

#include "shared/pipeline.inc"

namespace cuda {

template <size_t alignment>
struct aligned_size_t {
  static constexpr size_t align = alignment;
  size_t value;
  explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}
  constexpr operator size_t() const { return value; }
};

namespace details {
struct Nothing {
  constexpr void operator()() const {}
};
struct OneThread {
  static constexpr size_t size() { return 1; }
  static constexpr size_t thread_rank() { return 0; }
};
template <class Group>
__host__ __device__ void copy(const Group& group, void* to, const void* from, size_t bytes) {
  const size_t step = ((size_t)to | (size_t)from | bytes) % 4 ? 1 : 4;
  for (size_t at = group.thread_rank() * step; at < bytes; at += group.size() * step) {
    char* const target = (char*)to + at;
    const char* const source = (const char*)from + at;
    if (step == 1) {
      *target = *source;
    } else {
      __builtin_memcpy(__builtin_assume_aligned(target, 4), __builtin_assume_aligned(source, 4), 4);
    }
  }
}
}  // namespace details

template <thread_scope scope, class Completion = details::Nothing>
class barrier {
 public:
  typedef unsigned arrival_token;
  barrier() = default;
  __host__ __device__ barrier(ptrdiff_t count, Completion completion = {})
      : expected_(count), pending_(count), phase_(0), completion_(completion) {}
  __host__ __device__ friend void init(barrier* place, ptrdiff_t count, Completion completion = {}) {
    new (place) barrier(count, completion);
  }
  static constexpr ptrdiff_t max() { return 0x7fffffff; }

  __host__ __device__ arrival_token arrive(ptrdiff_t count = 1) {
    const unsigned phase = phase_.load(memory_order_relaxed);
    if (pending_.fetch_sub(count, memory_order_acq_rel) == count) {
      completion_();
      pending_.store(expected_.load(memory_order_relaxed), memory_order_relaxed);
      phase_.store(phase + 1, memory_order_release);
    }
    // The lanes of a wave run in step, so the last to arrive must be done before any begins to wait.
#ifdef __HIP_DEVICE_COMPILE__
    __builtin_amdgcn_wave_barrier();
#endif
    return phase;
  }
  __host__ __device__ void wait(arrival_token&& phase) const { phase_.wait(phase, memory_order_acquire); }
  __host__ __device__ void wait_parity(bool parity) const {
    while (phase_.load(memory_order_acquire) % 2 == parity) details::pause();
  }
  __host__ __device__ void arrive_and_wait() { wait(arrive()); }
  __host__ __device__ void arrive_and_drop() {
    expected_.fetch_sub(1, memory_order_relaxed);
    arrive();
  }

 private:
  atomic<int, scope> expected_, pending_;
  atomic<unsigned, scope> phase_;
  Completion completion_;
};
namespace std {
template <class Completion = details::Nothing>
using barrier = cuda::barrier<thread_scope_system, Completion>;
}

enum class pipeline_role { producer, consumer };
template <thread_scope scope>
struct pipeline_stage {
  barrier<scope> produced, consumed;
};
template <thread_scope scope, unsigned char count>
struct pipeline_shared_state {
  pipeline_stage<scope> stages[count];
  atomic<int, scope> producers;
};

// One of a single thread has no stages, and nothing to wait for.
template <thread_scope scope>
class pipeline {
 public:
  __host__ __device__ explicit pipeline(pipeline_stage<scope>* stages = nullptr, unsigned count = 1)
      : stages_(stages), count_(count) {}
  __host__ __device__ void producer_acquire() {
    if (stages_) stages_[head_ % count_].consumed.wait_parity(head_ / count_ % 2 == 0);
  }
  __host__ __device__ void producer_commit() {
    if (stages_) stages_[head_++ % count_].produced.arrive();
  }
  __host__ __device__ void consumer_wait() {
    if (stages_) stages_[tail_ % count_].produced.wait_parity(tail_ / count_ % 2);
  }
  __host__ __device__ void consumer_release() {
    if (stages_) stages_[tail_++ % count_].consumed.arrive();
  }

 private:
  pipeline_stage<scope>* stages_;
  unsigned count_, head_ = 0, tail_ = 0;
};

namespace details {
template <class Group, thread_scope scope, unsigned char count>
__host__ __device__ pipeline<scope> started(const Group& group, pipeline_shared_state<scope, count>* state,
                                            int producers, int consumers) {
  for (unsigned at = group.thread_rank(); at < count; at += group.size()) {
    init(&state->stages[at].produced, producers);
    init(&state->stages[at].consumed, consumers);
  }
  group.sync();
  return pipeline<scope>(state->stages, count);
}
}  // namespace details

__host__ __device__ inline pipeline<thread_scope_thread> make_pipeline() { return pipeline<thread_scope_thread>(); }
template <class Group, class State>
__host__ __device__ auto make_pipeline(const Group& group, State* state) {
  return details::started(group, state, group.size(), group.size());
}
template <class Group, class State>
__host__ __device__ auto make_pipeline(const Group& group, State* state, size_t producers) {
  return details::started(group, state, producers, group.size() - producers);
}
template <class Group, class State>
__host__ __device__ auto make_pipeline(const Group& group, State* state, pipeline_role role) {
  if (group.thread_rank() == 0) state->producers = 0;
  group.sync();
  state->producers += role == pipeline_role::producer;
  group.sync();
  return cuda::make_pipeline(group, state, size_t(state->producers.load()));
}
template <unsigned char prior>
__host__ __device__ void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}
template <thread_scope scope>
__host__ __device__ void pipeline_producer_commit(pipeline<thread_scope_thread>&, barrier<scope>&) {}

template <class Waiter>
__host__ __device__ void memcpy_async(void* to, const void* from, size_t bytes, Waiter&) {
  details::copy(details::OneThread(), to, from, bytes);
}
template <class Group, class Waiter>
__host__ __device__ void memcpy_async(const Group& group, void* to, const void* from, size_t bytes, Waiter&) {
  details::copy(group, to, from, bytes);
}

}  // namespace cuda
