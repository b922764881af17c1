#include <cstdio>
#include <cstdlib>
#include <utility>

#include "heat.h"

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "heat: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

int main() {
  Grid now = {nullptr, 256, 256}, next = now;
  float* total;
  check(cudaMallocManaged(&total, sizeof(float)));
  for (Grid* grid : {&now, &next}) {
    check(cudaMallocManaged(&grid->cells, cell_count(*grid) * sizeof(float)));
    for (int i = 0; i < cell_count(*grid); ++i) grid->cells[i] = 0;
  }
  now.cells[128 * 256 + 128] = 1000;

  cudaEvent_t done;
  check(cudaEventCreate(&done, cudaEventDisableTiming));
  for (int step = 0; step < 100; ++step) {
    check(diffuse(now, next, 0));
    std::swap(now, next);
  }
  check(total_heat(now, total, 0));
  check(cudaEventRecord(done));
  check(cudaEventSynchronize(done));
  std::printf("total heat: %.1f\n", *total);
}
