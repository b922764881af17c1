ifeq ($(USE_HIP),1)
include $(dir $(lastword $(MAKEFILE_LIST)))portfix_compat/hip.mk
override NVCC := $(HIP_NVCC)
endif

NVCC = nvcc
app: main.cu
	$(NVCC) -O2 main.cu -o app
