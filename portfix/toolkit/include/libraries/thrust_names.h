// The names of Thrust's CUDA system, which come with any of Thrust's headers.
#ifdef THRUST_NAMESPACE_BEGIN
#pragma once
#pragma GCC system_header

THRUST_NAMESPACE_BEGIN
namespace hip {}
namespace hip_rocprim {}
namespace cuda = hip;
namespace cuda_cub {
using namespace hip_rocprim;
}
namespace system {
namespace hip {}
namespace hip_rocprim {}
namespace cuda = hip;
namespace cuda_cub = hip_rocprim;
}  // namespace system
THRUST_NAMESPACE_END
#define cuda_category hip_category

#ifdef __HIP__
#undef THRUST_DEVICE_COMPILER_NVCC
#define THRUST_DEVICE_COMPILER_NVCC PORTFIX_IF_HIP_IS_SHOWN(-1, THRUST_DEVICE_COMPILER_HIP)
#endif
#define __THRUST_HAS_CUDART__ __THRUST_HAS_HIPRT__
#ifndef __thrust_exec_check_disable__
#define __thrust_exec_check_disable__
#endif
#define THRUST_HOST_FUNCTION THRUST_HIP_HOST_FUNCTION
#define THRUST_DEVICE_FUNCTION THRUST_HIP_DEVICE_FUNCTION
#define THRUST_FUNCTION THRUST_HIP_FUNCTION
#ifdef __HIDDEN__HIP_DEVICE_COMPILE__
#define THRUST_DEVICE_CODE
#endif
#endif
