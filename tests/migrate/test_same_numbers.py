"""A migrated tree gives NVIDIA's results, or says why it cannot."""

import shlex
import shutil
from pathlib import Path

from support.command import REPOSITORY, make_files, portfix
from support.compilers import TOOLCHAINS, hipcc, nvcc, passing, tool
from support.emulated import emulated, launch, program
from support.toolkit import BOTH_WAVES, printed, shell, stand_in

KERNELS = sorted((REPOSITORY / "tests" / "recorded" / "as_cuda").glob("*.cu"))
REFERENCES = r"""
#include <cstdio>
texture<float, 2> image;
texture<uchar2, 1, cudaReadModeNormalizedFloat> row;
__global__ void read(float* out) { out[0] = tex2D(image, 1.f, 0.5f), out[1] = tex1Dfetch(row, 1).y; }
int main() {
  const float values[] = {1, 3};
  const uchar2 bytes[] = {{0, 0}, {0, 51}};
  float* out;
  uchar2* memory;
  cudaArray* array;
  cudaMallocManaged(&out, 16), cudaMalloc(&memory, 4), cudaMemcpy(memory, bytes, 4, cudaMemcpyHostToDevice);
  cudaMallocArray(&array, &image.channelDesc, 2, 1), cudaMemcpyToArray(array, 0, 0, values, 8, cudaMemcpyHostToDevice);
  cudaBindTextureToArray(image, array), cudaBindTexture(0, row, memory, 4);
  read<<<1, 1>>>(out);
  image.filterMode = cudaFilterModeLinear;
  read<<<1, 1>>>(out + 2);
  cudaDeviceSynchronize();
  printf("%g %g %g", out[0], out[1], out[2]);
  return cudaUnbindTexture(image) || cudaFreeArray(array);
}
"""
LAUNCHES = r"""
__global__ void k() {}
int main(int, char** given) {
  k<<<atoi(given[1]), 1024, atoi(given[2])>>>();
  return cudaDeviceSynchronize();
}
"""


def migrated(folder):
    assert portfix("migrate", cwd=folder).status == 0
    return shlex.split(portfix("flags", cwd=folder).out)


def test_kernels_in_common_idioms_match_nvidia_and_keep_their_ptx(tmp_path):
    names = {kernel: f"probe_{kernel.stem.replace('-', '_')}" for kernel in KERNELS}
    lines = (
        f'#define probe {names[item]}\n#include "{Path(shutil.copy(item, tmp_path)).name}"\n#undef probe\n'
        for item in KERNELS
    )
    source = make_files(tmp_path, {"all.txt": "".join(lines)}) / "all.txt"
    assert portfix("migrate", "--external", cwd=tmp_path).status == 0
    assert {item.stem for item in KERNELS if (tmp_path / item.name).read_text() != item.read_text()} == {
        *("arch-host-fallback", "int4-dequantize", "radix-rank", "wide-multiply"),
    }
    passing(nvcc(tmp_path / "wide-multiply.cu"))
    passing(stand_in(tmp_path, "-fatbin", "-x", "cu", source, "-o", "code"))
    for arch in BOTH_WAVES:
        results = {item: launch(tmp_path / "code", arch, names[item]) for item in KERNELS}
        assert [item.stem for item in KERNELS if results[item] != item.with_suffix(".expected").read_text()] == []


def test_pytorchs_warp_size_is_the_logical_one_in_any_build(tmp_path):
    path = (
        make_files(tmp_path, {"k.cu": "#include <c10/macros/Macros.h>\nstatic_assert(C10_WARP_SIZE == 32);\n"}) / "k.cu"
    )
    torch = (f"-I{TOOLCHAINS.parent}/rocm-torch/torch/include", "-DUSE_ROCM", "-std=c++20")
    passing(hipcc("hipcc-7.2", path, *migrated(tmp_path), *torch, mode=("-fsyntax-only",)))


def test_the_example_of_tensor_cores_runs(tmp_path):
    shutil.copytree(REPOSITORY / "examples" / "gemm", tmp_path, dirs_exist_ok=True)
    assert portfix("migrate", "--external", cwd=tmp_path).status == 0
    archs = (*BOTH_WAVES, "gfx1201")
    passing(stand_in(tmp_path, "gemm.cu", "-o", "gemm", compiler="hipcc-6.4", archs=archs))
    assert printed(tmp_path / "gemm", archs) == "4096 of 4096 elements are right"
    objdump = tool("llvm-objdump-22")
    assert "v_wmma_f32_16x16x16_f16" in shell(f"{objdump} --offloading gemm; {objdump} -d gemm.*gfx1201", tmp_path)


def test_a_texture_reference_takes_settings_that_change_after_it_was_bound(tmp_path):
    passing(stand_in(make_files(tmp_path, {"k.cu": REFERENCES}), "k.cu", "-o", "app"))
    done = emulated(tmp_path / "app", arch="gfx942")
    assert (done.returncode, done.stdout) == (0, "3 0.2 2"), done.stderr


def test_a_launch_that_only_nvidia_takes_stops_the_program(tmp_path):
    built = program("hipcc-6.4", tmp_path / "k.cu", *migrated(make_files(tmp_path, {"k.cu": LAUNCHES})))
    assert emulated(built, 1, 65536, arch="gfx942").returncode == 0
    for blocks, shared, cause in ((1, 98304, "98304 bytes of shared memory"), (1 << 22, 0, "under 2^32 threads")):
        done = emulated(built, blocks, shared, arch="gfx942")
        assert done.returncode != 0
        assert cause in done.stderr


def test_what_only_nvcc_accepts_builds_after_migrate(tmp_path):
    code = """#include <cublas.h>
static inline unsigned long __rdtsc() { return 0; }
template <class T> __host__ __device__ float real(T x) { return x; }
template <> __device__ float real(int x) { return __int2float_rz(x); }
template <int N> struct Base { __device__ float unpack(int v) const { return real(v); } };
template <int N> struct Heap : Base<N> { int top; __device__ float radius() const; };
template <int N> __device__ float Heap<N>::radius() const { return unpack(top); }
extern "C"__global__ void k(Heap<4>* heap, float* r) { *r = heap->radius(); }
struct Grid { static constexpr int cells = 4; std::array<int, 2> sizes; };
__global__ void __launch_bounds__(64, std::is_same<int, int>::value) last(Grid* all) {
  Grid& grid = *all; constexpr int at = grid.cells - 3; grid.sizes.at(at) = 0; }
struct Holder { cudaSurfaceObject_t handle; };
float release(Holder& h, float* x) { cudaDestroyTextureObject(h.handle); return cublasSdot(1, x, 1, x, 1); }
"""
    path = make_files(tmp_path, {"k.cu": code}) / "k.cu"
    options = migrated(tmp_path)
    passing(hipcc("hipcc-7.2", path, *options))
    path.write_text(code)
    assert hipcc("hipcc-7.2", path, *options).lines_named(path) >= {4, 7, 8, 11}


def test_the_options_of_flags_keep_a_store_that_another_type_reads(tmp_path):
    code = """#include <cstdio>
__global__ void k(float* real, int* whole) { real[0] = 1.f; whole[0] = 0; real[1] = real[0]; }
int main() {
  float* both;
  cudaMallocManaged(&both, 8);
  k<<<1, 1>>>(both, (int*)both);
  cudaDeviceSynchronize();
  printf("%g", both[1]);
}
"""
    built = program("hipcc-7.2", tmp_path / "k.cu", *migrated(make_files(tmp_path, {"k.cu": code})))
    assert emulated(built, arch="gfx942").stdout == "0"
    assert "portfix build -- nvcc" in portfix("flags", cwd=tmp_path).err
