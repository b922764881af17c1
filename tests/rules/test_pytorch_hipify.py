"""PyTorch rewrites every source and header of an extension before it compiles them. Our output has to survive that."""

import shutil
import subprocess

import pytest
from support.command import REPOSITORY, apply_all, make_files
from support.compilers import hipcc, passing, tool
from support.emulated import probe
from support.recorded import KERNELS

from portfix.toolkit.sources import assembled

HELPERS = sorted((REPOSITORY / "portfix/toolkit/include/helpers").glob("*.h"))
TORCH_DEFINES = (
    *("-DUSE_ROCM=1", "-DHIPBLAS_V2", "-DCUDA_HAS_FP16=1", "-DHIP_ENABLE_WARP_SYNC_BUILTINS=1"),
    *("-D__HIP_NO_HALF_OPERATORS__=1", "-D__HIP_NO_HALF_CONVERSIONS__=1"),
)


def hipified(folder, *names):
    done = subprocess.run([tool("torch-hipify"), *names], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize("compiler", ["hipcc-6.4", "hipcc-7.2"])
def test_every_helper_compiles_beside_its_rewritten_copy(tmp_path, compiler):
    make_files(tmp_path, {path.name: assembled(path) for path in HELPERS})
    includes = "".join(f'#include "{path.name}"\n' for path in HELPERS)
    make_files(tmp_path, {"all.cu": f"#include <cuda_runtime.h>\n#include <cublas_v2.h>\n{includes}"})
    [source] = hipified(tmp_path, "all.cu")
    assert list(tmp_path.glob("portfix_*_hip.h"))
    both = make_files(tmp_path, {"both.hip": f'#include "{source}"\n{includes}'}) / "both.hip"
    passing(hipcc(compiler, both, *TORCH_DEFINES))


@pytest.mark.parametrize("compiler", ["hipcc-6.4", "hipcc-7.2"])
def test_fixed_kernels_compile(tmp_path, compiler):
    for kernel in KERNELS:
        shutil.copy(kernel, tmp_path)
    apply_all(tmp_path)
    sources = hipified(tmp_path, *(kernel.name for kernel in KERNELS))
    lines = [f'#define probe probe{at}\n#include "{source}"\n#undef probe\n' for at, source in enumerate(sources)]
    passing(hipcc(compiler, make_files(tmp_path, {"all.txt": "".join(lines)}) / "all.txt", *TORCH_DEFINES))


@pytest.mark.parametrize("name", ["block-sum-warpsize", "clamp", "half-arithmetic"])
def test_fixed_kernels_give_nvidias_numbers(tmp_path, name):
    kernel = KERNELS[0].with_stem(name)
    shutil.copy(kernel, tmp_path)
    apply_all(tmp_path)
    [source] = hipified(tmp_path, kernel.name)
    assert probe(tool("hipcc-7.2"), "gfx942", source, *TORCH_DEFINES) == kernel.with_suffix(".expected").read_text()
