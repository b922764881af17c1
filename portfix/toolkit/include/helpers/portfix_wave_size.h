#ifndef PORTFIX_WAVE_SIZE_H
#define PORTFIX_WAVE_SIZE_H

// The number of lanes in the hardware's wave, as a constant. FOR DEVICE CODE ONLY: the host pass cannot
// know the GPU, and sees 64, as it did up to ROCm 6. Host code has to ask hipDeviceAttributeWarpSize.
//
// PORTFIX_AMD_WAVE_SIZE is not defined on NVIDIA. ROCm 7 does not show -mwavefrontsize64 to the
// preprocessor, so pass -DPORTFIX_AMD_WAVE_SIZE=64 with that option.
#if defined(__HIP__) && !defined(PORTFIX_AMD_WAVE_SIZE)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-pragma"
#if !defined(__HIP_DEVICE_COMPILE__) || defined(__GFX8__) || defined(__GFX9__) || \
    (defined(__AMDGCN_WAVEFRONT_SIZE) && __AMDGCN_WAVEFRONT_SIZE == 64)
#define PORTFIX_AMD_WAVE_SIZE 64
#else
#define PORTFIX_AMD_WAVE_SIZE 32
#endif
#pragma clang diagnostic pop
#endif

#ifdef __HIP__
#define PORTFIX_WAVE_SIZE PORTFIX_AMD_WAVE_SIZE
#else
#define PORTFIX_WAVE_SIZE 32
#endif

#endif
