"""Where a script asks the environment for `CUDA_HOME`, which nobody sets on a machine with ROCm alone."""

from __future__ import annotations

from collections.abc import Iterator

from portfix.api import PythonFile, conditions, cst

from . import unset

_VARIABLE = "CUDA_HOME"


def lookups(file: PythonFile) -> list[cst.BaseExpression]:
    """What is None without it: `os.getenv("CUDA_HOME")`, and the variables that this is put in."""
    calls: list[cst.BaseExpression] = [call for call in file.calls("get", "getenv") if _is_lookup(file, call)]
    if not calls:
        return []
    reads = filter(file.names.is_read, file.nodes(cst.Name))
    return calls + [name for name in reads if file.names.value(name) in calls]


def _is_lookup(file: PythonFile, call: cst.Call) -> bool:
    """One that has a default of its own does not count."""
    if not _starts_with_variable(file, call) or not file.refers_to(call.func, "os.getenv", "os.environ.get"):
        return False
    return all(file.code(default.value) in ("None", '""', "''") for default in call.args[1:])


def _starts_with_variable(file: PythonFile, call: cst.Call) -> bool:
    return bool(call.args) and file.names.string(call.args[0].value) == _VARIABLE


def subscripts(file: PythonFile) -> Iterator[cst.Subscript]:
    """Each `os.environ["CUDA_HOME"]`."""
    for node in file.nodes(cst.Subscript):
        key = node.slice[0].slice
        is_it = isinstance(key, cst.Index) and file.names.string(key.value) == _VARIABLE
        if is_it and file.refers_to(node.value, "os.environ"):
            yield node


def is_set_by_script(file: PythonFile) -> bool:
    if any(isinstance(file.parent(node), cst.AssignTarget) for node in subscripts(file)):
        return True
    return any(_starts_with_variable(file, call) for call in file.calls("setdefault", "putenv"))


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
    tested: set[cst.CSTNode] = set()
    for test, _ in tests(file):
        for decision in conditions.decisions(file, test):
            tested.update(decision.if_true, decision.if_false)
    for node in subscripts(file):
        if file.is_live(node) and tested.isdisjoint(file.ancestors(node)) and not file.enclosing(node, cst.Try):
            yield node


def _is_only_a_truth(file: PythonFile, node: cst.CSTNode) -> bool:
    """Not so in `home = os.getenv("CUDA_HOME") or "/usr/local/cuda"`."""
    while isinstance(parent := file.parent(node), cst.BooleanOperation):
        node = parent
    return isinstance(parent, cst.UnaryOperation) or getattr(parent, "test", None) is node
