import re
from collections.abc import Iterator
from itertools import takewhile

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Node,
    Severity,
    Span,
    Token,
    editing,
    field,
    syntax,
)

_SPECIALIZATION = re.compile(rb"template\s*<\s*>(?!\s*template)")
_INLINE = frozenset({"inline", "__inline__", "__forceinline__"})


class SpecializationStorageClass(CppCodemod):
    """An explicit specialization is declared `static` or `extern`.

    A specialization has the linkage of its template. Clang 19 and later warn of the keyword, which stops a build
    with `-Werror`.

    The fix deletes it from a function. On a variable `static` becomes `inline`, since the symbol would otherwise be
    defined by each file that includes it.
    """

    name = "specialization-storage-class"
    group = "language"
    severity = Severity.WARNING
    enabled_by_default = False
    triggers = (b"template",)
    diagnostics = ("explicit specialization cannot have a storage class",)
    commit = """Drop the storage class of explicit specializations

    A specialization has the linkage of its template whatever it says.
    """
    examples = (
        Example("template <> static int tag<float>() { return 1; }", "template <> int tag<float>() { return 1; }"),
        Example("template <> static constexpr int id<float> = 1;", "template <> inline constexpr int id<float> = 1;"),
        Example.clean("template <> struct Traits<float> { static constexpr int id = 1; };"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for keyword in self.suspects(file):
            node = file.trees.node_at(keyword)
            declaration = node.parent if node and node.type == "storage_class_specifier" else None
            if declaration:
                fix = _fix(keyword, declaration, file)
                advice = "" if fix else "Delete `extern`, and define the specialization `inline` where it is declared"
                message = f"an explicit specialization cannot be `{keyword.text}`"
                yield self.finding(keyword, message, fix=fix, advice=advice)

    def suspects(self, file: CppFile) -> Iterator[Token]:
        for found in _SPECIALIZATION.finditer(file.outline.code):
            head = takewhile(
                lambda token: token.text not in ("{", ";", "=", "#"), file.outline.tokens_from(found.end())
            )
            macro = file.macro_around(Span(*found.span()))
            for token in head:
                if token.text in ("static", "extern") and file.macro_around(token) is macro:
                    yield token


def _fix(keyword: Token, declaration: Node, file: CppFile) -> Fix | None:
    words, name = file.specifiers(declaration), syntax.function_name(declaration)
    if name is None and keyword.text == "extern":
        return None  # Without it, the declaration would be a definition.
    inline = Fix.safe(Edit.replace(keyword, "inline"), title="Make it `inline`")
    if name is None and not words & _INLINE:
        return inline
    is_member = syntax.enclosing(declaration, "field_declaration_list") is not None
    is_defined_once = not file.is_header or is_member or words & {*_INLINE, "constexpr", "__global__"}
    if name and keyword.text == "static" and field(declaration, "body") and not is_defined_once:
        templates = file.names.lookup(name.parts, declaration).symbols
        if not all("static" in item.file.specifiers(item.declaration) for item in templates):
            return inline
    return Fix.safe(editing.removal(keyword, file), title=f"Delete `{keyword.text}`")
