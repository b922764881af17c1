#include <hip/hip_runtime.h>

#define gpuFree hipFree
#define RELEASE(p) hipFree(p)
#define RELEASE_BOTH(p, q) do { hipFree(p); hipFree(q); } while (0)  // reported
#define CHECK(call) do { if ((call) != hipSuccess) return; } while (0)

__global__ void kernel() {}
hipError_t wait() { return hipDeviceSynchronize(); }
struct Pool { hipError_t drain(); };
void hipTidy();

void all(void* p, Pool& pool) {
  hipFree(p);  // reported
  ::hipFree(p);  // reported
  gpuFree(p);  // reported
  RELEASE(p);  // reported
  if (p) hipFree(p);  // reported
  (hipFree(p));  // reported
  hipFree(p), p = nullptr;  // reported
  for (; p; hipFree(p)) {}  // reported
  wait();  // reported
  pool.drain();  // reported
  RELEASE_BOTH(p, p);
  CHECK(hipFree(p));
  CHECK(({ hipTidy(); hipFree(p); }));
  (void)hipFree(p);
  hipLaunchKernelGGL(kernel, 1, 1, 0, 0);
}
