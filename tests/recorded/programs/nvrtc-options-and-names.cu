// build: nvcc -x c++ -lnvrtc -lcuda nvrtc-options-and-names.cu -o prog
// A host compiler's program gives NVRTC options, a header and name expressions, and keeps the PTX as a string.
#include <cuda.h>
#include <cuda_runtime.h>
#include <nvrtc.h>
#include <string>
#include "arrays.h"

const char* header = "int twice(int x) { return 2 * x; }";
const char* source = R"(
#include "lib/twice.h"
#ifndef __CUDACC_RTC__
#error
#endif
namespace ns {
__device__ int offset = 7;
template <class T, int scale> __global__ void sums(T* out, float third, int shift) {
  int sum = threadIdx.x;
  for (int step = warpSize / 2; step; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
  const unsigned odd = __ballot_sync(0xffffffff, threadIdx.x >= 40);
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = twice(sum) * scale + __popc(odd);
  out[2] = __CUDA_ARCH__;
  out[3] = SUM(offset, 1);
  out[4] = third * 3 - 1 == 0;
  out[5] = 1u << shift;
}
})";

nvrtcResult compile(const char* text, const char* option, bool* log_says) {
  nvrtcProgram program;
  size_t size;
  nvrtcCreateProgram(&program, text, "bad.cu", 0, nullptr, nullptr);
  const nvrtcResult status = nvrtcCompileProgram(program, 1, &option);
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, 0);
  nvrtcGetProgramLog(program, &log[0]);
  *log_says = log.find("nonsense") != log.npos;
  nvrtcDestroyProgram(&program);
  return status;
}

int main() {
  int* out = zeros<int>(6);
  const char* header_name = "lib/twice.h";
  const char* options[] = {"--gpu-architecture=compute_75", "--fmad=false", "-DSUM(a,b)=a+b", "--std=c++17",
                           "-default-device"};
  nvrtcProgram program;
  nvrtcCreateProgram(&program, source, "sums.cu", 1, &header, &header_name);
  nvrtcAddNameExpression(program, "ns::sums<int, 10>");
  nvrtcAddNameExpression(program, "&ns::offset");
  puts(nvrtcGetErrorString(nvrtcCompileProgram(program, 5, options)));
  const char *kernel_name, *variable_name;
  nvrtcGetLoweredName(program, "ns::sums<int, 10>", &kernel_name);
  nvrtcGetLoweredName(program, "&ns::offset", &variable_name);
  printf("%s %s\n", kernel_name, variable_name);

  size_t size;
  nvrtcGetPTXSize(program, &size);
  std::vector<char> buffer(size);
  nvrtcGetPTX(program, buffer.data());
  std::string ptx = buffer.data();

  CUlinkState link;
  void* image;
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr variable;
  cuLinkCreate(0, nullptr, nullptr, &link);
  cuLinkAddData(link, CU_JIT_INPUT_PTX, &ptx[0], ptx.size() + 1, "sums", 0, nullptr, nullptr);
  cuLinkComplete(link, &image, &size);
  cuModuleLoadDataEx(&module, image, 0, nullptr, nullptr);
  cuLinkDestroy(link);
  cuModuleGetFunction(&kernel, module, kernel_name);
  cuModuleGetGlobal(&variable, &size, module, variable_name);
  int offset = 40, shift = 32, version;
  float third = 1.f / 3;
  cuMemcpyHtoD(variable, &offset, size);
  void* arguments[] = {&out, &third, &shift};
  cuLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, 0, arguments, nullptr);
  show("results", out, 6);
  cuFuncGetAttribute(&version, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel);
  printf("built for %d\n", version);

  bool log_says;
  printf("%s", nvrtcGetErrorString(compile("__global__ void k() { nonsense(); }", "-lineinfo", &log_says)));
  printf(" %d\n%s", log_says, nvrtcGetErrorString(NVRTC_SUCCESS));
  printf(" %s\n", nvrtcGetErrorString(compile("", "--nonsense", &log_says)));
}
