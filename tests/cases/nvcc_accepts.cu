// Corners of CUDA that nvcc accepts, and clang too with the stand-in's options and headers.
#include <cstdio>

namespace both_sides_member_host_dtor {
struct H { H() {} ~H() {} };
struct B { H h; __host__ __device__ B() {} __host__ __device__ ~B() {} };
void go() { B b; }
}

namespace defaulted_plain {
struct A { A() = default; A(const A&) = default; ~A() = default; int x; };
__global__ void go(A b) { A a(b); a.x = 1; }
}

namespace target_collision {
struct H { H() {} }; struct D { __device__ D() {} };
struct B { H h; D d; };
}

namespace device_var_ctor_host_empty {
struct V { V() {} int x; };
__device__ V v;
}

namespace shared_in_both_sides {
__host__ __device__ int f() {
#ifdef __CUDA_ARCH__
__shared__ int s; return s;
#else
return 0;
#endif
}
__global__ void k(int* p) { *p = f(); }
}

namespace const_host_float {
const float pi = 3.14f; static const double e = 2.7;
__global__ void k(float* p) { *p = pi * e; }
}

namespace host_reads_device_var {
__device__ int d;
int go() { return d; }
}

namespace host_reads_thread_idx {
inline int f() { return threadIdx.x; }
}

namespace device_function_pointer_var {
__device__ int d() { return 1; }
__device__ int (*p)() = d;
}

namespace device_function_template_arg {
__device__ int d() { return 1; }
template <int (*F)()> __global__ void k(int* p) { *p = F(); }
void go(int* p) { k<d><<<1,1>>>(p); }
}

namespace host_table_of_device_functions {
__device__ int d() { return 1; }
int (*table[])() = {d};
}

namespace static_local_device {
__global__ void k(int* p) { static int n = 0; static const int t[2] = {1, 2}; static __device__ int m; *p = n++ + t[*p] + m; }
}

namespace local_constant {
__global__ void k(int* p) { static __constant__ int t[2] = {1, 2}; *p = t[*p]; }
}

namespace device_on_struct {
__device__ struct S { int x; };
struct __device__ T { int x; };
__host__ __device__ typedef int I;
}

namespace device_on_field {
struct S { __device__ int x; };
}

namespace host_on_variable {
__host__ __device__ const int x = 1;
}

namespace inline_kernel {
inline __global__ void k() {}
__forceinline__ __global__ void k2() {}
}

namespace noinline {
__device__ __noinline__ int f() { return 1; }
__attribute__((__noinline__)) int g() { return 1; }
}

namespace variadic_device {
__device__ int f(int, ...) { return 1; }
__global__ void k(int* p) { *p = f(1, 2); }
}

namespace unroll_paren {
__global__ void k(int* p) {
#pragma unroll(4)
for (int i = 0; i < 8; ++i) p[i] = 1;
}
}

namespace unroll_zero {
template <int N> __global__ void k(int* p) {
#pragma unroll N
for (int i = 0; i < N; ++i) p[i] = 1;
#pragma unroll 0
for (int i = 0; i < N; ++i) p[i] = 1;
}
void go(int* p) { k<0><<<1,1>>>(p); }
}

namespace narrowing {
__global__ void k(int* p, long n) { int a[] = {n}; dim3 d{n, n}; *p = a[0]; }
}

namespace string_to_char {
__device__ void f(char*) {}
__global__ void k() { f("x"); }
}

namespace constexpr_device_overload {
constexpr int f(int x) { return x; }
__device__ constexpr int g(int x) { return x; }
int a[g(2)];
}

namespace restrict_mismatch {
__global__ void k(int* __restrict__ p);
__global__ void k(int* p) {}
}

namespace launch_bounds_zero {
__global__ void __launch_bounds__(0) k() {}
}

namespace maxnreg {
__global__ void __maxnreg__(64) k() {}
}

namespace grid_constant {
struct S { int x; };
__global__ void k(const __grid_constant__ S s) {}
}

namespace align_forms {
struct __align__(16) A { int x; }; __align__(16) struct B { int x; }; typedef struct __builtin_align__(8) { int x; } C;
}

namespace lambda_after_params {
template <class F> __global__ void k(F f) { f(1); }
void go() { k<<<1,1>>>([] __device__ (int x) mutable -> int { return x; }); k<<<1,1>>>([] __device__ __host__ (int x) { return x; }); }
}

namespace launch_pointer {
__global__ void k(int) {}
void go() { void (*p)(int) = k; p<<<1,1>>>(1); (*p)<<<1,1>>>(1); (k)<<<1,1>>>(1); }
}

namespace kernel_reference_param {
__global__ void k(int& x) { x = 1; }
}

namespace ctor_template_id {
template <class T> struct S { S<T>() {} ~S<T>() {} };
}

namespace volatile_struct_copy {
__global__ void k(volatile int2* p, int* q) { *q = p->x; }
}

namespace device_only_member_init {
__device__ int d() { return 1; }
struct S { int x = d(); };
__global__ void k(int* p) { S s; *p = s.x; }
}

namespace device_default_argument {
__device__ int d() { return 1; }
__device__ int f(int x = d(), int y = threadIdx.x) { return x; }
}

namespace virtual_both_sides_calls_host {
int h();
struct S { __host__ __device__ virtual int f() { return h(); } };
int go() { S s; return s.f(); }
}

namespace return_without_value {
__device__ int f(int x) { if (x) return; return 1; }
}

namespace temp_address {
struct S { int x; };
__device__ void f(S*) {}
__global__ void k() { f(&S()); }
}

namespace chained_comparison {
__global__ void k(int* p) { *p = 0 < *p < 3; }
}

namespace traits_of_lambdas {
void go() {
  auto both = [] __host__ __device__ () {};
  static_assert(__nv_is_extended_host_device_lambda_closure_type(decltype(both)), "");
  static_assert(!__nv_is_extended_host_device_lambda_closure_type(int), "");
  static_assert(!__nv_is_extended_device_lambda_closure_type(decltype(both)), "");
}
}

namespace name_of_a_macro_of_hip {
const int MASK1 = 1, HW_ID = 2;
}

namespace size_from_a_vector {
dim3 grid(uint3 given) {
  dim3 direct(given), copied = given;
  direct = make_uint3(copied.x, 2, 1);
  return direct;
}
}

#include <cuda.h>
namespace attributes_through_the_driver {
CUresult prepare(CUfunction kernel, CUoccupancyB2DSize shared_for, int* grid, int* block) {
  cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 50000);
  return cuOccupancyMaxPotentialBlockSizeWithFlags(grid, block, kernel, shared_for, 0, 0, 0);
}
}
