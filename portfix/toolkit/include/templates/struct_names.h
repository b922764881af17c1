// A project may declare these structs itself, before or without any of CUDA's headers. So each source gets this first.
//
// In C++ they take HIP's names, which are in the symbols of libraries such as PyTorch. In C, HIP's take CUDA's names,
// which holds even if a source has declared one before it gets here.
#ifndef PORTFIX_STRUCT_NAMES
#define PORTFIX_STRUCT_NAMES

${pairs}
// CUDA's headers define these anew.
#define cudaDeviceProp hipDeviceProp_tR0600
#define curandStateXORWOW portfix_curandStateXORWOW
#define curandStatePhilox4_32_10 portfix_curandStatePhilox4_32_10
#endif
