// ROCm's header of this name is read without the dialect, and with HIP's macros.
#pragma GCC system_header
${before}#if defined(PORTFIX_IN_CUDA_CODE)
#include "${folder}/enter.h"
#include_next <${header}>
${more}#include "${folder}/leave.h"
#elif defined(__HIP__) || defined(PORTFIX_SHOWS_HIP)
#include_next <${header}>
#else
#include "${folder}/show_hip.h"
${first}#include_next <${header}>
#include "${folder}/hide_hip.h"
#endif
${after}
