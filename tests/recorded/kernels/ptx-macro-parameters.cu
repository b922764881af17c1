#include <cuda_runtime.h>
// PTX that macros put together from their parameters. Each row of the output is one macro's.
__device__ void note_pieced(unsigned* out, int row, unsigned long long value) {
  atomicAdd(out + row * 32 + threadIdx.x % 32, (unsigned(value) + unsigned(value >> 32) * 40503u) * (2 * threadIdx.x + 1));
}

#define SCAN_STEP(way, operation, kind, letter, Type, clamp)                       \
  __device__ Type scan_##way##_##operation(Type x, int distance) {                 \
    Type y;                                                                        \
    asm("{ .reg ." #kind " other; .reg .pred inside;"                              \
        "shfl.sync." #way ".b32 other|inside, %1, %2, " #clamp ", -1;"             \
        "@inside " #operation "." #kind " other, other, %1;"                       \
        "mov." #kind " %0, other; }"                                               \
        : "=" #letter(y) : #letter(x), "r"(distance));                             \
    return y;                                                                      \
  }
SCAN_STEP(up, add, s32, r, int, 0)
SCAN_STEP(up, max, s32, r, int, 0)
SCAN_STEP(down, max, u32, r, unsigned, 31)
SCAN_STEP(down, min, f32, f, float, 31)

#define LOAD_ONE(name, policy) \
  __device__ unsigned name(const unsigned* from) { unsigned word; asm("ld." #policy ".u32 %0, [%1];" : "=r"(word) : "l"(from)); return word; }
#define LOAD_IN(name, space, policy) LOAD_ONE(load_##name, space.policy)
#define EACH_POLICY(make) make(cached, global, ca) make(constant, global, nc.L1::no_allocate)
EACH_POLICY(LOAD_IN)
LOAD_ONE(load_again, volatile.global)
__device__ unsigned pieced_table[4] = {11, 22, 33, 44};

#define BINARY(instruction, to, from, a, b) asm(instruction " %0, %1, %2;" : to(a) : from(a), from(b))
#define SPELLED(...) #__VA_ARGS__
#define EXPANDED(...) SPELLED(__VA_ARGS__)
#define WHOLE(a, ...) asm(EXPANDED(__VA_ARGS__) ";" : "+r"(a))
#define SHIFT_COUNT 7
#define TOWARDS_up ".rp"
#define TOWARDS_down ".rm"
#define TOWARDS_nearest
#define SQUARE(way, value) asm("mul" TOWARDS_##way ".f32 %0, %0, %0;" : "+f"(value))
// These parameters have the names of things in the translation.
#define THREAD_INDEX(x) asm("mov.u32 %0, %%tid.x;" : "=r"(x))
#define FROM_LANE(value, idx) asm("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(idx))
#define APPLY(ptx, pair, member) asm(ptx : "+r"(pair.member))

extern "C" __global__ void probe(unsigned* out) {
  const unsigned t = threadIdx.x, mixed = t * 2654435761u;
  note_pieced(out, 0, scan_up_add(mixed, 1) ^ scan_up_max(mixed, 3));
  note_pieced(out, 1, scan_down_max(mixed, 2));
  note_pieced(out, 2, __float_as_uint(scan_down_min(float(int(mixed)), 5)));
  note_pieced(out, 3, load_cached(pieced_table + t % 4) + 100 * load_constant(pieced_table + t % 3) + 10000 * load_again(pieced_table));

  unsigned word = mixed;
  unsigned long long wide = mixed * 0x100000001ull;
  float real = t / 4.f;
  const unsigned* place = pieced_table;
  BINARY("mul.hi.s32", "=r", "r", word, mixed);
  BINARY("mul" ".hi.u64", "=l", "l", wide, wide + 1);
  BINARY("sub.rz.f32", "=f", "f", real, 0.1f);
  BINARY("add.u64", "=l", "l", place, t % 4 * 4ull);
  note_pieced(out, 4, word + wide + __float_as_uint(real) + *place);

  WHOLE(word, shl.b32 %0, %0, SHIFT_COUNT);
  WHOLE(word, not.b32 %0, %0; brev .b32 %0, %0);
  note_pieced(out, 5, word);
  SQUARE(up, real);
  SQUARE(down, real);
  SQUARE(nearest, real);
  note_pieced(out, 6, __float_as_uint(real));

  unsigned y;
  THREAD_INDEX(y);
  FROM_LANE(y, 31 - t % 32);
  uint2 pair = {mixed, y};
  APPLY("popc.b32 %0, %0;", pair, x);
  APPLY("brev.b32 %0, %0;", pair, y);
  note_pieced(out, 7, pair.x + pair.y);
}
