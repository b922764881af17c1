"""Which of a Python file's conditions hold, and which of its code runs, on each vendor's GPUs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import reduce
from operator import and_
from typing import TYPE_CHECKING

from portfix.model import Truth
from portfix.python import cst
from portfix.target import Vendor

if TYPE_CHECKING:
    from portfix.python.file import PythonFile

_EXTENSION = "torch.utils.cpp_extension"
_SET_ONLY_ON = {
    **dict.fromkeys(("torch.version.hip", "torch.version.rocm", "cupy.cuda.runtime.is_hip"), Vendor.AMD),
    **{f"{_EXTENSION}.{name}": Vendor.AMD for name in ("ROCM_HOME", "HIP_HOME", "ROCM_VERSION", "IS_HIP_EXTENSION")},
    **dict.fromkeys(("torch.version.cuda", f"{_EXTENSION}.CUDA_HOME"), Vendor.NVIDIA),
}
_AMD_NAME = re.compile(
    r"(?i)_*(is|use|using|with|has|on|test_with|build)_?(hip|rocm|amd)(_[a-z_]+)?|_*(hip|rocm)_build"
)
_NVIDIA_NAME = re.compile(r"(?i)_*(is|on)_(cuda|nvidia|nv)(_(gpu|platform|backend|build))?")
_VENDOR_WORDS = {"hip": Vendor.AMD, "rocm": Vendor.AMD, "amd": Vendor.AMD, "nvidia": Vendor.NVIDIA}
_DEEPEST = 12


def truth(file: PythonFile, test: cst.BaseExpression, on: Vendor, depth: int = 0) -> Truth:
    def of(part: cst.BaseExpression) -> Truth:
        return truth(file, part, on, depth + 1) if depth < _DEEPEST else Truth.MAYBE

    match test:
        case cst.UnaryOperation(operator=cst.Not()):
            return ~of(test.expression)
        case cst.BooleanOperation():
            left, right = of(test.left), of(test.right)
            return left & right if isinstance(test.operator, cst.And) else left | right
        case cst.IfExp():
            return (of(test.test) & of(test.body)) | (~of(test.test) & of(test.orelse))
        case cst.NamedExpr():
            return of(test.value)
        case cst.Name(value="True" | "False" | "None"):
            return Truth.of(test.value == "True")
        case cst.Comparison(comparisons=[single]):
            return _compared(file, test.left, single, on)
        case cst.Call(func=cst.Name(value="bool"), args=[argument]):
            return of(argument.value)
        case cst.Call(func=cst.Name(value="hasattr"), args=[owner, _]) if file.refers_to(owner.value, "torch.version"):
            return Truth.YES
    if owner_vendor := _set_only_on(file, test):
        return Truth.of(owner_vendor is on)
    values = list(_values(file, test))
    answers = {of(value) if value else Truth.MAYBE for value in values}
    if len(answers) == 1 and Truth.MAYBE not in answers:
        return answers.pop()
    return _going_by_name(test, on)


def _set_only_on(file: PythonFile, node: cst.BaseExpression) -> Vendor | None:
    node = file.names.value(node)
    names = file.names.qualified(node)
    match node:
        case cst.Call(func=cst.Name(value="getattr"), args=[owner, name, *_]):
            names = {f"{base}.{file.names.string(name.value)}" for base in file.names.qualified(owner.value)}
    return next((_SET_ONLY_ON[name] for name in sorted(names) if name in _SET_ONLY_ON), None)


def _compared(file: PythonFile, left: cst.BaseExpression, comparison: cst.ComparisonTarget, on: Vendor) -> Truth:
    right, operator = comparison.comparator, comparison.operator
    if not isinstance(operator, cst.Is | cst.Equal | cst.IsNot | cst.NotEqual):
        return Truth.MAYBE
    is_equal = Truth.MAYBE
    if isinstance(right, cst.Name) and right.value == "None" and (owner := _set_only_on(file, left)):
        is_equal = Truth.of(owner is not on)
    elif (word := file.names.string(right)) is not None:
        if word.lower() in _VENDOR_WORDS:
            is_equal = Truth.of(_VENDOR_WORDS[word.lower()] is on)
        elif word == "cuda" and re.search(r"backend\b", file.code(file.names.value(left))):  # Triton's target.
            is_equal = Truth.of(on is Vendor.NVIDIA)
        elif _set_only_on(file, left) not in (None, on):
            is_equal = Truth.NO
    return is_equal if isinstance(operator, cst.Is | cst.Equal) else ~is_equal


def _values(file: PythonFile, test: cst.BaseExpression) -> Iterator[cst.BaseExpression | None]:
    """What a variable may hold, or a function of this file may return."""
    if isinstance(test, cst.Name):
        yield from map(file.names.assigned, file.names.bindings(test))
    elif isinstance(test, cst.Call) and not test.args and (function := file.names.function(test.func)):
        yield from file.names.returned(function)


def _going_by_name(test: cst.BaseExpression, on: Vendor) -> Truth:
    """`is_rocm()`, `IS_HIP` and the like are taken at their word. A tensor's `is_cuda` holds on AMD too."""
    node = test.func if isinstance(test, cst.Call) else test
    name = node.attr if isinstance(node, cst.Attribute) else node
    if isinstance(name, cst.Name) and _AMD_NAME.fullmatch(name.value):
        return Truth.of(on is Vendor.AMD)
    is_of_a_tensor = isinstance(test, cst.Attribute) or (isinstance(test, cst.Name) and test.value == "is_cuda")
    if isinstance(name, cst.Name) and _NVIDIA_NAME.fullmatch(name.value) and not is_of_a_tensor:
        return Truth.of(on is Vendor.NVIDIA)
    return Truth.MAYBE


def is_live(file: PythonFile, node: cst.CSTNode, on: Vendor, calls: tuple[cst.FunctionDef, ...] = ()) -> Truth:
    live, child = Truth.YES, node
    for parent in file.ancestors(node):
        live &= _is_entered(file, parent, child, on)
        if isinstance(parent, cst.FunctionDef) and child is parent.body and parent not in calls:
            live &= _is_called(file, parent, on, calls)
        if not live.possible:
            break
        child = parent
    return live


def _is_entered(file: PythonFile, parent: cst.CSTNode, child: cst.CSTNode, on: Vendor) -> Truth:
    match parent:
        case cst.If() | cst.IfExp() if child is not parent.test:
            holds = truth(file, parent.test, on)
            return holds if child is parent.body else ~holds
        case cst.BooleanOperation() if child is parent.right:
            holds = truth(file, parent.left, on)
            return holds if isinstance(parent.operator, cst.And) else ~holds
        case cst.Module() | cst.IndentedBlock() if child in parent.body:
            earlier = parent.body[: parent.body.index(child)]
            return reduce(and_, (is_passed(file, item, on) for item in earlier), Truth.YES)
        case cst.FunctionDef() | cst.ClassDef() if child is parent.body:
            return reduce(and_, (~_skips(file, item.decorator, on) for item in parent.decorators), Truth.YES)
    return Truth.YES


def is_passed(file: PythonFile, statement: cst.CSTNode, on: Vendor) -> Truth:
    """Whether the statement after this one is reached. Only a test of the vendor makes that less than sure."""

    def compute() -> Truth:
        match statement:
            case cst.SimpleStatementLine() | cst.SimpleStatementSuite() | cst.IndentedBlock():
                return reduce(and_, (is_passed(file, item, on) for item in statement.body), Truth.YES)
            case cst.Return() | cst.Raise() | cst.Continue() | cst.Break():
                return Truth.NO
            case cst.Expr(value=cst.Call(func=callee)):
                return Truth.of(not re.fullmatch(r"(sys\.)?exit|(pytest\.)?skip|self\.skipTest", file.code(callee)))
            case cst.Assert():
                return Truth.of(truth(file, statement.test, on).possible)
            case cst.Else():
                return is_passed(file, statement.body, on)
            case cst.If():
                first = is_passed(file, statement.body, on)
                second = is_passed(file, statement.orelse, on) if statement.orelse else Truth.YES
                if first and second:
                    return Truth.YES
                holds = truth(file, statement.test, on)
                return Truth.of(((holds & first) | (~holds & second)).possible)
        return Truth.YES

    return file.memo(("is passed", statement, on), compute)


def _skips(file: PythonFile, decorator: cst.BaseExpression, on: Vendor) -> Truth:
    callee = decorator.func if isinstance(decorator, cst.Call) else decorator
    name = file.code(callee).rpartition(".")[2].lower().replace("_", "")
    if name in ("skipifrocm", "skipifhip", "skipcudaifrocm"):
        return Truth.of(on is Vendor.AMD)
    if name in ("skipif", "skipunless") and isinstance(decorator, cst.Call) and decorator.args:
        holds = truth(file, decorator.args[0].value, on)
        return Truth.of(bool(holds if name == "skipif" else ~holds))
    return Truth.NO


def _is_called(file: PythonFile, function: cst.FunctionDef, on: Vendor, calls: tuple[cst.FunctionDef, ...]) -> Truth:
    """A function that this file calls only for the other vendor is taken to be for that vendor."""

    def compute() -> Truth:
        uses = [] if isinstance(file.names.scope(function), cst.metadata.ClassScope) else file.names.uses(function.name)
        return Truth.of(not uses or any(is_live(file, use, on, (*calls, function)).possible for use in uses))

    return file.memo(("is called", function, on), compute)
