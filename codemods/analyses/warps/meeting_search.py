"""Finds the meetings that a function has, also behind calls."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import CppFile, Kind, Node, Span, syntax

from .calls import Frame, Place, entered_by, handed_over_by, origin, origins_of_operands, steps
from .meetings import Meeting, may_be_a_meeting, meeting_at


class MeetingSearch:
    """Templates that pass functions on have countless chains of calls, so a call that led nowhere is not made again."""

    def __init__(self) -> None:
        self._barren: dict[tuple[Node, ...], int] = {}
        """For a call with its operands, the least depth at which it has led to no meeting."""

    def within(self, frame: Frame) -> Iterator[Meeting]:
        """In the order of the code."""
        depth = len(frame.callers)
        for node in candidates(frame):
            place = Place(node, frame)
            call = (node, *origins_of_operands(place))
            if self._barren.get(call, depth + 1) <= depth:
                continue
            is_barren = True
            for meeting in self._behind(place):
                is_barren = False
                yield meeting
            if is_barren:
                self._barren[call] = depth

    def _behind(self, place: Place) -> Iterator[Meeting]:
        entered = entered_by(place)
        meeting = None if entered else meeting_at(place)
        if meeting:
            yield meeting
        for inner in entered:
            yield from self.within(inner)


def calls_and_statements(frame: Frame) -> Iterator[Node]:
    return (node for node in steps(frame.body) if node.type in ("call_expression", "expression_statement"))


def candidates(frame: Frame) -> list[Node]:
    """The calls and statements that may lead to a meeting. They depend on a caller only if it hands one over."""

    def search(run: Frame) -> list[Node]:
        return [node for node in calls_and_statements(run) if may_meet(Place(node, run))]

    if any(_hands_over_a_meeting(Place(call.node, call.frame.alone)) for call in frame.callers):
        return search(frame)
    return frame.file.memo((candidates, frame.function), lambda: search(frame.alone))


def may_meet(place: Place) -> bool:
    return _is_one_itself(place) or any(map(_leads_to_one, _run_by(place)))


def _hands_over_a_meeting(call: Place) -> bool:
    def search() -> bool:
        return any(_leads_to_one(_Function.of(frame)) for frame in handed_over_by(call))

    return call.file.memo((_hands_over_a_meeting, call.node), search)


def _is_one_itself(place: Place) -> bool:
    return may_be_a_meeting(place) and not entered_by(place)


def _run_by(place: Place) -> list[_Function]:
    entered = entered_by(place)
    return list(map(_Function.of, (*entered, *handed_over_by(place)))) if entered else []


class _Function(NamedTuple):
    """It holds no node. So what is known of it outlives the trees, and deep libraries are not parsed again."""

    file: CppFile
    extent: Span

    @classmethod
    def of(cls, frame: Frame) -> _Function:
        return cls(frame.file, Span(*frame.function.byte_range))


def _leads_to_one(start: _Function) -> bool:
    """Functions call one another in circles, so each has a search of its own, which ends at the nearest meeting."""

    def search() -> bool:
        reached, seen = [start], {start}
        for function in reached:
            callees = _callees_unless_it_meets(function)
            if callees is None:
                return True
            reached += [callee for callee in callees if callee not in seen]
            seen.update(callees)
        return False

    return start.file.project.memo((_leads_to_one, start), search)


def _callees_unless_it_meets(function: _Function) -> list[_Function] | None:
    def search() -> list[_Function] | None:
        node = function.file.trees.node_at(function.extent)
        if node is None:
            return []
        frame = Frame(node, function.file)
        places = [Place(call, frame) for call in calls_and_statements(frame)]
        if any(map(_is_one_itself, places)):
            return None
        return list(dict.fromkeys(callee for place in places for callee in _run_by(place)))

    return function.file.project.memo((_callees_unless_it_meets, function), search)


def may_run_a_parameter(call: Place) -> bool:
    """By calling it, or by passing it on. What that runs, only the caller knows."""
    callee = syntax.field(call.node, "function")
    if callee and _is_a_parameter(call.at(callee)):
        return True
    passes_one = any(_is_a_parameter(call.at(argument)) for argument in syntax.arguments(call.node))
    return passes_one and any(map(_may_run_its_parameters, entered_by(call)))


def _may_run_its_parameters(frame: Frame) -> bool:
    return any(may_run_a_parameter(Place(node, frame)) for node in calls_and_statements(frame))


def _is_a_parameter(name: Place) -> bool:
    """Of the outermost function."""
    outermost = origin(name)
    symbol = outermost.symbol if outermost.node.type == "identifier" else None
    return symbol is not None and symbol.kind is Kind.PARAMETER
