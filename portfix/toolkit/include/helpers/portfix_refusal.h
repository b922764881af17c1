#ifndef PORTFIX_REFUSAL_H
#define PORTFIX_REFUSAL_H

// These mark an expression near which threads wait for one another, in a way that the lanes of one AMD wave cannot.
// Each gives the expression's value. The build stops if a kernel gets to it, on a GPU where it would go wrong.
#if defined(__HIP__) && (defined(__HIP_DEVICE_COMPILE__) || defined(__HIDDEN__HIP_DEVICE_COMPILE__))
#define PORTFIX_NEEDS_INDEPENDENT_LANES(...)                                                                   \
  (PORTFIX_REFUSAL_AT(__LINE__, "the lanes of a warp wait for one another here, and on AMD they run in step"), \
   (__VA_ARGS__))
#if defined(__GFX8__) || defined(__GFX9__) || defined(__HIDDEN__GFX8__) || defined(__HIDDEN__GFX9__) || \
    PORTFIX_AMD_WAVE_SIZE + 0 == 64
#define PORTFIX_NEEDS_INDEPENDENT_WARPS(...)                                                                         \
  (PORTFIX_REFUSAL_AT(__LINE__, "two warps wait for one another here, and on a GPU with 64 lanes they run in step"), \
   (__VA_ARGS__))
#else
#define PORTFIX_NEEDS_INDEPENDENT_WARPS(...) (__VA_ARGS__)
#endif
// The assembler sees only the code that is left after templates, inlining and the removal of what nothing calls.
#define PORTFIX_REFUSAL_AT(line, cause) PORTFIX_REFUSAL_TEXT(line, cause)
#define PORTFIX_REFUSAL_TEXT(line, cause) \
  __extension__({ __asm__ volatile(".error \"" __FILE__ ":" #line ": " cause "\""); })
#else
#define PORTFIX_NEEDS_INDEPENDENT_LANES(...) (__VA_ARGS__)
#define PORTFIX_NEEDS_INDEPENDENT_WARPS(...) (__VA_ARGS__)
#endif

#endif
