import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Kind, Match, Node, syntax

from . import MIGRATED

_NAMED_LENGTH = re.compile(rb"\[(?:[^]\n]{0,80}\W)?[a-z][^]\n]{0,80}\]\s*=\s*\{")


class VlaInitializer(CppCodemod):
    """An array whose length is only known at run time has an initializer.

    nvcc leaves such arrays to GCC, which takes `int a[n] = {0}`. Clang takes only empty braces.

    The fix empties braces that hold nothing but a zero.
    """

    name = "vla-initializer"
    group = "migration"
    needs_migration = True
    triggers = (b"[",)
    diagnostics = ("variable-sized object may not be initialized",)
    reports_unparsed = False
    checks_strings = False
    query = """(init_declarator declarator: (array_declarator size: (_) @size) value: (initializer_list (_)) @values)"""
    commit = """Zero variable-length arrays with empty braces

    Empty braces zero every element, as `{0}` does.
    """
    examples = (
        Example("void f(int n) { int a[n] = {0}; }", "void f(int n) { int a[n] = {}; }", beside=MIGRATED),
        Example("void f() { const int n = 4; int a[n] = {0}; }", is_clean=True, beside=MIGRATED),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        # Most lengths are numbers or macros, and their files need not be parsed.
        if _NAMED_LENGTH.search(file.outline.code):
            yield from super().check_file(file)

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        size, values = match["size"], match["values"]
        if not any(_is_variable(name, size, file) for name in syntax.descendants(size, "identifier")):
            return
        first, *others = values.named_children
        is_zero = not others and re.fullmatch(r"0[.0]*[fFuUlL]*|NULL|nullptr|false", file.text(first))
        fix = Fix.safe(Edit.delete(first), title="Use empty braces") if is_zero else None
        advice = "" if fix else "Use empty braces, and assign the elements afterwards"
        yield self.finding(size, "a variable-length array has an initializer", fix=fix, advice=advice)


def _is_variable(name: Node, size: Node, file: CppFile) -> bool:
    """Only what is sure to be no constant."""
    operator = syntax.enclosing(name, "sizeof_expression", "call_expression", "field_expression")
    if (operator and operator.start_byte >= size.start_byte) or file.macros_at(file.text(name), name):
        return False
    symbols = file.resolve(name).symbols
    return bool(symbols) and all(
        item.kind is Kind.PARAMETER
        or (item.kind is Kind.VARIABLE and item.file.specifiers(item.declaration).isdisjoint(("const", "constexpr")))
        for item in symbols
    )
