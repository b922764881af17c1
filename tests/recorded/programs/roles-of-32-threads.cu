// build: nvcc -arch=sm_80 roles-of-32-threads.cu -o prog
// refused for gfx942: two warps wait for one another here
// Single warps wait for one another: at a cuda::barrier, in a pipeline, for a lock, and behind lambdas.
#include <cooperative_groups.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "arrays.h"

constexpr int role = 32;  // The threads on each side.
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ void produce(Barrier& empty, Barrier& full, int* box) {
  for (int round = 0; round < 3; round++) {
    empty.arrive_and_wait();
    box[threadIdx.x] = 100 * round + threadIdx.x;
    (void)full.arrive();
  }
}

__device__ void consume(Barrier& empty, Barrier& full, const int* box, int* out) {
  for (int round = 0; round < 3; round++) {
    (void)empty.arrive();
    full.arrive_and_wait();
    out[threadIdx.x - role] += box[threadIdx.x - role];
  }
}

__global__ void with_barriers(int* out) {
  __shared__ Barrier barriers[2];
  __shared__ int box[role];
  if (threadIdx.x < 2) init(barriers + threadIdx.x, 2 * role);
  __syncthreads();
  if (threadIdx.x < role)
    produce(barriers[0], barriers[1], box);
  else
    consume(barriers[0], barriers[1], box, out);
}

__global__ void with_a_pipeline(const int* in, int* out) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int boxes[2][role];
  auto block = cooperative_groups::this_thread_block();
  const bool produces = block.thread_rank() < role;
  auto pipeline = cuda::make_pipeline(block, &state, size_t(role));
  const int own = threadIdx.x % role;
  if (produces) {
    for (int round = 0; round < 4; round++) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&boxes[round % 2][own], in + round * role + own, sizeof(int), pipeline);
      pipeline.producer_commit();
    }
  } else {
    for (int round = 0; round < 4; round++) {
      pipeline.consumer_wait();
      out[own] += boxes[round % 2][own];
      pipeline.consumer_release();
    }
  }
}

struct Mutex {
  int state;
  __device__ void lock() {
    while (atomicCAS(&state, 0, 1) != 0) {
    }
    __threadfence();
  }
  __device__ void unlock() {
    __threadfence();
    atomicExch(&state, 0);
  }
};

__global__ void with_a_lock(Mutex* mutex, volatile int* total) {
  if (threadIdx.x % role != 0) return;
  mutex->lock();
  *total = *total + threadIdx.x + 1;
  mutex->unlock();
}

template <class Work>
__device__ void in_step(Work work) {
  work();
  __syncthreads();
}

__global__ void with_lambdas(int* out) {
  __shared__ int box[role];
  const int own = threadIdx.x % role;
  switch (threadIdx.x / role) {
    case 0:
      in_step([&] { box[own] = 7 * own; });
      break;
    default:
      in_step([] {});
      out[own] = box[own];
  }
}

int main() {
  std::vector<int> numbers(4 * role);
  for (int at = 0; at < 4 * role; at++) numbers[at] = at;
  int* out = zeros<int>(4 * role);
  with_barriers<<<1, 2 * role>>>(out);
  show("barriers", out, role, 9);
  with_a_pipeline<<<1, 2 * role>>>(up(numbers), out + role);
  show("pipeline", out + role, role, 9);
  with_a_lock<<<3, 4 * role>>>(zeros<Mutex>(1), out + 2 * role);
  show("lock", out + 2 * role, 1);
  with_lambdas<<<1, 2 * role>>>(out + 3 * role);
  show("lambdas", out + 3 * role, role, 9);
}
