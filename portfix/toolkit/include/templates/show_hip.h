// HIP's macros are defined until hide_hip.h. The two may be nested.
#pragma GCC system_header
#ifndef __HIP__
#include "hidden_macros.h"  // A host compiler has not read implicit.h.
#endif
#include "hide_short_names.h"
#pragma push_macro("PORTFIX_SHOWS_HIP")
#if defined(__HIDDEN__HIP_PLATFORM_AMD__) && !defined(PORTFIX_SHOWS_HIP)
#define PORTFIX_SHOWS_HIP

${pushes}
${definitions}
#if __has_include(<hip/hip_version.h>)
#include <hip/hip_version.h>
#endif
#endif
