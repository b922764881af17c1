// build: nvcc -arch=sm_80 ptx-across-statements.cu -o prog
// PTX that is not whole in one statement's text: pasted by a "C" operand, or jumping to another statement.
#include "arrays.h"
template <bool Up> struct Mode { static constexpr char text[] = ".rm"; };
template <> struct Mode<true> { static constexpr char text[] = ".rp"; };
struct Title { static constexpr char text[] = "no modifier"; };
template <bool Up> __device__ int product(float a) {
  float r;
  asm("mul%1.f32 %0, %2, %2;" : "=f"(r) : "C"(Mode<Up>::text), "f"(a));
  return __float_as_int(r);
}

static const char least[] = "min", most[] = "m" "ax";
static constexpr char with_sign[] = ".s32", without_sign[] = ".u32";
__host__ __device__ constexpr const char* type_for(bool is_signed) { return is_signed ? with_sign : without_sign; }
template <bool Most, bool Signed> __device__ int extreme(int a) {
  asm("%1%2 %0, %0, 5;" : "+r"(a) : "C"(Most ? most : least), "C"(type_for(Signed)));
  return a;
}

__global__ void k(int* out, float a, int b) {
  out[0] = product<false>(a);
  out[1] = product<true>(a);
  out[2] = extreme<false, false>(b);
  out[3] = extreme<false, true>(b);
  out[4] = extreme<true, false>(b);
  out[5] = extreme<true, true>(b);
  asm volatile("" : "+f"(a) :: "memory");
  asm volatile(".pragma \"nounroll\";");
  out[6] = a * 10;
}
__global__ void jump(int* out) {
  asm volatile("st.u32 [%0], 1;" ::"l"(out + threadIdx.x) : "memory");
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %0, 1; @p bra PAST; }" ::"r"(threadIdx.x));
  asm volatile("st.u32 [%0], 2;" ::"l"(out + threadIdx.x) : "memory");
  asm volatile("PAST:");
}
int main() {
  int* out = zeros<int>(7);
  k<<<1, 1>>>(out, 1.1f, -3);
  show("pasted", out, 7);
  jump<<<1, 3>>>(out);
  show("jumped", out, 3);
}
