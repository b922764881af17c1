// Arrays on the GPU, for the programs of this folder.
#pragma once
#include <cstdio>
#include <vector>

template <class T> T* up(const std::vector<T>& values) {
  T* on_gpu;
  cudaMalloc(&on_gpu, values.size() * sizeof(T));
  cudaMemcpy(on_gpu, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return on_gpu;
}

template <class T> T* zeros(int count) { return up(std::vector<T>(count)); }

template <class T> std::vector<T> down(T* on_gpu, int count) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), on_gpu, count * sizeof(T), cudaMemcpyDeviceToHost);
  return values;
}

template <class T> void show(const char* what, T* on_gpu, int count, int step = 1) {
  const std::vector<T> values = down(on_gpu, count);
  printf("%s:", what);
  for (int at = 0; at < count; at += step) printf(" %.10g", double(values[at]));
  printf("\n");
}
