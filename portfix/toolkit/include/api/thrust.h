// What rocThrust lacks. A paragraph supplies the names before its colon.

// thrust::cuda: its system is called hip.
namespace thrust {
namespace cuda = hip;
inline const error_category& cuda_category() { return hip_category(); }
}  // namespace thrust
