gemm: gemm.cu
	nvcc -arch=sm_80 $< -o $@
