// build: nvcc -arch=sm_80 -static-global-template-stub=false -g -DMAIN -c template-kernel-declared-elsewhere.cu -o a.o && nvcc -arch=sm_80 -static-global-template-stub=false -g -O2 -c template-kernel-declared-elsewhere.cu -o b.o && nvcc -arch=sm_80 a.o b.o -o prog
// subject: the build
// compilers: hipcc-6.4 hipcc-7.2
// One unit launches a kernel template that it has only declared, as CUDA 12 allows.
#include "arrays.h"
template <class T> __global__ void add(T* o, T value);
void add_one(int* o);
#ifdef MAIN
int main() {
  int* o = zeros<int>(1);
  add_one(o);
  add<<<1, 1>>>(o, 20);
  show("sum", o, 1);
}
#else
template <class T> __global__ void add(T* o, T value) { *o += value; }
void add_one(int* o) { add<<<1, 1>>>(o, 1); }
#endif
