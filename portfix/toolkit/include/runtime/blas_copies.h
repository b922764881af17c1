// cuBLAS's asynchronous copies wait for pageable memory, as those of copying.h do.
#pragma once
#include "copying.h"

static inline cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int element_size, const void* from,
                                                  int from_step, void* to, int to_step, hipStream_t stream) {
  if (rows < 0 || columns < 0 || element_size <= 0 || from_step <= 0 || to_step <= 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (!rows || !columns) return CUBLAS_STATUS_SUCCESS;
  const size_t size = element_size;
  const hipError_t status =
      cudaMemcpy2DAsync(to, to_step * size, from, from_step * size, rows * size, columns, hipMemcpyDefault, stream);
  return status == hipSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

static inline cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int element_size, const void* from,
                                                  int from_step, void* to, int to_step, hipStream_t stream) {
  return cublasSetMatrixAsync(rows, columns, element_size, from, from_step, to, to_step, stream);
}

static inline cublasStatus_t cublasSetVectorAsync(int count, int element_size, const void* from, int from_step,
                                                  void* to, int to_step, hipStream_t stream) {
  const int is_dense = count > 0 && from_step == 1 && to_step == 1;
  if (is_dense) return cublasSetMatrixAsync(count, 1, element_size, from, count, to, count, stream);
  return cublasSetMatrixAsync(1, count, element_size, from, from_step, to, to_step, stream);
}

static inline cublasStatus_t cublasGetVectorAsync(int count, int element_size, const void* from, int from_step,
                                                  void* to, int to_step, hipStream_t stream) {
  return cublasSetVectorAsync(count, element_size, from, from_step, to, to_step, stream);
}
