// C = A * transpose(B) on tensor cores, with cp.async, ldmatrix and mma.sync. Each warp computes 16 rows by 32 columns.
#include <cstdio>
#include <cuda_fp16.h>

constexpr int kSize = 64, kTile = 32, kDepth = 16;

__device__ unsigned shared_address(const void* place) { return __cvta_generic_to_shared(place); }

__device__ void copy_16_bytes(void* to, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from));
}

__device__ void load_16_by_16(unsigned (&words)[4], const half (*rows)[kDepth]) {
  const int lane = threadIdx.x % 32;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(shared_address(&rows[lane % 16][lane / 16 * 8])));
}

__device__ void add_product(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__global__ void multiply(const half* a, const half* b, float* c) {
  __shared__ __align__(16) half left[kTile][kDepth], right[kTile][kDepth];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, row = threadIdx.x / 2, start = threadIdx.x % 2 * 8;
  float sums[4][4] = {};
  for (int k = 0; k < kSize; k += kDepth) {
    copy_16_bytes(&left[row][start], a + (blockIdx.y * kTile + row) * kSize + k + start);
    copy_16_bytes(&right[row][start], b + (blockIdx.x * kTile + row) * kSize + k + start);
    asm volatile("cp.async.wait_all;");
    __syncthreads();
    unsigned x[4], y[4];
    load_16_by_16(x, left + 16 * warp);
    for (int pair = 0; pair < 2; ++pair) {
      load_16_by_16(y, right + 16 * pair);
      add_product(sums[2 * pair], x, y[0], y[2]);
      add_product(sums[2 * pair + 1], x, y[1], y[3]);
    }
    __syncthreads();
  }
  float* own = c + (blockIdx.y * kTile + 16 * warp + lane / 4) * kSize + blockIdx.x * kTile + lane % 4 * 2;
  for (int at = 0; at < 16; ++at) own[at / 2 % 2 * 8 * kSize + at / 4 * 8 + at % 2] = sums[at / 4][at % 4];
}

int main() {
  half *a, *b;
  float* c;
  cudaMallocManaged(&a, kSize * kSize * sizeof *a);
  cudaMallocManaged(&b, kSize * kSize * sizeof *b);
  cudaMallocManaged(&c, kSize * kSize * sizeof *c);
  for (int at = 0; at < kSize * kSize; ++at) a[at] = at % 7 - 3, b[at] = at % 11 - 5;
  multiply<<<dim3(kSize / kTile, kSize / kTile), 64>>>(a, b, c);
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  int right = 0;
  for (int at = 0; at < kSize * kSize; ++at) {
    float sum = 0;
    for (int k = 0; k < kSize; ++k) sum += float(a[at / kSize * kSize + k]) * float(b[at % kSize * kSize + k]);
    right += c[at] == sum;
  }
  printf("%d of %d elements are right\n", right, kSize * kSize);
  return right != kSize * kSize;
}
