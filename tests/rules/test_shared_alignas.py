import pytest
from portfix_codemods.language.shared_alignas import SharedAlignas

from portfix.testing import run

MACRO = """\
#if defined(__HIPCC__)
#define P_SHARED_ALIGN16_U32(name, ...) __shared__ uint32_t name[__VA_ARGS__] __attribute__((aligned(16)))
#else
#define P_SHARED_ALIGN16_U32(name, ...) __shared__ alignas(16) uint32_t name[__VA_ARGS__]
#endif
"""


def fixed(body, header=MACRO):
    files = run(SharedAlignas, {"kernel.cu": f'#include "p.h"\n__global__ void k() {{ {body} }}', "p.h": header}).files
    return files["kernel.cu"].partition("{ ")[2][:-2], files["p.h"]


def test_the_projects_macro_is_used():
    assert fixed("__shared__ alignas(16) unsigned s[F<A, B>::n];") == ("P_SHARED_ALIGN16_U32(s, F<A, B>::n);", MACRO)


def test_one_sibling_is_added_in_each_branch():
    body, header = fixed("__shared__ alignas(16) int4 s[N]; __shared__ alignas(16) int4 t[2];")
    assert body == "P_SHARED_ALIGN16_INT4(s, N); P_SHARED_ALIGN16_INT4(t, 2);"
    lines = MACRO.splitlines()
    sibling = [line.replace("U32", "INT4").replace("uint32_t", "int4") for line in lines]
    assert header.splitlines() == [lines[0], lines[1], sibling[1], lines[2], lines[3], sibling[3], lines[4]]


@pytest.mark.parametrize(
    ("declaration", "name"),
    [("alignas(16) float", "P_SHARED_ALIGN16_F32"), ("alignas(32) uint32_t", "P_SHARED_ALIGN32_U32")],
)
def test_a_sibling_is_named_in_the_projects_style(declaration, name):
    body, header = fixed(f"__shared__ {declaration} s[N];")
    assert body == f"{name}(s, N);"
    assert f"#define {name}(name, ...) __shared__ {declaration} name[__VA_ARGS__]\n" in header


def test_a_macro_with_parameters_needs_no_sibling():
    header = "#define SMEM(T, name, n, bytes) __shared__ T name[n] __attribute__((aligned(bytes)))\n"
    assert fixed("__shared__ alignas(8) half s[F<1, 2>::n];", header) == ("SMEM(half, s, (F<1, 2>::n), 8);", header)


@pytest.mark.parametrize(
    "rest", ["int4 s[2][3];", "int4 s[2], t[3];", "volatile int4 s[2];", "int4 s;", "int4 s[2 /* n */];"]
)
def test_what_the_macro_cannot_say_is_moved(rest):
    assert fixed(f"__shared__ alignas(16) {rest}") == (f"alignas(16) __shared__ {rest}", MACRO)


def test_a_macro_that_only_amd_has_is_not_used():
    header = MACRO[: MACRO.index("#else")] + "#endif\n"
    assert fixed("__shared__ alignas(16) uint32_t s[2];", header)[0] == "alignas(16) __shared__ uint32_t s[2];"


def test_a_macro_that_is_defined_later_is_not_used():
    outcome = run(SharedAlignas, "__global__ void k() { __shared__ alignas(16) uint32_t s[2]; }\n" + MACRO)
    assert outcome.code.startswith("__global__ void k() { alignas(16) __shared__")


def test_a_template_parameter_gets_no_sibling():
    outcome = run(SharedAlignas, MACRO + "template <class T> __global__ void k() { __shared__ alignas(16) T s[2]; }")
    assert outcome.code == MACRO + "template <class T> __global__ void k() { alignas(16) __shared__ T s[2]; }"


def test_rocm_7_2_takes_the_plain_form():
    assert not run(SharedAlignas, "void k() { __shared__ alignas(16) int s[2]; }", {"rocm": "7.2"}).findings


def test_a_declaration_that_does_not_parse_is_reported_as_such():
    (finding,) = run(SharedAlignas, "__global__ void k() { __shared__ int alignas(16) s[2] @ 3 t; }").findings
    assert "could not be parsed" in finding.message
    assert finding.fix is None


def test_a_type_may_be_a_macros_argument():
    header = "#define SMEM(T, name, n) __shared__ T name[n] __attribute__((aligned(16)))\n"
    body = "SMEM(int4*, a, 4); __shared__ alignas(16) unsigned char b[4];"
    assert fixed(body, header)[0] == "SMEM(int4*, a, 4); SMEM(unsigned char, b, 4);"


def test_a_macro_that_means_something_else_on_nvidia_is_not_used():
    header = MACRO.replace("alignas(16)", "alignas(8)")
    assert fixed("__shared__ alignas(16) uint32_t s[2];", header)[0] == "alignas(16) __shared__ uint32_t s[2];"


def test_alignas_behind_a_macro_from_a_header():
    assert fixed("__shared__ AL16 float s[2];", "#define AL16 alignas(16)\n")[0] == "AL16 __shared__ float s[2];"
