// cuBLAS's first API, which has no handle. A paragraph supplies the names before its colon.

// cublasInit, cublasShutdown, cublasGetError, cublasAlloc, cublasFree, cublasSetKernelStream, cublasStatus: one handle
// serves the program, and the last status is kept. The routines are overloads of hipBLAS's.
typedef hipblasStatus_t cublasStatus;
struct portfix_blas {
  hipblasHandle_t handle;
  hipblasStatus_t status;
};
inline portfix_blas& portfix_blas_state() {
  static portfix_blas state;
  return state;
}
inline hipblasStatus_t cublasInit() {
  return portfix_blas_state().handle ? HIPBLAS_STATUS_SUCCESS : hipblasCreate(&portfix_blas_state().handle);
}
inline hipblasHandle_t portfix_blas_handle() { return cublasInit(), portfix_blas_state().handle; }
inline hipblasStatus_t cublasShutdown() {
  const hipblasStatus_t status = hipblasDestroy(portfix_blas_handle());
  return portfix_blas_state() = portfix_blas(), status;
}
inline hipblasStatus_t cublasGetError() {
  const hipblasStatus_t status = portfix_blas_state().status;
  return portfix_blas_state().status = HIPBLAS_STATUS_SUCCESS, status;
}
inline hipblasStatus_t cublasAlloc(int count, int size, void** made) {
  return hipMalloc(made, size_t(count) * size) ? HIPBLAS_STATUS_ALLOC_FAILED : HIPBLAS_STATUS_SUCCESS;
}
inline hipblasStatus_t cublasFree(void* memory) {
  return hipFree(memory) ? HIPBLAS_STATUS_INTERNAL_ERROR : HIPBLAS_STATUS_SUCCESS;
}
inline hipblasStatus_t cublasSetKernelStream(hipStream_t stream) {
  return hipblasSetStream(portfix_blas_handle(), stream);
}
inline hipblasOperation_t portfix_blas_operation(char letter) {
  return (letter | 32) == 'n' ? HIPBLAS_OP_N : (letter | 32) == 't' ? HIPBLAS_OP_T : HIPBLAS_OP_C;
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
    return PORTFIX_CALL(hipblas##S##dot, n, x, incx, y, incy, &sum), sum;                                              \
  }                                                                                                                    \
  inline T hipblas##S##nrm2(int n, const T* x, int incx) {                                                             \
    T sum = 0;                                                                                                         \
    return PORTFIX_CALL(hipblas##S##nrm2, n, x, incx, &sum), sum;                                                      \
  }                                                                                                                    \
  inline T hipblas##S##asum(int n, const T* x, int incx) {                                                             \
    T sum = 0;                                                                                                         \
    return PORTFIX_CALL(hipblas##S##asum, n, x, incx, &sum), sum;                                                      \
  }                                                                                                                    \
  inline int hipblasI##s##amax(int n, const T* x, int incx) {                                                          \
    int at = 0;                                                                                                        \
    return PORTFIX_CALL(hipblasI##s##amax, n, x, incx, &at), at;                                                       \
  }                                                                                                                    \
  inline int hipblasI##s##amin(int n, const T* x, int incx) {                                                          \
    int at = 0;                                                                                                        \
    return PORTFIX_CALL(hipblasI##s##amin, n, x, incx, &at), at;                                                       \
  }
PORTFIX_ROUTINES(S, s, float)
PORTFIX_ROUTINES(D, d, double)
#undef PORTFIX_ROUTINES
#undef PORTFIX_CALL
