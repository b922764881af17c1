// build: nvcc -arch=sm_80 pointers-to-device-functions.cu -o prog
// Function pointers come to the host through a symbol, and objects with virtual functions are made on the GPU.
#include "arrays.h"
typedef int (*Operation)(int, int);
__device__ int add(int a, int b) { return a + b; }
__device__ int times(int a, int b) { return a * b; }
__device__ Operation operations[2] = {add, times};
struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};
struct Line : Shape {
  __device__ int area() const override { return 0; }
};
__global__ void make(Shape** all) { all[threadIdx.x] = threadIdx.x % 2 ? (Shape*)new Square(threadIdx.x) : new Line; }
__global__ void use(Shape** all, Operation operation, int* o) {
  o[threadIdx.x] = operation(all[threadIdx.x]->area(), 3);
  delete all[threadIdx.x];
}
int main() {
  Operation own[2];
  cudaMemcpyFromSymbol(own, operations, sizeof own);
  Shape** all = zeros<Shape*>(6);
  int* o = zeros<int>(6);
  for (Operation operation : own) {
    make<<<1, 6>>>(all);
    use<<<1, 6>>>(all, operation, o);
    show("areas", o, 6);
  }
}
