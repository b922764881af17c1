import re

import pytest
from portfix_codemods.intrinsics.shim_collides_with_rocm import RELEASES, ShimCollidesWithRocm
from support.command import findings, make_files, portfix
from support.compilers import ROCM, hipcc

from portfix.testing import run

SYNTAX_ONLY = ("--cuda-device-only", "-fsyntax-only")
SYNCWARP = "static __device__ void __syncwarp() {}\n"
RUNTIME = "#include <hip/hip_runtime.h>\n"
MACRO = "#define __shfl_sync(mask, value, lane, width) __shfl(value, lane, width)\n"
DEFAULTED = "__device__ void __syncwarp(unsigned mask = ~0u) {}\n"
COLLIDING = [
    RUNTIME + "#ifndef __syncwarp\n__device__ inline void\n__syncwarp(void) {}\n#endif\n",
    RUNTIME + DEFAULTED + "__device__ void f() { __syncwarp(); }",
    RUNTIME + "template <class M, class T> __device__ T __shfl_sync(M, T v, int, int) { return v; }",
    RUNTIME
    + "typedef double real;\n#if __CUDA_ARCH__ < 600\n__device__ real atomicAdd(real* p, const real v) {}\n#endif\n",
    MACRO + RUNTIME,
    RUNTIME + MACRO + "#include <hip/hip_bf16.h>\n",
]


def count(code, **settings):
    return len(run(ShimCollidesWithRocm, code, settings).findings)


@pytest.mark.parametrize("code", COLLIDING)
def test_reported_and_rejected(tmp_path, code):
    assert count(code) == 1
    assert not hipcc("hipcc-7.2", make_files(tmp_path, {"k.cu": code}) / "k.cu", mode=SYNTAX_ONLY).ok


@pytest.mark.parametrize(
    "code",
    [
        f"#if HIP_VERSION_MAJOR < 7 || defined(HIP_DISABLE_WARP_SYNC_BUILTINS)\n{SYNCWARP}#endif\n",
        f"#ifdef NEED_SYNCWARP\n{SYNCWARP}#endif\n",
        f"#define HIP_DISABLE_WARP_SYNC_BUILTINS\n{RUNTIME}{SYNCWARP}",
        f"namespace own {{ {SYNCWARP} }}",
        DEFAULTED + "__device__ void f() { __syncwarp(1); }",
        RUNTIME + MACRO,
        '#include "common.h"\n' + MACRO + RUNTIME,
        MACRO + "#undef __shfl_sync\n" + RUNTIME,
        "template <class T> __device__ T __shfl_sync(unsigned, T v, int, int) { return v; }",
        "__device__ short atomicMax(short* p, short v) { return v; }",
        "float atomicMax(float* p, float v) { return v; }",
        "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600\n__device__ double atomicAdd(double*, double) {}\n#endif\n",
        {"kernel.cu": '#if HIP_VERSION_MAJOR < 7\n#include "old.h"\n#endif\n', "old.h": SYNCWARP},
    ],
)
def test_quiet(code):
    assert count(code) == 0


def test_a_tree_that_is_compiled_as_cuda_may_keep_its_own(tmp_path):
    own = "__device__ unsigned long atomicExch(unsigned long* p, unsigned long v) { return v; }\n"
    make_files(tmp_path, {"k.cu": own, "Makefile": "k: k.cu\n\tnvcc k.cu\n"})
    assert [item["rule"] for item in findings(tmp_path)] == ["shim-collides-with-rocm"]
    assert portfix("migrate", cwd=tmp_path).status == 0
    assert findings(tmp_path) == []


def test_the_release_narrows_the_findings():
    assert (count(SYNCWARP, rocm="<7"), count(SYNCWARP, rocm="7.0")) == (0, 1)


@pytest.mark.parametrize("compiler", ROCM)
def test_each_release_rejects_just_what_is_reported(tmp_path, compiler):
    lines = [RUNTIME.strip(), "#include <hip/hip_fp16.h>", "#include <hip/hip_bf16.h>"]
    for at, signature in enumerate(item for release in RELEASES for item in release["functions"]):
        name, _, listed = signature.replace("__nv_", "__hip_").removesuffix(")").partition("(")
        types = listed.split(", ") if listed else []
        parameters = ", ".join(f"{kind} a{index}" for index, kind in enumerate(types))
        call = f"{name}({', '.join(f'a{index}' for index in range(len(types)))})"
        lines.append(f"__device__ void {name}({parameters}) {{}} __device__ void use{at}({parameters}) {{ {call}; }}")
    path = make_files(tmp_path, {"k.cu": "\n".join(lines)}) / "k.cu"
    found = findings(tmp_path, "--select", "shim-collides-with-rocm", "--rocm", compiler[-3:])
    log = hipcc(compiler, path, mode=SYNTAX_ONLY).log.splitlines()
    rejected = {int(line.split(":")[1]) for line in log if line.startswith(str(path)) and ": error:" in line}
    if compiler == "hipcc-5.7":
        # The table has only a first release, so it cannot say that 5.7 rejects these and 6.4 does not.
        rejected -= {at for at, line in enumerate(lines, 1) if re.search(r"__hm(ax|in)\w*\(__half ", line)}
    assert {finding["line"] for finding in found} == rejected
