// A tiled product of two matrices: arithmetic, shared and global memory, and barriers.
constexpr int kSize = 512, kTile = 16;

__global__ void product(const float* a, const float* b, float* c) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  float sum = 0;
  for (int start = 0; start < kSize; start += kTile) {
    left[y][x] = a[row * kSize + start + x];
    right[y][x] = b[(start + y) * kSize + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * kSize + column] = sum;
}

int main() {
  float *a, *c;
  cudaMallocManaged(&a, kSize * kSize * sizeof(float));
  cudaMallocManaged(&c, kSize * kSize * sizeof(float));
  for (int i = 0; i < kSize * kSize; ++i) a[i] = 2;
  product<<<dim3(kSize / kTile, kSize / kTile), dim3(kTile, kTile)>>>(a, a, c);
  return cudaDeviceSynchronize() != cudaSuccess || c[kSize * kSize - 1] != 4 * kSize;
}
