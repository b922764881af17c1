
// A barrier for some of the block's warps. Its state counts the threads that have arrived, and above 2048 the rounds.
__device__ __forceinline__ unsigned long long* barrier_state(unsigned number) {
  __shared__ unsigned long long barriers[16];
  return barriers + number % 16;
}

// Nothing clears shared memory when a block starts, so a checksum tells a state from garbage. One that an earlier block
// left has no arrivals.
__device__ __forceinline__ unsigned long long with_checksum(unsigned state) {
  const unsigned long long checksum = (state ^ 0x6b43a9b5) * 0x9e3779b1;
  return (checksum << 32) | state;
}

// Counts a warp in, and says in which round.
__device__ __forceinline__ unsigned arrive_at(unsigned long long* barrier, unsigned threads) {
  constexpr int order = __ATOMIC_RELAXED;
  constexpr int scope = __HIP_MEMORY_SCOPE_WORKGROUP;
  unsigned long long seen = 0;
  while (true) {
    const unsigned state = seen == with_checksum(seen) ? seen : 0;
    const bool is_last = state % 2048 + 32 >= threads;
    const unsigned next = is_last ? (state | 2047) + 1 : state + 32;
    if (__hip_atomic_compare_exchange_weak(barrier, &seen, with_checksum(next), order, order, scope))
      return state / 2048;
  }
}

__device__ __forceinline__ unsigned round_of(unsigned long long* barrier) {
  return unsigned(__hip_atomic_load(barrier, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP)) / 2048;
}

PORTFIX_INSTRUCTION void bar_count(F, Register number, Register threads) {
  unsigned long long* const barrier = barrier_state(number);
  const bool leads = wave_lane() % 32 == 0;
  unsigned own_round = 0;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  if (leads) own_round = arrive_at(barrier, threads);
  __builtin_amdgcn_wave_barrier();
  while (PORTFIX_HAS(sync) && leads && round_of(barrier) == own_round) __builtin_amdgcn_s_sleep(1);
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

PORTFIX_INSTRUCTION Register bar_red(F, Register vote) {
  if (PORTFIX_HAS(popc)) return __syncthreads_count(vote.bits);
  if (PORTFIX_HAS(and)) return __syncthreads_and(vote.bits);
  return __syncthreads_or(vote.bits);
}

// One step is up to 128 cycles, which is about 64 ns.
PORTFIX_INSTRUCTION void nanosleep_(F, Register time) {
  const unsigned nanoseconds = kept_between<unsigned>(time, 0, 1000000);
  for (unsigned steps = nanoseconds / 64; steps; --steps) __builtin_amdgcn_s_sleep(2);
}
