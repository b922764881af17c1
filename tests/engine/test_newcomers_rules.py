"""Rules as someone writes them who has read only the docs."""

import pytest

from portfix.api import (
    LAUNCH_TRIGGERS,
    CppCodemod,
    Edit,
    Example,
    Fix,
    Helper,
    NameRule,
    ensure_include,
)
from portfix.core.errors import PortfixError
from portfix.engine.registry import Registry
from portfix.testing import analyse, run, verify_example


class LaunchOf32(CppCodemod):
    name = "launch-of-32"
    triggers = (b"<<<",)
    examples = (
        Example("void f() { k<<<8, 32>>>(); }"),
        Example("constexpr int lanes = 16;\nvoid f() { k<<<8, 2 * lanes, 0, stream>>>(); }"),
        Example.clean("void f() { k<<<32, 64>>>(); }"),
        Example.clean("#ifdef __NVCC__\nvoid f() { k<<<8, 32>>>(); }\n#endif"),
    )

    def check_file(self, file):
        for launch in file.launches:
            block = launch.arguments[1]
            if file.values.integer(block) == 32:
                yield self.finding(block, "half of each wave is idle", advice="Use 64 threads")


class DoubleToKernel(CppCodemod):
    name = "double-to-kernel"
    triggers = LAUNCH_TRIGGERS
    examples = (
        Example("void f(double *d) { k << <1, 2>> >(1, d); }"),
        Example("#define GO(k) k<<<1, 2>>>(1.0)"),
        Example.clean("void f(float x) {\n#ifdef __NVCC__\nk<<<1, 2>>>(1.0);\n#endif\nk<<<1, 2>>>(x); }"),
    )

    def check_file(self, file):
        for launch in file.launches:
            for argument in launch.kernel_arguments:
                if file.type_of(argument) in {"double", "double*"}:
                    yield self.finding(argument, f"`{file.text(launch.kernel)}` gets a double", advice="Use float")


class DoubleLiteral(CppCodemod):
    name = "double-literal"
    triggers = (b"*",)
    query = '(binary_expression left: (_) @x operator: "*" right: (number_literal) @n)'
    examples = (
        Example("__device__ float f(float x) { return x * 0.5; }", "__device__ float f(float x) { return x * 0.5f; }"),
        Example.clean("__device__ double f(double x) { return x * 0.5; }"),
        Example.clean("float f(float x) { return x * 0.5; }"),
    )

    def check(self, match, file):
        literal = match["n"]
        if file.runs_on_device(literal) and file.type_of(literal) == "double" and file.type_of(match["x"]) == "float":
            fix = Fix.unsafe(Edit.after(literal, "f"), title="Add f", because="rounding changes")
            yield self.finding(literal, "this is a double", fix=fix)


class OwnInteger(NameRule):
    name = "own-integer"
    names = ("acme::u64",)
    examples = (
        Example(
            "#include <map>\nacme::u64 x;\nacme::u64 y;", "#include <map>\n#include <cstdint>\nuint64_t x;\nuint64_t y;"
        ),
    )

    def check(self, use):
        include = ensure_include(use.file, "<cstdint>", use.name)
        yield self.finding(use.name, "old", fix=Fix.safe(Edit.replace(use.name, "uint64_t"), *include, title="Rename"))


@pytest.mark.parametrize("rule", [LaunchOf32, DoubleToKernel, DoubleLiteral, OwnInteger])
def test_it_does_what_its_examples_show(rule):
    for example in rule.examples:
        verify_example(rule, example)


@pytest.mark.parametrize("kernel", ["k", "space::k<int, 3>", "(*pointer)", "kernels[i]"])
@pytest.mark.parametrize("test", ["__HIP__", "__NVCC__"])
def test_a_launch_has_its_nodes_in_any_branch(kernel, test):
    file = analyse(
        f"void f() {{\n#ifdef {test}\nif (a < b) {kernel}<<<grid, dim3(4, 8), 0, s>>>(x, y + 1);\n#endif\n}}"
    )
    (launch,) = file.launches
    assert list(map(file.text, (launch.kernel, launch.grid, launch.block))) == [kernel, "grid", "dim3(4, 8)"]
    assert list(map(file.text, launch.arguments)) == ["grid", "dim3(4, 8)", "0", "s"]
    assert list(map(file.text, launch.kernel_arguments)) == ["x", "y + 1"]


def test_a_macro_for_the_whole_configuration_is_neither_grid_nor_block():
    (launch,) = analyse("void f() { k<<<CONFIGURATION>>>(x); }").launches
    assert (launch.grid, launch.block, len(launch.arguments)) == (None, None, 1)


@pytest.mark.parametrize(
    ("declaration", "equal", "unequal"),
    [
        ("const float &x", ["float", "const float"], ["double", "float*", ""]),
        ("real x", ["float"], ["real"]),
        ("uint32_t *x", ["unsigned int*", "unsigned *", "const std::uint32_t * __restrict__"], ["unsigned", "int*"]),
        ("half x[4]", ["__half[]", "half[4]"], ["half"]),
        ("std::array<float,4> x", ["std::array<float, 4>", "std::array<float,4>"], ["std::array<float, 2>"]),
    ],
)
def test_a_type_equals_its_spellings(declaration, equal, unequal):
    file = analyse(f"typedef float real;\nvoid f({declaration}) {{ use(x); }}")
    *_, use = file.mentions("x")
    assert [spelling for spelling in equal + unequal if file.type_of(use) == spelling] == equal
    assert file.type_of(use) in {equal[0]}


@pytest.mark.parametrize(
    ("query", "way"),
    [
        ('(declaration (type_qualifier) @q (#eq? @q "__shared__"))', '`"__shared__" in file.specifiers(declaration)`'),
        ('(function_definition "__global__") @kernel', "`file.qualifiers`"),
        ('((identifier) @name (#match? @name "^(f|__launch_bounds__)$"))', "`file.qualifiers`"),
        ('(call_expression "<<<") @launch', "`file.launches`"),
        ("(gnu_asm_expression) @statement", "`file.asm_statements`"),
        ("(preproc_include) @include", "`file.outline.directives`"),
        ('((string_literal) @format (#match? @format "%Lf"))', '`file.text(match["format"])`'),
        ("(no_such_node) @node", "is not valid"),
        ("(declaration)", "captures nothing"),
    ],
)
def test_a_query_that_cannot_match_is_refused_with_the_way_that_works(query, way):
    rule = type("Blind", (CppCodemod,), {"name": "blind", "triggers": (b"int",), "query": query})
    with pytest.raises(AssertionError, match="would be refused") as refusal:
        verify_example(rule, Example.clean("int x;"))
    assert way in str(refusal.value)


def test_no_built_in_rule_would_be_refused():
    assert {rule.name: rule.flaw() for rule in Registry.installed().rules if rule.flaw()} == {}


def test_a_name_that_is_not_in_a_tuple_is_refused():
    rule = type("Bare", (NameRule,), {"name": "bare", "names": "acme_yield"})
    assert '`("acme_yield",)`' in rule.flaw()


def test_several_edits_without_a_star_are_explained():
    class Wrapping(NameRule):
        name = "wrapping"
        names = ("g",)

        def check(self, use):
            yield self.finding(use.name, "bare", fix=Fix.safe(Edit.wrap(use.call, "CHECK(", ")"), title="Check it"))

    with pytest.raises(PortfixError, match=r"\*Edit\.wrap"):
        run(Wrapping, "void f() { g(); }")


def test_an_example_says_why_its_fix_was_withheld(tmp_path):
    helper = Helper(tmp_path / "portfix_yield.h", ("PORTFIX_YIELD",))

    class Yield(NameRule):
        name = "yield"
        names = ("acme_yield",)

        def check(self, use):
            yield self.finding(use.name, "AMD lacks it", fix=use.rename("PORTFIX_YIELD", helper))

    example = Example("void f() { acme_yield(); }", "void f() { PORTFIX_YIELD(); }")
    with pytest.raises(AssertionError, match=r"portfix_yield\.h is missing"):
        verify_example(Yield, example)
    helper.template.write_text("#define PORTFIX_YIELD()\n")
    verify_example(Yield, example)
