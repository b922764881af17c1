// Gives CUDA's name to a function that a helper of `portfix apply` has as a macro.
#pragma once

// As a template, it gives way to any overload of the project's or of a later ROCm.
#define PORTFIX_FORWARD(name, macro)                                           \
  template <class... Given>                                                    \
  __host__ __device__ auto name(Given... given) -> decltype(macro(given...)) { \
    return macro(given...);                                                    \
  }
