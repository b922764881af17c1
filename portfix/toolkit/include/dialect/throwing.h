// nvcc lets a kernel call `std::array::at` and its kin. Where those would throw, the kernel stops.
#pragma once
#ifdef __HIP__
namespace std {
#define PORTFIX_STOPS(name)                                  \
  template <class... Given>                                  \
  [[noreturn]] __attribute__((device)) void name(Given...) { \
    __builtin_trap();                                        \
  }
PORTFIX_STOPS(__throw_out_of_range) PORTFIX_STOPS(__throw_out_of_range_fmt) PORTFIX_STOPS(__throw_bad_optional_access)
#undef PORTFIX_STOPS
}  // namespace std
#endif
