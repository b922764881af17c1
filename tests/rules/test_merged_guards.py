"""Neighbouring lines that are kept from AMD share one guard."""

import pytest
from support.compilers import hipcc, nvcc, passing
from support.fake_torch import build

from portfix.engine.registry import Registry
from portfix.testing import MAIN, run

RULES = [rule for rule in Registry.installed().rules if rule.enabled_by_default]
SOURCE = """#include <device_launch_parameters.h>

#include <math_constants.h>
__device__ unsigned f(unsigned a, unsigned b) {
  asm("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  asm("addc.u32 %0, %0, 0;" : "+r"(b));  // The carry.
  a ^= b;
  asm("brev.b32 %0, %0;" : "+r"(a));
  return a;
}
"""
OPTIONS = {
    "a": 'flags.append("-gencode=arch=compute_80,code=sm_80")\n',
    "b": '# Newer ones.\nflags += ["-gencode", "arch=compute_86,code=sm_86"]\n',
    "c": 'flags.extend(["--threads", "4"])\n',
    "v": 'if release >= (11, 8):\n    flags.append("-gencode=arch=compute_90,code=sm_90")\n',
}
SCRIPT = """import torch
from torch.utils.cpp_extension import CUDA_HOME, CUDAExtension
flags = ["-O3"]
if CUDA_HOME is not None:
    release = (12, 4)
%sCUDAExtension("k", ["k.cu"], extra_compile_args={"nvcc": flags})
"""


def test_in_a_source(tmp_path):
    fixed = run(RULES, SOURCE).files
    assert [fixed[MAIN].count(guard) for guard in ("#ifndef __HIP__", "#ifdef __HIP__")] == [1, 2]
    for name, text in fixed.items():
        (tmp_path / name).write_text(text)
    passing(hipcc("hipcc-7.2", tmp_path / MAIN, "-include", "hip/hip_runtime.h"))
    passing(nvcc(tmp_path / MAIN))


@pytest.mark.parametrize("order", ["ab", "abc", "cbabc", "vv", "avv", "vva", "avvb"])
def test_in_a_build_script(order):
    script = SCRIPT % "".join(map(OPTIONS.get, order))
    fixed = run(RULES, {"setup.py": script}).files["setup.py"]
    assert fixed.count("torch.version.hip") == 1
    assert fixed.count("# Newer ones.") == order.count("b")
    assert (build(fixed, "nvidia"), build(fixed, "amd")) == (build(script, "nvidia"), {"k": ["-O3"]})
