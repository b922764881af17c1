// build: nvcc -arch=sm_80 launch-before-main.cu -o prog
// A global object's constructor sets a constant and launches a kernel, before main.
#include "arrays.h"
__constant__ int scale;
__global__ void fill(int* o) { o[threadIdx.x] = scale * threadIdx.x; }
struct Table {
  int* cells;
  Table() : cells(zeros<int>(4)) {
    const int seven = 7;
    cudaMemcpyToSymbol(scale, &seven, 4);
    fill<<<1, 4>>>(cells);
  }
} table;
int main() { show("table", table.cells, 4); }
