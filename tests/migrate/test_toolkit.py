"""Under the toolkit, sources are compiled as CUDA, by any build system, and give NVIDIA's results."""

import pytest
from support.command import findings, make_files, portfix, snapshot
from support.compilers import TOOLCHAINS, tool
from support.emulated import emulated
from support.toolkit import printed, shell, stand_in, variables

ONE_GPU = r"""
#include <cstdio>
#include <cuda.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
#if defined(__CUDA_ARCH__)
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif
inline ANYWHERE int twice(int x) { return 2 * x; }
__device__ void atomicMin(float* at, float value) { *at = fminf(*at, value); }
__global__ void look(int* out) {
#if __CUDA_ARCH__ >= 500 && defined(__CUDACC__) && defined(__NVCC__)
  out[0] = __CUDA_ARCH__;
#endif
  int lanes[warpSize] = {twice(1)};
  unsigned odd = __ballot_sync(0xffffffff, threadIdx.x % 2);
  int sum = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), int(threadIdx.x), cg::plus<int>());
  if (threadIdx.x == 63) out[1] = sizeof lanes / 4, out[2] = lanes[0] - __popc(odd) < 0, out[3] = sum;
  out[4] = min(-1, 3u);
  atomicMin(reinterpret_cast<float*>(out + 5), 1.f), atomicMax(out + 6, 1);
}
int main() {
  int *out, lanes, major;
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
  cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
  cudaMallocManaged(&out, 32);
  look<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  printf("%d %d %d %d %d, ", out[0], out[1], out[2], out[3], out[4]);
  printf("%d %d %d.%d %d\n", gpu.warpSize, lanes, gpu.major, gpu.minor, major);
}
"""
LIBRARIES = r"""
#include <cstdio>
#include <cub/cub.cuh>
__thrust_exec_check_disable__ template <class T> __host__ __device__ T same(T x) { return x; }
#include <cuda_fp16.h>
#include <thrust/device_vector.h>
#include <thrust/random.h>
#include <thrust/reduce.h>
__global__ void sums(int* out) {
  __shared__ cub::WarpReduce<int>::TempStorage scratch[2];
  int sum = cub::WarpReduce<int>(scratch[threadIdx.x / 32]).Sum(threadIdx.x);
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = sum + __half2int_rn(__float2half(0.75f));
}
int main() {
  thrust::device_vector<int> out(2);
  sums<<<1, 64>>>(out.data().get());
  printf("%d %d\n", int(out[0]), thrust::reduce(out.begin(), out.end()));
}
"""
PARTS = {
    "part.cu": "__device__ int answer() { return ANSWER; }\n",
    "kernel.cu": "__device__ int answer();\nstatic __constant__ int one;\n"
    "__global__ void k(int* p) { *p = answer() * one; }\n"
    "void launch(int* p) { *p = 1, cudaMemcpyToSymbol(one, p, 4), k<<<1, 1>>>(p); }\n",
    "main.cpp": "#include <cstdio>\n#include <cuda_runtime.h>\nvoid launch(int*);\n"
    'int main() { int* p; cudaMallocManaged(&p, 4); launch(p); cudaDeviceSynchronize(); printf("%d\\n", *p); }\n',
}
RECURSIVE_MAKE = {
    "Makefile": "export NVCC = /usr/local/cuda/bin/nvcc\nall:\n\t$(MAKE) -f inner.mk\n",
    "options.txt": "-DANSWER=42 -rdc=true\n",
    "inner.mk": "app: part.o kernel.o\n\t$(NVCC) -dlink $^ -o linked.o\n"
    "\tg++ -I/usr/local/cuda/include main.cpp $^ linked.o -L/usr/local/cuda/lib64 -lcudadevrt -lcudart -o app\n"
    "%.o: %.cu\n\t$(NVCC) --options-file options.txt -M $< > $*.d\n\t$(NVCC) --options-file options.txt -c $<\n",
}
CMAKE = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.21)
set(languages CXX CUDA)
project(parts LANGUAGES ${languages})
find_package(CUDAToolkit REQUIRED)
add_executable(app main.cpp kernel.cu part.cu)
target_compile_definitions(app PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:ANSWER=42>)
set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR})
target_link_libraries(app CUDA::cudart)
"""
}


@pytest.fixture(autouse=True)
def _rocm(monkeypatch):
    for name, value in variables().items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize(("release", "capability"), [("6.4", 80), ("7.2", 75)])
def test_the_macros_the_warp_and_the_runtime_describe_one_gpu(tmp_path, monkeypatch, release, capability):
    monkeypatch.setenv("HIPCC", str(tool(f"hipcc-{release}")))
    monkeypatch.setenv("PORTFIX_CAPABILITY", str(capability))
    shell("portfix build -- nvcc main.cu -lcuda -o app", make_files(tmp_path, {"main.cu": ONE_GPU}))
    assert printed(tmp_path / "app") == f"{capability}0 32 1 1520 3, 32 32 {capability / 10} {capability // 10}"
    assert set(snapshot(tmp_path)) == {"main.cu", "app"}


def test_cub_and_thrust_work_beside_the_logical_warp(tmp_path):
    shell("portfix migrate && portfix build -- nvcc main.cu -o app", make_files(tmp_path, {"main.cu": LIBRARIES}))
    assert (tmp_path / "main.cu").read_text() == LIBRARIES
    assert printed(tmp_path / "app") == "497 2018"


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (RECURSIVE_MAKE, "portfix build -- make"),
        (RECURSIVE_MAKE, "portfix migrate --external && make USE_HIP=1"),
        (CMAKE, "portfix migrate --external && cmake -B amd -DUSE_HIP=ON && cmake --build amd"),
        ({}, "$(portfix toolkit)/bin/nvcc -rdc=true -DANSWER=42 *.cu main.cpp -o app"),
    ],
    ids=["build", "make", "cmake", "script"],
)
def test_separately_compiled_kernels_are_linked_by_the_host_compiler(tmp_path, files, command):
    shell(command, make_files(tmp_path, {**PARTS, **files}))
    assert printed(tmp_path / "app") == "42"
    assert not (tmp_path / "portfix_compat").exists()


def test_a_host_compiler_sees_the_same_states_of_curand(tmp_path):
    head = "#include <cstdio>\n#include <curand_kernel.h>\nint size_of(curandState*, curandStatePhilox4_32_10_t*)"
    sizes = "sizeof(curandState) * 1000 + sizeof(curandStatePhilox4_32_10_t)"
    files = {
        "k.cu": f"{head} {{ return {sizes}; }}\n",
        "main.cpp": f'{head};\nint main() {{ printf("%d %d", size_of(0, 0), int({sizes})); }}\n',
    }
    shell(f"{tool('nvcc')} -I{TOOLCHAINS}/cuda-library-headers k.cu main.cpp -o theirs", make_files(tmp_path, files))
    shell("portfix build -- nvcc k.cu main.cpp -o app", tmp_path)
    assert printed(tmp_path / "app") == shell("./theirs", tmp_path)


def test_a_build_above_a_migrated_part_is_told_to_name_it(tmp_path):
    portfix("migrate", "--vendor", "part", cwd=make_files(tmp_path, {"part/k.cu": "\n"}))
    assert "name the folder above it with --tree" in portfix("build", "--", "true", cwd=tmp_path).err
    assert portfix("build", "--tree", "part", "--", "true", cwd=tmp_path).status == 0


@pytest.mark.parametrize("source", ["k.cpp", "k.cu"])
def test_pytorch_is_not_asked_for_the_real_wave_in_any_build(tmp_path, source):
    asked = "at::cuda::warp_size() + at::cuda::getCurrentDeviceProperties()->warpSize"
    make_files(tmp_path, {source: f"#include <ATen/cuda/CUDAContextLight.h>\nint lanes() {{ return {asked}; }}\n"})
    shell(f"portfix build -- nvcc -I{TOOLCHAINS.parent}/rocm-torch/torch/include -std=c++20 -c {source}", tmp_path)
    assert "at::cuda::" not in shell("nm -C --undefined-only k.o", tmp_path)


def test_libraries_may_stand_in_any_order_as_with_nvcc(tmp_path):
    files = {
        "main.cpp": "int outer();\nint main() { return outer() - 42; }\n",
        "outer.cpp": "int inner();\nint outer() { return inner(); }\n",
        "inner.cpp": "int inner() { return 42; }\n",
    }
    archives = "g++ -c outer.cpp inner.cpp && ar rcs libouter.a outer.o && ar rcs libinner.a inner.o"
    shell(archives, make_files(tmp_path, files))
    for compiler in (tool("nvcc"), "portfix build -- nvcc"):
        shell(f"{compiler} -L. -linner -louter main.cpp -o app", tmp_path)
    assert emulated(tmp_path / "app").returncode == 0


def test_the_oldest_launch_calls_of_the_driver(tmp_path):
    host = """#include <cstdio>
#include <cuda.h>
int main() {
  CUmodule code; CUfunction fill; CUdeviceptr out; int last;
  cuInit(0), cuModuleLoad(&code, "k.ptx"), cuModuleGetFunction(&fill, code, "fill"), cuMemAlloc(&out, 512);
  cuParamSetv(fill, 0, &out, 8), cuParamSeti(fill, 8, 1000), cuParamSetSize(fill, 12);
  cuFuncSetBlockShape(fill, 64, 1, 1), cuLaunchGrid(fill, 2, 1);
  cuMemcpyDtoH(&last, (CUdeviceptr)((size_t)out + 508), 4), printf("%d", last);
}"""
    kernel = 'extern "C" __global__ void fill(int* p, int a) { int i = blockIdx.x * 64 + threadIdx.x; p[i] = a + i; }'
    make_files(tmp_path, {"main.cpp": host, "k.cu": kernel})
    shell("portfix build -- sh -c 'nvcc -ptx k.cu && g++ main.cpp -lcuda -o app'", tmp_path)
    assert emulated(tmp_path / "app", arch="gfx942", cwd=tmp_path).stdout == "1127"


def test_build_names_the_causes_and_fix_mends_what_it_can(tmp_path, monkeypatch):
    monkeypatch.setenv("HIPCC", str(tool("hipcc-6.4")))
    code = """struct Base { template <class N> __device__ int get() { return 1; } };
template <class T> struct User { __device__ int twice() { T own; return 2 * own.get<int>(); } };
__global__ void k(int* p) { __shared__ alignas(16) int s[4]; *p = s[0] = User<Base>().twice(); }
"""
    before = snapshot(make_files(tmp_path, {"k.cu": code}))
    result = portfix("build", "--", "nvcc", "-c", "k.cu", cwd=tmp_path)
    assert (result.status, snapshot(tmp_path)) == (1, before)
    assert "shared-alignas" in result.err.partition("the build failed")[2]
    assert portfix("build", "--fix", "--", "nvcc", "-c", "k.cu", cwd=tmp_path).status == 0
    assert "own.template get<int>()" in (tmp_path / "k.cu").read_text()


def test_a_part_that_was_migrated_alone_is_kept_up_to_date(tmp_path):
    portfix("migrate", "--vendor", "part", cwd=make_files(tmp_path, {"part/k.cu": "\n"}))
    make_files(tmp_path, {"part/k.cu": "#include <cufft.h>\n"})
    portfix("migrate", cwd=tmp_path)
    assert findings(tmp_path) == []


def test_the_folder_builds_after_a_checkout_that_converts_line_ends(tmp_path):
    make_files(
        tmp_path / "a", {"Makefile": "k.o: k.cu\n\tnvcc -c k.cu\n", "k.cu": "\n", ".gitattributes": "Makefile -text\n"}
    )
    shell(
        "git init -q && portfix migrate --vendor && git add -A && git -c user.name=a -c user.email=a@b commit -qm a",
        tmp_path / "a",
    )
    shell("git clone -q -c core.autocrlf=true a b && make -C b USE_HIP=1", tmp_path)
    assert (tmp_path / "b" / "k.cu").read_bytes() == b"\r\n"


def test_an_instruction_that_does_not_assemble_is_shown_at_its_line(tmp_path):
    make_files(tmp_path, {"k.cu": '__global__ void k() {\n  asm volatile("wgmma.fence.sync.aligned;");\n}\n'})
    done = stand_in(tmp_path, "-c", "k.cu")
    assert (done.ok, done.lines_named("k.cu")) == (False, {2})
