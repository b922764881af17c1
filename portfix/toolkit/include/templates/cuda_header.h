// rocThrust looks for some of CUDA's headers. It is given nothing, or the toolkit's parts would get HIP's warp.
#pragma GCC system_header
#ifndef PORTFIX_IN_ROCM_HEADER
${own}#endif
