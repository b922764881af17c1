// A typical use of each of CUDA's libraries.
#include <cooperative_groups.h>
#include <cuComplex.h>
#include <cublas_v2.h>
#include <cuda_fp8.h>
#include <cufft.h>
#include <curand.h>
#include <curand_kernel.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nvrtc.h>
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/system/cuda/execution_policy.h>

__global__ void kernel(cuFloatComplex* z, __nv_fp8_e4m3* small) {
  typedef cub::BlockReduce<float, 128> Reduce;
  __shared__ Reduce::TempStorage storage;
  curandStatePhilox4_32_10_t state;
  curand_init(1, threadIdx.x, 0, &state);
  *z = cuCmulf(*z, make_cuFloatComplex(Reduce(storage).Sum(curand_uniform(&state)), float(*small)));
}

__global__ void by_words(uint4* v, cudaSurfaceObject_t surface) {
  *v = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block()).shfl_xor(*v, 1);
  surf2Dwrite(v->x, surface, 0, 0, cudaBoundaryModeTrap);
}

void blas(cublasHandle_t handle, float* a, __half* h, float** many, int* pivots) {
  const float one = 1;
  cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH);
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, 1, 1, 1, &one, a, 1, a, 1, &one, a, 1);
  cublasHgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, h, h, 1, h, 1, h, h, 1);
  cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, h, CUDA_R_16F, 1, h, CUDA_R_16F, 1, &one, a, CUDA_R_32F, 1,
               CUDA_R_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
  cublasGemmBatchedEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, (void**)many, CUDA_R_32F, 1, (void**)many, CUDA_R_32F,
                      1, &one, (void**)many, CUDA_R_32F, 1, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  cublasSgetriBatched(handle, 1, (const float**)many, 1, (const int*)pivots, many, 1, pivots, 1);
}

float others(cudaStream_t stream, float* a, int* indices, cufftComplex* signal, size_t size) {
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateNormal(generator, a, 2, 0, 1);
  cufftHandle plan;
  cufftPlan1d(&plan, 8, CUFFT_C2C, 1);
  cufftExecC2C(plan, signal, signal, CUFFT_INVERSE);
  cusparseSpMatDescr_t matrix;
  cusparseCreateCsr(&matrix, 1, 1, 1, indices, indices, a, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                    CUDA_R_32F);
  cusolverDnHandle_t solver;
  syevjInfo_t jacobi;
  cusolverDnCreate(&solver);
  cusolverDnCreateSyevjInfo(&jacobi);
  cusolverDnSpotrf(solver, CUBLAS_FILL_MODE_LOWER, 1, a, 1, a, 1, indices);
  nvrtcProgram program;
  nvrtcCreateProgram(&program, "", "k.cu", 0, NULL, NULL);
  nvrtcGetPTXSize(program, &size);
  cub::DeviceScan::InclusiveSum(nullptr, size, a, a, 1);
  return thrust::reduce(thrust::cuda::par.on(stream), a, a + 1);
}

#if CUDART_VERSION < 13000
const cufftResult dropped[] = {CUFFT_INCOMPLETE_PARAMETER_LIST, CUFFT_PARSE_ERROR, CUFFT_LICENSE_ERROR};
#endif
