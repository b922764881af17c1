"""Works out what an expression comes to on a GPU with a given compute capability."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from portfix.api import PythonFile, cst

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Divide": operator.truediv,
    "FloorDivide": operator.floordiv,
    "Equal": operator.eq,
    "NotEqual": operator.ne,
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
    "In": lambda item, items: item in items,
    "NotIn": lambda item, items: item not in items,
}
_CONVERSIONS: dict[str, Callable[[Any], Any]] = {"int": int, "float": float, "tuple": tuple, "list": tuple}
_DEEPEST = 16


class Capability(NamedTuple):
    major: int
    minor: int

    @classmethod
    def of_amd(cls, architecture: str) -> Capability:
        """(9, 0) for gfx90a, (11, 0) for gfx1100."""
        return cls(int(architecture[3:-2]), int(architecture[-2], 16))


class _UnknownError(Exception):
    pass


def outcome(file: PythonFile, test: cst.BaseExpression, capability: Capability) -> bool | None:
    """None unless the test rests on the capability, and on constants alone otherwise."""
    evaluator = _Evaluator(file, capability)
    try:
        value = evaluator.of(test, 0)
    except (_UnknownError, TypeError, ValueError, LookupError, ArithmeticError):
        return None
    return bool(value) if evaluator.queries else None


class _Evaluator:
    def __init__(self, file: PythonFile, capability: Capability) -> None:
        self._file = file
        self._capability = capability
        self.queries = 0

    def of(self, node: cst.CSTNode | None, depth: int) -> Any:
        def of(part: cst.CSTNode | None) -> Any:
            return self.of(part, depth + 1)

        match node if depth < _DEEPEST else None:
            case cst.Integer() | cst.Float() | cst.SimpleString() as literal:
                return literal.evaluated_value
            case cst.Tuple(elements=elements) | cst.List(elements=elements) | cst.Set(elements=elements):
                return tuple(of(item.value) for item in elements)
            case cst.FormattedString(parts=parts):
                return "".join(map(of, parts))
            case cst.FormattedStringText(value=text):
                return text
            case cst.FormattedStringExpression(expression=part, format_spec=None):
                return str(of(part))
            case cst.Subscript(value=whole, slice=[cst.SubscriptElement(slice=cst.Index(value=index))]):
                return of(whole)[of(index)]
            case cst.Attribute(value=whole, attr=cst.Name(value="major" | "minor" as member)):
                if isinstance(properties := of(whole), Capability):
                    return getattr(properties, member)
            case cst.BinaryOperation(left=left, operator=sign, right=right):
                operands = of(left), of(right)
                if all(isinstance(item, int | float) for item in operands):
                    return _OPERATORS[type(sign).__name__](*operands)
            case cst.BooleanOperation(left=left, operator=sign, right=right):
                return (all if isinstance(sign, cst.And) else any)([of(left), of(right)])
            case cst.Comparison(left=left, comparisons=links):
                values = [of(left), *(of(link.comparator) for link in links)]
                return all(
                    _OPERATORS[type(link.operator).__name__](*values[at : at + 2]) for at, link in enumerate(links)
                )
            case cst.IfExp(body=first, orelse=second):
                return self._one_of([first, second], of)
            case cst.Call() as call:
                return self._call(call, of)
            case cst.Name() as name:
                return self._variable(name, of)
        raise _UnknownError

    def _call(self, call: cst.Call, of: Callable[[cst.CSTNode | None], Any]) -> Any:
        if self._file.refers_to(call.func, "torch.cuda.get_device_capability", "torch.cuda.get_device_properties"):
            self.queries += 1
            return self._capability
        if function := self._file.names.function(call.func):
            return self._one_of([item for item in self._file.names.returned(function) if item], of)
        if isinstance(call.func, cst.Name) and call.func.value in _CONVERSIONS and len(call.args) == 1:
            return _CONVERSIONS[call.func.value](of(call.args[0].value))
        raise _UnknownError

    def _variable(self, name: cst.Name, of: Callable[[cst.CSTNode | None], Any]) -> Any:
        file = self._file

        def bound(target: cst.CSTNode) -> Any:
            element = file.parent(target)
            if isinstance(element, cst.Element) and isinstance(whole := file.parent(element), cst.Tuple | cst.List):
                return (
                    of(value) if (value := file.names.assigned(target)) else bound(whole)[whole.elements.index(element)]
                )
            return of(file.names.assigned(target))

        latest = file.names.latest(name)
        return of(latest) if latest is not name else self._one_of(file.names.bindings(name), bound)

    def _one_of(self, places: list[Any], value_of: Callable[[Any], Any]) -> Any:
        """The capability, where the alternatives are constants for a machine without a GPU."""
        live = [place for place in places if self._file.is_live(place).possible]
        if len(live) > 1 and any(map(self._file.is_amd_only, live)):
            raise _UnknownError
        asked = []
        for place in live:
            before, value = self.queries, value_of(place)
            if self.queries > before or len(live) == 1:
                asked.append(value)
        if len(set(asked)) != 1:
            raise _UnknownError
        return asked[0]
