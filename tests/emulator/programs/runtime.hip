// Checks the runtime from the side of a program that was compiled with AMD's headers. It prints what fails.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>
#include <vector>

#define EXPECT(condition) \
  if (!(condition)) printf("line %d: %s\n", __LINE__, #condition)
#define OK(call) EXPECT((call) == hipSuccess)

__device__ int table[4];
__constant__ int step = 3;
__managed__ int total = 5;

__global__ void count(int* out, int add) { atomicAdd(out, add * step), atomicAdd(&total, table[1]); }
__global__ void __launch_bounds__(64) narrow() {}
__global__ void speak() { printf("thread %d of %s: %5.2f %lld %c%%\n", threadIdx.x, "a rather long text, of several words", 1.5, -1ll << 40, 'x'); }

__global__ void use_heap(int* out) {
  int* own = static_cast<int*>(malloc(100 * sizeof(int)));
  for (int at = 0; at < 100; at++) own[at] = at;
  atomicAdd(out, static_cast<volatile int*>(own)[threadIdx.x]);
  free(own);
}

__global__ void meet(int* out) {
  for (int round = 1; round < 4; round++) {
    atomicAdd(out, 1);
    cooperative_groups::this_grid().sync();
    if (*static_cast<volatile int*>(out) != round * gridDim.x * blockDim.x) out[1] = 1;
    cooperative_groups::this_grid().sync();
  }
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__global__ void recurse(int* out) { out[threadIdx.x] = fibonacci(threadIdx.x + 9); }

__global__ void compute(double* out, float tiny) {
  out[0] = sin(1e22 + out[0]);
  out[1] = tiny / 4;
  float mine[8];
  for (int at = 0; at < 8; at++) mine[at] = out[2] + at;
  mine[int(out[2]) + 1] = 9;
  out[2] = mine[int(out[2]) + 5] + mine[1];
}

int read(const int* place) {
  int value;
  OK(hipMemcpy(&value, place, sizeof value, hipMemcpyDeviceToHost));
  return value;
}

void check_device(hipDeviceProp_t& device) {
  int lanes, units;
  OK(hipGetDeviceProperties(&device, 0));
  OK(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0));
  OK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  EXPECT(lanes == device.warpSize && units == device.multiProcessorCount && device.maxThreadsDim[2] == 1024);
  EXPECT(device.sharedMemPerBlock == 65536 && device.cooperativeLaunch && device.arch.hasDoubles);
  EXPECT(hipSetDevice(1) == hipErrorInvalidDevice && hipGetLastError() == hipErrorInvalidDevice);
  printf("%s %d\n", device.gcnArchName, lanes);
}

void check_refusals(int* out) {
  void* huge;
  count<<<1, 1025>>>(out, 1);
  EXPECT(hipGetLastError() == hipErrorInvalidConfiguration);
  count<<<1, 1, 65537>>>(out, 1);
  EXPECT(hipGetLastError() == hipErrorInvalidValue);
  narrow<<<1, 128>>>();
  EXPECT(hipGetLastError() == hipErrorLaunchFailure);
  EXPECT(hipMalloc(&huge, 1ull << 50) == hipErrorOutOfMemory);
  EXPECT(hipMemset(out, 0, 17) == hipErrorInvalidValue && hipFree(out + 1) == hipErrorInvalidValue);
  EXPECT(!strcmp(hipGetErrorName(hipGetLastError()), "hipErrorInvalidValue"));
}

void check_memory() {
  char *rows, back[2][3];
  size_t pitch;
  hipPointerAttribute_t about;
  OK(hipMallocPitch(reinterpret_cast<void**>(&rows), &pitch, 3, 2));
  OK(hipMemset2D(rows, pitch, 7, 2, 2));
  OK(hipMemcpy2D(back, 3, rows, pitch, 3, 2, hipMemcpyDeviceToHost));
  EXPECT(back[1][1] == 7 && back[1][2] == char(0xcd));
  OK(hipPointerGetAttributes(&about, rows + 1));
  EXPECT(about.type == hipMemoryTypeDevice);
  std::vector<int> host(1);
  OK(hipHostRegister(host.data(), sizeof(int), 0));
  count<<<1, 2>>>(host.data(), 1);
  EXPECT(host[0] == 6);
  OK(hipHostUnregister(host.data()));
}

void check_graph(int* out) {
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t ready;
  OK(hipMemset(out, 0, 4));
  OK(hipStreamCreate(&stream));
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  count<<<1, 1, 0, stream>>>(out, 2);
  OK(hipStreamEndCapture(stream, &graph));
  EXPECT(read(out) == 0);
  OK(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
  for (int times = 0; times < 2; times++) OK(hipGraphLaunch(ready, stream));
  EXPECT(read(out) == 12);
}

void check_cooperation(int* out, int units) {
  int blocks;
  void* arguments[] = {&out};
  OK(hipMemset(out, 0, 8));
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, meet, 256, 0));
  OK(hipLaunchCooperativeKernel(reinterpret_cast<void*>(meet), blocks * units, 256, arguments, 0, nullptr));
  EXPECT(read(out) == 3 * blocks * units * 256 && read(out + 1) == 0);
  EXPECT(hipLaunchCooperativeKernel(reinterpret_cast<void*>(meet), blocks * units + 1, 256, arguments, 0, nullptr) ==
         hipErrorCooperativeLaunchTooLarge);
}

int main() {
  hipDeviceProp_t device;
  int *out, one = 1;
  double* numbers;
  check_device(device);
  OK(hipMalloc(&out, 16));
  OK(hipMemset(out, 0, 16));
  OK(hipMemcpyToSymbol(table, &one, sizeof one, sizeof one));
  count<<<dim3(50, 2), dim3(10, 7)>>>(out, 1);
  EXPECT(read(out) == 21000 && total == 7005);
  OK(hipMemset(out, 0, 4));
  use_heap<<<3, 100>>>(out);
  EXPECT(read(out) == 3 * 4950);
  recurse<<<1, 4>>>(out);
  EXPECT(read(out) == 34 && read(out + 3) == 144);
  OK(hipMallocManaged(&numbers, 24));
  OK(hipMemset(numbers, 0, 24));
  compute<<<1, 1>>>(numbers, 0x1p-126f);
  EXPECT(fabs(numbers[0] - sin(1e22)) < 1e-15 && numbers[2] == 14);
  printf("%a\n", numbers[1]);
  check_refusals(out);
  check_memory();
  check_graph(out);
  check_cooperation(out, device.multiProcessorCount);
  speak<<<1, 2>>>();
}
