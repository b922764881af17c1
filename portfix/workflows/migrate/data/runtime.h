#ifdef __NVCC__
#error "This folder is for the HIP build. Take it off nvcc's include path."
#endif
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
