"""Every rule gets the same answer to what an alias stands for, and to whether a name is the project's own."""

import pytest

from portfix.engine.registry import Registry
from portfix.testing import run

RULES = [rule for rule in Registry.installed().rules if rule.enabled_by_default]
TYPES = """
#include <hip/hip_runtime.h>
typedef float4 Plain;
typedef Plain Twice;
using Rooted = ::float4;
typedef float4 const Constant;
typedef struct { float4 p; } Holder;
#define SPELLED float4
__device__ float4 load();
"""
USES = """
__device__ int a(int x) { return __dp4a(x, x, 0); }
__device__ half2 b(half2 x) { return __hmax2(x, x); }
__device__ void c() { __syncwarp(); }
__device__ int d(int x) { return __shfl_sync(0xffffffff, x, 0); }
"""
SHIM = """
#define __dp4a(a, b, c) my_dp4a(a, b, c)
#define __hmax2(a, b) my_hmax2(a, b)
#define __syncwarp() my_sync()
#define __shfl_sync(mask, x, lane) my_shuffle(x, lane)
"""


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        *(
            (f"{name} f(float x) {{ return ({name})x; }}", "vector-scalar-cast")
            for name in ("Twice", "Rooted", "Constant", "SPELLED")
        ),
        ("void f(Holder h) { h.p = {1.f}; }", "vector-partial-init"),
        ("void f() { auto v = load(); v = {1.f}; }", "vector-partial-init"),
    ],
)
def test_a_vector_is_seen_through_any_alias(code, rule):
    files = {"use.cu": f'#include "types.h"\n__device__ {code}', "types.h": TYPES}
    assert [finding.rule for finding in run(RULES, files).findings] == [rule]


@pytest.mark.parametrize(("first", "count"), [('#include "shim.h"', 0), ("", 4)])
def test_a_name_that_the_includer_supplies_is_the_projects_own(first, count):
    files = {"main.cu": f'{first}\n#include "k.cuh"\n', "k.cuh": USES, "shim.h": SHIM, "b.cu": '#include "shim.h"'}
    assert len(run(RULES, files).findings) == count


@pytest.mark.parametrize(
    "header",
    [
        "struct alignas(16) Holder { float4 p; };",
        "struct [[nodiscard]] Holder { float4 p; };",
        'extern "C" { struct Holder { float4 p; }; }',
        "namespace a { inline namespace b { struct Holder { float4 p; }; } }\nusing namespace a;",
        "#if X\nstruct Other {\n#else\nstruct Other : Base {\n#endif\n};\nstruct Holder { float4 p; };",
    ],
)
def test_a_declaration_in_a_header_is_found_wherever_it_stands_at_namespace_level(header):
    files = {"use.cu": '#include "types.h"\n__device__ void f(Holder h) { h.p = {1.f}; }', "types.h": header}
    assert [finding.rule for finding in run(RULES, files).findings] == ["vector-partial-init"]
