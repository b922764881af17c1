# For `make USE_HIP=1`. $(HIP_NVCC) takes nvcc's place, and $(HIP_HOST) goes before a host compiler that uses CUDA.
#
#   make USE_HIP=1 HIP_ARCH="gfx942 gfx1100" HIPCC=/opt/rocm/bin/hipcc HIPFLAGS=-g
HIP_WRAPPER := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))hipcc-wrapper)
MAKEFILE_LIST := $(filter-out %/hip.mk,$(MAKEFILE_LIST))
HIP_NVCC := sh $(shell printf '%s' '$(subst ','\'',$(HIP_WRAPPER))' | LC_ALL=C sed 's|[][ !"-*;<>?`{}~]|\\&|g')
HIP_HOST := $(HIP_NVCC) --host
HIPCC ?= $(if $(ROCM_PATH),$(firstword $(wildcard $(ROCM_PATH)/bin/hipcc) hipcc),hipcc)
HIP_ARCH ?= $(or $(GPU_TARGETS),$(AMDGPU_TARGETS))
export HIPCC HIP_ARCH HIPFLAGS
