// The capability of the GPU, and of each kernel. A host compiler gets no `-arch`, so the CUDA units tell it at
// start-up.
#pragma once
#include "calls.h"

struct portfix_kernel {
  const void* function;
  int capability;
  int granted_shared_memory;  // By cudaFuncSetAttribute. It is -1 before.
  struct portfix_kernel* next;
};

// A program and the libraries that it is linked with share these.
__attribute__((weak, visibility("default"))) int portfix_highest_capability;
__attribute__((weak, visibility("default"))) struct portfix_kernel* portfix_kernels;

// As on NVIDIA, the GPU is at least as new as any kernel that runs on it.
static inline int portfix_capability(void) {
  return portfix_highest_capability ? portfix_highest_capability : PORTFIX_CAPABILITY;
}

static inline struct portfix_kernel* portfix_add_kernel(const void* function, int capability) {
  struct portfix_kernel* added = (struct portfix_kernel*)calloc(1, sizeof *added);
  added->function = function;
  added->capability = capability;
  added->granted_shared_memory = -1;
  while (!__atomic_compare_exchange_n(&portfix_kernels, &added->next, added, 1, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
  }
  return added;
}

static inline struct portfix_kernel* portfix_kernel_of(const void* function) {
  struct portfix_kernel* known = __atomic_load_n(&portfix_kernels, __ATOMIC_ACQUIRE);
  while (known && known->function != function) known = known->next;
  return known ? known : portfix_add_kernel(function, portfix_capability());
}

#if defined(__HIP__) && !defined(__HIP_DEVICE_COMPILE__)
// It runs before the constructors of the project's variables, which may ask already.
__attribute__((constructor(101))) static void portfix_note_unit(void) {
  if (portfix_highest_capability < PORTFIX_CAPABILITY) portfix_highest_capability = PORTFIX_CAPABILITY;
}

// The stand-in for nvcc adds a call of it wherever the unit registers a kernel.
static void portfix_note_kernel(const void* function) __asm__("portfix_note_kernel");
__attribute__((used)) static void portfix_note_kernel(const void* function) {
  portfix_add_kernel(function, PORTFIX_CAPABILITY);
}
#endif
