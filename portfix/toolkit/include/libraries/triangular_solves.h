// cuSPARSE's descriptor of a triangular solve keeps the buffer of its analysis. hipSPARSE wants it again to solve.
#pragma once
#include <stdlib.h>

#if HIP_VERSION >= 70200000
#undef cusparseSpSM_createDescr
#undef cusparseSpSM_destroyDescr
#undef cusparseSpSM_bufferSize
#undef cusparseSpSM_analysis

// What a `cusparseSpSMDescr_t` points to.
typedef struct {
  hipsparseSpSMDescr_t of_hip;
  void* buffer;
} portfix_triangular_solve;

static inline cusparseStatus_t cusparseSpSM_createDescr(cusparseSpSMDescr_t* made) {
  if (!made) return HIPSPARSE_STATUS_INVALID_VALUE;
  portfix_triangular_solve* solve = (portfix_triangular_solve*)calloc(1, sizeof *solve);
  if (!solve) return HIPSPARSE_STATUS_ALLOC_FAILED;
  const cusparseStatus_t status = hipsparseSpSM_createDescr(&solve->of_hip);
  if (status == HIPSPARSE_STATUS_SUCCESS) {
    *made = (cusparseSpSMDescr_t)solve;
  } else {
    free(solve);
  }
  return status;
}

static inline cusparseStatus_t cusparseSpSM_destroyDescr(cusparseSpSMDescr_t descriptor) {
  portfix_triangular_solve* solve = (portfix_triangular_solve*)descriptor;
  if (!solve) return HIPSPARSE_STATUS_SUCCESS;
  const cusparseStatus_t status = hipsparseSpSM_destroyDescr(solve->of_hip);
  free(solve);
  return status;
}

#define PORTFIX_SOLVE_PARAMETERS                                                                          \
  cusparseHandle_t handle, cusparseOperation_t op_a, cusparseOperation_t op_b, const void *alpha,         \
      cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b, cusparseDnMatDescr_t c, hipDataType type, \
      cusparseSpSMAlg_t algorithm, cusparseSpSMDescr_t descriptor

static inline cusparseStatus_t cusparseSpSM_bufferSize(PORTFIX_SOLVE_PARAMETERS, size_t* size) {
  const portfix_triangular_solve* solve = (portfix_triangular_solve*)descriptor;
  if (!solve) return HIPSPARSE_STATUS_INVALID_VALUE;
  return hipsparseSpSM_bufferSize(handle, op_a, op_b, alpha, a, b, c, type, algorithm, solve->of_hip, size);
}

static inline cusparseStatus_t cusparseSpSM_analysis(PORTFIX_SOLVE_PARAMETERS, void* buffer) {
  portfix_triangular_solve* solve = (portfix_triangular_solve*)descriptor;
  if (!solve) return HIPSPARSE_STATUS_INVALID_VALUE;
  solve->buffer = buffer;
  return hipsparseSpSM_analysis(handle, op_a, op_b, alpha, a, b, c, type, algorithm, solve->of_hip, buffer);
}

static inline cusparseStatus_t cusparseSpSM_solve(PORTFIX_SOLVE_PARAMETERS) {
  const portfix_triangular_solve* solve = (portfix_triangular_solve*)descriptor;
  if (!solve) return HIPSPARSE_STATUS_INVALID_VALUE;
  return hipsparseSpSM_solve(handle, op_a, op_b, alpha, a, b, c, type, algorithm, solve->of_hip, solve->buffer);
}
#undef PORTFIX_SOLVE_PARAMETERS
#endif
