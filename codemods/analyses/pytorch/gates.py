"""What stands behind a condition in a build script."""

from __future__ import annotations

import re
from collections.abc import Iterable

from portfix.api import PythonFile, Truth, Vendor, conditions, cst

_MODULE = "torch.utils.cpp_extension"
_NAMES_ROCM = re.compile(r"(?i)rocm|(\b|_)hip(cc|\b|_)")


def tells_vendors(file: PythonFile, decision: conditions.Decision) -> bool:
    """Whether another part of the test, or an `elif` after it, asks for the vendor."""
    tests, branch = list(decision.others), decision.owner
    while isinstance(branch, cst.If) and isinstance(branch.orelse, cst.If):
        branch = branch.orelse
        tests.append(branch.test)
    return any(asks_for_vendor(file, test) or _NAMES_ROCM.search(file.code(test)) for test in tests)


def asks_for_vendor(file: PythonFile, test: cst.BaseExpression) -> bool:
    """By other means than `CUDA_HOME`, which is more often meant to find a compiler."""
    match test:
        case cst.BooleanOperation():
            return asks_for_vendor(file, test.left) or asks_for_vendor(file, test.right)
        case cst.UnaryOperation():
            return asks_for_vendor(file, test.expression)
    if file.truth(test) is file.truth(test, Vendor.NVIDIA):
        return False
    code = file.code(file.names.value(test))
    return "ROCM_HOME" in code or "CUDA_HOME" not in code


def knows_rocm(file: PythonFile) -> bool:
    """Whether a branch is for AMD alone."""
    return any(
        file.truth(item.test, Vendor.NVIDIA) is Truth.NO and asks_for_vendor(file, item.test)
        for item in file.nodes(cst.If)
    )


def with_callees(file: PythonFile, code: Iterable[cst.CSTNode]) -> set[cst.CSTNode]:
    """Some code, and the functions of this file that it calls."""
    found = set(code)
    while True:
        calls = (call for call in file.nodes(cst.Call) if _is_in(file, call, found))
        callees = (file.names.function(call.func) for call in calls)
        more = {function for function in callees if function and function not in found}
        if not more:
            return found
        found |= more


def builds_kernels(file: PythonFile, code: Iterable[cst.CSTNode]) -> bool:
    reached = with_callees(file, code)
    sources = [node for node in file.nodes(cst.SimpleString) if node.raw_value.endswith(".cu")]
    return any(_is_in(file, node, reached) for node in (*_builders(file), *sources))


def has_amd_extension(file: PythonFile) -> bool:
    """Whether the script builds something for AMD in a branch of its own."""
    return any(
        file.is_amd_only(node) and any(asks_for_vendor(file, item.test) for item in _ifs_round(file, node))
        for node in _builders(file)
    )


def runs_nvcc(file: PythonFile, string: cst.SimpleString) -> bool:
    """The key of `extra_compile_args` is no command."""
    is_key = isinstance(file.parent(string), cst.DictElement | cst.Index | cst.Comparison)
    if is_key or not re.match(r"(\S*/)?nvcc\b", string.raw_value):
        return False
    call = file.enclosing(string, cst.Call)
    return call is not None and bool(re.search(r"subprocess|check_output|[pP]open|system|which", file.code(call.func)))


def is_unguarded_in(file: PythonFile, node: cst.CSTNode, code: set[cst.CSTNode]) -> bool:
    """Whether AMD would get to a node from the start of some code."""
    for parent in (node, *file.ancestors(node)):
        if parent is not node and not file.is_entered(parent, node).possible:
            return False
        if parent in code:
            return True
        node = parent
    return False


def _builders(file: PythonFile) -> list[cst.BaseExpression]:
    names = ("CUDAExtension", "load", "load_inline")
    spellings = {*names, *file.names.aliases_of(names)}
    nodes: list[cst.BaseExpression] = [item for item in file.nodes(cst.Attribute) if item.attr.value in names]
    nodes += [item for item in file.nodes(cst.Name) if item.value in spellings and file.names.is_read(item)]
    return [node for node in nodes if file.refers_to(node, *(f"{_MODULE}.{name}" for name in names))]


def _ifs_round(file: PythonFile, node: cst.CSTNode) -> list[cst.If]:
    return [item for item in file.ancestors(node) if isinstance(item, cst.If)]


def _is_in(file: PythonFile, node: cst.CSTNode, code: set[cst.CSTNode]) -> bool:
    return node in code or not code.isdisjoint(file.ancestors(node))
