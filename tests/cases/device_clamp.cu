#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif
#include <algorithm>
#include <type_traits>

#define BOTH __host__ __device__ inline
#define TWICE(x) 2 * x
#define SATURATE(x) std::clamp(x, 0.f, 1.f)  // reported
namespace standard = std;
struct Greater { BOTH constexpr bool operator()(int a, int b) const { return a > b; } };

BOTH float plain(float v, float lo) { return std::clamp(v, lo, 4.f); }  // reported
BOTH int in_a_product(int v) { return 2 * std::clamp(v, -1, 9) + 1; }  // reported
BOTH int in_a_macro_argument(int v) { return TWICE(std::clamp(v, 1, 9)); }  // reported
BOTH int once(int* v) { return std::clamp((*v)++, 1, 9); }  // reported
BOTH int nested(int v, int w) { return std::clamp(std::clamp(v, 0, 50), 1, w); }  // reported
BOTH long long widened(int v) { return std::clamp<long long>(v * 3000000000LL, 5, 6000000000LL); }  // reported
BOTH int reversed(int v) { return std::clamp(v, 9, 1, Greater()); }  // reported
BOTH unsigned from_zero(unsigned v) { return ::std::clamp(v, 0u, 7u); }  // reported
BOTH double by_alias(double v) { return standard::clamp(v, 1., 2.); }  // reported
BOTH float by_using(float v) { using std::clamp; return clamp(v + 1, 1.f, 2.f); }  // reported
constexpr int implicitly_both(int v) { return std::clamp(v, 2, 6); }  // reported
template <class T> BOTH T generic(T v, T lo, T hi) { return std::clamp(v, lo, hi); }  // reported
BOTH bool keeps_the_type(short v, short hi) {
  auto result = std::clamp(v, hi, hi);  // reported
  return std::is_same<decltype(result), short>::value && result == hi;
}
BOTH float spellings(float v, float lo, float hi) {
  const float direct(std::clamp(v, lo, hi));  // reported
  const float* address = &std::clamp(v, lo, hi);  // reported
  const float sum = direct + *address + (std::clamp)(v, lo, hi);  // reported
  return::std::clamp(sum, lo, hi);  // reported
}

int only_on_the_host(int v) { return std::clamp(v, 0, 1); }
constexpr int only_called_on_the_host(int v) { return std::clamp(v, 0, 1); }

BOTH void compute(double* out, int v, float f) {
  constexpr int limit = std::clamp(99, 1, 5);  // reported
  const auto lambda = [=] { return std::clamp(f, -2.f, 2.f); };  // reported
  int counter = v;
  const double results[] = {
      plain(f, -1.f), 1. * in_a_product(v), 1. * in_a_macro_argument(v), 1. * once(&counter), 1. * counter,
      1. * nested(v, 20), 1. * widened(v), 1. * reversed(v), 1. * from_zero(v), by_alias(f), by_using(f),
      1. * implicitly_both(v), generic(f, 0.f, 3.f) + spellings(f, 1.f, 2.f), 1. * keeps_the_type(1, 2), limit, lambda(), SATURATE(f),
  };
  for (double result : results) *out++ = result;
}
__global__ void kernel(double* out, int v, float f) { compute(out, v, f); }
