// Undoes show_hip.h.
#pragma GCC system_header
#include "show_short_names.h"
#pragma pop_macro("PORTFIX_SHOWS_HIP")
#if defined(__HIDDEN__HIP_PLATFORM_AMD__) && !defined(PORTFIX_SHOWS_HIP)
${pops}#endif
