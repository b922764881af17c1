#if defined(__cplusplus) || defined(${hip})
#define ${own} ${hip}
#elif !defined(${own})
#define ${own} ${own}
#define ${hip} ${own}
#endif
