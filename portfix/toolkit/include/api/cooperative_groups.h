// What HIP's cooperative groups lack. A paragraph supplies the names before its colon.

// shfl, shfl_up, shfl_down, shfl_xor: HIP's groups shuffle only numbers, so a vector or a struct goes word by word.
#ifdef __HIP__
#define PORTFIX_SHUFFLE_BY_WORDS(shuffle)                                                          \
  template <class T, class = typename std::enable_if<!std::is_convertible<T, float>::value>::type> \
  __device__ T shuffle(T value, int lane, int width) {                                             \
    int words[(sizeof(T) + 3) / 4] = {};                                                           \
    __builtin_memcpy(words, &value, sizeof(T));                                                    \
    for (int& word : words) word = shuffle(word, lane, width);                                     \
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));                                \
    return value;                                                                                  \
  }
PORTFIX_SHUFFLE_BY_WORDS(__shfl)
PORTFIX_SHUFFLE_BY_WORDS(__shfl_up)
PORTFIX_SHUFFLE_BY_WORDS(__shfl_down)
PORTFIX_SHUFFLE_BY_WORDS(__shfl_xor)
#undef PORTFIX_SHUFFLE_BY_WORDS
#endif
