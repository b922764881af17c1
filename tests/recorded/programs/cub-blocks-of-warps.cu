// CUB's block algorithms, in blocks that are whole warps and no whole waves. Each line is a digest of one result.
// build: nvcc --extended-lambda cub-blocks-of-warps.cu -o prog
#include <cstdio>
#include <cub/cub.cuh>

constexpr int items = 3, most = 96 * items;
__managed__ int input[most], result[most];

struct Running {
  int total;
  __device__ int operator()(int sum) { return (total += sum) - sum; }
};
struct Larger {
  __device__ int operator()(int a, int b) const { return a > b ? a : b; }
};

// Each thread begins with its items of the input, and ends by writing them.
#define CASE(name, ...)                                                        \
  run<threads>(name, [] __device__(int (&mine)[items], int* out) { __VA_ARGS__; })

template <class Work>
__global__ void apply(Work work, int* out) {
  int mine[items];
  for (int at = 0; at < items; ++at) mine[at] = input[threadIdx.x * items + at];
  work(mine, out);
  __syncthreads();
  for (int at = 0; at < items; ++at) out[threadIdx.x * items + at] += mine[at];
}

template <int threads, class Work>
void run(const char* name, Work work) {
  int* out = result;
  for (int at = 0; at < most; ++at) out[at] = 0;
  apply<<<1, threads>>>(work, out);
  const cudaError_t status = cudaDeviceSynchronize();
  unsigned digest = 0;
  for (int at = 0; at < most; ++at) digest = digest * 31 + out[at];
  printf("%d %s %d %08x\n", threads, name, status, digest);
}

template <int threads, cub::BlockLoadAlgorithm how>
__device__ void load(int (&mine)[items]) {
  int some[items];
  cub::BlockLoad<int, threads, items, how>().Load(input, mine);
  __syncthreads();
  cub::BlockLoad<int, threads, items, how>().Load(input, some, threads * items - 40, -1);
  for (int at = 0; at < items; ++at) mine[at] += 1000 * some[at];
}
template <int threads, cub::BlockStoreAlgorithm how>
__device__ void store(int (&mine)[items], int* out) {
  cub::BlockStore<int, threads, items, how>().Store(out, mine, threads * items - 40);
  for (int& item : mine) item = 0;
}
template <int threads, cub::BlockReduceAlgorithm how>
__device__ void reduce(int (&mine)[items]) {
  const int all = cub::BlockReduce<int, threads, how>().Sum(mine);
  __syncthreads();
  const int some = cub::BlockReduce<int, threads, how>().Sum(mine[0], threads - 7);
  __syncthreads();
  const int largest = cub::BlockReduce<int, threads, how>().Reduce(mine[1], Larger());
  if (threadIdx.x == 0) mine[0] = all, mine[1] = some, mine[2] = largest;
}
template <int threads, cub::BlockScanAlgorithm how>
__device__ void scan(int (&mine)[items]) {
  int total, largest;
  Running running{5};
  cub::BlockScan<int, threads, how>().InclusiveScan(mine[0], largest, Larger(), total);
  __syncthreads();
  cub::BlockScan<int, threads, how>().ExclusiveSum(mine, mine, running);
  mine[0] += 7 * total + 11 * largest;
}

template <int threads>
void try_all() {
  using namespace cub;
  CASE("load warp transpose", load<threads, BLOCK_LOAD_WARP_TRANSPOSE>(mine));
  CASE("load timesliced", load<threads, BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED>(mine));
  CASE("store warp transpose", store<threads, BLOCK_STORE_WARP_TRANSPOSE>(mine, out));
  CASE("reduce warps", reduce<threads, BLOCK_REDUCE_WARP_REDUCTIONS>(mine));
  CASE("scan warps", scan<threads, BLOCK_SCAN_WARP_SCANS>(mine));
  CASE("to warp striped", BlockExchange<int, threads, items>().BlockedToWarpStriped(mine, mine));
  CASE("rank by matching", unsigned keys[items]; for (int at = 0; at < items; ++at) keys[at] = mine[at];
       __shared__ typename BlockRadixRankMatch<threads, 4, false>::TempStorage room;
       BlockRadixRankMatch<threads, 4, false>(room).RankKeys(keys, mine, BFEDigitExtractor<unsigned>(0, 4)));
}

int main() {
  for (int at = 0; at < most; ++at) input[at] = (at * at * 7 + at * 13) % 251;
  try_all<32>();
  try_all<96>();
}
