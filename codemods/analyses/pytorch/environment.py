"""Where a script asks the environment for `CUDA_HOME`, which nobody sets on a machine with ROCm alone."""

from __future__ import annotations

from collections.abc import Iterator

from portfix.api import PythonFile, cst
from portfix.languages.python import conditions

from . import unset

_VARIABLE = "CUDA_HOME"


def lookups(file: PythonFile) -> list[cst.BaseExpression]:
    """What is None without it: `os.getenv("CUDA_HOME")`, and the variables that this is put in."""
    calls: list[cst.BaseExpression] = [
        call
        for call in file.calls("get", "getenv")
        if call.args
        and file.names.string(call.args[0].value) == _VARIABLE
        and file.refers_to(call.func, "os.getenv", "os.environ.get")
        and all(file.code(item.value) in ("None", '""', "''") for item in call.args[1:])
    ]
    names = (node for node in file.nodes(cst.Name) if file.names.is_read(node)) if calls else ()
    return [*calls, *(node for node in names if file.names.value(node) in calls)]


def subscripts(file: PythonFile) -> Iterator[cst.Subscript]:
    """Each `os.environ["CUDA_HOME"]`."""
    for node in file.nodes(cst.Subscript):
        key = node.slice[0].slice
        is_it = isinstance(key, cst.Index) and file.names.string(key.value) == _VARIABLE
        if is_it and file.refers_to(node.value, "os.environ"):
            yield node


def is_set_by_script(file: PythonFile) -> bool:
    defaults = (call for call in file.calls("setdefault", "putenv") if call.args)
    return any(isinstance(file.parent(node), cst.AssignTarget) for node in subscripts(file)) or any(
        file.names.string(call.args[0].value) == _VARIABLE for call in defaults
    )


def tests(file: PythonFile) -> Iterator[tuple[cst.BaseExpression, bool]]:
    """Each test of whether it is set, with the value that the test has if it is not."""
    for node in lookups(file):
        match parent := file.parent(node):
            case cst.Comparison(comparisons=[link]) if unset.is_tested(file, node):
                yield parent, isinstance(link.operator, cst.Is | cst.Equal)
            case _ if unset.is_tested(file, node) and _is_only_a_truth(file, node):
                yield node, False
    for test in file.nodes(cst.Comparison):
        link = test.comparisons[0]
        if file.names.string(test.left) == _VARIABLE and file.refers_to(link.comparator, "os.environ"):
            yield test, isinstance(link.operator, cst.NotIn)


def failing(file: PythonFile) -> Iterator[cst.Subscript]:
    """Each `os.environ["CUDA_HOME"]` that AMD is sure to get to."""
    decisions = [item for test, _ in tests(file) for item in conditions.decisions(file, test)]
    tested = {part for item in decisions for part in (*item.if_true, *item.if_false)}
    for node in subscripts(file):
        around = list(file.ancestors(node))
        if file.is_live(node) and tested.isdisjoint(around) and not any(isinstance(item, cst.Try) for item in around):
            yield node


def _is_only_a_truth(file: PythonFile, node: cst.CSTNode) -> bool:
    """Not so in `home = os.getenv("CUDA_HOME") or "/usr/local/cuda"`."""
    while isinstance(parent := file.parent(node), cst.BooleanOperation):
        node = parent
    return isinstance(parent, cst.UnaryOperation) or getattr(parent, "test", None) is node
