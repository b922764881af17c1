"""Pinned paths in Python."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from portfix.api import PythonFile, contains, cst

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
from .python_edits import body_of, edits_for, is_rocm_path


def remedies(file: PythonFile, paths: list[PinnedPath]) -> Iterator[Remedy]:
    uses = _uses(file, paths)
    is_shared = len(uses) > 1 and len({path.text for path in uses}) == 1
    for path, (node, *outer) in uses.items():
        if outer or "b" in node.prefix or "\\N{" in file.code(node):
            yield Remedy(path, obstacle="This string cannot become an f-string")
        else:
            in_this_string = [other for other in uses if uses[other][0] is node]
            yield Remedy(path, edits_for(in_this_string, node, file, is_shared), _doubt(path, node, file))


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
    command = command_of(text_before(path, file, body_of(node, file).start_byte))
    return ELSEWHERE if is_copied or is_script or works_elsewhere(command) else None


def _callee(node: cst.CSTNode, file: PythonFile) -> str:
    return file.code(node.func).rpartition(".")[2] if isinstance(node, cst.Call) else ""


def _is_in_managing_command(path: PinnedPath, node: cst.SimpleString | cst.FormattedString, file: PythonFile) -> bool:
    words = file.enclosing(node, cst.List)
    firsts = [file.names.string(item.value) or "" for item in words.elements[:2]] if words else []
    commands = (text_before(path, file, body_of(node, file).start_byte), " ".join(firsts))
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
            return file.text(body_of(before, file)).endswith((*" \t\n:=,", "-I", "-L", "-B"))
    return file.refers_to(before, "os.pathsep", "os.path.pathsep")


def _is_set_otherwise(path: PinnedPath, file: PythonFile) -> bool:
    for assignment in file.nodes(cst.Assign):
        match assignment.targets[0].target:
            case cst.Subscript(value=owner, slice=[cst.SubscriptElement(slice=cst.Index(value=key))]):
                is_other = is_rocm_path(key, file) and path.text not in file.code(assignment.value)
                if is_other and file.code(owner).endswith("environ"):
                    return True
    return False
