"""Enums have CUDA's numbers in the program, and HIP's in the library. A stub of it prints what it is given."""

import subprocess

import pytest
from support.command import findings, make_files, portfix
from support.compilers import TOOLCHAINS, host_compiler, passing, tool
from support.toolkit import stand_in

from portfix.toolkit import cuda, enums, scripts

ROCM = TOOLCHAINS.parent / "root-7.2" / "include"
HEADERS = """#include <stdio.h>
#include <cuda.h>
#include <cublas_v2.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <cublasLt.h>
"""
STUB = r"""
#include <cstdio>
#include <hipblas/hipblas.h>
#include <hipblaslt/hipblaslt.h>
#include <hiprand/hiprand.h>
#include <hipsolver/hipsolver.h>
#include <hipsparse/hipsparse.h>
hipsparseStatus_t hipsparseSpSM_createDescr(hipsparseSpSMDescr_t* made) {
  *made = hipsparseSpSMDescr_t(8);
  return HIPSPARSE_STATUS_SUCCESS;
}
#define SOLVE(step)                                                                                              \
  hipsparseStatus_t hipsparseSpSM_##step(hipsparseHandle_t, hipsparseOperation_t, hipsparseOperation_t, const void*, \
      hipsparseConstSpMatDescr_t, hipsparseConstDnMatDescr_t, hipsparseDnMatDescr_t, hipDataType, hipsparseSpSMAlg_t, \
      hipsparseSpSMDescr_t descriptor, void* buffer) {                                                           \
    printf("%d ", descriptor == hipsparseSpSMDescr_t(8) && buffer == (void*)16);                                 \
    return HIPSPARSE_STATUS_SUCCESS;                                                                             \
  }
SOLVE(analysis)
SOLVE(solve)
hipblasStatus_t hipblasStrsv(hipblasHandle_t, hipblasFillMode_t fill, hipblasOperation_t op, hipblasDiagType_t diagonal,
                             int n, const float*, int, float*, int) {
  printf("%d ", fill == HIPBLAS_FILL_MODE_LOWER && op == HIPBLAS_OP_T && diagonal == HIPBLAS_DIAG_NON_UNIT && n == 1);
  return HIPBLAS_STATUS_EXECUTION_FAILED;
}
hipblasStatus_t hipblasGemmEx(hipblasHandle_t, hipblasOperation_t a, hipblasOperation_t b, int, int, int, const void*,
                              const void*, hipDataType, int, const void*, hipDataType, int, const void*, void*,
                              hipDataType, int, hipblasComputeType_t compute, hipblasGemmAlgo_t how) {
  printf("%d ", a == HIPBLAS_OP_N && b == HIPBLAS_OP_C && compute == HIPBLAS_COMPUTE_32F &&
                    how == HIPBLAS_GEMM_DEFAULT);
  return HIPBLAS_STATUS_SUCCESS;
}
hipblasStatus_t hipblasGetMathMode(hipblasHandle_t, hipblasMath_t* mode) {
  *mode = HIPBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  return HIPBLAS_STATUS_HANDLE_IS_NULLPTR;
}
const char* hipblasStatusToString(hipblasStatus_t status) {
  return status == HIPBLAS_STATUS_HANDLE_IS_NULLPTR ? "null" : "other";
}
hipblasStatus_t hipblasLtMatmulDescSetAttribute(hipblasLtMatmulDesc_t, hipblasLtMatmulDescAttributes_t key,
                                                const void* value, size_t) {
  printf("%d ", key == HIPBLASLT_MATMUL_DESC_TRANSB && *static_cast<const int*>(value) == HIPBLAS_OP_T);
  return HIPBLAS_STATUS_SUCCESS;
}
hipblasStatus_t hipblasLtMatmulDescGetAttribute(hipblasLtMatmulDesc_t, hipblasLtMatmulDescAttributes_t, void* value,
                                                size_t, size_t*) {
  *static_cast<int*>(value) = HIPBLAS_OP_C;
  return HIPBLAS_STATUS_SUCCESS;
}
hiprandStatus_t hiprandCreateGenerator(hiprandGenerator_t*, hiprandRngType_t type) {
  printf("%d ", type == HIPRAND_RNG_PSEUDO_PHILOX4_32_10);
  return HIPRAND_STATUS_SUCCESS;
}
hipsolverStatus_t hipsolverDnSsyevd(hipsolverHandle_t, hipsolverEigMode_t job, hipblasFillMode_t fill, int, float*, int,
                                    float*, float*, int, int*) {
  printf("%d ", job == HIPSOLVER_EIG_MODE_VECTOR && fill == HIPBLAS_FILL_MODE_UPPER);
  return HIPSOLVER_STATUS_INTERNAL_ERROR;
}
"""
PROGRAM = r"""
#define CHECKED(call) SHOWN(call)
#define SHOWN(call) printf("%d, ", (int)(call))
int main(void) {
  int transposed = 1;
  cublasOperation_t op = (cublasOperation_t)transposed;
  curandGenerator_t generator;
  CHECKED(cublasStrsv(NULL, (cublasFillMode_t)0, op, CUBLAS_DIAG_NON_UNIT, 1, NULL, 1, 0, 1));
  CHECKED(cublasGemmEx(0, CUBLAS_OP_N, CUBLAS_OP_C, 1, 1, 1, 0, 0, CUDA_R_32F, 1, 0, CUDA_R_32F, 1, 0, 0, CUDA_R_32F, 1,
                       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
  CHECKED(curandCreateGenerator(&generator, (curandRngType_t)161));
  CHECKED(cusolverDnSsyevd(0, (cusolverEigMode_t)1, CUBLAS_FILL_MODE_UPPER, 1, 0, 1, 0, 0, 0, 0));
  cusparseSpSMDescr_t triangle;
  const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  cusparseSpSM_createDescr(&triangle);
  cusparseSpSM_analysis(0, plain, plain, 0, 0, 0, 0, CUDA_R_32F, CUSPARSE_SPSM_ALG_DEFAULT, triangle, (void*)16);
  CHECKED(cusparseSpSM_solve(0, plain, plain, 0, 0, 0, 0, CUDA_R_32F, CUSPARSE_SPSM_ALG_DEFAULT, triangle));
#ifdef __cplusplus
  CHECKED(cublasLtMatmulDescSetAttribute(0, CUBLASLT_MATMUL_DESC_TRANSB, &transposed, sizeof transposed));
  cublasLtMatmulDescGetAttribute(0, CUBLASLT_MATMUL_DESC_TRANSA, &op, sizeof op, 0);
  CHECKED(op);
  char is_fast = 1;
  CHECKED(cublasLtMatmulDescSetAttribute(0, CUBLASLT_MATMUL_DESC_FAST_ACCUM, &is_fast, 1));
  cublasLtMatmulDescGetAttribute(0, CUBLASLT_MATMUL_DESC_FAST_ACCUM, &is_fast, 1, 0);
  CHECKED(is_fast);
  auto solve = cublasStrsv;
  CHECKED(solve(0, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT, 1, 0, 1, 0, 1));
  cublasMath_t mode;
  printf("%s ", cublasGetStatusString(::cublasGetMathMode(0, &mode)));
  CHECKED(mode);
  cublasLtMatmulHeuristicResult_t result = {};
  CHECKED(result.state == CUBLAS_STATUS_SUCCESS);
#else
  cublasMath_t mode;
  CHECKED(cublasGetMathMode(0, &mode) != CUBLAS_STATUS_SUCCESS ? mode : 0);
#endif
  return 0;
}
"""
IN_C = "1 13, 1 0, 1 0, 1 7, 1 1 0, "


@pytest.fixture(scope="module")
def stub(tmp_path_factory):
    folder = make_files(tmp_path_factory.mktemp("stub"), {"stub.cpp": STUB})
    tool("hipcc-7.2")
    options = (f"-isystem{ROCM}", "-D__HIP_PLATFORM_AMD__", "-D_HIPBLASLT_FLOAT8_H_", "-c", "-o", folder / "stub.o")
    passing(host_compiler(folder / "stub.cpp", *options))
    return folder / "stub.o"


@pytest.mark.parametrize("source", ["main.cu", "main.cpp", "main.c"])
def test_the_library_gets_its_numbers_and_the_program_cudas(tmp_path, stub, source):
    passing(stand_in(make_files(tmp_path, {source: HEADERS + PROGRAM}), source, stub, "-o", "app", archs=["gfx942"]))
    printed = subprocess.run([tmp_path / "app"], capture_output=True, text=True, check=True).stdout
    assert printed == (f"{IN_C}16, " if source == "main.c" else f"{IN_C}1 0, 2, 0, 0, 1 13, null 16, 1, ")


def test_every_converted_constant_has_nvidias_number(tmp_path):
    lines = [HEADERS]
    for spellings, constants in cuda.renumbered_enums():
        if enums.is_converted(spellings[0]):
            lines += [f"static_assert({spellings[-1]}({item.number}) == {item.name});\n" for item in constants]
    assert len(lines) > 250
    passing(stand_in(make_files(tmp_path, {"k.cpp": "".join(lines)}), "-c", "k.cpp"))


def test_pytorchs_checks_take_the_converted_statuses(tmp_path):
    code = """#include <ATen/hip/Exceptions.h>
#include <cublas_v2.h>
#include <cusolverDn.h>
void make(cublasHandle_t* blas, cusolverDnHandle_t* solver) {
  TORCH_CUDABLAS_CHECK(cublasCreate(blas));
  TORCH_CUDABLAS_CHECK(hipblasCreate(blas));
  TORCH_CUSOLVER_CHECK(cusolverDnCreate(solver));
}
"""
    pytorch = f"-I{TOOLCHAINS.parent}/rocm-torch/torch/include"
    options = ("-std=c++20", "-DUSE_ROCM", f"-I{scripts.installed()}/ahead", pytorch, "-Xcompiler", "-fsyntax-only")
    passing(stand_in(make_files(tmp_path, {"k.cpp": code}), *options, "-c", "k.cpp"))


@pytest.mark.parametrize(("mode", "lines"), [("--as-cuda", [4]), ("--as-hip", [3, 4])])
def test_a_cast_is_reported_only_where_the_enum_keeps_hips_numbers(tmp_path, mode, lines):
    code = """#include <cuda.h>
#include <cublas_v2.h>
cublasOperation_t op(int code) { return (cublasOperation_t)code; }
CUmemorytype place(int code) { return (CUmemorytype)code; }
"""
    portfix("migrate", mode, cwd=make_files(tmp_path, {"k.cu": code}))
    assert [item["line"] for item in findings(tmp_path) if item["rule"] == "renumbered-enum"] == lines
