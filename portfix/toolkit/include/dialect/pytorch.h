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
inline int portfix_warp_size() { return 32; }
// Each extension keeps its own answers, as it may have been built for another capability.
#pragma GCC visibility push(hidden)
inline cudaDeviceProp* portfix_getDeviceProperties(c10::DeviceIndex device);
inline cudaDeviceProp* portfix_getCurrentDeviceProperties() {
  int device = 0;
  TORCH_CHECK(cudaGetDevice(&device) == cudaSuccess, "there is no GPU");
  return portfix_getDeviceProperties(device);
}
inline cudaDeviceProp* portfix_getDeviceProperties(c10::DeviceIndex device) {
  static std::vector<cudaDeviceProp> all = [] {
    std::vector<cudaDeviceProp> found;
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess) found.resize(count);
    for (int at = 0; at < int(found.size()); ++at) TORCH_CHECK(cudaGetDeviceProperties(&found[at], at) == cudaSuccess);
    return found;
  }();
  return device < 0 ? portfix_getCurrentDeviceProperties() : &all.at(device);
}
#pragma GCC visibility pop
}  // namespace at::cuda
#define warp_size() portfix_warp_size()
#define getDeviceProperties(...) portfix_getDeviceProperties(__VA_ARGS__)
#define getCurrentDeviceProperties() portfix_getCurrentDeviceProperties()
