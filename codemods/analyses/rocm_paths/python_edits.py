"""The edits that make a Python string take its path from `ROCM_PATH`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from portfix.api import Edit, PythonFile, Span, cst, ensure_import

from .paths import (
    PinnedPath,
)


def body_of(node: cst.SimpleString | cst.FormattedString, file: PythonFile) -> Span:
    start, end = file.span(node)
    return Span(start + len(node.prefix) + len(node.quote), end - len(node.quote))


def edits_for(
    paths: list[PinnedPath], node: cst.SimpleString | cst.FormattedString, file: PythonFile, is_shared: bool
) -> list[Edit]:
    """For all paths in one string. One that the file has several times gets a constant."""
    first = paths[0]
    edits: list[Edit] = []
    has_constant = _is_constant(first, file)
    if not has_constant and is_shared and not _mentions_of_constant(file):
        edits = _new_constant(first, node, file)
        has_constant = True
    looked_up = [path for path in paths if not has_constant or path.text != first.text]
    if looked_up:
        module, edits = ensure_import(file, "os", node)

    def code_for(path: PinnedPath, quote: str) -> str:
        return _lookup(module, path, quote) if path in looked_up else "ROCM_PATH"

    if file.text(body_of(node, file)) == first.text and not isinstance(file.parent(node), cst.ConcatenatedString):
        code = code_for(first, node.quote[0])
        if looked_up and _needs_parentheses(node, file):
            code = f"({code})"
        return [*edits, Edit.replace(file.span(node), code)]
    other_quote = "'" if node.quote[0] == '"' else '"'
    fields = [Edit.replace(path, f"{{{code_for(path, other_quote)}}}") for path in paths]
    return [*edits, *_to_f_string(node, file), *fields]


def _needs_parentheses(node: cst.BaseExpression, file: PythonFile) -> bool:
    """Whether an `or` in its place does."""
    loose = cst.Assign | cst.AnnAssign | cst.Arg | cst.Element | cst.DictElement | cst.Return
    return not node.lpar and not isinstance(file.parent(node), loose)


def _to_f_string(node: cst.SimpleString | cst.FormattedString, file: PythonFile) -> Iterator[Edit]:
    """Puts `f` before a string, in the place of any `u`, and doubles its braces."""
    if "f" in node.prefix:
        return
    start, body = file.span(node).start_byte, body_of(node, file)
    yield Edit(start, start + node.prefix.count("u"), "f")
    for brace in re.finditer(rb"[{}]", file.source.text[body.start_byte : body.end_byte]):
        at = body.start_byte + brace.start()
        yield Edit(at, at, brace[0].decode())


def _new_constant(path: PinnedPath, node: cst.SimpleString | cst.FormattedString, file: PythonFile) -> list[Edit]:
    top = next(item for item in file.ancestors(node) if file.parent(item) is file.module)
    module, imports = ensure_import(file, "os", top)
    return _definition(f"ROCM_PATH = {_lookup(module, path, node.quote[0])}", imports, top, file)


def _lookup(module: str, path: PinnedPath, quote: str) -> str:
    """With `or`, as the variable may be exported but empty."""
    return f"{module}.environ.get({quote}ROCM_PATH{quote}) or {quote}{path.text}{quote}"


def _definition(text: str, imports: list[Edit], before: cst.CSTNode, file: PythonFile) -> list[Edit]:
    """After the imports that precede a statement, new ones too. Of two insertions at a place, the first comes first."""
    lines = (line for line in file.module.body if isinstance(line, cst.SimpleStatementLine))
    spans = (file.span(line) for line in lines if isinstance(line.body[0], cst.Import | cst.ImportFrom))
    ends = [file.source.line_at(span.end_byte).end_byte for span in spans if span < file.span(before)]
    if imports and imports[0].start_byte > max(ends, default=-1):
        (new,) = imports
        line = new.text.rstrip("\n")
        return [Edit.replace(new, f"{line}\n\n{text}{new.text[len(line) :]}")]
    if ends:
        return [*imports, Edit(max(ends), max(ends), f"\n\n{text}")]
    return [*imports, Edit.before(file.span(before), f"{text}\n")]


def _mentions_of_constant(file: PythonFile) -> list[cst.Name]:
    return [name for name in file.nodes(cst.Name) if name.value == "ROCM_PATH"]


def _value_of_constant(file: PythonFile) -> cst.BaseExpression | None:
    """What `ROCM_PATH` is given, if the file has one such variable and sets it once."""
    mentions = _mentions_of_constant(file)
    if not mentions:
        return None
    bindings = file.names.bindings(mentions[0])
    of_other_variables = [name for name in mentions if file.names.bindings(name) != bindings]
    bound = of_other_variables or bindings
    return file.names.assigned(bound[0]) if len(bound) == 1 else None


def _is_constant(path: PinnedPath, file: PythonFile) -> bool:
    """Whether `ROCM_PATH` is a variable that is set once, further up, with the same fallback."""
    value = _value_of_constant(file)
    line = file.enclosing(value, cst.SimpleStatementLine) if value else None
    if not line or file.parent(line) is not file.module or file.span(line).end_byte > path.start_byte:
        return False
    match value:
        case cst.BooleanOperation(left=cst.Call(args=[name]), operator=cst.Or(), right=fallback):
            return is_rocm_path(name.value, file) and file.names.string(fallback) == path.text
        case cst.Call(args=[name, default]):
            return is_rocm_path(name.value, file) and file.names.string(default.value) == path.text
    return isinstance(value, cst.SimpleString) and file.names.string(value) == path.text


def is_rocm_path(key: cst.BaseExpression, file: PythonFile) -> bool:
    return file.names.string(key) == "ROCM_PATH"
