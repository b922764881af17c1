// What hipBLAS lacks. A paragraph supplies the names before its colon.

// cublasGemmEx, cublasGemmBatchedEx, cublasGemmStridedBatchedEx: cuBLAS also takes a data type as the compute type.
#if hipblasVersionMajor < 2
#define cublasGemmEx hipblasGemmEx
#define cublasGemmBatchedEx hipblasGemmBatchedEx
#define cublasGemmStridedBatchedEx hipblasGemmStridedBatchedEx
#else
inline hipblasComputeType_t portfix_compute_type(hipblasComputeType_t type) { return type; }
inline hipblasComputeType_t portfix_compute_type(hipDataType type) {
  return type == HIP_R_16F || type == HIP_C_16F   ? HIPBLAS_COMPUTE_16F
         : type == HIP_R_64F || type == HIP_C_64F ? HIPBLAS_COMPUTE_64F
         : type == HIP_R_32I                      ? HIPBLAS_COMPUTE_32I
                                                  : HIPBLAS_COMPUTE_32F;
}
template <class Compute>
hipblasStatus_t cublasGemmEx(hipblasHandle_t handle, hipblasOperation_t opA, hipblasOperation_t opB, int m, int n,
                             int k, const void* alpha, const void* A, hipDataType typeA, int lda, const void* B,
                             hipDataType typeB, int ldb, const void* beta, void* C, hipDataType typeC, int ldc,
                             Compute compute, hipblasGemmAlgo_t algorithm) {
  return hipblasGemmEx(handle, opA, opB, m, n, k, alpha, A, typeA, lda, B, typeB, ldb, beta, C, typeC, ldc,
                       portfix_compute_type(compute), algorithm);
}
template <class Compute>
hipblasStatus_t cublasGemmBatchedEx(hipblasHandle_t handle, hipblasOperation_t opA, hipblasOperation_t opB, int m,
                                    int n, int k, const void* alpha, const void* const* A, hipDataType typeA, int lda,
                                    const void* const* B, hipDataType typeB, int ldb, const void* beta, void* const* C,
                                    hipDataType typeC, int ldc, int batches, Compute compute,
                                    hipblasGemmAlgo_t algorithm) {
  return hipblasGemmBatchedEx(handle, opA, opB, m, n, k, alpha, const_cast<const void**>(A), typeA, lda,
                              const_cast<const void**>(B), typeB, ldb, beta, const_cast<void**>(C), typeC, ldc, batches,
                              portfix_compute_type(compute), algorithm);
}
template <class Compute>
hipblasStatus_t cublasGemmStridedBatchedEx(hipblasHandle_t handle, hipblasOperation_t opA, hipblasOperation_t opB,
                                           int m, int n, int k, const void* alpha, const void* A, hipDataType typeA,
                                           int lda, long long strideA, const void* B, hipDataType typeB, int ldb,
                                           long long strideB, const void* beta, void* C, hipDataType typeC, int ldc,
                                           long long strideC, int batches, Compute compute,
                                           hipblasGemmAlgo_t algorithm) {
  return hipblasGemmStridedBatchedEx(handle, opA, opB, m, n, k, alpha, A, typeA, lda, strideA, B, typeB, ldb, strideB,
                                     beta, C, typeC, ldc, strideC, batches, portfix_compute_type(compute), algorithm);
}
#endif

// cublasSgetriBatched, cublasDgetriBatched, cublasCgetriBatched, cublasZgetriBatched: hipBLAS's take no
// pointers to const.
inline hipblasStatus_t cublasSgetriBatched(hipblasHandle_t handle, int n, const float* const* A, int lda,
                                           const int* pivots, float* const* C, int ldc, int* info, int batches) {
  return hipblasSgetriBatched(handle, n, const_cast<float* const*>(A), lda, const_cast<int*>(pivots), C, ldc, info,
                              batches);
}
inline hipblasStatus_t cublasDgetriBatched(hipblasHandle_t handle, int n, const double* const* A, int lda,
                                           const int* pivots, double* const* C, int ldc, int* info, int batches) {
  return hipblasDgetriBatched(handle, n, const_cast<double* const*>(A), lda, const_cast<int*>(pivots), C, ldc, info,
                              batches);
}
#if hipblasVersionMajor >= 2  // Before that, it has complex types of its own.
inline hipblasStatus_t cublasCgetriBatched(hipblasHandle_t handle, int n, const hipComplex* const* A, int lda,
                                           const int* pivots, hipComplex* const* C, int ldc, int* info, int batches) {
  return hipblasCgetriBatched(handle, n, const_cast<hipComplex* const*>(A), lda, const_cast<int*>(pivots), C, ldc, info,
                              batches);
}
inline hipblasStatus_t cublasZgetriBatched(hipblasHandle_t handle, int n, const hipDoubleComplex* const* A, int lda,
                                           const int* pivots, hipDoubleComplex* const* C, int ldc, int* info,
                                           int batches) {
  return hipblasZgetriBatched(handle, n, const_cast<hipDoubleComplex* const*>(A), lda, const_cast<int*>(pivots), C, ldc,
                              info, batches);
}
#endif

// cublasSgetrsBatched, cublasDgetrsBatched, cublasCgetrsBatched, cublasZgetrsBatched: hipBLAS's take no
// pointers to const.
inline hipblasStatus_t cublasSgetrsBatched(hipblasHandle_t handle, hipblasOperation_t op, int n, int columns,
                                           const float* const* A, int lda, const int* pivots, float* const* B, int ldb,
                                           int* info, int batches) {
  return hipblasSgetrsBatched(handle, op, n, columns, const_cast<float* const*>(A), lda, pivots, B, ldb, info, batches);
}
inline hipblasStatus_t cublasDgetrsBatched(hipblasHandle_t handle, hipblasOperation_t op, int n, int columns,
                                           const double* const* A, int lda, const int* pivots, double* const* B,
                                           int ldb, int* info, int batches) {
  return hipblasDgetrsBatched(handle, op, n, columns, const_cast<double* const*>(A), lda, pivots, B, ldb, info,
                              batches);
}
#if hipblasVersionMajor >= 2  // Before that, it has complex types of its own.
inline hipblasStatus_t cublasCgetrsBatched(hipblasHandle_t handle, hipblasOperation_t op, int n, int columns,
                                           const hipComplex* const* A, int lda, const int* pivots, hipComplex* const* B,
                                           int ldb, int* info, int batches) {
  return hipblasCgetrsBatched(handle, op, n, columns, const_cast<hipComplex* const*>(A), lda, pivots, B, ldb, info,
                              batches);
}
inline hipblasStatus_t cublasZgetrsBatched(hipblasHandle_t handle, hipblasOperation_t op, int n, int columns,
                                           const hipDoubleComplex* const* A, int lda, const int* pivots,
                                           hipDoubleComplex* const* B, int ldb, int* info, int batches) {
  return hipblasZgetrsBatched(handle, op, n, columns, const_cast<hipDoubleComplex* const*>(A), lda, pivots, B, ldb,
                              info, batches);
}
#endif
