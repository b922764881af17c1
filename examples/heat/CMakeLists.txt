cmake_minimum_required(VERSION 3.18)
project(heat LANGUAGES CXX CUDA)

find_package(CUDAToolkit REQUIRED)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_ARCHITECTURES 80)
set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -lineinfo -DHEAT_BLOCK=16")

add_subdirectory(kernels)

add_executable(heat app/main.cpp)
target_link_libraries(heat PRIVATE heat_kernels CUDA::cudart)
