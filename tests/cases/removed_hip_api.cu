#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>

#define gpuPointerAttributes hipPointerAttribute_t
#define gpuGemmEx hipblasGemmEx
#define GPU_COMPUTE_32F HIPBLAS_R_32F
#define IS_DEVICE(a) ((a).type == hipMemoryTypeDevice)
typedef hipPointerAttribute_t Attributes;
struct Buffer { Attributes attributes; int memoryType; };

int kinds(Attributes& a, const gpuPointerAttributes* p, Buffer* buffers) {
  int found = buffers->memoryType + IS_DEVICE(a);
  found += a.memoryType == hipMemoryTypeDevice;  // reported
  found += p -> /* kind */ memoryType == hipMemoryTypeHost;  // reported
  found += buffers[1].attributes.memoryType != hipMemoryTypeHost;  // reported
  found += a.*(&hipPointerAttribute_t::memoryType) == hipMemoryTypeHost;  // reported
  switch (a.memoryType) {  // reported, unsafe
    case 0: return 1;
    default: return found;
  }
}

template <class T> struct Traits { static constexpr ::hipblasDatatype_t type = HIPBLAS_R_32F; };  // reported
#define OPERANDS_ARE(t) hipblasDatatype_t io = t  // reported
const auto N = HIPBLAS_OP_N;
const auto ALGO = HIPBLAS_GEMM_DEFAULT;

int multiply(hipblasHandle_t h, void* x, const void** in, void** out, bool wide) {
  hipblasDatatype_t t = HIPBLAS_R_16F;  // reported
  auto deduced = HIPBLAS_R_32F;
  int s = hipblasGemmEx(h, N, N, 1, 1, 1, x, x, t, 1, x, t, 1, x, x, t, 1, HIPBLAS_R_32F, ALGO);  // reported
  s += hipblasGemmEx(h, N, N, 1, 1, 1, x, x, t, 1, x, t, 1, x, x, t, 1, deduced, ALGO);  // reported
  s += hipblasGemmEx(h, N, N, 1, 1, 1, x, x, t, 1, x, t, 1, x, x, t, 1, Traits<int>::type, ALGO);  // reported
  s += gpuGemmEx(h, N, N, 1, 1, 1, x, x, t, 1, x, t, 1, x, x, t, 1, GPU_COMPUTE_32F, ALGO);  // reported
  s += hipblasGemmBatchedEx(h, N, N, 1, 1, 1, x, in, t, 1, in, t, 1, x, out, t, 1, 2, t, ALGO);  // reported
  return s + hipblasGemmStridedBatchedEx(h, N, N, 1, 1, 1, x, x, t, 1, 1, x, t, 1, 1, x, x, t, 1, 1, 2,
                                         wide ? HIPBLAS_R_32F : HIPBLAS_R_16F, ALGO);  // reported
}
