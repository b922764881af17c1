import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Kind, Match, Node, Span, Symbol, field, syntax

from . import MIGRATED

_ZEROS = re.compile(r"\{\s*(0[.0]*[fFuUlL]*|NULL|nullptr|false)?\s*\}")


class VlaInitializer(CppCodemod):
    """An array whose length is only known at run time has an initializer.

    nvcc leaves such arrays to GCC, which takes `int a[n] = {0}`. Clang takes no initializer.

    Where an array of numbers or pointers is only zeroed, the fix does that with `__builtin_memset`.
    """

    name = "vla-initializer"
    group = "migration"
    needs_migration = True
    triggers = (b"[",)
    diagnostics = ("variable-sized object may not be initialized",)
    reports_unparsed = False
    checks_strings = False
    query = """(init_declarator declarator: (array_declarator size: (_) @size) value: (initializer_list) @values)"""
    commit = """Zero variable-length arrays with memset

    That zeroes every element, as `{0}` does.
    """
    examples = (
        Example(
            "void f(int n) { int a[n] = {0}; }",
            "void f(int n) { int a[n]; __builtin_memset(a, 0, sizeof a); }",
            beside=MIGRATED,
        ),
        Example("void f() { const int n = 4; int a[n] = {0}; }", is_clean=True, beside=MIGRATED),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        size, values = match["size"], match["values"]
        if not any(_is_variable(name, size, file) for name in syntax.descendants(size, "identifier")):
            return
        fix = _zeroing(values, file)
        advice = "" if fix else "Drop the initializer, and assign the elements afterwards"
        yield self.finding(size, "a variable-length array has an initializer", fix=fix, advice=advice)


def _zeroing(values: Node, file: CppFile) -> Fix | None:
    chain = syntax.declarator_chain(values.parent)
    declaration = chain[0].parent
    if not (declaration and declaration.parent and declaration.parent.type == "compound_statement"):
        return None
    element = file.types.named(field(declaration, "type"))
    is_plain = any(item.type == "pointer_declarator" for item in chain) or bool(element and element.is_arithmetic)
    name = file.text(chain[-1])
    is_used_at_once = any(file.words(name, Span(values.end_byte, declaration.end_byte)))
    is_zeroed = is_plain and _ZEROS.fullmatch(file.text(values)) and not file.specifiers(declaration)
    if not is_zeroed or is_used_at_once or file.has_comments(declaration):
        return None
    zeroing = Edit.after(declaration, f" __builtin_memset({name}, 0, sizeof {name});")
    return Fix.safe(Edit(chain[1].end_byte, values.end_byte, ""), zeroing, title="Zero it with `memset`")


def _is_variable(name: Node, size: Node, file: CppFile) -> bool:
    """Only what is sure to be no constant."""
    operator = syntax.enclosing(name, "sizeof_expression", "call_expression", "field_expression")
    if (operator and operator.start_byte >= size.start_byte) or file.macros_at(file.text(name), name):
        return False
    symbols = file.resolve(name).symbols
    return bool(symbols) and all(map(_is_set_at_run_time, symbols))


def _is_set_at_run_time(symbol: Symbol) -> bool:
    if symbol.kind is Kind.VARIABLE:
        return symbol.file.specifiers(symbol.declaration).isdisjoint(("const", "constexpr"))
    return symbol.kind is Kind.PARAMETER
