// Today's NVIDIA GPUs have lost the forms without _sync. In converged code they meant the full mask.
#define __shfl(...) __shfl_sync(~0u, __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(~0u, __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(~0u, __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(~0u, __VA_ARGS__)
#define __ballot(vote) __ballot_sync(~0u, vote)
#define __any(vote) __any_sync(~0u, vote)
#define __all(vote) __all_sync(~0u, vote)
