// cuBLAS's first API, which has no handle. A paragraph supplies the names before its colon.

// cublasInit, cublasShutdown, cublasGetError, cublasAlloc, cublasFree, cublasSetKernelStream, cublasStatus: one handle
// serves the program, and the last status is kept. The routines take the names of the second API's.
typedef cublasStatus_t cublasStatus;
struct portfix_blas {
  hipblasHandle_t handle;
  cublasStatus_t status;
};
__attribute__((weak)) struct portfix_blas portfix_blas_state;
static inline cublasStatus_t cublasInit(void) {
  if (portfix_blas_state.handle) return CUBLAS_STATUS_SUCCESS;
  return cublasCreate(&portfix_blas_state.handle);
}
static inline hipblasHandle_t portfix_blas_handle(void) {
  cublasInit();
  return portfix_blas_state.handle;
}
static inline cublasStatus_t cublasShutdown(void) {
  const cublasStatus_t status = cublasDestroy(portfix_blas_handle());
  portfix_blas_state.handle = NULL;
  portfix_blas_state.status = CUBLAS_STATUS_SUCCESS;
  return status;
}
static inline cublasStatus_t cublasGetError(void) {
  const cublasStatus_t status = portfix_blas_state.status;
  portfix_blas_state.status = CUBLAS_STATUS_SUCCESS;
  return status;
}
static inline cublasStatus_t cublasAlloc(int count, int size, void** made) {
  return hipMalloc(made, (size_t)count * size) ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_SUCCESS;
}
static inline cublasStatus_t cublasFree(void* memory) {
  return hipFree(memory) ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS;
}
static inline cublasStatus_t cublasSetKernelStream(hipStream_t stream) {
  return cublasSetStream(portfix_blas_handle(), stream);
}
static inline cublasOperation_t portfix_blas_operation(char letter) {
  if (letter == 'n' || letter == 'N') return CUBLAS_OP_N;
  if (letter == 't' || letter == 'T') return CUBLAS_OP_T;
  return CUBLAS_OP_C;
}
#define PORTFIX_CALL(name, ...) \
  (void)(portfix_blas_state.status = PORTFIX_APPLY(name, (portfix_blas_handle(), __VA_ARGS__)))
#define PORTFIX_APPLY(name, arguments) name arguments
#define PORTFIX_ROUTINES(S, s, T)                                                                                     \
  static inline void portfix_first_##S##gemm(char a_form, char b_form, int m, int n, int k, T alpha, const T* a,      \
                                             int lda, const T* b, int ldb, T beta, T* c, int ldc) {                   \
    PORTFIX_CALL(cublas##S##gemm, portfix_blas_operation(a_form), portfix_blas_operation(b_form), m, n, k, &alpha, a, \
                 lda, b, ldb, &beta, c, ldc);                                                                         \
  }                                                                                                                   \
  static inline void portfix_first_##S##gemv(char form, int m, int n, T alpha, const T* a, int lda, const T* x,       \
                                             int incx, T beta, T* y, int incy) {                                      \
    PORTFIX_CALL(cublas##S##gemv, portfix_blas_operation(form), m, n, &alpha, a, lda, x, incx, &beta, y, incy);       \
  }                                                                                                                   \
  static inline void portfix_first_##S##ger(int m, int n, T alpha, const T* x, int incx, const T* y, int incy, T* a,  \
                                            int lda) {                                                                \
    PORTFIX_CALL(cublas##S##ger, m, n, &alpha, x, incx, y, incy, a, lda);                                             \
  }                                                                                                                   \
  static inline void portfix_first_##S##axpy(int n, T alpha, const T* x, int incx, T* y, int incy) {                  \
    PORTFIX_CALL(cublas##S##axpy, n, &alpha, x, incx, y, incy);                                                       \
  }                                                                                                                   \
  static inline void portfix_first_##S##scal(int n, T alpha, T* x, int incx) {                                        \
    PORTFIX_CALL(cublas##S##scal, n, &alpha, x, incx);                                                                \
  }                                                                                                                   \
  static inline void portfix_first_##S##copy(int n, const T* x, int incx, T* y, int incy) {                           \
    PORTFIX_CALL(cublas##S##copy, n, x, incx, y, incy);                                                               \
  }                                                                                                                   \
  static inline void portfix_first_##S##swap(int n, T* x, int incx, T* y, int incy) {                                 \
    PORTFIX_CALL(cublas##S##swap, n, x, incx, y, incy);                                                               \
  }                                                                                                                   \
  static inline T portfix_first_##S##dot(int n, const T* x, int incx, const T* y, int incy) {                         \
    T sum = 0;                                                                                                        \
    PORTFIX_CALL(cublas##S##dot, n, x, incx, y, incy, &sum);                                                          \
    return sum;                                                                                                       \
  }                                                                                                                   \
  static inline T portfix_first_##S##nrm2(int n, const T* x, int incx) {                                              \
    T sum = 0;                                                                                                        \
    PORTFIX_CALL(cublas##S##nrm2, n, x, incx, &sum);                                                                  \
    return sum;                                                                                                       \
  }                                                                                                                   \
  static inline T portfix_first_##S##asum(int n, const T* x, int incx) {                                              \
    T sum = 0;                                                                                                        \
    PORTFIX_CALL(cublas##S##asum, n, x, incx, &sum);                                                                  \
    return sum;                                                                                                       \
  }                                                                                                                   \
  static inline int portfix_first_I##s##amax(int n, const T* x, int incx) {                                           \
    int at = 0;                                                                                                       \
    PORTFIX_CALL(cublasI##s##amax, n, x, incx, &at);                                                                  \
    return at;                                                                                                        \
  }                                                                                                                   \
  static inline int portfix_first_I##s##amin(int n, const T* x, int incx) {                                           \
    int at = 0;                                                                                                       \
    PORTFIX_CALL(cublasI##s##amin, n, x, incx, &at);                                                                  \
    return at;                                                                                                        \
  }
PORTFIX_ROUTINES(S, s, float)
PORTFIX_ROUTINES(D, d, double)
#undef PORTFIX_ROUTINES
#undef PORTFIX_CALL
#undef PORTFIX_APPLY
#undef cublasSgemm
#define cublasSgemm portfix_first_Sgemm
#undef cublasDgemm
#define cublasDgemm portfix_first_Dgemm
#undef cublasSgemv
#define cublasSgemv portfix_first_Sgemv
#undef cublasDgemv
#define cublasDgemv portfix_first_Dgemv
#undef cublasSger
#define cublasSger portfix_first_Sger
#undef cublasDger
#define cublasDger portfix_first_Dger
#undef cublasSaxpy
#define cublasSaxpy portfix_first_Saxpy
#undef cublasDaxpy
#define cublasDaxpy portfix_first_Daxpy
#undef cublasSscal
#define cublasSscal portfix_first_Sscal
#undef cublasDscal
#define cublasDscal portfix_first_Dscal
#undef cublasScopy
#define cublasScopy portfix_first_Scopy
#undef cublasDcopy
#define cublasDcopy portfix_first_Dcopy
#undef cublasSswap
#define cublasSswap portfix_first_Sswap
#undef cublasDswap
#define cublasDswap portfix_first_Dswap
#undef cublasSdot
#define cublasSdot portfix_first_Sdot
#undef cublasDdot
#define cublasDdot portfix_first_Ddot
#undef cublasSnrm2
#define cublasSnrm2 portfix_first_Snrm2
#undef cublasDnrm2
#define cublasDnrm2 portfix_first_Dnrm2
#undef cublasSasum
#define cublasSasum portfix_first_Sasum
#undef cublasDasum
#define cublasDasum portfix_first_Dasum
#undef cublasIsamax
#define cublasIsamax portfix_first_Isamax
#undef cublasIdamax
#define cublasIdamax portfix_first_Idamax
#undef cublasIsamin
#define cublasIsamin portfix_first_Isamin
#undef cublasIdamin
#define cublasIdamin portfix_first_Idamin
