NVCC = nvcc
NVCCFLAGS = -O2 -std=c++17 -gencode arch=compute_80,code=[sm_80,compute_80] --use_fast_math -Xcompiler -fPIC -DHEAT_BLOCK=16
CUDA_PATH ?= /usr/local/cuda
OBJECTS = $(patsubst %.cu,%.o,$(wildcard kernels/*.cu)) app/main.o

heat: $(OBJECTS)
	$(NVCC) -arch=sm_80 $^ -o $@ -lcudart

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -Iinclude -dc $< -o $@

%.o: %.cpp
	$(CXX) -O2 -Iinclude -I$(CUDA_PATH)/include -c $< -o $@

clean:
	rm -f heat $(OBJECTS)
