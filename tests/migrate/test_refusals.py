"""What cannot be right on a GPU does not build for it, and `portfix build` never calls wrong numbers a success."""

import os
import subprocess

import pytest
from support.command import make_files, portfix
from support.compilers import hipcc
from support.emulated import emulated
from support.toolkit import stand_in, variables

KERNEL = """
__device__ void never_called() { if (threadIdx.x % 2) __syncthreads(); else __syncthreads(); }
__global__ void hand_over(int* box) {
  if (threadIdx.x < 32) { *box = 1; __syncthreads(); }
  else { __syncthreads(); box[threadIdx.x] = *box; }
}
"""


def environment(arch, compiler="hipcc-7.2"):
    return {**os.environ, **variables(compiler, [arch])}


@pytest.mark.parametrize(("arch", "status"), [("gfx942", 1), ("gfx1100", 0)])
def test_build_judges_only_the_gpus_that_it_built_for(tmp_path, arch, status):
    make_files(tmp_path, {"k.cu": KERNEL.replace("threadIdx.x % 2", "blockIdx.x")})
    result = portfix("build", "--", "nvcc", "-c", "k.cu", cwd=tmp_path, env=environment(arch))
    assert result.status == status, result.err
    assert ("succeeded" in result.err) == (status == 0)


def test_an_error_without_a_fix_is_no_success(tmp_path):
    make_files(tmp_path, {"k.cu": KERNEL.replace("if (threadIdx.x < 32)", "if (bool first = threadIdx.x < 32)")})
    result = portfix("build", "--fix", "--", "nvcc", "-c", "k.cu", cwd=tmp_path, env=environment("gfx942"))
    assert (result.status, "succeeded" in result.err) == (1, False)
    assert "[sync-across-branches]" in result.err


def test_the_own_build_of_a_migrated_tree_stops_with_the_cause(tmp_path):
    make_files(tmp_path, {"k.cu": KERNEL, "Makefile": "NVCC = nvcc\nk.o: k.cu\n\t$(NVCC) -c k.cu\n"})
    assert "independent scheduling of lanes" in portfix("migrate", cwd=tmp_path).out

    def make(arch):
        command = ["make", "USE_HIP=1"]
        return subprocess.run(command, cwd=tmp_path, env=environment(arch), capture_output=True, text=True)

    refused = make("gfx942")
    assert refused.returncode != 0
    assert "two warps wait for one another here" in refused.stderr
    assert make("gfx1100").returncode == 0


@pytest.mark.parametrize("compiler", ["hipcc-5.7", "hipcc-6.4"])
def test_the_mark_works_without_the_toolkit(tmp_path, compiler):
    portfix("apply", cwd=make_files(tmp_path, {"k.hip": "#include <hip/hip_runtime.h>" + KERNEL}))
    assert "two warps wait" in hipcc(compiler, tmp_path / "k.hip", arch="gfx90a").log
    assert hipcc(compiler, tmp_path / "k.hip", arch="gfx1030").ok


def test_a_counting_barrier_beside_the_most_shared_memory_stops_with_the_cause(tmp_path):
    code = """extern __shared__ int bins[];
    __global__ void k() { bins[threadIdx.x] = __syncthreads_or(threadIdx.x); }
    int main() {
      int most = 0;
      cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
      cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
      k<<<1, 64, most>>>();
    }"""
    assert stand_in(make_files(tmp_path, {"k.cu": code}), "k.cu", "-o", "prog", archs=["gfx942"]).ok
    done = emulated(tmp_path / "prog", arch="gfx942")
    assert done.returncode != 0
    assert "bytes of shared memory, and this GPU has 65536" in done.stderr
