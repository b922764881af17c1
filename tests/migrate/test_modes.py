"""A tree is compiled as CUDA unless the user has chosen otherwise, or it has no CUDA left."""

import os
import subprocess

import pytest
from support import toolkit
from support.command import make_files, portfix, snapshot

KERNEL = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"
CALLS_HIP = "inline void* grab() { void* p; hipMalloc(&p, 4); return p; }\n"
AS_HIP = "compiled as HIP"
DORMANT_BRANCH = r"""#include <cstdio>
#ifdef USE_ROCM
#include <hip/hip_runtime.h>
#define SWAP(v, m) __shfl_xor(v, m)
inline void finish() { hipDeviceSynchronize(); }
#else
#define SWAP(v, m) __shfl_xor_sync(0xffffffffu, v, m)
#endif
__global__ void total() {
  int v = 1;
  for (int m = warpSize / 2; m; m /= 2) v += SWAP(v, m);
  if (threadIdx.x == 0) printf("%d\n", v);
}
int main() { total<<<1, 64>>>(); return cudaDeviceSynchronize(); }
"""


@pytest.mark.parametrize(
    ("files", "is_hip"),
    [
        ({"k.cu": KERNEL, "unused.h": CALLS_HIP}, False),
        ({"k.cu": f"#ifdef USE_HIP\n{CALLS_HIP}#endif\n{KERNEL}"}, False),
        ({"k.cu": KERNEL, "amd/k.hip": KERNEL}, False),
        ({"k.cu": DORMANT_BRANCH}, False),
        ({"k.hip": KERNEL, "host.cpp": "void wait() { cudaDeviceSynchronize(); }\n"}, False),
        ({"k.hip": KERNEL}, True),
        ({"k.cu": f'#include "hip/hip_runtime.h"\n{KERNEL}'}, True),
        ({"k.cu": f'#include "gpu.h"\n{KERNEL}', "gpu.h": f"#ifndef GPU_H\n#define GPU_H\n{CALLS_HIP}#endif\n"}, True),
    ],
)
def test_only_a_tree_with_no_cuda_left_is_compiled_as_hip(tmp_path, files, is_hip):
    assert (AS_HIP in portfix("migrate", cwd=make_files(tmp_path, files)).out) == is_hip


def test_an_excluded_file_has_no_say(tmp_path):
    make_files(tmp_path, {"k.hip": KERNEL, "old/k.cu": KERNEL})
    assert AS_HIP in portfix("migrate", "--exclude", "old", cwd=tmp_path).out


def test_the_choice_is_stored_and_can_be_changed_either_way(tmp_path):
    files = {"k.cu": "#include <cuda_fp16.h>\n#include <cub/cub.cuh>\n#include <mma.h>\n" + KERNEL}
    fresh, moved = make_files(tmp_path / "fresh", files), make_files(tmp_path / "moved", files)
    portfix("migrate", "--as-hip", "--vendor", cwd=fresh)
    assert AS_HIP in portfix("migrate", cwd=fresh).out
    portfix("migrate", "--vendor", cwd=moved)
    as_cuda = snapshot(moved)
    patch = portfix("migrate", "--as-hip", "--dry-run", cwd=moved).raw
    subprocess.run(["git", "apply"], input=patch, cwd=make_files(tmp_path / "patched", as_cuda), check=True)
    portfix("migrate", "--as-hip", cwd=moved)
    assert snapshot(moved) == snapshot(tmp_path / "patched")
    assert not [name for name in snapshot(moved) if "ahead/" in name or name.endswith(("enter.h", "mma.h"))]
    assert AS_HIP in portfix("migrate", cwd=moved).out
    assert AS_HIP not in portfix("migrate", "--as-cuda", cwd=moved).out
    assert as_cuda.items() <= snapshot(moved).items()


def test_an_edit_that_a_change_would_lose_stops_it(tmp_path):
    portfix("migrate", "--vendor", cwd=make_files(tmp_path, {"k.cu": KERNEL}))
    with open(tmp_path / "portfix_compat" / "portfix" / "warp.h", "a") as header:
        header.write("// Mine.\n")
    before = snapshot(tmp_path)
    result = portfix("migrate", "--as-hip", cwd=tmp_path)
    assert (result.status, snapshot(tmp_path)) == (2, before)
    assert "warp.h: you have edited it" in result.err


def test_build_compiles_as_cuda_whatever_else_the_tree_holds(tmp_path):
    make_files(tmp_path, {"k.cu": DORMANT_BRANCH, "unused.h": CALLS_HIP, "amd/k.hip": KERNEL})
    result = portfix("build", "--", "nvcc", "k.cu", "-o", "app", cwd=tmp_path, env=os.environ | toolkit.variables())
    assert result.status == 0, result.err
    assert toolkit.printed(tmp_path / "app") == "32"


def test_a_tree_that_is_compiled_as_hip_sees_the_wave(tmp_path):
    code = '__global__ void k() { static_assert(sizeof(__ballot(1)) == 8, "the vote covers the wave"); }\n'
    portfix("migrate", "--as-hip", "--select", "stale-compat", cwd=make_files(tmp_path, {"k.cu": code}))
    environment = os.environ | toolkit.variables(archs=["gfx942"])
    portfix("build", "--", "nvcc", "-c", "k.cu", cwd=tmp_path, env=environment)
    assert (tmp_path / "k.o").exists()
