// What gfx950 and gfx12 have added, each compared with the host. It prints the checks that fail.
#include <hip/hip_runtime.h>

#include <cmath>

template <class T, int count>
using Vector = T __attribute__((ext_vector_type(count)));

__host__ __device__ int a_at(int row, int k) { return (row + 3 * k) % 5 - 2; }
__host__ __device__ int b_at(int k, int column) { return (k * column + k / 3) % 4; }
__host__ __device__ int c_at(int row, int column) { return row - 2 * column; }

struct Fp8 {
  int bits;
  __device__ Fp8(int value) : bits(0) {
#if defined(__GFX12__) || defined(__gfx950__)
    bits = __builtin_amdgcn_cvt_pk_fp8_f32(value, 0, 0, false);
#endif
  }
  __device__ operator char() const { return bits; }
};

// The layouts are those of AMD's matrix instruction calculator.
template <class Item, int per_lane, class Sum, int side, class Through = Item, class Instruction>
__device__ void multiply(float* product, Instruction instruction) {
  const int index = threadIdx.x % side, group = threadIdx.x / side;
#ifdef __GFX12__
  constexpr int sums = 8;
  const auto k_of = [&](int at) { return sizeof(Item) == 2 ? at / 4 * 8 + group * 4 + at % 4 : group * per_lane + at; };
  const auto row_of = [&](int at) { return group * 8 + at; };
#else
  constexpr int sums = side * side / 64;
  const auto k_of = [&](int at) { return group * per_lane + at; };
  const auto row_of = [&](int at) { return at / 4 * 8 + group * 4 + at % 4; };
#endif
  Vector<Item, per_lane> a, b;
  Vector<Sum, sums> sum;
  for (int at = 0; at < per_lane; at++) a[at] = Through(a_at(index, k_of(at))), b[at] = Through(b_at(k_of(at), index));
  for (int at = 0; at < sums; at++) sum[at] = c_at(row_of(at), index);
  using Words = Vector<int, sizeof a / 4>;
  if constexpr (sizeof(Item) == 1)
    sum = instruction(__builtin_bit_cast(Words, a), __builtin_bit_cast(Words, b), sum);
  else
    sum = instruction(a, b, sum);
  for (int at = 0; at < sums; at++) product[row_of(at) * side + index] = sum[at];
}

#define CALL(name, ...) [](auto a, auto b, auto c) { return __builtin_amdgcn_##name(__VA_ARGS__); }

__global__ void products(float (*out)[1024]) {
#ifdef __GFX12__
  multiply<_Float16, 8, float, 16>(out[0], CALL(wmma_f32_16x16x16_f16_w32_gfx12, a, b, c));
  multiply<_Float16, 8, _Float16, 16>(out[1], CALL(wmma_f16_16x16x16_f16_w32_gfx12, -a, -b, c));
  multiply<char, 8, int, 16>(out[2], CALL(wmma_i32_16x16x16_iu8_w32_gfx12, true, a, false, b, c, false));
  multiply<char, 8, float, 16, Fp8>(out[3], CALL(wmma_f32_16x16x16_fp8_fp8_w32_gfx12, a, b, c));
#elif defined(__gfx950__)
  multiply<_Float16, 8, float, 16>(out[0], CALL(mfma_f32_16x16x32_f16, a, b, c, 0, 0, 0));
  multiply<__bf16, 8, float, 32>(out[1], CALL(mfma_f32_32x32x16_bf16, a, b, c, 0, 0, 0));
  multiply<char, 16, int, 16>(out[2], CALL(mfma_i32_16x16x64_i8, a, b, c, 0, 0, 0));
  multiply<char, 32, float, 16, Fp8>(out[3], CALL(mfma_scale_f32_16x16x128_f8f6f4, a, b, c, 0, 0, 0, 0, 0, 0));
#endif
}

// All of it is the same in each lane, so gfx12 computes it in scalar registers.
struct Uniform {
  float x, y;
  _Float16 h;
  signed char small;
  long long big;

  __host__ __device__ void compute(double* out) const {
    out[0] = fmaxf(floorf(x * y), fminf(x, y));
    out[1] = x < y ? int(x) : int(y - x);
    out[2] = _Float16(h * _Float16(x));
    out[3] = big * small + big;
    out[4] = sqrtf(x);
  }
};

__global__ void uniform(Uniform values, double* out) { values.compute(out); }

__global__ void place(int* out) {
  out[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x] = blockIdx.x + 10 * blockIdx.y + 100 * blockIdx.z;
}

// The first wave waits for the last between the two halves of a barrier, which the last has then passed.
__global__ void split_barrier(volatile int* flag) {
#ifdef __GFX12__
  __builtin_amdgcn_s_barrier_signal(-1);
  while (threadIdx.x < 32 && !*flag);
  __builtin_amdgcn_s_barrier_wait(-1);
#endif
  *flag = 1;
}

int main() {
  hipDeviceProp_t device;
  (void)hipGetDeviceProperties(&device, 0);
  float(*out)[1024];
  (void)hipMallocManaged(&out, 4 * sizeof *out);
  products<<<1, device.warpSize>>>(out);
  const int wide_shapes[][2] = {{16, 32}, {32, 16}, {16, 64}, {16, 128}};
  for (int which = 0; which < 4; which++) {
    const int side = device.major == 12 ? 16 : wide_shapes[which][0];
    const int depth = device.major == 12 ? 16 : wide_shapes[which][1];
    int wrong = 0;
    for (int at = 0; at < side * side; at++) {
      int sum = c_at(at / side, at % side);
      for (int k = 0; k < depth; k++) sum += a_at(at / side, k) * b_at(k, at % side);
      wrong += out[which][at] != sum;
    }
    if (wrong) printf("product %d\n", which);
  }

  const Uniform values{7.3f, -2.6f, _Float16(1.7f), -5, 0x123456789a};
  double expected[5], *got = reinterpret_cast<double*>(out);
  values.compute(expected);
  uniform<<<1, 1>>>(values, got);
  for (int at = 0; at < 5; at++)
    if (got[at] != expected[at]) printf("uniform %d\n", at);

  int* words = reinterpret_cast<int*>(out);
  place<<<dim3(2, 3, 4), 1>>>(words);
  for (int at = 0; at < 24; at++)
    if (words[at] != at % 2 + at / 2 % 3 * 10 + at / 6 * 100) printf("block %d\n", at);
  split_barrier<<<1, 64>>>(words);
  return *words != 1;
}
