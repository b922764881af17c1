// build: cp standard-splits-layout.cu host.cpp && nvcc -std=c++14 -DHOST_PART -c host.cpp -o host.o && nvcc -std=c++14 -arch=sm_80 -c standard-splits-layout.cu -o dev.o && nvcc -arch=sm_80 host.o dev.o -o prog
// subject: the build
// A header has a member only from C++17 on. The whole project is built as C++14.
#include <cstdio>
#if __cplusplus >= 201703L
#include <optional>
struct Settings {
  std::optional<double> limit;
  int steps;
};
#else
struct Settings {
  double limit;
  int steps;
};
#endif
void run(const Settings&);
#ifdef HOST_PART
int main() {
  Settings s[2] = {};
  s[0].steps = 42;
  run(s[0]);
}
#else
__global__ void k(int steps) { printf("steps %d\n", steps); }
void run(const Settings& s) {
  k<<<1, 1>>>(s.steps);
  cudaDeviceSynchronize();
}
#endif
