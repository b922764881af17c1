#ifndef PORTFIX_AMD_OR_PTX_H
#define PORTFIX_AMD_OR_PTX_H

// PORTFIX_AMD_OR_PTX((statements), asm(...)): the statements on AMD and the asm on NVIDIA, where #if cannot stand.
// PORTFIX_AMD_OR_PTX_DECLARE(type, names): on AMD, the variables for the registers that several statements share.
#ifdef __HIP__
#define PORTFIX_AMD_OR_PTX(amd, ...) \
  do {                               \
    PORTFIX_AMD_OR_PTX_UNWRAP amd;   \
  } while (0)
#define PORTFIX_AMD_OR_PTX_UNWRAP(...) __VA_ARGS__
#define PORTFIX_AMD_OR_PTX_DECLARE(type, ...) type __VA_ARGS__
#else
#define PORTFIX_AMD_OR_PTX(amd, ...) __VA_ARGS__
#define PORTFIX_AMD_OR_PTX_DECLARE(type, ...)
#endif

#endif
