// CUB's warp has 32 lanes. hipCUB's default is the whole wave.
#pragma once

#define CUB_PTX_WARP_THREADS 32
#define CUB_PTX_LOG_WARP_THREADS 5
#ifdef __CUDA_ARCH__
#define CUB_PTX_ARCH __CUDA_ARCH__
#else
#define CUB_PTX_ARCH 0
#endif
#define CUB_PTX_SMEM_BANKS 32
#define CUB_PTX_LOG_SMEM_BANKS 5
#define CUB_WARP_THREADS(architecture) 32
#define CUB_LOG_WARP_THREADS(architecture) 5

namespace hipcub {
template <class T, int Lanes = 32, int = 0>
using WarpReduce = portfix_hip_WarpReduce<T, Lanes>;
template <class T, int Lanes = 32, int = 0>
using WarpScan = portfix_hip_WarpScan<T, Lanes>;
template <class T, int Items, int Lanes = 32, int = 0>
using WarpExchange = portfix_hip_WarpExchange<T, Items, Lanes>;
template <class T, int Items, WarpLoadAlgorithm How = WARP_LOAD_DIRECT, int Lanes = 32, int = 0>
using WarpLoad = portfix_hip_WarpLoad<T, Items, How, Lanes>;
template <class T, int Items, WarpStoreAlgorithm How = WARP_STORE_DIRECT, int Lanes = 32, int = 0>
using WarpStore = portfix_hip_WarpStore<T, Items, How, Lanes>;
template <class Key, int Items, int Lanes = 32, class Value = NullType, int = 0>
using WarpMergeSort = portfix_hip_WarpMergeSort<Key, Items, Lanes, Value>;

__device__ inline unsigned LaneId() { return portfix::warp::lane_id(); }
__device__ inline unsigned WarpId() { return portfix::warp::warp_id(); }
__device__ inline unsigned LaneMaskLt() { return portfix::warp::lanemask_lt(); }
__device__ inline unsigned LaneMaskLe() { return portfix::warp::lanemask_le(); }
__device__ inline unsigned LaneMaskGt() { return portfix::warp::lanemask_gt(); }
__device__ inline unsigned LaneMaskGe() { return portfix::warp::lanemask_ge(); }
__device__ inline int WARP_ANY(int vote, unsigned mask) { return __any_sync(mask, vote); }
__device__ inline int WARP_ALL(int vote, unsigned mask) { return __all_sync(mask, vote); }
__device__ inline int WARP_BALLOT(int vote, unsigned mask) { return __ballot_sync(mask, vote); }

// Where an item of a thread lies in the block's tile, when each warp's items are striped.
__device__ inline int portfix_warp_striped(int thread, int item, int items) {
  return thread / 32 * 32 * items + item * 32 + thread % 32;
}

template <class T, int Items, class From>
__device__ void LoadDirectWarpStriped(int thread, From from, T (&items)[Items], int valid = INT_MAX) {
  for (int at = 0; at < Items; ++at)
    if (portfix_warp_striped(thread, at, Items) < valid) items[at] = from[portfix_warp_striped(thread, at, Items)];
}
template <class T, int Items, class From, class Default>
__device__ void LoadDirectWarpStriped(int thread, From from, T (&items)[Items], int valid, Default otherwise) {
  for (T& item : items) item = otherwise;
  hipcub::LoadDirectWarpStriped(thread, from, items, valid);
}
template <class T, int Items, class To>
__device__ void StoreDirectWarpStriped(int thread, To to, T (&items)[Items], int valid = INT_MAX) {
  for (int at = 0; at < Items; ++at)
    if (portfix_warp_striped(thread, at, Items) < valid) to[portfix_warp_striped(thread, at, Items)] = items[at];
}
}  // namespace hipcub
