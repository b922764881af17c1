"""Pinned paths in Python."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from portfix.api import Edit, PythonFile, Span, cst
from portfix.core.model import contains
from portfix.languages.python.imports import ensure_import

from .paths import (
    ELSEWHERE,
    SET_OTHERWISE,
    PinnedPath,
    Remedy,
    command_of,
    is_destructive,
    names,
    text_before,
    works_elsewhere,
)


def remedies(file: PythonFile, paths: list[PinnedPath]) -> Iterator[Remedy]:
    uses = _uses(file, paths)
    is_shared = len(uses) > 1 and len({path.text for path in uses}) == 1
    for path, (node, *outer) in uses.items():
        if outer or "b" in node.prefix or "\\N{" in file.code(node):
            yield Remedy(path, obstacle="This string cannot become an f-string")
        else:
            in_this_string = [other for other in uses if uses[other][0] is node]
            yield Remedy(path, _edits(in_this_string, node, file, is_shared), _doubt(path, node, file))


def _uses(file: PythonFile, paths: list[PinnedPath]) -> dict[PinnedPath, list[cst.SimpleString | cst.FormattedString]]:
    """The paths to report, each with the strings that hold it. There are several inside an f-string's field."""
    strings: list[cst.SimpleString | cst.FormattedString] = [
        *file.nodes(cst.SimpleString),
        *file.nodes(cst.FormattedString),
    ]
    uses = {}
    for path in paths:
        holders = [node for node in strings if contains(file.span(node), path)]
        if holders and _is_pin(path, holders[0], file) and not _is_in_managing_command(path, holders[0], file):
            uses[path] = holders
    return uses


def _doubt(path: PinnedPath, node: cst.SimpleString | cst.FormattedString, file: PythonFile) -> str | None:
    if _is_set_otherwise(path, file):
        return SET_OTHERWISE
    is_copied = _is_given_to(node, names("python", "elsewhere"), file)
    is_script = "\n" in file.code(node)
    command = command_of(text_before(path, file, _body(node, file).start_byte))
    return ELSEWHERE if is_copied or is_script or works_elsewhere(command) else None


def _body(node: cst.SimpleString | cst.FormattedString, file: PythonFile) -> Span:
    start, end = file.span(node)
    return Span(start + len(node.prefix) + len(node.quote), end - len(node.quote))


def _edits(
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

    if file.text(_body(node, file)) == first.text and not isinstance(file.parent(node), cst.ConcatenatedString):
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
    start, body = file.span(node).start_byte, _body(node, file)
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
    return any(is_destructive(command_of(text)) for text in commands)


def _is_given_to(node: cst.CSTNode, functions: list[str], file: PythonFile) -> bool:
    return any(_callee(item, file) in functions for item in file.ancestors(node))


def _is_pin(path: PinnedPath, node: cst.CSTNode, file: PythonFile) -> bool:
    if _is_left_alone_at(node, path, file):
        return False
    variable = _variable_given(node, file)
    return not isinstance(variable, cst.Name) or _is_pinned_through(variable, path, file)


def _is_pinned_through(variable: cst.Name, path: PinnedPath, file: PythonFile) -> bool:
    """Not if the environment may give the variable another value, or if all its uses are left alone."""
    values = (file.names.assigned(item) for item in file.names.bindings(variable))
    if any(value and not contains(file.span(value), path) and "env" in file.code(value) for value in values):
        return False
    uses = file.names.uses(variable)
    if any(_is_given_to(use, names("python", "destructive"), file) for use in uses):
        return False
    if all(_is_given_to(use, ["print"], file) for use in uses):
        return True
    return not all(_is_left_alone_at(use, path, file) for use in uses)


def _holders_of_value(node: cst.CSTNode, file: PythonFile) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
    """Each child and parent from a node outwards, up to the statement or to a call that runs it as a command."""
    for child, parent in pairwise((node, *file.ancestors(node))):
        yield child, parent
        if isinstance(parent, cst.BaseSmallStatement) or _callee(parent, file) in names("python", "runs"):
            return


def _variable_given(node: cst.CSTNode, file: PythonFile) -> cst.BaseExpression | None:
    """The target of the assignment whose value a node is part of."""
    for _, parent in _holders_of_value(node, file):
        if isinstance(parent, cst.Assign):
            return parent.targets[0].target
        if isinstance(parent, cst.AnnAssign):
            return parent.target
    return None


def _is_left_alone_at(node: cst.CSTNode, path: PinnedPath, file: PythonFile) -> bool:
    """Going by what stands round one place that holds the path."""
    return (
        any(_is_only_looked_at(path, parent, child, file) for child, parent in _holders_of_value(node, file))
        or _is_fallback(path, node, file)
        or any(
            isinstance(item, cst.FunctionDef) and item.name.value.startswith("test") for item in file.ancestors(node)
        )
    )


def _is_fallback(path: PinnedPath, node: cst.CSTNode, file: PythonFile) -> bool:
    """Whether it is reached only after the code has asked for the installation, or for the variable that it sets."""
    for child, parent in pairwise((node, *file.ancestors(node))):
        match parent:
            case cst.If() | cst.IfExp() if child is not parent.test:
                if path.is_tested_by(file.code(parent.test)) or _tests_variable_given(parent, node, file):
                    return True
            case cst.ExceptHandler() if path.is_tested_by(_tried(parent, file)):
                return True
            case cst.FunctionDef() if file.enclosing(node, cst.Return) and _looks_up_rocm(parent, path, file):
                return True
    return False


def _tests_variable_given(branch: cst.If | cst.IfExp, node: cst.CSTNode, file: PythonFile) -> bool:
    """Whether a branch round the assignment that holds a node tests the target of that assignment."""
    variable = _variable_given(node, file)
    if variable is None or isinstance(branch, cst.IfExp):
        return False
    tested = (*file.inside(branch.test, cst.Name), *file.inside(branch.test, cst.Attribute))
    return any(map(variable.deep_equals, tested))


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
