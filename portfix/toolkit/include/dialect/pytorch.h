// Read before each of PyTorch's headers for the GPU, so that they describe the same GPU as the toolkit does.
#pragma once
#include <cuda_runtime.h>
#include <c10/core/Device.h>
#include <vector>

namespace c10::hip {}
namespace at::hip {}
namespace c10::cuda {
using namespace c10::hip;
}
namespace at::cuda {
using namespace at::hip;
// It is static, as another extension in the same program may have been built for another capability.
static inline cudaDeviceProp* portfix_properties_of(int device) {
  static std::vector<cudaDeviceProp> all = [] {
    std::vector<cudaDeviceProp> found;
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess) found.resize(count);
    for (int at = 0; at < int(found.size()); ++at) TORCH_CHECK(cudaGetDeviceProperties(&found[at], at) == cudaSuccess);
    return found;
  }();
  if (device < 0) TORCH_CHECK(cudaGetDevice(&device) == cudaSuccess, "there is no GPU");
  return &all.at(device);
}
// Through the macros below, PyTorch declares these again, and with this visibility.
C10_EXPORT inline cudaDeviceProp* portfix_getDeviceProperties(c10::DeviceIndex device) {
  return portfix_properties_of(device);
}
C10_EXPORT inline cudaDeviceProp* portfix_getCurrentDeviceProperties() { return portfix_properties_of(-1); }
C10_EXPORT inline int portfix_warp_size() { return 32; }
}  // namespace at::cuda
#define warp_size() portfix_warp_size()
#define getDeviceProperties(...) portfix_getDeviceProperties(__VA_ARGS__)
#define getCurrentDeviceProperties() portfix_getCurrentDeviceProperties()
