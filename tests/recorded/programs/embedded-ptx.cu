// build: nvcc -arch=sm_80 -lcuda embedded-ptx.cu -o prog
// stops: the program loads PTX
// PTX in a string is loaded through the driver, and no status is read.
#include "arrays.h"
#include <cuda.h>
const char* text =
    ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry k(.param .u64 p) { .reg .u64 a; ld.param.u64 a, "
    "[p]; st.u32 [a], 42; ret; }";
int main() {
  int* o = zeros<int>(1);
  CUmodule m = 0;
  CUfunction f = 0;
  cuModuleLoadData(&m, text);
  cuModuleGetFunction(&f, m, "k");
  void* a[] = {&o};
  cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, a, 0);
  show("answer", o, 1);
}
