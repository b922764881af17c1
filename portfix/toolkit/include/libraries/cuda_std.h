// cuda::std. clang lets device code call whatever is constexpr in the standard library, so only the rest is here.
#pragma once
#include <cmath>
#include <optional>

namespace cuda {
namespace std {
using namespace ::std;
using ::std::get;

#define PORTFIX_BOTH __host__ __device__ constexpr
template <class T>
PORTFIX_BOTH void swap(T& a, T& b) {
  T old = static_cast<T&&>(a);
  a = static_cast<T&&>(b);
  b = static_cast<T&&>(old);
}
template <class T, class U = T>
PORTFIX_BOTH T exchange(T& place, U&& value) {
  T old = static_cast<T&&>(place);
  place = static_cast<U&&>(value);
  return old;
}
template <class To, class From>
PORTFIX_BOTH To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}
template <class T>
PORTFIX_BOTH int popcount(T x) {
  return __builtin_popcountll(x);
}
template <class T>
PORTFIX_BOTH int bit_width(T x) {
  return x ? 64 - __builtin_clzll(x) : 0;
}
template <class T>
PORTFIX_BOTH int countl_zero(T x) {
  return 8 * sizeof(T) - cuda::std::bit_width(x);
}
template <class T>
PORTFIX_BOTH int countr_zero(T x) {
  return x ? __builtin_ctzll(x) : 8 * sizeof(T);
}
template <class T>
PORTFIX_BOTH bool has_single_bit(T x) {
  return cuda::std::popcount(x) == 1;
}
template <class T>
PORTFIX_BOTH T bit_ceil(T x) {
  return x > 1 ? T(1) << cuda::std::bit_width(T(x - 1)) : 1;
}
template <class T>
PORTFIX_BOTH const T& clamp(const T& x, const T& low, const T& high) {
  if (x < low) return low;
  return high < x ? high : x;
}

#define PORTFIX_RANGE(qualifier, T, first, count)                       \
  PORTFIX_BOTH T* data() qualifier { return first; }                    \
  PORTFIX_BOTH T* begin() qualifier { return first; }                   \
  PORTFIX_BOTH T* end() qualifier { return first + count; }             \
  PORTFIX_BOTH T& operator[](size_t at) qualifier { return first[at]; } \
  PORTFIX_BOTH T& front() qualifier { return first[0]; }                \
  PORTFIX_BOTH T& back() qualifier { return first[count - 1]; }

template <class T, size_t count>
struct array {
  typedef T value_type, *iterator;
  typedef size_t size_type;
  PORTFIX_RANGE(, T, elements, count)
  PORTFIX_RANGE(const, const T, elements, count)
  PORTFIX_BOTH size_t size() const { return count; }
  PORTFIX_BOTH bool empty() const { return !count; }
  PORTFIX_BOTH void fill(const T& value) {
    for (T& element : *this) element = value;
  }
  template <size_t at>
  PORTFIX_BOTH T& get() {
    return elements[at];
  }
  template <size_t at>
  PORTFIX_BOTH const T& get() const {
    return elements[at];
  }
  PORTFIX_BOTH bool operator!=(const array& other) const { return !(*this == other); }
  PORTFIX_BOTH bool operator==(const array& other) const {
    for (size_t at = 0; at < count; ++at)
      if (!(elements[at] == other[at])) return false;
    return true;
  }
  T elements[count ? count : 1];
};
template <class T, class... More>
array(T, More...) -> array<T, 1 + sizeof...(More)>;
template <size_t at, class T, size_t count>
PORTFIX_BOTH T& get(array<T, count>& all) {
  return all[at];
}
template <size_t at, class T, size_t count>
PORTFIX_BOTH const T& get(const array<T, count>& all) {
  return all[at];
}

constexpr size_t dynamic_extent = ~size_t();
template <class T, size_t fixed = dynamic_extent>
class span {
 public:
  typedef T element_type, *iterator;
  typedef remove_cv_t<T> value_type;
  static constexpr size_t extent = fixed;
  span() = default;
  template <class Count, class = enable_if_t<is_integral_v<Count>>>
  PORTFIX_BOTH span(T* first, Count count) : first_(first), count_(count) {}
  PORTFIX_BOTH span(T* first, T* end) : first_(first), count_(end - first) {}
  template <size_t count>
  PORTFIX_BOTH span(T (&all)[count]) : span(all, count) {}
  template <class Range, class = decltype(static_cast<T*>(declval<Range&>().data()))>
  PORTFIX_BOTH span(Range&& all) : span(all.data(), all.size()) {}
  PORTFIX_RANGE(const, T, first_, count_)
  PORTFIX_BOTH size_t size() const { return count_; }
  PORTFIX_BOTH size_t size_bytes() const { return count_ * sizeof(T); }
  PORTFIX_BOTH bool empty() const { return !count_; }
  PORTFIX_BOTH span<T> subspan(size_t start, size_t count = dynamic_extent) const {
    return {first_ + start, count == dynamic_extent ? count_ - start : count};
  }
  PORTFIX_BOTH span<T> first(size_t count) const { return subspan(0, count); }
  PORTFIX_BOTH span<T> last(size_t count) const { return subspan(count_ - count); }

 private:
  T* first_ = nullptr;
  size_t count_ = 0;
};
template <class T, class Count>
span(T*, Count) -> span<T>;
template <class Range>
span(Range&& all) -> span<remove_pointer_t<decltype(::std::data(all))>>;
#undef PORTFIX_RANGE

// These are the standard ones, but for assignment, which is constexpr there only from C++20.
// clang takes an inherited constructor to be the host's.
#define PORTFIX_CONSTRUCTED_AS(name, ...)                                                                         \
  template <class First, class... More, class = enable_if_t<is_constructible_v<__VA_ARGS__, First&&, More&&...>>> \
  PORTFIX_BOTH name(First&& first, More&&... more)                                                                \
      : __VA_ARGS__(static_cast<First&&>(first), static_cast<More&&>(more)...) {}
template <class... T>
struct tuple : ::std::tuple<T...> {
  PORTFIX_CONSTRUCTED_AS(tuple, ::std::tuple<T...>)
  template <size_t count = sizeof...(T), class = enable_if_t<count != 0>>
  PORTFIX_BOTH tuple(const T&... values) : ::std::tuple<T...>(values...) {}
  tuple() = default;
  tuple(const tuple&) = default;
  PORTFIX_BOTH tuple& operator=(const tuple& other) { return assign(other, index_sequence_for<T...>()); }
  template <class... U>
  PORTFIX_BOTH tuple& operator=(const tuple<U...>& other) {
    return assign(other, index_sequence_for<T...>());
  }
  template <class A, class B>
  PORTFIX_BOTH tuple& operator=(const ::std::pair<A, B>& other) {
    return assign(other, index_sequence<0, 1>());
  }

 private:
  template <class Other, size_t... at>
  PORTFIX_BOTH tuple& assign(const Other& other, index_sequence<at...>) {
    ((::std::get<at>(*this) = ::std::get<at>(other)), ...);
    return *this;
  }
};
template <class... T>
tuple(T...) -> tuple<T...>;
template <class... T>
PORTFIX_BOTH tuple<decay_t<T>...> make_tuple(T&&... values) {
  return tuple<decay_t<T>...>(static_cast<T&&>(values)...);
}
template <class... T>
PORTFIX_BOTH tuple<T&...> tie(T&... places) {
  return tuple<T&...>(places...);
}

template <class A, class B>
struct pair : ::std::pair<A, B> {
  PORTFIX_CONSTRUCTED_AS(pair, ::std::pair<A, B>)
  PORTFIX_BOTH pair(const A& a, const B& b) : ::std::pair<A, B>(a, b) {}
  pair() = default;
  pair(const pair&) = default;
  PORTFIX_BOTH pair& operator=(const pair& other) {
    this->first = other.first;
    this->second = other.second;
    return *this;
  }
};
template <class A, class B>
pair(A, B) -> pair<A, B>;
template <class A, class B>
PORTFIX_BOTH pair<decay_t<A>, decay_t<B>> make_pair(A&& a, B&& b) {
  return {static_cast<A&&>(a), static_cast<B&&>(b)};
}

template <class T>
struct optional : ::std::optional<T> {
  PORTFIX_CONSTRUCTED_AS(optional, ::std::optional<T>)
  optional() = default;
  template <class... Arguments>
  PORTFIX_BOTH T& emplace(Arguments&&... given) {
    *this = optional(in_place, static_cast<Arguments&&>(given)...);
    return **this;
  }
  PORTFIX_BOTH void reset() { *this = optional(); }
  PORTFIX_BOTH T& operator*() { return *operator->(); }
  PORTFIX_BOTH const T& operator*() const { return *operator->(); }
  using ::std::optional<T>::operator->;
  PORTFIX_BOTH const T& value() const {
    if (!this->has_value()) __builtin_trap();
    return **this;
  }
};
template <class T>
optional(T) -> optional<T>;
template <class T>
PORTFIX_BOTH optional<decay_t<T>> make_optional(T&& value) {
  return static_cast<T&&>(value);
}
#undef PORTFIX_CONSTRUCTED_AS

}  // namespace std

template <class A, class B>
PORTFIX_BOTH auto ceil_div(A a, B b) {
  return a / b + (a % b != 0);
}
#define PORTFIX_CHOICE(name, ...)                                                      \
  template <class T = void>                                                            \
  struct name {                                                                        \
    template <class A, class B>                                                        \
    PORTFIX_BOTH ::std::common_type_t<A, B> operator()(const A& a, const B& b) const { \
      return __VA_ARGS__;                                                              \
    }                                                                                  \
  };
PORTFIX_CHOICE(maximum, a < b ? b : a)
PORTFIX_CHOICE(minimum, a < b ? a : b)
#undef PORTFIX_CHOICE
#undef PORTFIX_BOTH
}  // namespace cuda

template <class T, size_t Count>
struct std::tuple_size<cuda::std::array<T, Count>> : integral_constant<size_t, Count> {};
template <size_t At, class T, size_t Count>
struct std::tuple_element<At, cuda::std::array<T, Count>> {
  typedef T type;
};
template <class... T>
struct std::tuple_size<cuda::std::tuple<T...>> : tuple_size<tuple<T...>> {};
template <size_t At, class... T>
struct std::tuple_element<At, cuda::std::tuple<T...>> : tuple_element<At, tuple<T...>> {};
template <class A, class B>
struct std::tuple_size<cuda::std::pair<A, B>> : tuple_size<pair<A, B>> {};
template <size_t At, class A, class B>
struct std::tuple_element<At, cuda::std::pair<A, B>> : tuple_element<At, pair<A, B>> {};
