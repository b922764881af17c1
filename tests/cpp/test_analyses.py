import pytest

from portfix.core.model import Truth
from portfix.languages.cpp import syntax
from portfix.testing import analyse

YES, NO, MAYBE = Truth.YES, Truth.NO, Truth.MAYBE
HEADER = """
#ifdef __CUDACC__
#define HD __host__ __device__
#else
#define HD
#endif
#define INLINE_DEVICE static inline __device__
#define KERNEL extern "C" __global__ void
namespace lib { using index_t = int32_t; struct Base { float2 at; }; constexpr int kLanes = 1 << 5; }
"""


def marked(code):
    """The file, and the argument of `HERE(...)` in it."""
    file = analyse({"kernel.cu": f'#include "lib.h"\n{code}\n', "lib.h": HEADER})
    (call,) = file.calls("HERE")
    return file, syntax.arguments(call)[0]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("__global__ void __launch_bounds__(64) k() { HERE(1); }", YES),
        ("void f() { HERE(1); }", NO),
        ("__device__ int g(); void f() { HERE(1); }", NO),
        ("template <class T> HD T f() { HERE(1); }", YES),
        ("INLINE_DEVICE void f() { HERE(1); }", YES),
        ("KERNEL k(int* p) { HERE(1); }", YES),
        ("CUTLASS_DEVICE void f() { HERE(1); }", YES),
        ("SOME_QUALIFIER void f() { HERE(1); }", MAYBE),
        ("__attribute__((device)) void f() { HERE(1); }", YES),
        ("struct S { __device__ S() : x(HERE(1)) {} };", YES),
        ("struct S { __device__ void f(); }; void S::f() { HERE(1); }", YES),
        ("void f() { each([=] __device__(int i) { HERE(1); }); }", YES),
        ("void f() { each([=] __device__(int i) {}); HERE(1); }", NO),
        ("void f() { each([=](int i) { HERE(1); }); }", NO),
        ("void f() { auto op = [=](int i) { HERE(1); }; k<<<1, 1>>>(op); }", YES),
        ("__device__ void f() { each([=](int i) { HERE(1); }); }", YES),
        ("__device__ void f() { FOR_EACH(i) { HERE(1); } }", YES),
        ("constexpr int a() { return HERE(1); } constexpr int b() { return a(); } __global__ void k() { b(); }", YES),
        ("constexpr int a() { return HERE(a()); } void f() { a(); }", NO),
        ("struct S { constexpr int get() { return HERE(1); } }; __global__ void k(S s) { s.get(); }", YES),
        ("#define A HERE(1)\n#define B A\n__global__ void k() { B; }", YES),
        ("#define A HERE(1)\nvoid f() { A; }", NO),
        ("#define MAKE(T) __global__ void k_##T(T x) { HERE(1); }", YES),
        ("#if A\n__device__ void f(int x) {\n#else\n__device__ void f(long x) { HERE(1);\n#endif\n}", YES),
        ('__device__ void f() { asm("a" STR(x) : "=r"(y)); HERE(1); }', YES),
    ],
)
def test_runs_on_device(code, expected):
    file, node = marked(code)
    assert file.runs_on_device(node) is expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("void f() { HERE(std::sort); }", YES),
        ("void f() { HERE(sort); }", NO),
        ("using namespace std; void f() { HERE(sort); }", YES),
        ("void f() { HERE(sort); } using namespace std;", NO),
        ("void g() { using namespace std; } void f() { HERE(sort); }", NO),
        ("namespace a { using std::sort; } void f() { HERE(a::sort); }", YES),
        ("namespace s = ::std; namespace t = s; void f() { HERE(t::sort); }", YES),
        ("using std::sort; void f(int sort) { HERE(sort); }", NO),
        ("using std::sort; void f() { { int sort; } HERE(sort); }", YES),
        ("using std::sort; struct S { void f() { HERE(sort); } void sort(); };", NO),
        ("using std::sort; struct B { void sort(); }; struct S : B { void f(); }; void S::f() { HERE(sort); }", NO),
        ("using namespace std; namespace a { void sort(); void f() { HERE(sort); } }", NO),
        ("using namespace std; void sort(); void f() { HERE(sort); }", MAYBE),
        ("namespace a { namespace std { void sort(); } void f() { HERE(std::sort); } }", NO),
        ("using namespace std;\n#define CALL(sort) HERE(sort)", NO),
    ],
)
def test_refers_to(code, expected):
    file, node = marked(code)
    assert file.refers_to(node, "std::sort") is expected


DECLARATIONS = """
using namespace lib;
typedef const half* HalfPointer;
struct Point : Base { uint8_t tag[4]; double norm() const; };
float scale(int);
#if OPTION
using Real = float;
#else
using Real = double;
#endif
#define TWO 2u
#define AS_PAIR(x) (reinterpret_cast<half2*>(&(x))[0])
template <class T> void f(T t, index_t i, size_t n, HalfPointer h, Point* p, float4 v, Real r, short s) {
  auto copy = p[i].at;
"""


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("i", "int"),
        ("i + n", "unsigned long"),
        ("s * s", "int"),
        ("i + TWO", "unsigned int"),
        ("0xffffffff", "unsigned int"),
        ("4294967295", "long"),
        ("1ll + n", "unsigned long long"),
        ("i ? 1.f : 2", "float"),
        ("h[2]", "__half"),
        ("&h[2]", "__half*"),
        ("p->tag[0]", "unsigned char"),
        ("p->norm()", "double"),
        ("copy.x", "float"),
        ("v * v", "float4"),
        ("make_int2(1, 2)", "int2"),
        ("threadIdx.x", "unsigned int"),
        ("scale(i)", "float"),
        ("static_cast<const __hip_bfloat16*>(q)", "__nv_bfloat16*"),
        ("(long long)r", "long long"),
        ("AS_PAIR(q)", "__half2"),
        ("t", "T"),
        ("t + 1", None),
        ("r", None),
        ("unheard_of", None),
        ("unheard_of(i)", None),
    ],
)
def test_type_of(expression, expected):
    file, node = marked(f"{DECLARATIONS} HERE({expression}); }}")
    found = file.type_of(node)
    assert (found and str(found)) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("lib::kLanes - 1", 31),
        ("~0u", 2**32 - 1),
        ("(unsigned)-1", 2**32 - 1),
        ("-7 / TWO_INT", -3),
        ("i", None),
        ("~0ull", 2**64 - 1),
    ],
)
def test_integer_value(expression, expected):
    file, node = marked(f"#define TWO_INT (1 + 1)\nvoid f(const int i = 3) {{ HERE({expression}); }}")
    assert file.values.integer(node) == expected


@pytest.mark.parametrize(
    "code",
    [
        "struct S { half* p; void f() { HERE(this->p); } };",
        "struct S { half* p; void f(); }; void S::f() { HERE(this->p); }",
    ],
)
def test_members_through_this(code):
    file, node = marked(code)
    assert str(file.type_of(node)) == "__half*"


def test_instances_of_a_template():
    file, node = marked("""
        template <int N, class T> __global__ void k(T* p) { HERE(p); }
        template __global__ void k<1, half>(half*);
        template <class U> void launch(U* p) { k<2><<<1, 1>>>(p); }
        void f(float* p) { launch(p); }
    """)
    assert list(map(str, file.instances_of(node))) == ["__half*", "float*"]


@pytest.mark.parametrize(
    ("directive", "found"),
    [
        ('"Util/types.H"', "util/Types.h"),
        ('"..\\UTIL\\types.h"', "util/Types.h"),
        ('"TYPES.h"', "util/Types.h"),
        ('"twin.h"', "twin.h"),
        ('"TWIN.h"', None),
        ('"math.h"', None),
        ("<types.h>", None),
    ],
)
def test_an_include_may_be_in_another_letter_case_as_on_windows(directive, found):
    headers = dict.fromkeys(["util/Types.h", "twin.h", "other/Twin.h", "other/Math.h"], "")
    file = analyse({"src/kernel.cu": f"#include {directive}\n", **headers}, "src/kernel.cu")
    graph, top = file.project.graph, file.path.parents[1]
    assert graph.direct_includes(file.path) == ({top / found} if found else set())
    if found:
        assert graph.dependents(top / found) == {file.path}
        assert len(graph.includers(top / found)) == 1
