// Barriers that count votes. HIP's own expect every thread of the block, and CUDA's leave out those that have returned.
#pragma once

// Any thread may be the only one that is left, so none has a special part.
__device__ inline int __syncthreads_count(int vote) {
  __shared__ int total;
  total = 0;
  __syncthreads();
  const unsigned long long voters = portfix_hip___ballot(vote != 0);
  if (voters && __lane_id() == __builtin_ctzll(voters))
    __hip_atomic_fetch_add(&total, __builtin_popcountll(voters), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  __syncthreads();
  const int count = total;
  __syncthreads();  // The next call clears it.
  return count;
}

__device__ inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
__device__ inline int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
