// Read into each code object that a program loads itself. The loader learns the capability without a copy.
__device__ char portfix_capability_as_size[PORTFIX_CAPABILITY];
