// What stands in for parts of libcu++. A paragraph supplies the names before its colon.

// cuda::std: clang lets device code call whatever is constexpr in the standard library.
namespace cuda {
namespace std {
using namespace ::std;
}
}  // namespace cuda
#if __cplusplus < 202002L
namespace cuda {
namespace std {
struct identity {
  template <class T>
  constexpr T&& operator()(T&& value) const {
    return static_cast<T&&>(value);
  }
};
}  // namespace std
}  // namespace cuda
#endif
