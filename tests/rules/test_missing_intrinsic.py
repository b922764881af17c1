import re

import pytest
from portfix_codemods.intrinsics.missing_intrinsic import HELPER_NAMED, PLAIN_FUNCTIONS, MissingIntrinsic
from support.command import CASES, REPOSITORY, apply_all, copy_case, findings, make_files, marked_lines
from support.compilers import ROCM, amd_assembly, hipcc, nvcc, passing

from portfix.testing import run
from portfix.toolkit.sources import assembled

SYNTAX_ONLY = ("--cuda-device-only", "-fsyntax-only")
USE = "__device__ int f(int a) { return __vsub4(a, a); }\n"
SHIM = "#ifdef __HIP__\n__device__ int __vsub4(int a, int b) { return a - b; }\n#endif\n"


def messages(code, **settings):
    return [finding.message for finding in run(MissingIntrinsic, code, settings).findings]


@pytest.mark.parametrize(
    "code",
    [
        SHIM + USE,
        "#define __vsub4(a, b) ((a) - (b))\n" + USE,
        f"#ifdef __CUDA_ARCH__\n{USE}#endif\n",
        "namespace own { __device__ int __vsub4(int, int);\n" + USE + "}",
        "struct S { __device__ int umin(int, int); __device__ int f() { return umin(1, 2) + this->umin(3, 4); } };",
        "__device__ float f(float umin, Box b) { float umax(3); return umin + umax + b.llmin(1, 2) + cv::umin(1, 2); }",
        "__device__ float f() { return umax - umin; }",
        "#define CALL(umin) umin(1, 2)\n",
        "__device__ half f(const half* p, half2* q) { return __ldcs(p + 1) + __ldca(&q[1]).x; }",
        {"kernel.cu": "", "host.cpp": "int f() { return umin(1, 2); }"},
        {"kernel.cu": '#include "shim.h"\n' + USE, "shim.h": SHIM},
        {"kernel.cu": '#include "shim.h"\n#include "use.h"\n', "shim.h": SHIM, "use.h": USE},
        {"kernel.cu": USE, "forced.h": SHIM},
    ],
)
def test_quiet(code):
    assert messages(code) == []


@pytest.mark.parametrize(
    "code",
    [
        SHIM.replace("ifdef", "ifndef") + USE,
        "namespace own { __device__ int __vsub4(int, int); }\n" + USE,
        {"kernel.cu": USE, "other.cu": SHIM},
        {"kernel.cu": USE, "other.cu": '#include "shim.h"\n', "shim.h": SHIM},
    ],
)
def test_a_definition_that_is_out_of_reach_is_no_cure(code):
    assert messages(code) == ["HIP has no `__vsub4`"]


def test_an_added_overload_is_no_cure_but_makes_the_fix_unsafe():
    code = """
        __device__ Bits __ldcs(const Bits* p) { return Bits{__ldcs(&p->word)}; }
        __device__ float f(float* p) { return __ldcs(p); }
    """
    assert run(MissingIntrinsic, code, {"unsafe-fixes": False}).code.count("PORTFIX") == 0
    assert run(MissingIntrinsic, code).code.count("PORTFIX_LDCS") == 2


def test_the_release_narrows_the_findings():
    code = "__device__ int f(int a) { return __fns(a, 0, 1); }\n"
    assert messages(code) == messages(code, rocm="5.7") == ["Older ROCm releases have no `__fns`"]
    assert messages(code, rocm="6.4-7.2") == messages(f"#if HIP_VERSION_MAJOR >= 7\n{code}#endif\n") == []


def test_hips_own_ldcg_is_not_fresh():
    assert "stale" in messages("__device__ half f(half* p) { return __ldcg(p); }")[0]


def test_each_macro_is_the_intrinsic_on_nvidia_and_is_exercised():
    probes = "".join(path.read_text() for path in (REPOSITORY / "tests/recorded/kernels").glob("*.cu"))
    used = set(re.findall(r"\w+", probes + (CASES / "missing_intrinsic.cu").read_text()))
    for header, helper in HELPER_NAMED.items():
        names = {name for name, function in PLAIN_FUNCTIONS.items() if function.helper == header}
        for_nvidia = assembled(helper.template).partition("#else")[0]
        assert dict(re.findall(r"#define (\w+) (\w+)", for_nvidia)) == {
            PLAIN_FUNCTIONS[name].macro: name for name in names
        }
        assert names <= used


@pytest.fixture
def every_name(tmp_path):
    lines = [
        "#ifdef __HIP__\n#include <hip/hip_runtime.h>\n#else\n#include <cuda_pipeline.h>\n#endif",
        "namespace names {",
    ]
    return (
        make_files(tmp_path, {"k.cu": "\n".join([*lines, *(f"using ::{name};" for name in PLAIN_FUNCTIONS), "}"])})
        / "k.cu"
    )


def test_cuda_has_every_name_in_the_table(every_name):
    passing(nvcc(every_name, arch="sm_90"))


@pytest.mark.parametrize("compiler", ROCM)
def test_the_table_says_what_each_release_lacks(every_name, compiler):
    lacking = set(re.findall(r"no member named '(\w+)'", hipcc(compiler, every_name, mode=SYNTAX_ONLY).log))
    assert lacking == {name for name, function in PLAIN_FUNCTIONS.items() if compiler[-3:] < (function.since or "9")}


def test_other_spellings_build_after_the_fix(tmp_path):
    path = copy_case("missing_intrinsic.cu", tmp_path)
    only = ("--select", "missing-intrinsic")
    assert {finding["line"] for finding in findings(tmp_path, *only)} == marked_lines(path)
    assert marked_lines(path) <= hipcc("hipcc-6.4", path, mode=SYNTAX_ONLY).lines_named(path)
    before = passing(nvcc(path, arch="sm_90")).output
    apply_all(tmp_path, *only)
    assert passing(nvcc(path, arch="sm_90")).output == before
    for compiler in ROCM:
        passing(hipcc(compiler, path, "-D__HIP_NO_HALF_OPERATORS__", "-D__HIP_NO_HALF_CONVERSIONS__"))


def kernel_with(header, body, folder):
    text = f'#include "{header}"\n__global__ void k(int* p, unsigned* u, float4* v) {{ {body} }}'
    return make_files(folder, {"k.cu": text, header: assembled(HELPER_NAMED[header].template)}) / "k.cu"


@pytest.mark.parametrize("compiler", ["hipcc-6.4", "hipcc-7.2"])
@pytest.mark.parametrize(("arch", "count"), [("gfx900", 0), ("gfx90a", 4), ("gfx1030", 4), ("gfx1100", 2)])
def test_dot_instructions_are_used_where_they_exist(tmp_path, compiler, arch, count):
    body = "".join(
        f"{x}[{at}] = PORTFIX_{name}({x}[1], {x}[2], {x}[3]);"
        for x in "pu"
        for at, name in ((8, "DP4A"), (9, "DP2A_HI"))
    )
    assembly = amd_assembly(compiler, kernel_with("portfix_dot.h", body, tmp_path), arch=arch)
    assert len(re.findall(r"^\tv_dot", assembly, re.M)) == count


@pytest.mark.parametrize("compiler", ROCM)
def test_fresh_loads_are_repeated_and_pass_by_the_first_cache(tmp_path, compiler):
    twice = "float(PORTFIX_LDCG(p) - PORTFIX_LDCG(p)) + PORTFIX_LDCV(u) + PORTFIX_LDCG(v).x - PORTFIX_LDCG(v).x"
    path = kernel_with("portfix_cache.h", f"v[1].x = {twice};", tmp_path)
    loads = re.findall(r"^\tglobal_load.*", amd_assembly(compiler, path), re.M)
    assert [load.endswith("glc") for load in loads] == [True] * 5
