// PyTorch's header of this name tests HIP's macros.
#pragma GCC system_header
#include "${folder}/show_hip.h"
#include_next <${header}>
#include "${folder}/hide_hip.h"
