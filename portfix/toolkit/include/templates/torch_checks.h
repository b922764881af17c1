// PyTorch's checks take HIP's statuses, and the toolkit's calls give CUDA's.
#pragma GCC system_header
#include_next <${header}>
#include "${folder}/converting.h"

namespace at::cuda::blas {
C10_EXPORT const char* _cublasGetErrorEnum(hipblasStatus_t error);
}

#undef TORCH_CUDABLAS_CHECK
#define TORCH_CUDABLAS_CHECK(call)                                                                        \
  do {                                                                                                    \
    const hipblasStatus_t portfix_status = ::portfix::Enum<hipblasStatus_t>::to_hip(call);                \
    TORCH_CHECK(portfix_status == HIPBLAS_STATUS_SUCCESS, "CUDA error: ",                                 \
                at::cuda::blas::_cublasGetErrorEnum(portfix_status), " when calling `" #call "`");        \
  } while (0)

#undef TORCH_CUSOLVER_CHECK
#define TORCH_CUSOLVER_CHECK(call)                                                                        \
  do {                                                                                                    \
    const int portfix_status = (call);                                                                    \
    TORCH_CHECK(portfix_status == 0, "cusolver error: ", portfix_status, ", when calling `" #call "`");   \
  } while (0)
