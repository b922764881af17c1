// From here on, CUDA code sees none of HIP's macros, as with nvcc. Only `__HIP__` stays, for the fixes that test it.
#pragma once
#pragma GCC system_header
#ifndef PORTFIX_TOOLKIT
#define PORTFIX_TOOLKIT 1
#endif
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

${notes}
${removals}
