// cuBLAS's first API, which has no handle. A paragraph supplies the names before its colon.

// cublasInit, cublasShutdown, cublasGetError, cublasAlloc, cublasFree, cublasSetKernelStream, cublasStatus: one handle
// serves the program, and the last status is kept. The routines are overloads of hipBLAS's.
typedef cublasStatus_t cublasStatus;
struct portfix_blas {
  hipblasHandle_t handle;
  hipblasStatus_t status;
};
inline portfix_blas& portfix_blas_state() {
  static portfix_blas state;
  return state;
}
inline cublasStatus_t cublasInit() {
  if (portfix_blas_state().handle) return CUBLAS_STATUS_SUCCESS;
  return PORTFIX_CONVERTING(hipblasCreate)(&portfix_blas_state().handle);
}
inline hipblasHandle_t portfix_blas_handle() {
  cublasInit();
  return portfix_blas_state().handle;
}
inline cublasStatus_t cublasShutdown() {
  const cublasStatus_t status = cublasDestroy(portfix_blas_handle());
  portfix_blas_state() = portfix_blas();
  return status;
}
inline cublasStatus_t cublasGetError() {
  const hipblasStatus_t status = portfix_blas_state().status;
  portfix_blas_state().status = HIPBLAS_STATUS_SUCCESS;
  return portfix::Enum<hipblasStatus_t>::from_hip(status);
}
inline cublasStatus_t cublasAlloc(int count, int size, void** made) {
  return hipMalloc(made, size_t(count) * size) ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasFree(void* memory) {
  return hipFree(memory) ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasSetKernelStream(hipStream_t stream) {
  return cublasSetStream(portfix_blas_handle(), stream);
}
inline hipblasOperation_t portfix_blas_operation(char letter) {
  if (letter == 'n' || letter == 'N') return HIPBLAS_OP_N;
  if (letter == 't' || letter == 'T') return HIPBLAS_OP_T;
  return HIPBLAS_OP_C;
}
#define PORTFIX_CALL(name, ...) void(portfix_blas_state().status = name(portfix_blas_handle(), __VA_ARGS__))
#define PORTFIX_ROUTINES(S, s, T)                                                                                      \
  inline void hipblas##S##gemm(char a_form, char b_form, int m, int n, int k, T alpha, const T* a, int lda,            \
                               const T* b, int ldb, T beta, T* c, int ldc) {                                           \
    PORTFIX_CALL(hipblas##S##gemm, portfix_blas_operation(a_form), portfix_blas_operation(b_form), m, n, k, &alpha, a, \
                 lda, b, ldb, &beta, c, ldc);                                                                          \
  }                                                                                                                    \
  inline void hipblas##S##gemv(char form, int m, int n, T alpha, const T* a, int lda, const T* x, int incx, T beta,    \
                               T* y, int incy) {                                                                       \
    PORTFIX_CALL(hipblas##S##gemv, portfix_blas_operation(form), m, n, &alpha, a, lda, x, incx, &beta, y, incy);       \
  }                                                                                                                    \
  inline void hipblas##S##ger(int m, int n, T alpha, const T* x, int incx, const T* y, int incy, T* a, int lda) {      \
    PORTFIX_CALL(hipblas##S##ger, m, n, &alpha, x, incx, y, incy, a, lda);                                             \
  }                                                                                                                    \
  inline void hipblas##S##axpy(int n, T alpha, const T* x, int incx, T* y, int incy) {                                 \
    PORTFIX_CALL(hipblas##S##axpy, n, &alpha, x, incx, y, incy);                                                       \
  }                                                                                                                    \
  inline void hipblas##S##scal(int n, T alpha, T* x, int incx) { PORTFIX_CALL(hipblas##S##scal, n, &alpha, x, incx); } \
  inline void hipblas##S##copy(int n, const T* x, int incx, T* y, int incy) {                                          \
    PORTFIX_CALL(hipblas##S##copy, n, x, incx, y, incy);                                                               \
  }                                                                                                                    \
  inline void hipblas##S##swap(int n, T* x, int incx, T* y, int incy) {                                                \
    PORTFIX_CALL(hipblas##S##swap, n, x, incx, y, incy);                                                               \
  }                                                                                                                    \
  inline T hipblas##S##dot(int n, const T* x, int incx, const T* y, int incy) {                                        \
    T sum = 0;                                                                                                         \
    PORTFIX_CALL(hipblas##S##dot, n, x, incx, y, incy, &sum);                                                          \
    return sum;                                                                                                        \
  }                                                                                                                    \
  inline T hipblas##S##nrm2(int n, const T* x, int incx) {                                                             \
    T sum = 0;                                                                                                         \
    PORTFIX_CALL(hipblas##S##nrm2, n, x, incx, &sum);                                                                  \
    return sum;                                                                                                        \
  }                                                                                                                    \
  inline T hipblas##S##asum(int n, const T* x, int incx) {                                                             \
    T sum = 0;                                                                                                         \
    PORTFIX_CALL(hipblas##S##asum, n, x, incx, &sum);                                                                  \
    return sum;                                                                                                        \
  }                                                                                                                    \
  inline int hipblasI##s##amax(int n, const T* x, int incx) {                                                          \
    int at = 0;                                                                                                        \
    PORTFIX_CALL(hipblasI##s##amax, n, x, incx, &at);                                                                  \
    return at;                                                                                                         \
  }                                                                                                                    \
  inline int hipblasI##s##amin(int n, const T* x, int incx) {                                                          \
    int at = 0;                                                                                                        \
    PORTFIX_CALL(hipblasI##s##amin, n, x, incx, &at);                                                                  \
    return at;                                                                                                         \
  }
PORTFIX_ROUTINES(S, s, float)
PORTFIX_ROUTINES(D, d, double)
#undef PORTFIX_ROUTINES
#undef PORTFIX_CALL
// These take no enums in this API, so there is nothing to convert.
#undef cublasSgemm
#define cublasSgemm hipblasSgemm
#undef cublasDgemm
#define cublasDgemm hipblasDgemm
#undef cublasSgemv
#define cublasSgemv hipblasSgemv
#undef cublasDgemv
#define cublasDgemv hipblasDgemv
#undef cublasSger
#define cublasSger hipblasSger
#undef cublasDger
#define cublasDger hipblasDger
#undef cublasSaxpy
#define cublasSaxpy hipblasSaxpy
#undef cublasDaxpy
#define cublasDaxpy hipblasDaxpy
#undef cublasSscal
#define cublasSscal hipblasSscal
#undef cublasDscal
#define cublasDscal hipblasDscal
#undef cublasScopy
#define cublasScopy hipblasScopy
#undef cublasDcopy
#define cublasDcopy hipblasDcopy
#undef cublasSswap
#define cublasSswap hipblasSswap
#undef cublasDswap
#define cublasDswap hipblasDswap
#undef cublasSdot
#define cublasSdot hipblasSdot
#undef cublasDdot
#define cublasDdot hipblasDdot
#undef cublasSnrm2
#define cublasSnrm2 hipblasSnrm2
#undef cublasDnrm2
#define cublasDnrm2 hipblasDnrm2
#undef cublasSasum
#define cublasSasum hipblasSasum
#undef cublasDasum
#define cublasDasum hipblasDasum
#undef cublasIsamax
#define cublasIsamax hipblasIsamax
#undef cublasIdamax
#define cublasIdamax hipblasIdamax
#undef cublasIsamin
#define cublasIsamin hipblasIsamin
#undef cublasIdamin
#define cublasIdamin hipblasIdamin
