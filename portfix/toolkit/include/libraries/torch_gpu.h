// PyTorch includes cusparse.h just before it declares how to ask about the GPU, so this reaches every kind of build.
#pragma once
#if __has_include(<ATen/cuda/CUDAContext.h>)
#include "pytorch.h"
#endif
