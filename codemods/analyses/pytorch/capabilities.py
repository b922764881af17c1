"""Works out what an expression comes to on a GPU with a given compute capability."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from itertools import pairwise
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
_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "int": int,
    "float": float,
    "str": str,
    "tuple": tuple,
    "list": tuple,
}
_TEXT_METHODS: dict[str, Callable[..., Any]] = {"format": str.format, "startswith": str.startswith}
_DEEPEST = 24


class Capability(NamedTuple):
    major: int
    minor: int

    @classmethod
    def of_amd(cls, architecture: str) -> Capability:
        """(9, 0) for gfx90a, (11, 0) for gfx1100."""
        return cls(int(architecture[3:-2]), int(architecture[-2], 16))


class _UnknownError(Exception):
    pass


def _short(template: str) -> str:
    """A field's width, as in `%999999999d`, could fill the memory."""
    if re.search(r"\d{4}|\*|:.*\{", template):
        raise _UnknownError
    return template


def outcome(file: PythonFile, test: cst.BaseExpression, capability: Capability) -> bool | None:
    """None unless the test rests on the capability, and on constants alone otherwise."""
    evaluator = _Evaluator(file, capability)
    try:
        value = evaluator.of(test)
    except (_UnknownError, TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
        return None
    return bool(value) if evaluator.queries else None


class _Evaluator:
    """Raises `_UnknownError` for what it cannot work out."""

    def __init__(self, file: PythonFile, capability: Capability) -> None:
        self._file = file
        self._capability = capability
        self._depth = 0
        self.queries = 0

    def of(self, node: cst.CSTNode | None) -> Any:
        if self._depth >= _DEEPEST:
            raise _UnknownError
        self._depth += 1
        value = self._evaluate(node)
        self._depth -= 1
        return value

    def _evaluate(self, node: cst.CSTNode | None) -> Any:
        match node:
            case cst.Integer() | cst.Float() | cst.SimpleString():
                return node.evaluated_value
            case cst.Tuple() | cst.List() | cst.Set():
                return tuple(self.of(item.value) for item in node.elements)
            case cst.ListComp() | cst.SetComp() | cst.GeneratorExp():
                return (self.of(node.elt),)  # One for each GPU, and all are taken to be alike.
            case cst.FormattedString():
                return "".join(map(self.of, node.parts))
            case cst.BaseFormattedStringContent():
                return self._formatted(node)
            case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=index))]):
                return self.of(node.value)[self.of(index)]
            case cst.Attribute(attr=cst.Name(value="major" | "minor")):
                return self._member(node)
            case cst.BinaryOperation():
                return self._arithmetic(node)
            case cst.BooleanOperation():
                return self._logic(node)
            case cst.Comparison():
                return self._comparison(node)
            case cst.IfExp():
                return self._one_of([node.body, node.orelse], self.of)
            case cst.Call():
                return self._call(node)
            case cst.Name():
                return self._variable(node)
        raise _UnknownError

    def _formatted(self, part: cst.BaseFormattedStringContent) -> str:
        match part:
            case cst.FormattedStringText():
                return part.value
            case cst.FormattedStringExpression(format_spec=None):
                return str(self.of(part.expression))
        raise _UnknownError

    def _member(self, node: cst.Attribute) -> Any:
        properties = self.of(node.value)
        if not isinstance(properties, Capability):
            raise _UnknownError
        return getattr(properties, node.attr.value)

    def _arithmetic(self, node: cst.BinaryOperation) -> Any:
        operands = self.of(node.left), self.of(node.right)
        if isinstance(operands[0], str) and isinstance(node.operator, cst.Add):
            return operands[0] + operands[1]
        if isinstance(operands[0], str) and isinstance(node.operator, cst.Modulo):
            return _short(operands[0]) % operands[1]
        if not all(isinstance(item, int | float) for item in operands):
            raise _UnknownError
        return _OPERATORS[type(node.operator).__name__](*operands)

    def _logic(self, node: cst.BooleanOperation) -> bool:
        sides = [self.of(node.left), self.of(node.right)]
        return all(sides) if isinstance(node.operator, cst.And) else any(sides)

    def _comparison(self, node: cst.Comparison) -> bool:
        values = [self.of(node.left), *(self.of(link.comparator) for link in node.comparisons)]
        links = zip(node.comparisons, pairwise(values), strict=True)
        return all(_OPERATORS[type(link.operator).__name__](*sides) for link, sides in links)

    def _call(self, call: cst.Call) -> Any:
        if self._file.refers_to(call.func, "torch.cuda.get_device_capability", "torch.cuda.get_device_properties"):
            self.queries += 1
            return self._capability
        if function := self._file.names.function(call.func):
            return self._one_of([item for item in self._file.names.returned(function) if item], self.of)
        if isinstance(call.func, cst.Name) and call.func.value in _CONVERSIONS and len(call.args) == 1:
            return _CONVERSIONS[call.func.value](self.of(call.args[0].value))
        return self._text_method(call)

    def _text_method(self, call: cst.Call) -> Any:
        if not isinstance(call.func, cst.Attribute) or call.func.attr.value not in _TEXT_METHODS:
            raise _UnknownError
        text = self.of(call.func.value)
        if not isinstance(text, str) or any(item.keyword for item in call.args):
            raise _UnknownError
        arguments: list[Any] = []
        for item in call.args:
            arguments += self.of(item.value) if item.star else [self.of(item.value)]
        return _TEXT_METHODS[call.func.attr.value](_short(text), *arguments)

    def _variable(self, name: cst.Name) -> Any:
        latest = self._file.names.latest(name)
        if isinstance(latest, cst.List) and not latest.elements:
            return (self._one_of(self._appended_to(name), self.of),)
        if latest is not name:
            return self.of(latest)
        return self._one_of(self._file.names.bindings(name), self._bound)

    def _appended_to(self, name: cst.Name) -> list[cst.BaseExpression]:
        uses = self._file.names.uses(name)
        calls = self._file.calls("append")
        return [
            argument.value
            for call in calls
            if isinstance(call.func, cst.Attribute) and call.func.value in uses
            for argument in call.args
        ]

    def _bound(self, target: cst.CSTNode) -> Any:
        """What a target is given, also by unpacking, as in `major, minor = capability`."""
        if value := self._file.names.assigned(target):
            return self.of(value)
        element = self._file.parent(target)
        if isinstance(element, cst.For | cst.CompFor) and len(items := self.of(element.iter)) == 1:
            return items[0]
        if isinstance(element, cst.Element):
            targets = self._file.parent(element)
            if isinstance(targets, cst.Tuple | cst.List):
                return self._bound(targets)[targets.elements.index(element)]
        raise _UnknownError

    def _one_of(self, places: list[Any], value_of: Callable[[Any], Any]) -> Any:
        """The capability, where the alternatives are constants for a machine without a GPU."""
        live = [place for place in places if self._file.is_live(place).possible]
        if len(live) > 1 and any(map(self._file.is_amd_only, live)):
            raise _UnknownError
        asked = []
        for place in live:
            queries_before = self.queries
            value = value_of(place)
            if self.queries > queries_before or len(live) == 1:
                asked.append(value)
        if len(set(asked)) != 1:
            raise _UnknownError
        return asked[0]
