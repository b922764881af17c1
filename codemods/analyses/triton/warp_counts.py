"""Follows `num_warps` back to the numbers that it may be on AMD."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import PythonFile, cst

MOST_WARPS = 16
_WARP_SIZE = re.compile(r"(?i)(warp|wave(front)?)_?size|max_?(num_)?(warps|threads)")


class Count(NamedTuple):
    literal: cst.Integer
    variables: tuple[cst.Name, ...] = ()
    """Those that it passes through."""
    candidates: cst.List | cst.Tuple | None = None
    """The list that it is one of, if a loop takes them in turn."""


def requests(file: PythonFile) -> Iterator[cst.BaseExpression]:
    """What is given as `num_warps`: to a launch or a `Config`, in a dictionary of options, or to another module."""
    for call in file.nodes(cst.Call):
        if value := _given_to(file, call):
            yield value
    for item in file.nodes(cst.DictElement):
        if isinstance(item.key, cst.SimpleString) and item.key.raw_value == "num_warps":
            yield item.value
    for statement in file.nodes(cst.Return):
        whole = statement.value
        returned = [item.value for item in whole.elements] if isinstance(whole, cst.Tuple) else [whole]
        for value in returned:
            if isinstance(value, cst.Name) and value.value.lower() == "num_warps":
                yield value


def _given_to(file: PythonFile, call: cst.Call) -> cst.BaseExpression | None:
    match call.func:
        case cst.Subscript() | cst.Attribute(attr=cst.Name(value="warmup" | "run" | "update")) | cst.Name("dict"):
            return file.argument(call, "num_warps")
    return file.argument(call, "num_warps", 1) if is_config(file, call) else None


def is_config(file: PythonFile, call: cst.Call) -> bool:
    name = call.func.attr if isinstance(call.func, cst.Attribute) else call.func
    if not isinstance(name, cst.Name) or name.value not in {"Config", *file.names.aliases_of(["Config"])}:
        return False
    return any("triton" in full.split(".") for full in file.names.qualified(call.func))


def counts(file: PythonFile, node: cst.BaseExpression | None, route: tuple[cst.Name, ...] = ()) -> list[Count]:
    found = []
    for value, variables, candidates in _values(file, node, route):
        if isinstance(value, cst.Integer):
            # Liveness costs an analysis of the whole file, which a plain low number is not worth.
            is_plain = value is node and value.evaluated_value <= MOST_WARPS
            if is_plain or all(file.is_live(item).possible for item in (value, *variables)):
                found.append(Count(value, variables, candidates))
        elif isinstance(value, cst.Call) and file.code(value.func) in ("min", "max"):
            found += _of_min_or_max(file, value, variables)
    return found


def _of_min_or_max(file: PythonFile, call: cst.Call, route: tuple[cst.Name, ...]) -> list[Count]:
    """The counts of all operands, unless a `min` holds them to a low number or to the size of a warp."""
    is_min = file.code(call.func) == "min"
    if is_min and _WARP_SIZE.search(file.code(call)):
        return []
    found = []
    for operand in call.args:
        own = counts(file, operand.value, route)
        is_low = own and all(count.literal.evaluated_value <= MOST_WARPS for count in own)
        if is_min and is_low and not isinstance(operand.value, cst.Call):
            return []
        found += own
    return found


_Value = tuple["cst.BaseExpression", tuple["cst.Name", ...], "cst.List | cst.Tuple | None"]


def _values(file: PythonFile, node: cst.BaseExpression | None, route: tuple[cst.Name, ...]) -> Iterator[_Value]:
    """The expressions that a node may stand for."""
    if node is None or node in route:
        return
    if isinstance(node, cst.IfExp):
        if not _WARP_SIZE.search(file.code(node.test)):
            yield from _values(file, node.body, route)
            yield from _values(file, node.orelse, route)
    elif isinstance(node, cst.Name):
        bindings, latest = file.names.bindings(node), file.names.latest(node)
        if latest is not node and len(bindings) > 1:
            yield from _values(file, latest, (*route, node))
        elif not _is_limited(file, node, bindings):
            for binding in bindings:
                yield from _bound(file, binding, (*route, node))
    elif isinstance(node, cst.Call) and (function := file.names.function(node.func)):
        if function.name not in route:
            for value in file.names.returned(function):
                yield from _values(file, value, (*route, function.name))
    else:
        yield node, route, None


def _bound(file: PythonFile, target: cst.CSTNode, route: tuple[cst.Name, ...]) -> Iterator[_Value]:
    """The expressions that a target or a parameter may be given."""
    match parent := file.parent(target):
        case cst.For() | cst.CompFor():
            yield from _taken_in_turn(file, parent.iter, route)
        case cst.Element() if isinstance(targets := file.parent(parent), cst.Tuple):
            yield from _unpacked(file, targets, targets.elements.index(parent), route)
        case _ if isinstance(target, cst.Param):
            for value in file.names.passed_for(target) or [target.default]:
                yield from _values(file, value, route)
        case _:
            yield from _values(file, file.names.assigned(target), route)


def _taken_in_turn(file: PythonFile, iterated: cst.BaseExpression, route: tuple[cst.Name, ...]) -> Iterator[_Value]:
    for whole, variables, _ in _values(file, iterated, route):
        if isinstance(whole, cst.List | cst.Tuple):
            for item in whole.elements:
                for value, names, _ in _values(file, item.value, variables):
                    yield value, names, whole


def _unpacked(file: PythonFile, targets: cst.Tuple, index: int, route: tuple[cst.Name, ...]) -> Iterator[_Value]:
    for whole, variables, candidates in _bound(file, targets, route):
        if isinstance(whole, cst.List | cst.Tuple) and len(whole.elements) == len(targets.elements):
            for value, names, _ in _values(file, whole.elements[index].value, variables):
                yield value, names, candidates


def _is_limited(file: PythonFile, name: cst.Name, bindings: list[cst.CSTNode]) -> bool:
    """Whether the code itself replaces or filters the variable, for AMD or by the size of a warp."""
    if len(bindings) > 1 and any(map(file.is_amd_only, bindings)):
        return True
    tests = filter(None, (file.enclosing(use, cst.Comparison) for use in file.names.uses(name)))
    return any(is_about_the_limit(file, test) for test in tests)


def is_about_the_limit(file: PythonFile, test: cst.CSTNode) -> bool:
    while isinstance(whole := file.parent(test), cst.BooleanOperation | cst.UnaryOperation):
        test = whole
    code = file.code(test)
    return bool(_WARP_SIZE.search(code) or re.search(r"(?i)(\b|_)(hip|rocm|amd)(\b|_)", code))
