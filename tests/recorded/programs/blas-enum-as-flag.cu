// build: nvcc -arch=sm_80 blas-enum-as-flag.cu -o prog
// A wrapper tests cuBLAS's enums as numbers, with no cast.
#include <cstdio>
#include <cublas_v2.h>
static int leading(cublasOperation_t op, int m, int k) { return op ? k : m; }
struct Plan {
  cublasOperation_t a;
  cublasFillMode_t fill;
};
int main() {
  Plan p = {};
  cublasOperation_t op = CUBLAS_OP_N;
  bool transposed = op;
  printf("lda %d, transposed %d, default is N %d, default is lower %d, is 1 %d\n", leading(op, 10, 20), transposed,
         p.a == CUBLAS_OP_N, p.fill == CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T == 1);
}
