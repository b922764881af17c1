// CUDA's cooperative groups, on the logical warp. HIP's own work on the whole wave, with masks of 64 bits.
#pragma once
#include <atomic>

extern "C" __device__ __attribute__((convergent)) void __ockl_grid_sync();
extern "C" __device__ __attribute__((const)) int __ockl_grid_is_valid();

namespace cooperative_groups {
namespace details {
__device__ inline unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ inline unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
template <class Vector>
__device__ dim3 as_dim3(const Vector& v) {
  return dim3(v.x, v.y, v.z);
}
}  // namespace details

// Any group, where its kind is known only at run time.
class thread_group {
 public:
  enum Kind { lanes, block, grid };
  __device__ thread_group(Kind kind, unsigned long long size, unsigned long long rank, unsigned mask = 0)
      : kind_(kind), size_(size), rank_(rank), mask_(mask) {}
  __device__ unsigned long long size() const { return size_; }
  __device__ unsigned long long num_threads() const { return size_; }
  __device__ unsigned long long thread_rank() const { return rank_; }
  __device__ void sync() const {
    if (kind_ == lanes) {
      __syncwarp(mask_);
    } else if (kind_ == block) {
      __syncthreads();
    } else {
      __ockl_grid_sync();
    }
  }

  Kind kind_;
  unsigned long long size_, rank_;
  unsigned mask_;
};

class grid_group : public thread_group {
 public:
  __device__ grid_group()
      : thread_group(grid, num_blocks() * details::block_size(),
                     block_rank() * details::block_size() + details::rank_in_block()) {}
  __device__ bool is_valid() const { return __ockl_grid_is_valid(); }
  __device__ static unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  __device__ static unsigned long long block_rank() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  __device__ static dim3 dim_blocks() { return details::as_dim3(gridDim); }
  __device__ static dim3 group_dim() { return dim_blocks(); }
  __device__ static dim3 block_index() { return details::as_dim3(blockIdx); }
};

class thread_block : public thread_group {
 public:
  __device__ thread_block() : thread_group(block, size(), thread_rank()) {}
  __device__ static void sync() { __syncthreads(); }
  __device__ static unsigned size() { return details::block_size(); }
  __device__ static unsigned num_threads() { return size(); }
  __device__ static unsigned thread_rank() { return details::rank_in_block(); }
  __device__ static dim3 group_index() { return details::as_dim3(blockIdx); }
  __device__ static dim3 thread_index() { return details::as_dim3(threadIdx); }
  __device__ static dim3 group_dim() { return details::as_dim3(blockDim); }
  __device__ static dim3 dim_threads() { return group_dim(); }
};

// Some lanes of one warp, ranked in their order. Shuffles take a reference, since lanes that only receive often pass a
// value that was never set.
class coalesced_group : public thread_group {
 public:
  __device__ explicit coalesced_group(unsigned mask, unsigned meta_rank = 0, unsigned meta_size = 1)
      : thread_group(lanes, __popc(mask), __popc(mask & portfix::warp::lanemask_lt()), mask),
        meta_rank_(meta_rank),
        meta_size_(meta_size) {}
  __device__ unsigned size() const { return size_; }
  __device__ unsigned num_threads() const { return size_; }
  __device__ unsigned thread_rank() const { return rank_; }
  __device__ unsigned meta_group_rank() const { return meta_rank_; }
  __device__ unsigned meta_group_size() const { return meta_size_; }

  template <class T>
  __device__ T shfl(const T& value, unsigned rank) const {
    return portfix::warp::shfl(mask_, value, lane_of(rank % size()));
  }
  template <class T>
  __device__ T shfl_down(const T& value, unsigned by) const {
    return shfl(value, rank_ + by < size_ ? rank_ + by : rank_);
  }
  template <class T>
  __device__ T shfl_up(const T& value, unsigned by) const {
    return shfl(value, rank_ >= by ? rank_ - by : rank_);
  }
  __device__ int any(int vote) const { return __any_sync(mask_, vote); }
  __device__ int all(int vote) const { return __all_sync(mask_, vote); }
  __device__ unsigned ballot(int vote) const { return by_rank(__ballot_sync(mask_, vote)); }
  template <class T>
  __device__ unsigned match_any(T value) const {
    return by_rank(__match_any_sync(mask_, value));
  }
  template <class T>
  __device__ unsigned match_all(T value, int& same) const {
    return by_rank(__match_all_sync(mask_, value, &same));
  }

  __device__ unsigned lane_of(unsigned rank) const {
    unsigned rest = mask_;
    while (rank--) rest &= rest - 1;
    return __ffs(rest) - 1;
  }

 private:
  __device__ unsigned by_rank(unsigned by_lane) const {
    unsigned packed = 0;
    unsigned rank = 0;
    for (unsigned rest = mask_; rest; rest &= rest - 1) {
      const unsigned lowest_lane = rest & -rest;
      packed |= unsigned((by_lane & lowest_lane) != 0) << rank;
      ++rank;
    }
    return packed;
  }

  unsigned meta_rank_, meta_size_;
};

namespace details {

template <unsigned Size>
class lane_tile : public thread_group {
 public:
  __device__ lane_tile(unsigned meta_rank, unsigned meta_size)
      : thread_group(lanes, Size, thread_rank(), ~0u >> (32 - Size) << first_lane()),
        meta_rank_(meta_rank),
        meta_size_(meta_size) {}
  __device__ static constexpr unsigned size() { return Size; }
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ static unsigned thread_rank() { return portfix::warp::lane_id() % Size; }
  __device__ unsigned meta_group_rank() const { return meta_rank_; }
  __device__ unsigned meta_group_size() const { return meta_size_; }

  template <class T>
  __device__ T shfl(const T& value, int rank) const {
    return portfix::warp::shfl(mask_, value, rank, Size);
  }
  template <class T>
  __device__ T shfl_down(const T& value, unsigned by) const {
    return portfix::warp::shfl_down(mask_, value, by, Size);
  }
  template <class T>
  __device__ T shfl_up(const T& value, unsigned by) const {
    return portfix::warp::shfl_up(mask_, value, by, Size);
  }
  template <class T>
  __device__ T shfl_xor(const T& value, unsigned bits) const {
    return portfix::warp::shfl_xor(mask_, value, bits, Size);
  }
  __device__ int any(int vote) const { return __any_sync(mask_, vote); }
  __device__ int all(int vote) const { return __all_sync(mask_, vote); }
  __device__ unsigned ballot(int vote) const { return __ballot_sync(mask_, vote) >> first_lane(); }
  template <class T>
  __device__ unsigned match_any(T value) const {
    return __match_any_sync(mask_, value) >> first_lane();
  }
  template <class T>
  __device__ unsigned match_all(T value, int& same) const {
    return __match_all_sync(mask_, value, &same) >> first_lane();
  }

 private:
  __device__ static unsigned first_lane() { return portfix::warp::lane_id() & -Size; }

  unsigned meta_rank_, meta_size_;
};

// Several warps, and so whole waves. They meet at a counter in shared memory, which all set up when the block is split.
template <unsigned Size>
class warp_tile {
 public:
  __device__ warp_tile(unsigned meta_rank, unsigned meta_size) : meta_rank_(meta_rank), meta_size_(meta_size) {
    if (Size * meta_size != block_size()) __builtin_trap();
    __syncthreads();
    arrivals() = 0;
    __syncthreads();
  }
  __device__ static constexpr unsigned size() { return Size; }
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ static unsigned thread_rank() { return rank_in_block() % Size; }
  __device__ unsigned meta_group_rank() const { return meta_rank_; }
  __device__ unsigned meta_group_size() const { return meta_size_; }

  __device__ void sync() const {
    const unsigned round =
        __hip_atomic_fetch_add(&arrivals(), 1, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_WORKGROUP) / Size;
    while (__hip_atomic_load(&arrivals(), __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP) / Size == round)
      __builtin_amdgcn_s_sleep(1);
  }
  // Combines what the first `count` warps give, each in all of its lanes.
  template <class T, class Combine>
  __device__ T across_warps(T value, Combine combine, unsigned count = Size / 32) const {
    alignas(T) __shared__ char memory[32 * sizeof(T)];
    T* const own = (T*)memory + rank_in_block() / Size * (Size / 32);
    own[thread_rank() / 32] = value;
    sync();
    value = own[0];
    for (unsigned at = 1; at < count; ++at) value = combine(value, own[at]);
    sync();
    return value;
  }
  template <class T>
  __device__ T shfl(const T& value, unsigned rank) const {
    const T within_warp = portfix::warp::shfl(~0u, value, rank);
    const auto last = [](T, T later) { return later; };
    return across_warps<T>(within_warp, last, rank % Size / 32 + 1);
  }
  __device__ int any(int vote) const {
    return across_warps(__any_sync(~0u, vote), [](int a, int b) { return a | b; });
  }
  __device__ int all(int vote) const { return !any(!vote); }

 private:
  __device__ static unsigned& arrivals() {
    __shared__ unsigned counts[1024 / Size];
    return counts[rank_in_block() / Size];
  }

  unsigned meta_rank_, meta_size_;
};

template <unsigned Size>
using tile = typename std::conditional<(Size > 32), warp_tile<Size>, lane_tile<Size>>::type;

}  // namespace details

template <unsigned Size, class Parent = void>
struct thread_block_tile : thread_block_tile<Size> {
  using thread_block_tile<Size>::thread_block_tile;
};

template <unsigned Size>
struct thread_block_tile<Size, void> : details::tile<Size> {
  static_assert((Size & (Size - 1)) == 0, "a tile's size is a power of two");
  __device__ thread_block_tile(unsigned meta_rank, unsigned meta_size) : details::tile<Size>(meta_rank, meta_size) {}
};

// Tiles bring their own memory.
template <unsigned... Sizes>
struct block_tile_memory {};
template <unsigned... Sizes>
__device__ thread_block this_thread_block(block_tile_memory<Sizes...>&) {
  return {};
}

__device__ inline grid_group this_grid() { return {}; }
__device__ inline thread_block this_thread_block() { return {}; }
__device__ inline thread_block_tile<1> this_thread() { return {details::rank_in_block(), details::block_size()}; }
__device__ inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
template <class Group>
__device__ void sync(const Group& group) {
  group.sync();
}
template <class Group>
__device__ auto thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group>
__device__ auto group_size(const Group& group) {
  return group.size();
}

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return {unsigned(parent.thread_rank() / Size), unsigned((parent.size() + Size - 1) / Size)};
}

__device__ inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  const unsigned among = parent.kind_ == thread_group::lanes ? parent.mask_ : __activemask();
  const unsigned tile = parent.thread_rank() / size;
  return coalesced_group(__match_any_sync(among, tile), tile, (parent.size() + size - 1) / size);
}

template <class Label>
__device__ coalesced_group labeled_partition(const thread_group& parent, Label label) {
  const unsigned mask = __match_any_sync(parent.mask_, label);
  const unsigned own_leader = mask & -mask;
  const unsigned leaders = __ballot_sync(parent.mask_, own_leader == portfix::warp::lanemask_eq());
  return coalesced_group(mask, __popc(leaders & (own_leader - 1)), __popc(leaders));
}

__device__ inline coalesced_group binary_partition(const thread_group& parent, bool side) {
  const unsigned chosen = __ballot_sync(parent.mask_, side);
  return coalesced_group(side ? chosen : parent.mask_ & ~chosen, side, 2);
}

#define PORTFIX_CG_INLINE __device__
#include "shared/collectives.inc"
#undef PORTFIX_CG_INLINE

namespace details {
struct Lanes {
  template <class Group>
  __device__ static unsigned size(const Group& group) {
    return group.size();
  }
  template <class Group>
  __device__ static unsigned rank(const Group& group) {
    return group.thread_rank();
  }
  template <class Group, class T>
  __device__ static T from_rank(const Group& group, const T& value, unsigned source) {
    return group.shfl(value, source);
  }
  template <class Group, class T>
  __device__ static T from_below(const Group& group, const T& value, unsigned by) {
    return group.shfl_up(value, by);
  }
  template <class Group, class T>
  __device__ static T from_partner(const Group& group, const T& value, unsigned bits) {
    return group.shfl_xor(value, bits);
  }
};
}  // namespace details

template <class Group, class T, class Combine = plus<T>>
__device__ auto inclusive_scan(const Group& group, T value, Combine combine = {}) -> decltype(group.shfl(value, 0)) {
  return Collectives<details::Lanes>::inclusive_scan(group, value, combine);
}

template <class Group, class T, class Combine = plus<T>>
__device__ auto exclusive_scan(const Group& group, T value, Combine combine = {}) -> decltype(group.shfl(value, 0)) {
  return Collectives<details::Lanes>::exclusive_scan(group, value, combine);
}

template <unsigned Size, class T, class Combine>
__device__ T reduce(const thread_block_tile<Size>& tile, T value, Combine combine) {
  if constexpr (Size > 32) {
    const T of_warp = cooperative_groups::reduce(thread_block_tile<32>(0, 1), value, combine);
    return tile.across_warps(of_warp, combine);
  } else {
    return Collectives<details::Lanes>::reduce_by_halves(tile, value, combine);
  }
}

template <class T, class Combine>
__device__ T reduce(const coalesced_group& group, T value, Combine combine) {
  return Collectives<details::Lanes>::reduce_by_scan(group, value, combine);
}

template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group& group, Function&& function, Arguments&&... given) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(given)...);
}
template <class Group, class Function, class... Arguments>
__device__ auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... given) {
  typename std::decay<decltype(function(static_cast<Arguments&&>(given)...))>::type result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(given)...);
  return group.shfl(result, 0);
}

template <class Group, class Atomic, class T>
__device__ void reduce_update_async(const Group& group, Atomic&& total, T value, plus<T> combine) {
  value = cooperative_groups::reduce(group, value, combine);
  if (group.thread_rank() == 0) total.fetch_add(value, std::memory_order_relaxed);
}

// The copy is done at once, so waiting for it only has to bring the group together.
template <class Group, class T>
__device__ void memcpy_async(const Group& group, T* to, const T* from, size_t bytes) {
  for (size_t at = group.thread_rank(); at < bytes; at += group.size()) ((char*)to)[at] = ((const char*)from)[at];
}
template <class Group, class T>
__device__ void memcpy_async(const Group& group, T* to, size_t to_count, const T* from, size_t from_count) {
  cooperative_groups::memcpy_async(group, to, from, sizeof(T) * (to_count < from_count ? to_count : from_count));
}
template <class Group>
__device__ void wait(const Group& group) {
  group.sync();
}
template <unsigned Stages, class Group>
__device__ void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
