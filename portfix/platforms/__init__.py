"""What is known of ROCm and CUDA: releases, GPUs, names and compiler options."""
