// What hipBLAS lacks. A paragraph supplies the names before its colon.

// cublasGemmEx, cublasGemmBatchedEx, cublasGemmStridedBatchedEx: cuBLAS also takes a data type as the compute type.
#if hipblasVersionMajor < 2
#define cublasGemmEx PORTFIX_CONVERTING(hipblasGemmEx)
#define cublasGemmBatchedEx PORTFIX_CONVERTING(hipblasGemmBatchedEx)
#define cublasGemmStridedBatchedEx PORTFIX_CONVERTING(hipblasGemmStridedBatchedEx)
#else
inline cublasComputeType_t portfix_compute_type(cublasComputeType_t type) { return type; }
inline cublasComputeType_t portfix_compute_type(hipDataType type) {
  if (type == HIP_R_16F || type == HIP_C_16F) return CUBLAS_COMPUTE_16F;
  if (type == HIP_R_64F || type == HIP_C_64F) return CUBLAS_COMPUTE_64F;
  if (type == HIP_R_32I) return CUBLAS_COMPUTE_32I;
  return CUBLAS_COMPUTE_32F;
}
template <class Compute>
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,
                            const void* alpha, const void* A, hipDataType typeA, int lda, const void* B,
                            hipDataType typeB, int ldb, const void* beta, void* C, hipDataType typeC, int ldc,
                            Compute compute, cublasGemmAlgo_t algorithm) {
  return PORTFIX_CONVERTING(hipblasGemmEx)(handle, opA, opB, m, n, k, alpha, A, typeA, lda, B, typeB, ldb, beta, C,
                                           typeC, ldc, portfix_compute_type(compute), algorithm);
}
template <class Compute>
cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n,
                                   int k, const void* alpha, const void* const* A, hipDataType typeA, int lda,
                                   const void* const* B, hipDataType typeB, int ldb, const void* beta, void* const* C,
                                   hipDataType typeC, int ldc, int batches, Compute compute,
                                   cublasGemmAlgo_t algorithm) {
  return PORTFIX_CONVERTING(hipblasGemmBatchedEx)(
      handle, opA, opB, m, n, k, alpha, const_cast<const void**>(A), typeA, lda, const_cast<const void**>(B), typeB,
      ldb, beta, const_cast<void**>(C), typeC, ldc, batches, portfix_compute_type(compute), algorithm);
}
template <class Compute>
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m,
                                          int n, int k, const void* alpha, const void* A, hipDataType typeA, int lda,
                                          long long strideA, const void* B, hipDataType typeB, int ldb,
                                          long long strideB, const void* beta, void* C, hipDataType typeC, int ldc,
                                          long long strideC, int batches, Compute compute, cublasGemmAlgo_t algorithm) {
  return PORTFIX_CONVERTING(hipblasGemmStridedBatchedEx)(handle, opA, opB, m, n, k, alpha, A, typeA, lda, strideA, B,
                                                         typeB, ldb, strideB, beta, C, typeC, ldc, strideC, batches,
                                                         portfix_compute_type(compute), algorithm);
}
#endif

// cublasSgetriBatched, cublasDgetriBatched, cublasCgetriBatched, cublasZgetriBatched: hipBLAS's take no
// pointers to const.
inline cublasStatus_t cublasSgetriBatched(cublasHandle_t handle, int n, const float* const* A, int lda,
                                          const int* pivots, float* const* C, int ldc, int* info, int batches) {
  return PORTFIX_CONVERTING(hipblasSgetriBatched)(handle, n, const_cast<float* const*>(A), lda,
                                                  const_cast<int*>(pivots), C, ldc, info, batches);
}
inline cublasStatus_t cublasDgetriBatched(cublasHandle_t handle, int n, const double* const* A, int lda,
                                          const int* pivots, double* const* C, int ldc, int* info, int batches) {
  return PORTFIX_CONVERTING(hipblasDgetriBatched)(handle, n, const_cast<double* const*>(A), lda,
                                                  const_cast<int*>(pivots), C, ldc, info, batches);
}
#if hipblasVersionMajor >= 2  // Before that, it has complex types of its own.
inline cublasStatus_t cublasCgetriBatched(cublasHandle_t handle, int n, const hipComplex* const* A, int lda,
                                          const int* pivots, hipComplex* const* C, int ldc, int* info, int batches) {
  return PORTFIX_CONVERTING(hipblasCgetriBatched)(handle, n, const_cast<hipComplex* const*>(A), lda,
                                                  const_cast<int*>(pivots), C, ldc, info, batches);
}
inline cublasStatus_t cublasZgetriBatched(cublasHandle_t handle, int n, const hipDoubleComplex* const* A, int lda,
                                          const int* pivots, hipDoubleComplex* const* C, int ldc, int* info,
                                          int batches) {
  return PORTFIX_CONVERTING(hipblasZgetriBatched)(handle, n, const_cast<hipDoubleComplex* const*>(A), lda,
                                                  const_cast<int*>(pivots), C, ldc, info, batches);
}
#endif

// cublasSgetrsBatched, cublasDgetrsBatched, cublasCgetrsBatched, cublasZgetrsBatched: hipBLAS's take no
// pointers to const.
inline cublasStatus_t cublasSgetrsBatched(cublasHandle_t handle, cublasOperation_t op, int n, int columns,
                                          const float* const* A, int lda, const int* pivots, float* const* B, int ldb,
                                          int* info, int batches) {
  return PORTFIX_CONVERTING(hipblasSgetrsBatched)(handle, op, n, columns, const_cast<float* const*>(A), lda, pivots, B,
                                                  ldb, info, batches);
}
inline cublasStatus_t cublasDgetrsBatched(cublasHandle_t handle, cublasOperation_t op, int n, int columns,
                                          const double* const* A, int lda, const int* pivots, double* const* B, int ldb,
                                          int* info, int batches) {
  return PORTFIX_CONVERTING(hipblasDgetrsBatched)(handle, op, n, columns, const_cast<double* const*>(A), lda, pivots, B,
                                                  ldb, info, batches);
}
#if hipblasVersionMajor >= 2  // Before that, it has complex types of its own.
inline cublasStatus_t cublasCgetrsBatched(cublasHandle_t handle, cublasOperation_t op, int n, int columns,
                                          const hipComplex* const* A, int lda, const int* pivots, hipComplex* const* B,
                                          int ldb, int* info, int batches) {
  return PORTFIX_CONVERTING(hipblasCgetrsBatched)(handle, op, n, columns, const_cast<hipComplex* const*>(A), lda,
                                                  pivots, B, ldb, info, batches);
}
inline cublasStatus_t cublasZgetrsBatched(cublasHandle_t handle, cublasOperation_t op, int n, int columns,
                                          const hipDoubleComplex* const* A, int lda, const int* pivots,
                                          hipDoubleComplex* const* B, int ldb, int* info, int batches) {
  return PORTFIX_CONVERTING(hipblasZgetrsBatched)(handle, op, n, columns, const_cast<hipDoubleComplex* const*>(A), lda,
                                                  pivots, B, ldb, info, batches);
}
#endif
