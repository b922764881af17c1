import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Match

from ..analyses.build_text import build_scripts
from ..analyses.hip_sources import is_compiled_by_hipcc
from ..analyses.narrowing import narrowed

_LIST_WITH_A_NAME = re.compile(rb"\{(?=[^;{}]*\})[^;{}]*?\b[a-zA-Z_]")
_ALLOWS = re.compile(r"-Wno-(error=)?(c\+\+11-)?narrowing")
# `long` has 32 bits on Windows.
_PORTABLE = {"long": "long long", "unsigned long": "size_t"}


class BraceNarrowing(CppCodemod):
    """A value in braces is converted to a type that cannot hold all values of its own.

    `dim3 grid{rows}` or `Extent e{x.size(0), x.size(1)}` gets a warning from nvcc, and an error from clang. The fix
    writes the conversion out. A project whose build files or pragmas turn that error off is left alone.
    """

    name = "brace-narrowing"
    group = "language"
    needless_with_toolkit = True
    reports_unparsed = False
    triggers = (b"{",)
    query = "(initializer_list) @list"
    diagnostics = ("cannot be narrowed from type", "cannot be narrowed to")
    commit = """Write out the conversions in braces

    Each cast is the conversion that nvcc made without it.
    """
    examples = (
        Example(
            "void run(int rows) { dim3 grid{rows, 2}; }",
            "void run(int rows) { dim3 grid{static_cast<unsigned int>(rows), 2}; }",
        ),
        Example.clean("void run(unsigned rows) { const int columns = 2; dim3 grid{rows, columns}; }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not _may_have_a_list(file) or not is_compiled_by_hipcc(file) or _is_allowed(file):
            return
        for match in file.trees.matches(self.query, self.triggers):
            yield from self.check(match, file)

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        found = list(narrowed(match["list"], file))
        edits: list[Edit] = []
        for value, _, wanted in found:
            edits += Edit.wrap(value, f"static_cast<{_PORTABLE.get(wanted.name, wanted.name)}>(", ")")
        for value, given, wanted in found[:1]:
            fix = Fix.safe(*edits, title="Cast it")
            yield self.finding(value, f"clang does not narrow `{given}` to `{wanted}` in braces", fix=fix)


def _may_have_a_list(file: CppFile) -> bool:
    """Spares most files the parser. A list with a name in it has no `;`, unlike a block."""
    return _LIST_WITH_A_NAME.search(file.outline.code) is not None


def _is_allowed(file: CppFile) -> bool:
    key = (_ALLOWS, file.project.tree.root(file.path))
    if file.project.memo(key, lambda: any(map(_ALLOWS.search, build_scripts(file)))):
        return True
    return any(map(_has_a_pragma, (file, *file.headers)))


def _has_a_pragma(file: CppFile) -> bool:
    def search() -> bool:
        return any(item.keyword == "pragma" and "narrowing" in file.text(item) for item in file.outline.directives)

    return file.memo(_has_a_pragma, search)
