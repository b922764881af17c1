// ROCm's header of this name is read without the dialect.
#pragma clang system_header
#ifdef PORTFIX_IN_CUDA_CODE
#include "${folder}/enter.h"
#include_next <${header}>
#include "${folder}/leave.h"
#else
#include_next <${header}>
#endif
