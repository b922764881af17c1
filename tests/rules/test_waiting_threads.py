"""Threads that wait for one another are refused for just the GPUs on which they share a wave."""

import re

import pytest
from portfix_codemods.warp.spin_within_wave import SpinWithinWave
from portfix_codemods.warp.sync_across_branches import SyncAcrossBranches

from portfix import testing

RULES = (SyncAcrossBranches, SpinWithinWave)
HEADER = """
#define SYNC() __syncthreads()
#define FULL 0xffffffff
#define WARP (threadIdx.x >> 5)
#define IS_LANE(k) (threadIdx.x % 32 == (k))
namespace cg = cooperative_groups;
template <class T> __device__ T sum(T v, unsigned mask = 0) {
  for (int s = 16; s; s /= 2) v += __shfl_xor_sync(FULL, v, s);
  return v;
}
__device__ int first_of(unsigned mask, int v) { return __shfl_sync(mask, v, __ffs(mask) - 1); }
__device__ int among_active(int v) { unsigned mask = __activemask(); return first_of(mask, v); }
__device__ int warp_index() { return __shfl_sync(FULL, threadIdx.x / 32, 0); }
__device__ void meet(int id, int threads) { asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(threads)); }
__device__ void by_role(bool loads) { if (loads) { SYNC(); } else { SYNC(); } }
template <class F, class G> __device__ void either(bool first, F f, G g) { if (first) f(); else g(); }
__device__ void only_first() { if (WARP != 0) return; __syncthreads(); }
__device__ void only_others() { if (WARP == 0) return; __syncthreads(); }
struct Stage { __device__ void load() { __syncthreads(); } __device__ void use(); };
__device__ void Stage::use() { __syncthreads(); }
struct Step { __device__ void operator()() { __syncthreads(); } };
template <class F> __device__ void once(F f) { f(); }
template <class F> __device__ void twice(F f) { once(f); once(f); }
template <class F, class G> __device__ void either_twice(bool first, F f, G g) { if (first) twice(f); else twice(g); }
__device__ void step_twice() { twice(Step()); }
__device__ int role() { if (WARP == 0) return 1; return 2; }
struct Position { int warp, lane; };
struct Actor { int part; __device__ Actor(int given) : part(given) {} };
struct Held {
  int* word;
  __device__ Held(int* given) : word(given) { while (atomicCAS(word, 0, 1)) {} }
  __device__ ~Held() { atomicExch(word, 0); }
};
__device__ void lock(int* m) { while (atomicCAS(m, 0, 1) != 0) {} }
__device__ void unlock(int* m) { atomicExch(m, 0); }
struct Mutex {
  int state;
  __device__ void take() { for (;;) { if (atomicExch(&state, 1) == 0) break; __nanosleep(8); } }
  __device__ void give() { atomicExch(&state, 0); }
};
"""
KERNEL = """#include "parts.cuh"
__global__ void k(int* p, int n, Mutex* mutex, volatile int* ready) {
  __shared__ volatile int box[128];
  __shared__ cuda::barrier<cuda::thread_scope_block> full, empty;
  __shared__ cuda::atomic<int, cuda::thread_scope_block> flag;
  auto block = cg::this_thread_block();
  auto tile = cg::tiled_partition<16>(block);
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  BODY
}
"""
BOTH_ARMS = "__syncthreads(); else __syncthreads();"
FETCH = "if (t % 32 == 0) { job = atomicAdd(p, 1); box[t / 32] = job; }"

ON_EVERY_GPU = [
    "if (t & 1) { box[t] = 1; __syncwarp(); } else { __syncwarp(); p[t] = box[t + 1]; }",
    "if (p[t]) n = __any_sync(~0u, n); else n = __any_sync(0xffffffff, 0);",
    "if (i < n) n = __shfl_sync(~0u, 1, 0); else __shfl_sync(~0u, 0, 0);",
    "if (i >= 100000 + 8) { sum(0); return; } p[i] = sum(p[i]);",
    "p[t] = p[t] > 0 ? sum(1) : sum(2);",
    f"int job = 0; {FETCH} if (n) {{ job = box[t / 32]; }} if (p[job]) sum(1); else sum(2);",
    f"int job; job = box[t / 32]; while (n) {{ if (p[job]) sum(1); else sum(2); {FETCH} }}",
    "int job; auto fetch = [&] { job = t; }; job = 0; fetch(); if (job & 1) sum(1); else sum(2);",
    "int job = 0; job = t; if (p[job]) sum(1); else sum(2);",
    "for (int j = t; j < 999; j += 128) { if (j >= n) { sum(0); continue; } p[j] = sum(1); }",
    "unsigned all = __ballot_sync(FULL, t < n); if (t & 1) first_of(all, 1); else first_of(all, 2);",
    "if (tile.thread_rank() < 8) tile.shfl(n, 0); else tile.shfl(t, 0);",
    f"if (t < 48) {BOTH_ARMS}",
    f"if (IS_LANE(3)) {BOTH_ARMS}",
    "if (t < n) __syncthreads(); if (t >= n) __syncthreads();",
    "if (block.thread_rank() == 0) block.sync(); else cg::sync(block);",
    "lock(p); p[1]++; unlock(p);",
    "Held held(p); p[1]++;",
    "while (true) { if (atomicCAS(p, 0, 1) == 0) { p[1]++; atomicExch(p, 0); break; } }",
    "for (int tries = 0; atomicCAS(p, 0, 1); tries++) box[t] = tries; p[1]++; atomicExch(p, 0);",
    "int ticket = atomicAdd(p, 1); while (*ready != ticket) {} p[1]++; *ready = ticket + 1;",
    "mutex[p[t]].take(); p[1]++; mutex[p[t]].give();",
    "while (flag.exchange(1)) {} p[1]++; flag.store(0);",
    "while (box[0] != t) {} box[0] = t + 1;",
    "if (t == 0) while (!*ready) {} else if (t == 1) *ready = 1;",
]
WITH_64_LANES = [
    f"if (t < 32) {BOTH_ARMS}",
    f"if (t >= 480) {BOTH_ARMS}",
    f"if (threadIdx.y == 0) {BOTH_ARMS}",
    f"if (warp_index() < n) {BOTH_ARMS}",
    f"if (i / warpSize % 2) {BOTH_ARMS}",
    "if (WARP == 1) { SYNC(); return; } SYNC();",
    "if (WARP == 0) __syncthreads(); if (WARP == 1) __syncthreads();",
    "switch (t / 32) { case 0: __syncthreads(); break; default: __syncthreads(); }",
    "Stage stage; if (t < 32) stage.load(); else stage.use();",
    "auto step = [&] { __syncthreads(); }; if (t < 32) step(); else step();",
    "either(t < 32, [&] { __syncthreads(); }, Step());",
    "if (t < 32) twice(Step()); else twice([] { __syncthreads(); });",
    "either_twice(t < 32, Step(), [] { __syncthreads(); });",
    "if (t < 32) step_twice(); else twice(only_others);",
    "by_role(t < 96);",
    f"if (portfix::warp::warp_id() == 0) {BOTH_ARMS}",
    f"if (role() == 1) {BOTH_ARMS}",
    f"Position at{{t / 32, t % 32}}; if (at.warp) {BOTH_ARMS}",
    f"Actor actor(t / 32); if (actor.part) {BOTH_ARMS}",
    "using Reduce = cub::BlockReduce<int, 64>; if (t < 32) Reduce(*p).Sum(1); else Reduce(*p).Sum(2);",
    "if (WARP == 1) SYNC(); SYNC(); if (WARP != 1) SYNC();",
    "for (int w = 0; w < t / 32; w++) SYNC(); p[0] += t; for (int w = t / 32; w < 32; ++w) SYNC();",
    "if (t < 32) { flag.store(1); flag.notify_all(); } else flag.wait(0);",
    "only_first(); only_others();",
    "if (t < 32) meet(1, 64); else meet(1, 64);",
    'if (t < 32) asm volatile("bar.arrive 1, 64;"); else asm volatile("bar.sync 1, 64;");',
    "if (t < 32) { empty.arrive_and_wait(); full.arrive(); } else { empty.arrive(); full.arrive_and_wait(); }",
    "auto pipe = cuda::make_pipeline(block, p, 32); if (t < 32) pipe.producer_commit(); else pipe.consumer_wait();",
    "while ((n = box[t / 32]) == 0) {} if (t % 32 == 0) box[t / 32 + 1] = n;",
    "if (t < 32) box[0] = 1; else do n = box[0]; while (!n);",
    "if (t % 32 == 0) { while (atomicCAS(p, 0, 1)) __nanosleep(9); atomicExch(p, 0); }",
    "if (IS_LANE(0)) { lock(p); p[1]++; unlock(p); }",
    "if (WARP == 1) while (flag.load() == 0) {} if (t == 0) flag.store(1);",
    "while (!ready[p[i / 32]]) {} if (t % 32 == 0) ready[i / 32] = 1;",
]
NOWHERE = [
    "if (t / 32 == n) n = __shfl_sync(~0u, 1, 0); else n = __shfl_sync(~0u, 2, 0);",
    "if (t < 32) n = __shfl_sync(~0u, 1, 0); else n = __shfl_sync(~0u, 2, 0);",
    "if (threadIdx.y || p[0]) __syncwarp(); else __syncwarp();",
    "if (t % 32 < 16) n = __shfl_sync(0xffff, 1, 0); else n = __shfl_sync(0xffff0000, 2, 16);",
    "if (t & 1) n = __shfl_sync(__activemask(), 1, 1); else n = __shfl_sync(__activemask(), 2, 0);",
    "if (t & 1) among_active(1); else among_active(2);",
    "if (t % 32 < 16) tile.shfl(n, 0); else tile.shfl(t, 0);",
    "if (i < 4096) sum(1); else sum(2);",
    f"int job = 0; while (n) {{ {FETCH} job = box[t / 32]; if (p[job]) sum(1); else sum(2); }}",
    "if (p[i / 32]) sum(1); else sum(2);",
    "if (sum(p[t]) > 0) sum(1); else sum(2);",
    "if (t >= n) return; p[t] = sum(1); __syncthreads(); p[t] = sum(2);",
    "if (t < n) p[t] = 1; else p[t] = 2; __syncthreads();",
    f"if (t < 128) {BOTH_ARMS}",
    f"if (blockIdx.x < n) {BOTH_ARMS}",
    f"if (box[0]) {BOTH_ARMS}",
    f"if (__syncthreads_or(p[t])) {BOTH_ARMS}",
    "by_role(n > 0);",
    "if (t < 32) meet(1, 64); else if (t >= 64) meet(1, 64);",
    "if (t < 32) meet(1, 32); else meet(2, 96);",
    "if (t < 32) full.arrive(); if (t >= 32) full.arrive_and_wait();",
    "box[t] = 1; while (!box[t + 1]) {}",
    "if (t) return; while (atomicCAS(p, 0, 1)) {} atomicExch(p, 0);",
    "if (t % 64 == 0) { lock(p); unlock(p); }",
    "if (i == n) { lock(p); unlock(p); }",
    "lock(p + t); unlock(p + t);",
    "if (t == 0) { Held held(p); p[1]++; }",
    "int at = t; while (atomicCAS(p + at, -1, n) != -1) at = (at + 1) % 99; p[at] = 2;",
    "int at, own = 0; while ((at = atomicAdd(p, 1)) < n) own += at; *p = own;",
    "while (atomicAdd(p, 0) < n) {} if (t == 0) *p = 0;",
    "if (t < 32) __syncthreads(); __syncthreads();",
    "for (bool done = false; !done;) if (!atomicCAS(p, 0, 1)) p[1]++, done = true, atomicExch(p, 0);",
    "int old = *p; do n = old, old = atomicCAS(p, n, n + 1); while (old != n); atomicAdd(p, 1);",
    "while (*ready != blockIdx.x) {} if (t == 0) *ready = blockIdx.x + 1;",
    "while (!ready[blockIdx.x - 1 - t]) {} if (t == 0) ready[blockIdx.x] = 1;",
]


def marks(body, host="", settings=None):
    outcome = testing.run(RULES, {"kernel.cu": KERNEL.replace("BODY", body) + host, "parts.cuh": HEADER}, settings)
    assert not outcome.left
    fixed = outcome.files["kernel.cu"] + outcome.files["parts.cuh"]
    return set(re.findall(r"PORTFIX_NEEDS_INDEPENDENT_(\w+)", fixed))


@pytest.mark.parametrize("body", ON_EVERY_GPU)
def test_a_split_in_a_warp_is_refused_everywhere(body):
    assert marks(body) == {"LANES"}


@pytest.mark.parametrize("body", WITH_64_LANES)
def test_a_split_between_warps_is_refused_with_64_lanes(body):
    assert marks(body) == {"WARPS"}
    assert not marks(body, settings={"arch": ["gfx1100"]})


@pytest.mark.parametrize("body", NOWHERE)
def test_ordinary_code_is_left_alone(body):
    assert not marks(body)


@pytest.mark.parametrize(
    ("test", "launch", "expected"),
    [
        ("t < blockDim.x / 2", "k<<<1, 64>>>(p, m, 0, 0)", {"WARPS"}),
        ("t < blockDim.x / 2", "k<<<1, 128>>>(p, m, 0, 0)", set()),
        ("t < n", "k<<<1, 128>>>(p, 64, 0, 0)", set()),
        ("t < n", "k<<<1, 128>>>(p, m, 0, 0)", {"LANES"}),
        ("threadIdx.y", "dim3 rows(64, 2); k<<<1, rows>>>(p, m, 0, 0)", set()),
        ("threadIdx.y", "const int X = 64, Y = 2; dim3 rows(X, Y); k<<<1, rows>>>(p, m, 0, 0)", set()),
        ("threadIdx.y", "k<<<1, dim3(16, 4)>>>(p, m, 0, 0)", {"LANES"}),
    ],
)
def test_the_launch_decides(test, launch, expected):
    assert marks(f"if ({test}) {BOTH_ARMS}", f"void start(int* p, int m) {{ {launch}; }}") == expected


@pytest.mark.parametrize(("count", "expected"), [(16, {"LANES"}), (32, {"WARPS"}), (64, set())])
def test_a_template_is_judged_by_its_arguments(count, expected):
    template = f"template <int N> __device__ void by_count() {{ if (threadIdx.x < N) {BOTH_ARMS} }}"
    assert marks("", f"{template} __global__ void other() {{ by_count<{count}>(); }}") == expected


def test_a_function_of_another_unit_is_followed():
    caller = "__device__ void meet(); __global__ void k() { if (threadIdx.x < 32) meet(); else meet(); }"
    outcome = testing.run(RULES, {"kernel.cu": caller, "other.cu": "__device__ void meet() { __syncthreads(); }"})
    assert "PORTFIX_NEEDS_INDEPENDENT_WARPS(threadIdx.x < 32)" in outcome.code


def test_a_host_function_is_not_taken_for_a_library_function_of_its_name():
    host = "void reduce(int* p) { k<<<1, 64>>>(p, 0, 0, 0); }"
    assert marks(
        f"if (t < 32) {BOTH_ARMS}", host + "__global__ void other() { if (threadIdx.x) cg::reduce(1); SYNC(); }"
    ) == {"WARPS"}


def test_a_member_has_the_value_that_its_constructor_gives():
    worker = """struct Worker {
      int warp;
      __device__ Worker() : warp(threadIdx.x / 32) {}
      __device__ void run() { if (warp == 0) __syncthreads(); else __syncthreads(); }
    };"""
    assert marks("", worker) == {"WARPS"}


@pytest.mark.parametrize(
    ("step", "count"), [("probe.next();", 0), ("", 1), ("advance(probe);", 0), ("probe.get();", 1)]
)
def test_a_loop_that_probes_other_slots_waits_for_no_one(step, count):
    code = f"""
        struct Probe {{ int at; __device__ int get() {{ return at; }} __device__ void next() {{ at++; }} }};
        __device__ void advance(Probe& moved) {{ moved.at += 3; }}
        __global__ void insert(int* table, int key) {{
          Probe probe{{0}};
          while (true) {{ if (atomicCAS(&table[probe.get()], 0, key) == 0) break; {step} }}
          atomicExch(&table[probe.get()], 0);
        }}
    """
    assert len(testing.run(SpinWithinWave, code).findings) == count
