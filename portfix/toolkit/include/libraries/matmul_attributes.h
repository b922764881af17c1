// cuBLASLt takes and gives a `cublasOperation_t` behind a `void*`, so its number is converted here.
#pragma once
#include <string.h>

// It allows sums of less precision, and does not ask for them. hipBLASLt has no such mode, so it stays off.
#define CUBLASLT_MATMUL_DESC_FAST_ACCUM ((cublasLtMatmulDescAttributes_t)25)

// Gives what HIP is to read: `converted` for an operation, or else `value`.
static inline const void* portfix_given_attribute(int is_operation, const void* value, size_t size,
                                                  hipblasOperation_t* converted) {
  cublasOperation_t own;
  if (!is_operation || !value || size < sizeof own) return value;
  memcpy(&own, value, sizeof own);
  *converted = portfix_to_hip_cublasOperation_t(own);
  return converted;
}

static inline cublasStatus_t portfix_fetched_attribute(int is_operation, void* value, size_t size,
                                                       hipblasStatus_t status) {
  hipblasOperation_t found;
  if (is_operation && value && size >= sizeof found && status == HIPBLAS_STATUS_SUCCESS) {
    memcpy(&found, value, sizeof found);
    const cublasOperation_t own = portfix_from_hip_cublasOperation_t(found);
    memcpy(value, &own, sizeof own);
  }
  return portfix_from_hip_cublasStatus_t(status);
}

static inline int portfix_is_matmul_operation(cublasLtMatmulDescAttributes_t attribute) {
  return attribute == CUBLASLT_MATMUL_DESC_TRANSA || attribute == CUBLASLT_MATMUL_DESC_TRANSB;
}

static inline cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t matmul,
                                                            cublasLtMatmulDescAttributes_t attribute, const void* value,
                                                            size_t size) {
  if (attribute == CUBLASLT_MATMUL_DESC_FAST_ACCUM) return CUBLAS_STATUS_SUCCESS;
  hipblasOperation_t converted;
  const void* given = portfix_given_attribute(portfix_is_matmul_operation(attribute), value, size, &converted);
  const hipblasLtMatmulDescAttributes_t key = portfix_to_hip_cublasLtMatmulDescAttributes_t(attribute);
  return portfix_from_hip_cublasStatus_t(hipblasLtMatmulDescSetAttribute(matmul, key, given, size));
}

static inline cublasStatus_t cublasLtMatmulDescGetAttribute(cublasLtMatmulDesc_t matmul,
                                                            cublasLtMatmulDescAttributes_t attribute, void* value,
                                                            size_t size, size_t* written) {
  if (attribute == CUBLASLT_MATMUL_DESC_FAST_ACCUM) {
    if (value && size) *(char*)value = 0;
    if (written) *written = 1;
    return CUBLAS_STATUS_SUCCESS;
  }
  const hipblasLtMatmulDescAttributes_t key = portfix_to_hip_cublasLtMatmulDescAttributes_t(attribute);
  const hipblasStatus_t status = hipblasLtMatmulDescGetAttribute(matmul, key, value, size, written);
  return portfix_fetched_attribute(portfix_is_matmul_operation(attribute), value, size, status);
}

static inline int portfix_is_transform_operation(cublasLtMatrixTransformDescAttributes_t attribute) {
  return attribute == CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA || attribute == CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB;
}

static inline cublasStatus_t cublasLtMatrixTransformDescSetAttribute(cublasLtMatrixTransformDesc_t transform,
                                                                     cublasLtMatrixTransformDescAttributes_t attribute,
                                                                     const void* value, size_t size) {
  hipblasOperation_t converted;
  const void* given = portfix_given_attribute(portfix_is_transform_operation(attribute), value, size, &converted);
  return portfix_from_hip_cublasStatus_t(hipblasLtMatrixTransformDescSetAttribute(transform, attribute, given, size));
}

static inline cublasStatus_t cublasLtMatrixTransformDescGetAttribute(cublasLtMatrixTransformDesc_t transform,
                                                                     cublasLtMatrixTransformDescAttributes_t attribute,
                                                                     void* value, size_t size, size_t* written) {
  const hipblasStatus_t status = hipblasLtMatrixTransformDescGetAttribute(transform, attribute, value, size, written);
  return portfix_fetched_attribute(portfix_is_transform_operation(attribute), value, size, status);
}
