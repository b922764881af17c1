// build: cp compiler-macros.cu host.cpp && g++ -DHOST_PART -c host.cpp && nvcc -arch=sm_80 compiler-macros.cu host.o -o prog
// subject: the build
// compilers: hipcc-7.2 hipcc-6.4-gcc14
// Branches by the compiler's macros choose a packing. The C and C++ libraries' headers still have to be readable.
#include <bits/stdc++.h>
#include <complex.h>
#include <fcntl.h>
#include <immintrin.h>
#include <sys/socket.h>
#include <tgmath.h>
#include <uchar.h>
#include <unistd.h>

#if defined(__GNUC__) && __GNUC__ >= 5
typedef unsigned long long Count;
#else
typedef unsigned Count;
#endif
#if __GNUC_PREREQ(7, 0)
#define IS_NEW 1
#else
#define IS_NEW 0
#endif
#define VERSION (__GNUC__ * 1000000 + __GNUG__ * 10000 + __GNUC_MINOR__ * 100 + __GNUC_PATCHLEVEL__)

int version_of_the_host();

#ifdef HOST_PART
int version_of_the_host() { return VERSION; }
#else
__global__ void compare(int version) { printf("the kernel agrees: %d\n", version == VERSION); }

int main() {
  printf("gcc5 or newer: %d, gcc7 or newer: %d\n", int(sizeof(Count) == 8), IS_NEW);
  printf("the host code agrees: %d\n", version_of_the_host() == VERSION);
  compare<<<1, 1>>>(version_of_the_host());
  cudaDeviceSynchronize();
}
#endif
