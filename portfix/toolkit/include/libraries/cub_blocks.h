// CUB's block algorithms that count on warps of 32 lanes. hipCUB's count on whole waves.
#pragma once
#include "cub_warps.h"

namespace hipcub {
// Where a block ends within a wave, the whole block is transposed. That leaves each thread the same items.
template <class Algorithm>
constexpr Algorithm portfix_for_threads(int threads, Algorithm asked, Algorithm by_warps, Algorithm by_block) {
  return asked == by_warps && threads % 64 != 0 ? by_block : asked;
}
template <class T, int X, int Items, BlockLoadAlgorithm How = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1, int = 0>
using BlockLoad =
    portfix_hip_BlockLoad<T, X, Items,
                          portfix_for_threads(X * Y * Z, How, BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_LOAD_TRANSPOSE), Y, Z>;
template <class T, int X, int Items, BlockStoreAlgorithm How = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1, int = 0>
using BlockStore = portfix_hip_BlockStore<
    T, X, Items, portfix_for_threads(X * Y * Z, How, BLOCK_STORE_WARP_TRANSPOSE, BLOCK_STORE_TRANSPOSE), Y, Z>;

template <class T, int X, int Items, bool Slices = false, int Y = 1, int Z = 1, int = 0>
struct BlockExchange : portfix_hip_BlockExchange<T, X, Items, Slices, Y, Z> {
  typedef portfix_hip_BlockExchange<T, X, Items, Slices, Y, Z> Base;
  using Base::Base;
  template <class U>
  __device__ void WarpStripedToBlocked(T (&in)[Items], U (&out)[Items]) {
    int ranks[Items];
    for (int at = 0; at < Items; ++at) ranks[at] = portfix_warp_striped(RowMajorTid(X, Y, Z), at, Items);
    Base::ScatterToBlocked(in, out, ranks);
  }
  template <class U>
  __device__ void BlockedToWarpStriped(T (&in)[Items], U (&out)[Items]) {
    int ranks[Items];
    const int thread = RowMajorTid(X, Y, Z);
    for (int at = 0; at < Items; ++at) {
      const int place = thread % 32 * Items + at;
      ranks[at] = (thread / 32 * 32 + place % 32) * Items + place / 32;
    }
    Base::ScatterToBlocked(in, out, ranks);
  }
  __device__ void WarpStripedToBlocked(T (&items)[Items]) { WarpStripedToBlocked(items, items); }
  __device__ void BlockedToWarpStriped(T (&items)[Items]) { BlockedToWarpStriped(items, items); }
  // hipCUB lacks the forms that work in place.
  using Base::BlockedToStriped;
  using Base::StripedToBlocked;
  __device__ void BlockedToStriped(T (&items)[Items]) { Base::BlockedToStriped(items, items); }
  __device__ void StripedToBlocked(T (&items)[Items]) { Base::StripedToBlocked(items, items); }
};

// Its keys are striped within each warp. A key's rank counts the smaller digits, and the equal ones before it.
template <int X, int Bits, bool Descending, BlockScanAlgorithm Scan = BLOCK_SCAN_WARP_SCANS, int Y = 1, int Z = 1,
          int = 0>
class BlockRadixRankMatch {
  static constexpr int threads = X * Y * Z, warps = (threads + 31) / 32, digits = 1 << Bits;
  static constexpr int counts_of_a_thread = (warps * digits + threads - 1) / threads;
  typedef BlockScan<int, X, Scan, Y, Z> Sums;

 public:
  enum { BINS_TRACKED_PER_THREAD = (digits + threads - 1) / threads };
  struct TempStorage {
    typename Sums::TempStorage sums;
    int counts[counts_of_a_thread * threads];  // By digit, and then by warp.
  };
  __device__ BlockRadixRankMatch() : room(own_room()) {}
  __device__ BlockRadixRankMatch(TempStorage& room) : room(room) {}

  template <class Key, int Items, class Extractor>
  __device__ void RankKeys(Key (&keys)[Items], int (&ranks)[Items], Extractor extractor) {
    const int thread = RowMajorTid(X, Y, Z);
    int* const own_counts = room.counts + thread * counts_of_a_thread;
    for (int at = 0; at < counts_of_a_thread; ++at) own_counts[at] = 0;
    __syncthreads();

    int* counts[Items];
    for (int at = 0; at < Items; ++at) {
      const int digit = in_order(extractor.Digit(keys[at]));
      counts[at] = room.counts + digit * warps + thread / 32;
      const unsigned peers = __match_any_sync(~0u, digit);
      const int earlier_peers = __popc(peers & LaneMaskLt());
      ranks[at] = *counts[at] + earlier_peers;
      __syncwarp();
      if (earlier_peers == 0) *counts[at] += __popc(peers);
      __syncwarp();
    }
    __syncthreads();

    int sums[counts_of_a_thread];
    for (int at = 0; at < counts_of_a_thread; ++at) sums[at] = own_counts[at];
    Sums(room.sums).ExclusiveSum(sums, sums);
    for (int at = 0; at < counts_of_a_thread; ++at) own_counts[at] = sums[at];
    __syncthreads();
    for (int at = 0; at < Items; ++at) ranks[at] += *counts[at];
  }

  template <class Key, int Items, class Extractor>
  __device__ void RankKeys(Key (&keys)[Items], int (&ranks)[Items], Extractor extractor,
                           int (&keys_before_digit)[BINS_TRACKED_PER_THREAD]) {
    RankKeys(keys, ranks, extractor);
    for (int at = 0; at < BINS_TRACKED_PER_THREAD; ++at) {
      const int digit = RowMajorTid(X, Y, Z) * BINS_TRACKED_PER_THREAD + at;
      if (digit < digits) keys_before_digit[at] = room.counts[in_order(digit) * warps];
    }
  }

 private:
  __device__ static int in_order(int digit) { return Descending ? digits - 1 - digit : digit; }
  __device__ static TempStorage& own_room() {
    __shared__ TempStorage own;
    return own;
  }
  TempStorage& room;
};
}  // namespace hipcub
