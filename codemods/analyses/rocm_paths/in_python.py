"""Pinned paths in Python."""

from __future__ import annotations

import re
from collections.abc import Iterator

from portfix.api import Edit, PythonFile, Span, cst
from portfix.core.model import contains
from portfix.languages.python.imports import ensure_import

from .paths import ELSEWHERE, SET_OTHERWISE, PinnedPath, Remedy, command_of, names, text_before


def remedies(file: PythonFile, paths: list[PinnedPath]) -> Iterator[Remedy]:
    strings: list[cst.SimpleString | cst.FormattedString] = [
        *file.nodes(cst.SimpleString),
        *file.nodes(cst.FormattedString),
    ]
    uses = {}
    for path in paths:
        holders = [node for node in strings if contains(file.span(node), path)]
        if holders and _is_pin(path, holders[0], file) and not _is_in_managing_command(path, holders[0], file):
            uses[path] = holders
    for path, (node, *outer) in uses.items():
        if outer or "b" in node.prefix or "\\N{" in file.code(node):
            yield Remedy(path, obstacle="This string cannot become an f-string")
            continue
        own = [item for item in uses if uses[item][0] is node]
        is_shared = len({item.text for item in uses}) == 1 and len(uses) > 1
        is_copied = any(_callee(item, file) in names("python", "elsewhere") for item in file.ancestors(node))
        is_script = "\n" in file.code(node) or command_of(
            text_before(path, file, _body(node, file).start_byte)
        ) in names("shell", "elsewhere")
        doubt = SET_OTHERWISE if _is_set_otherwise(path, file) else ELSEWHERE if is_copied or is_script else None
        yield Remedy(path, _edits(own, node, file, is_shared), doubt)


def _body(node: cst.SimpleString | cst.FormattedString, file: PythonFile) -> Span:
    start, end = file.span(node)
    return Span(start + len(node.prefix) + len(node.quote), end - len(node.quote))


def _edits(
    paths: list[PinnedPath], node: cst.SimpleString | cst.FormattedString, file: PythonFile, is_shared: bool
) -> list[Edit]:
    body, first = _body(node, file), paths[0]
    is_whole = file.text(body) == first.text and not isinstance(file.parent(node), cst.ConcatenatedString)
    quote = node.quote[0] if is_whole else "'" if node.quote[0] == '"' else '"'
    edits: list[Edit] = []
    constant = _is_constant(first, node, file)
    if not constant:
        top = next(item for item in file.ancestors(node) if file.parent(item) is file.module)
        constant = is_shared and all(name.value != "ROCM_PATH" for name in file.nodes(cst.Name))
        module, edits = ensure_import(file, "os", top if constant else node)
        if constant:
            edits.append(_definition(f"ROCM_PATH = {_lookup(module, first, node.quote[0])}", edits, top, file))
    values = ["ROCM_PATH" if constant and path.text == first.text else None for path in paths]
    if not all(values):
        module, edits = ensure_import(file, "os", node)
    spelled = [value or _lookup(module, path, quote) for value, path in zip(values, paths, strict=True)]
    if is_whole:
        is_loose = isinstance(
            file.parent(node), cst.Assign | cst.AnnAssign | cst.Arg | cst.Element | cst.DictElement | cst.Return
        )
        return [
            *edits,
            Edit.replace(file.span(node), spelled[0] if values[0] or is_loose or node.lpar else f"({spelled[0]})"),
        ]
    if "f" not in node.prefix:
        start = file.span(node).start_byte
        edits.append(Edit(start, start + node.prefix.count("u"), "f"))
        braces = re.finditer(rb"[{}]", file.source.text[slice(*body)])
        edits += (Edit.before(Span(body.start_byte + item.start(), 0), item[0].decode()) for item in braces)
    return [*edits, *(Edit.replace(path, f"{{{value}}}") for path, value in zip(paths, spelled, strict=True))]


def _lookup(module: str, path: PinnedPath, quote: str) -> str:
    """With `or`, as the variable may be exported but empty."""
    return f"{module}.environ.get({quote}ROCM_PATH{quote}) or {quote}{path.text}{quote}"


def _definition(text: str, imports: list[Edit], before: cst.CSTNode, file: PythonFile) -> Edit:
    """After the imports that precede a statement. Of two insertions at one place, the first comes first."""
    lines = (line for line in file.module.body if isinstance(line, cst.SimpleStatementLine))
    spans = (file.span(line) for line in lines if isinstance(line.body[0], cst.Import | cst.ImportFrom))
    ends = [file.source.line_at(span.end_byte).end_byte for span in spans if span < file.span(before)]
    if imports and imports[0].start_byte > max(ends, default=-1):
        new = imports.pop()
        line = new.text.rstrip("\n")
        return Edit.replace(new, f"{line}\n\n{text}{new.text[len(line) :]}")
    end = max(ends, default=file.span(before).start_byte)
    return Edit(end, end, f"\n\n{text}" if ends else f"{text}\n")


def _is_constant(path: PinnedPath, node: cst.CSTNode, file: PythonFile) -> bool:
    """Whether `ROCM_PATH` is a variable that is set once, further up, with the same fallback."""
    named = [item for item in file.nodes(cst.Name) if item.value == "ROCM_PATH"]
    bound = [item for item in named if file.names.bindings(item) != file.names.bindings(named[0])] or (
        file.names.bindings(named[0]) if named else []
    )
    value = file.names.assigned(bound[0]) if len(bound) == 1 else None
    line = file.enclosing(value, cst.SimpleStatementLine) if value else None
    if not value or not line or file.parent(line) is not file.module or file.span(line).end_byte > path.start_byte:
        return False
    match value:
        case cst.BooleanOperation(left=cst.Call(args=[name]), operator=cst.Or(), right=fallback):
            return _is_rocm_path(name.value, file) and file.names.string(fallback) == path.text
        case cst.Call(args=[name, default]):
            return _is_rocm_path(name.value, file) and file.names.string(default.value) == path.text
    return isinstance(value, cst.SimpleString) and file.names.string(value) == path.text


def _is_rocm_path(key: cst.BaseExpression, file: PythonFile) -> bool:
    return file.names.string(key) == "ROCM_PATH"


def _callee(node: cst.CSTNode, file: PythonFile) -> str:
    return file.code(node.func).rpartition(".")[2] if isinstance(node, cst.Call) else ""


def _is_in_managing_command(path: PinnedPath, node: cst.SimpleString | cst.FormattedString, file: PythonFile) -> bool:
    words = file.enclosing(node, cst.List)
    firsts = [file.names.string(item.value) or "" for item in words.elements[:2]] if words else []
    commands = (text_before(path, file, _body(node, file).start_byte), " ".join(firsts))
    return any(command_of(text) in names("shell", "destructive") for text in commands)


def _is_pin(path: PinnedPath, node: cst.CSTNode, file: PythonFile, follow: bool = True) -> bool:
    child, variable, is_value = node, None, True
    for parent in file.ancestors(node):
        if is_value and _is_only_looked_at(path, parent, child, file):
            return False
        if isinstance(parent, cst.Assign | cst.AnnAssign) and is_value:
            variable = parent.targets[0].target if isinstance(parent, cst.Assign) else parent.target
        if isinstance(parent, cst.If | cst.IfExp) and child is not parent.test:
            tested = (*file.inside(parent.test, cst.Name), *file.inside(parent.test, cst.Attribute))
            if path.is_tested_by(file.code(parent.test)) or (variable and any(map(variable.deep_equals, tested))):
                return False
        if isinstance(parent, cst.ExceptHandler) and path.is_tested_by(_tried(parent, file)):
            return False
        if isinstance(parent, cst.FunctionDef):
            is_last_resort = file.enclosing(node, cst.Return) and _looks_up_rocm(parent, path, file)
            if is_last_resort or parent.name.value.startswith("test"):
                return False
        is_value &= not isinstance(parent, cst.BaseSmallStatement)
        is_value &= _callee(parent, file) not in names("python", "runs")
        child = parent
    if follow and isinstance(variable, cst.Name):
        values = (file.names.assigned(item) for item in file.names.bindings(variable))
        if any(value and not contains(file.span(value), path) and "env" in file.code(value) for value in values):
            return False
        uses = file.names.uses(variable)
        if any(_callee(item, file) in names("python", "destructive") for use in uses for item in file.ancestors(use)):
            return False
        shown = [use for use in uses if any(_callee(item, file) == "print" for item in file.ancestors(use))]
        return len(shown) == len(uses) or any(_is_pin(path, use, file, follow=False) for use in uses)
    return True


def _tried(handler: cst.ExceptHandler, file: PythonFile) -> str:
    statement = file.enclosing(handler, cst.Try)
    return file.code(statement.body) if statement else ""


def _looks_up_rocm(function: cst.FunctionDef, path: PinnedPath, file: PythonFile) -> bool:
    tests = (item.test for item in function.body.body if isinstance(item, cst.If))
    has_test = any(file.span(test).end_byte < path.start_byte for test in tests)
    return has_test and path.has_rival_in([text_before(path, file, file.span(function.body).start_byte)])


def _is_only_looked_at(path: PinnedPath, parent: cst.CSTNode, child: cst.CSTNode, file: PythonFile) -> bool:
    """Whether the value is a message, a default, one candidate of several, or is only compared."""
    match parent:
        case cst.Expr():
            return not isinstance(child, cst.Call | cst.Await | cst.Yield)
        case cst.Raise() | cst.Assert() | cst.Comparison() | cst.Param() | cst.MatchValue() | cst.Annotation():
            return True
        case cst.BooleanOperation():
            return child is parent.right and isinstance(parent.operator, cst.Or)
        case cst.BinaryOperation(operator=cst.Add()) if child is parent.right:
            is_path = file.code(child).lstrip("frFR\"'").startswith(path.text)
            return is_path and not _ends_a_word(parent.left, file)
        case cst.Arg(keyword=cst.Name(value=keyword)):
            return keyword in ("default", "help", "description", "reason")
        case cst.List() | cst.Tuple() | cst.Set() | cst.Dict():
            items = [file.code(item.value) for item in parent.elements]
            return path.has_rival_in(text for text in items if "ROCM_PATH" not in text or not _is_ours(path, text))
        case cst.Call():
            name = _callee(parent, file)
            return name.startswith("assert") or name in names("python", "leave", "destructive")
    return False


def _is_ours(path: PinnedPath, text: str) -> bool:
    """An item that an earlier pass has fixed is no rival."""
    return path.text in text or "{ROCM_PATH}" in text or text == "ROCM_PATH"


def _ends_a_word(before: cst.BaseExpression, file: PythonFile) -> bool:
    """Whether what is added to a value starts a path of its own, and does not go on with one."""
    match before:
        case cst.BinaryOperation(right=last) | cst.ConcatenatedString(right=last):
            return _ends_a_word(last, file)
        case cst.SimpleString() | cst.FormattedString():
            return file.text(_body(before, file)).endswith((*" \t\n:=,", "-I", "-L", "-B"))
    return file.refers_to(before, "os.pathsep", "os.path.pathsep")


def _is_set_otherwise(path: PinnedPath, file: PythonFile) -> bool:
    for assignment in file.nodes(cst.Assign):
        match assignment.targets[0].target:
            case cst.Subscript(value=owner, slice=[cst.SubscriptElement(slice=cst.Index(value=key))]):
                is_other = _is_rocm_path(key, file) and path.text not in file.code(assignment.value)
                if is_other and file.code(owner).endswith("environ"):
                    return True
    return False
