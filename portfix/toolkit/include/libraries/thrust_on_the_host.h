// What rocThrust takes from rocPRIM in host code. rocPRIM's own headers need a HIP compiler.
#pragma once
#pragma GCC system_header
#include <limits>
#include <type_traits>
#include <utility>

namespace rocprim {
#if __cplusplus >= 201703L
using std::invoke_result;
#else
template <class Function, class... Given>
using invoke_result = std::result_of<Function && (Given && ...)>;
#endif
template <class Operation, class Item, class First = Item>
using accumulator_t = typename std::decay<typename invoke_result<Operation, First, Item>::type>::type;

namespace detail {
using rocprim::invoke_result;
template <class T, class U>
constexpr typename std::common_type<T, U>::type ceiling_div(T number, U divisor) {
  return number / divisor + (number % divisor > 0);
}
}  // namespace detail
}  // namespace rocprim
