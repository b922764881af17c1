// The first argument chooses what is copied to the host, and the second is the exit status.
#include <hip/hip_runtime.h>
#include <string.h>

struct Padded {
  double value;
  int key;
};

__global__ void set(int* out, int value) { out[threadIdx.x] = value; }
__global__ void set_first(int* out, int count) { out[threadIdx.x % count] = 1000; }
__global__ void set_members(Padded* out) { out[threadIdx.x].value = out[threadIdx.x].key = 1000; }
__global__ void append(int* out, int* count) { out[atomicAdd(count, 1)] = 1000; }

int main(int, char** arguments) {
  const auto is = [&](const char* name) { return !strcmp(arguments[1], name); };
  int *out, *count, back[100];
  size_t size = sizeof back;
  (void)hipMalloc(&out, size), (void)hipMalloc(&count, 4), (void)hipMemset(count, 0, 4);
  if (is("short")) set<<<1, 64>>>(out, 1000);
  if (is("whole")) set<<<1, 100>>>(out, 1000);
  if (is("pattern")) set<<<1, 100>>>(out, 0xcdcdcdcd);
  if (is("filled")) (void)hipMemset(out, 0xcd, size);
  if (is("uploaded")) memset(back, 0xcd, size), (void)hipMemcpy(out, back, size, hipMemcpyHostToDevice);
  if (is("counted")) set_first<<<1, 64>>>(out, 10);
  if (is("appended")) append<<<1, 7>>>(out, count);
  if (is("padded")) set_members<<<1, 25>>>(reinterpret_cast<Padded*>(out));
  if (is("single")) set_members<<<1, 1>>>(reinterpret_cast<Padded*>(out)), size = sizeof(Padded);
  (void)hipMemcpy(back, out, size, hipMemcpyDeviceToHost);
  (void)hipMemcpy(back, count, 4, hipMemcpyDeviceToHost);
  return atoi(arguments[2]);
}
