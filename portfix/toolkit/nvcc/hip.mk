# For `make USE_HIP=1`: every command runs with the toolkit as its CUDA, in sub-makes too.
#
#   make USE_HIP=1 HIP_ARCH="gfx942 gfx1100" HIPCC=/opt/rocm/bin/hipcc HIPFLAGS=-g
ifndef PORTFIX_TOOLKIT
HIP_ARCH ?= $(or $(GPU_TARGETS),$(AMDGPU_TARGETS))
portfix_quoted = '$(subst ','\'',$1)'
PORTFIX_TOOLKIT := $(shell $(foreach name,ROCM_PATH HIPCC HIP_ARCH HIPFLAGS PORTFIX_CUDA_VERSION PORTFIX_CAPABILITY,\
  $(name)=$(call portfix_quoted,$($(name)))) python3 -B $(call portfix_quoted,$(dir $(lastword $(MAKEFILE_LIST)))portfix_driver))
$(if $(PORTFIX_TOOLKIT),,$(error The toolkit for AMD could not be set up))
export MAKEFILES := $(filter-out %/libexec/shell.mk,$(MAKEFILES)) $(PORTFIX_TOOLKIT)/libexec/shell.mk
export PATH := $(PORTFIX_TOOLKIT)/bin:$(PORTFIX_TOOLKIT)/host:$(PATH)
include $(PORTFIX_TOOLKIT)/libexec/shell.mk
endif
MAKEFILE_LIST := $(filter-out %/hip.mk,$(MAKEFILE_LIST))
export PORTFIX_TOOLKIT
export CUDA_PATH := $(PORTFIX_TOOLKIT)
export CUDA_HOME := $(PORTFIX_TOOLKIT)
# For Makefiles that name the compiler themselves.
HIP_NVCC := $(PORTFIX_TOOLKIT)/bin/nvcc
