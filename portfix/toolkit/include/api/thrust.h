// What rocThrust lacks. A paragraph supplies the names before its colon.

// thrust::cuda: its system is called hip.
namespace thrust {
namespace cuda = hip;
}  // namespace thrust
#define cuda_category hip_category
