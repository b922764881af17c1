// build: cp standard-beside-thrust.cu host.cpp && nvcc -std=c++14 -DHOST_PART -c host.cpp && nvcc -std=c++14 -DCCCL_IGNORE_DEPRECATED_CPP_DIALECT -arch=sm_80 standard-beside-thrust.cu host.o -o prog
// subject: the build
// refused for gfx942 gfx1100: `Settings` is laid out differently in C++17
// ROCm's Thrust needs C++17, where a struct that the C++14 half fills in has another member.
struct Settings {
#if __cplusplus >= 201703L
  bool has_limit;
#endif
  int steps;
};

#ifdef HOST_PART
Settings settings = {42};
#else
#include <thrust/pair.h>
extern Settings settings;
int main() { return thrust::make_pair(settings.steps, 0).first != 42; }
#endif
