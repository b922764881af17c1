// In each paragraph is something that nvcc accepts and clang rejects, so that the stand-in has to mend it.
#include <cstdio>
#include <cstdlib>
#define CHECK(truth) if (!(truth)) printf("wrong in line %d\n", __LINE__ + 1000000)

typedef unsigned long long uint_fast32_t;
__device__ int own_typedef() { return uint_fast32_t(-1) >> 60; }

#define OWN(name) __device__ inline unsigned name()
OWN(__lane_id) { return 77; }

__device__ inline unsigned __smid() { return 78; }

struct hipDeviceArch_t { int own = 5; };

__device__ inline unsigned long atomicExch(unsigned long*, unsigned long) { return 79; }

typedef double real;
namespace app { namespace units { enum { polar = 3 }; } }
namespace namesakes_in_std {
using namespace std;
using namespace app::units;
#define HALVED(x) (real(x) / 2)
__device__ real run(real x, bool is_whole) { return is_whole ? x:HALVED(x) + polar; }
}

namespace default_outside_the_class {
template <class T> struct Table { int load(int flag, int more); };
template <class T> int Table<T>::load(int flag = (1, 2), int = 3) { return flag; }
int loaded = Table<int>().load(4, 5);
}

namespace undeclared_unused_member {
template <class T> struct Buffer { T* data; void never() { renamed_long_ago<<<1, 1>>>(this->data); } };
Buffer<float> b;
}

namespace no_member_unused {
template <class T> struct S { int a; int never() { return this->b; } int never2(S& o) { return o.c; } };
S<int> s;
}

namespace const_assign_unused {
template <class T> struct S { int a; void never() const { a = 1; } };
}

namespace private_in_unused {
class P { int x; };
template <class T> int never(P p) { return p.x; }
}

namespace both_sides_calls_host {
int h() { return 1; }
__host__ __device__ int both(int v) { return v ? h() : 0; }
}

namespace both_sides_template_calls_host {
struct J { int note() const { return 1; } };
template <class S> __host__ __device__ int both(const S* s) { return s ? s->note() : 0; }
__global__ void work(int* out) { *out = both<J>(nullptr); }
}

namespace both_sides_template_calls_device {
struct J { __device__ int note() const { return 1; } };
#pragma nv_exec_check_disable
template <class S> __host__ __device__ int both(const S* s) { return s ? s->note() : 0; }
int work() { return both<J>(nullptr); }
}

namespace class_instantiation_both_sides {
struct J { int note() const { return 1; } };
template <class S> struct W { S s; __host__ __device__ int f() { return s.note(); } };
template struct W<J>;
}

namespace unused_device_calls_host {
int h();
inline __device__ int f() { return h(); }
}

namespace decltype_device_on_host {
__device__ int d() { return 1; }
decltype(d()) x; int go() { return sizeof(d()); }
}

namespace device_function_address_on_host {
__device__ int d() { return 1; }
void* go() { return (void*)d; }
}

namespace defaulted_space {
struct A { __device__ A() = default; int x; };
void go() { A a; a.x = 1; }
}

namespace defaulted_host_used_on_device {
struct A { __host__ A() = default; int x; };
__global__ void go() { A a; a.x = 1; }
}

namespace kernel_specialization_without_global {
template <class T> __global__ void k(T* p) { *p = 1; }
template <> void k<int>(int* p) { *p = 2; }
}

namespace device_instantiation_without_space {
template <class T> __device__ T f(T p) { return p; }
template int f<int>(int);
}

namespace both_sides_instantiation_without_space {
template <class T> __host__ __device__ T f(T p) { return p; }
template int f<int>(int);
}

namespace specialization_without_space {
template <class T> __host__ __device__ T f(T p) { return p; }
template <> int f<int>(int) { return 1; }
}

namespace member_specialization_space {
template <class T> struct S { __host__ __device__ int f(); };
template <> __device__ int S<int>::f() { return 1; }
}

namespace unroll_negative {
__global__ void k(int* p) {
#pragma unroll -1
for (int i = 0; i < 4; ++i) p[i] = 1;
}
}

namespace unroll_twice {
__global__ void k(int* p) {
#pragma unroll
#pragma unroll 2
for (int i = 0; i < 4; ++i) p[i] = 1;
}
}

namespace member_template {
template <int Width> struct Tile {
  template <int Step> static __device__ int next(int at) { return at + Step * Width; }
};
template <int Width> __device__ int run() { Tile<Width> tile; return tile.next<2>(1); }
}

namespace member_template_in_macros {
#define STEP(object, member) (object).member<3>(1)
#define TWICE(object) 2 * STEP(object, next)
template <class T> __device__ int run(T tile) { return TWICE(tile); }
}

namespace member_template_of_a_scope {
template <int Width> __device__ int run() { return member_template::Tile<Width>::next<3>(2); }
}

namespace dependent_base {
template <class T> struct Base { __device__ T twice(T t) { return 2 * t; } };
template <class T> struct Derived : Base<T> { __device__ T run(T t) { return twice(t); } };
}

namespace braces_in_a_launch {
__device__ int threads;
__global__ void count() { atomicAdd(&threads, 1); }
void run() { count<<<{2, 3}, {4, 2, 1}>>>(); }
}

namespace kernel_for_the_gpu_alone {
template <class T> struct View {
  T* data;
#ifdef __CUDA_ARCH__
  __device__ T& operator[](int at) { return data[at]; }
#else
  T operator[](int at);
#endif
};
__device__ int cell;
template <class T> __global__ void fill(T value) { View<T>{&cell}[0] = value; }
void run() { fill<<<1, 1>>>(31); }
}

namespace lib { template <class T> __device__ T bump(T value); }
template <class T> __device__ T lib::bump(T value, int by) { return value + by; }

namespace call_not_reached {
struct Journal { int notes; void note(); };
void Journal::note() { notes += fprintf(stderr, "noted\n"); }
#pragma nv_exec_check_disable
template <class Sink> __host__ __device__ int halve(int value, Sink* sink) { if (sink) sink->note(); return value / 2; }
}

namespace library_call_on_a_path_not_taken {
#pragma nv_exec_check_disable
template <class T> __host__ __device__ T checked(T value) { return value < 0 ? rand() : value; }
}

namespace default_names_its_parameter {
#ifdef __CUDA_ARCH__
template <int Bits> struct Wide {
  static const int words = Bits / 32;
  static __device__ int bytes(int words = words) { return 4 * words; }
};
#endif
}

namespace spaces_from_macros {
#define DECLARE(space, name) inline space int name(int x)
DECLARE(__host__ __device__, twice);
inline __device__ int twice(int x) { return 2 * x; }
}

namespace member_defined_without_its_space {
struct Lane { __device__ int* none(); };
int* Lane::none() { __syncthreads(); return nullptr; }
}

namespace extern_shared_of_known_size {
__device__ int run() {
  extern __shared__ int first[4];
  extern __shared__ int second;
  first[0] = 1, second = 2;
  return first[0] + 10 * second;
}
}

namespace case_passes_a_variable {
__device__ int run(int which) {
  switch (which) {
    case 0: const int twice = 2 * which + 6; return twice;
    case 1: return 1;
  }
  return 0;
}
}

namespace pointer_cast_to_int {
__device__ int run(char* pointer) { return (int)(pointer + 3) - (int)pointer; }
}

namespace pointer_ordered_with_zero {
__device__ bool run(int* pointer) { return pointer > 0; }
}

namespace pointer_compared_with_a_character {
__device__ bool run(char* pointer) { return pointer == '\0' || reinterpret_cast<int>(pointer) == 1; }
}

namespace error_in_an_unused_initializer {
template <class T> struct Pair {
  int first, second;
  Pair() {}
  Pair(const Pair& other) : first{1}, second(other.gone) {}
};
Pair<int> pair;
}

namespace builtin_of_the_host {
struct Policy { int on(int stream) const { return stream; } };
static constexpr __device__ Policy used_by_the_host_alone{};
int choose(int stream) { return used_by_the_host_alone.on(stream); }
__host__ __device__ void stop(int status) { if (status) std::exit(status); }
}

struct Two { int x, y; };
namespace operator_declared_later {
template <class T> __device__ T rest(T a, T b) { return a % b; }
__device__ inline Two operator%(Two a, Two b) { return {a.x % b.x, a.y % b.y}; }
}

namespace shared_with_a_constructor {
struct Tally { int hits = 5; };
template <class T> __device__ int run() {
  static __shared__ T cells[2][3], last;
  [=] { cells[1][2].hits = 3; }();
  last.hits = sizeof cells;
  return cells[1][2].hits + last.hits;
}
}

namespace later_overload_does_not_win {
__device__ int kind(double) { return 1; }
template <class T> struct User {
  __device__ int run() { return kind(0); }
  void unused() { this->gone(); }
};
__device__ int kind(int) { return 2; }
}

__global__ void check() {
  CHECK(own_typedef() == 15);
  CHECK(__lane_id() == 77);
  CHECK(__smid() == 78);
  CHECK(hipDeviceArch_t().own == 5);
  CHECK(atomicExch((unsigned long*)nullptr, 1ul) == 79);
  CHECK(namesakes_in_std::run(3, false) == 4.5);
  CHECK(member_template::run<4>() == 9);
  CHECK(member_template_in_macros::run(member_template::Tile<5>()) == 32);
  CHECK(member_template_of_a_scope::run<6>() == 20);
  CHECK(dependent_base::Derived<int>().run(8) == 16);
  CHECK(braces_in_a_launch::threads == 48);  // at run time
  CHECK(kernel_for_the_gpu_alone::cell == 31);  // at run time
  CHECK(lib::bump<int>(1, 2) == 3);
  CHECK(call_not_reached::halve(84, (call_not_reached::Journal*)nullptr) == 42);
  CHECK(library_call_on_a_path_not_taken::checked(1) == 1);
#ifdef __CUDA_ARCH__
  CHECK(default_names_its_parameter::Wide<256>::bytes(3) == 12);
#endif
  CHECK(spaces_from_macros::twice(4) == 8);
  CHECK(member_defined_without_its_space::Lane().none() == nullptr);
  CHECK(extern_shared_of_known_size::run() == 21);
  CHECK(case_passes_a_variable::run(0) == 6);
  CHECK(pointer_cast_to_int::run((char*)&braces_in_a_launch::threads) == 3);
  CHECK(pointer_ordered_with_zero::run(&braces_in_a_launch::threads));  // at run time
  CHECK(operator_declared_later::rest(Two{7, 9}, Two{4, 5}).y == 4);
  CHECK(shared_with_a_constructor::run<shared_with_a_constructor::Tally>() == 27);
  CHECK(later_overload_does_not_win::User<int>().run() == 1);
}
int main() {
  braces_in_a_launch::run();
  kernel_for_the_gpu_alone::run();
  check<<<1, 1>>>();
  printf("status %d\n", cudaDeviceSynchronize());
}
