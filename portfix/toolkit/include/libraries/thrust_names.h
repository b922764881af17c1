// The names of Thrust's CUDA system, which come with any of Thrust's headers.
#ifdef THRUST_NAMESPACE_BEGIN
#pragma once
#pragma GCC system_header
#include <functional>
#include <iterator>

namespace cuda {
namespace std {
using namespace ::std;
#if __cplusplus < 202002L
struct identity;
#endif
}  // namespace std
}  // namespace cuda

THRUST_NAMESPACE_BEGIN
// A transform_iterator has to give values for an identity, but rocThrust knows only its own. ROCm 7 asks the first
// of these traits, and older releases the second.
namespace detail {
template <class Function, class Iterator>
struct transform_iterator_reference;
template <class Iterator>
struct transform_iterator_reference<::cuda::std::identity, Iterator> {
  using type = typename ::std::iterator_traits<Iterator>::value_type;
};
template <class Signature, class Enable>
struct result_of_adaptable_function;
template <class Value>
struct result_of_adaptable_function<::cuda::std::identity(Value), void> : ::std::decay<Value> {};
}  // namespace detail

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
