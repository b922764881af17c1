// Thrust's CUDA system is rocThrust's HIP system. A project sees the first name, and rocThrust's headers the second.
#pragma once
#pragma GCC system_header

#define THRUST_DEVICE_SYSTEM_CUDA 1
#if !defined(THRUST_DEVICE_SYSTEM) || THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
#undef THRUST_DEVICE_SYSTEM
#define THRUST_DEVICE_SYSTEM PORTFIX_IF_HIP_IS_SHOWN(THRUST_DEVICE_SYSTEM_HIP, THRUST_DEVICE_SYSTEM_CUDA)
#endif

// PORTFIX_SHOWS_HIP is empty in ROCm's headers, and undefined elsewhere.
#define PORTFIX_IF_HIP_IS_SHOWN(shown, hidden) PORTFIX_PICK_BY(PORTFIX_SHOWS_HIP)(shown, hidden)
#define PORTFIX_PICK_BY(mark) PORTFIX_PICK_BY_TEXT(mark)
#define PORTFIX_PICK_BY_TEXT(mark) PORTFIX_PICK_##mark
#define PORTFIX_PICK_(shown, hidden) shown
#define PORTFIX_PICK_PORTFIX_SHOWS_HIP(shown, hidden) hidden
