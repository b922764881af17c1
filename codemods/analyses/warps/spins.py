"""Loops that wait for memory, and the writes that may end them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import Node, contains, field, syntax

from ..effects import Effects, effects_of
from .calls import Frame, Place, called_name, entered_by, receiver, steps
from .guards import guards_round
from .storage import Storage, storage_of

_TAKES_A_LOCK = re.compile(r"atomic(CAS|Exch|Or)(_block|_system)?|exchange|test_and_set|compare_exchange_\w+")
_ATOMIC = re.compile(r"atomic[A-Z]\w*")
_WRITING_METHOD = re.compile(r"store|exchange|clear|test_and_set|fetch_\w+|compare_exchange_\w+")
_READING_METHOD = re.compile(r"load|test")
_ACCESSES = ("identifier", "field_expression", "subscript_expression", "pointer_expression")


class Poll(NamedTuple):
    place: Place
    storage: Storage
    is_lock: bool


def exit_test(loop: Node) -> Node | None:
    """The condition that ends a loop."""
    for leaving in syntax.descendants(loop, "break_statement", "return_statement"):
        for guard in guards_round(leaving):
            if contains(loop, guard.test) and not _has_a_real_test(loop):
                return guard.test
    return field(loop, "condition")


def _has_a_real_test(loop: Node) -> bool:
    test = field(loop, "condition")
    return test is not None and any(syntax.descendants(test, "identifier"))


def awaited_by(loop: Place) -> list[Poll]:
    """The reads of one unchanging place that decide when a loop ends."""
    changes = [(node, target) for node in steps(loop.node) if (target := _assigned(node))]
    changed = {syntax.spelling(target) for _, target in changes}
    polls = [poll for part in _deciding_parts(loop.node, changes) for poll in polls_in(loop.at(part))]
    unchanged = [poll for poll in polls if changed.isdisjoint(_names_in_address(poll))]
    return [poll for poll in unchanged if not _moves_an_index(loop, poll)]


def _moves_an_index(loop: Place, poll: Poll) -> bool:
    """Through a call, such as `probe.next()`. A write through a pointer may go to any element, and does not count."""
    writes = effects_of(loop.node, loop.file).writes
    to_variables = Effects(writes={place for place in writes if "*" not in place})
    indexes = (effects_of(index.node, index.file) for index in poll.storage.indexes)
    return any(map(to_variables.changes_what_is_read_by, indexes))


def _deciding_parts(loop: Node, changes: list[tuple[Node, Node]]) -> Iterator[Node]:
    """The test, and what gives its variables their values."""
    test = exit_test(loop)
    if test is None:
        return
    yield test
    tested = {syntax.spelling(name) for name in syntax.descendants(test, "identifier")}
    declared = [(node, node.named_children[0]) for node in syntax.descendants(loop, "init_declarator")]
    for change, target in (*changes, *declared):
        if target.type == "identifier" and syntax.spelling(target) in tested:
            yield change
            yield from (guard.test for guard in guards_round(change) if contains(loop, guard.test))


def _names_in_address(poll: Poll) -> set[str]:
    """Its indexes, and the pointer that it goes through."""
    parts = [index.node for index in poll.storage.indexes]
    access = _atomic_target(poll.place.node) or poll.place.node
    if access.type != "identifier" or poll.place.node.type == "call_expression":
        parts.append(access)
    return {syntax.spelling(name) for part in parts for name in syntax.descendants(part, "identifier")}


def _assigned(node: Node) -> Node | None:
    if node.type == "assignment_expression":
        return field(node, "left")
    return field(node, "argument") if node.type == "update_expression" else None


def polls_in(place: Place) -> Iterator[Poll]:
    return _polls_in(place, set())


def _polls_in(place: Place, barren: set[Node]) -> Iterator[Poll]:
    """Templates have countless chains of calls, so a function that has had no poll is not entered again."""
    for node in steps(place.node):
        step = place.at(node)
        if node.type == "call_expression":
            yield from _polls_of_call(step, barren)
        elif node.type in _ACCESSES and _is_volatile_read(step) and (storage := storage_of(step)):
            yield Poll(step, storage, is_lock=False)


def _is_volatile_read(access: Place) -> bool:
    user = access.node.parent
    if user is None or user.type in _ACCESSES or _assigned(user) == access.node:
        return False
    found = access.file.type_of(access.node)
    is_cast = any(syntax.spelling(word) == "volatile" for word in syntax.descendants(access.node, "type_qualifier"))
    return is_cast or (found is not None and found.is_volatile)


def _polls_of_call(call: Place, barren: set[Node]) -> Iterator[Poll]:
    target = _atomic_target(call.node)
    if target is None:
        for inner in entered_by(call):
            polls = [] if inner.function in barren else list(_polls_in(Place(inner.body, inner), barren))
            if not polls:
                barren.add(inner.function)
            yield from polls
        return
    storage = storage_of(call.at(target))
    if storage and only_reads(call):
        yield Poll(call, storage, is_lock=False)
    elif storage and _takes_a_lock(call):
        yield Poll(call, storage, is_lock=True)


def _atomic_target(call: Node) -> Node | None:
    name, given = called_name(call), syntax.arguments(call)
    if _ATOMIC.fullmatch(name) and given:
        return given[0]
    return receiver(call) if _WRITING_METHOD.fullmatch(name) or _READING_METHOD.fullmatch(name) else None


def _takes_a_lock(call: Place) -> bool:
    """A loop that offers a new value for the one that it has seen takes none, and waits for no one."""
    name, given = called_name(call.node), syntax.arguments(call.node)
    if not _TAKES_A_LOCK.fullmatch(name):
        return False
    if name in ("exchange", "test_and_set"):
        return True
    return len(given) > 1 and call.file.values.is_constant(given[1])


def only_reads(call: Place) -> bool:
    """As `load()`, `atomicAdd(p, 0)` and `atomicCAS(p, 1, 1)` do."""
    name = called_name(call.node)
    operands = [call.file.values.integer(operand) for operand in syntax.arguments(call.node)[1:]]
    if name.startswith("atomicCAS"):
        return len(set(operands)) == 1 and None not in operands
    if name.startswith(("atomicAdd", "atomicOr", "atomicMax")):
        return operands == [0]
    return bool(_READING_METHOD.fullmatch(name))


def everything_in(frame: Frame) -> Iterator[Place]:
    """The calls and assignments in the order of the code, with those of the functions that it calls."""
    for node in steps(frame.body):
        if node.type in ("call_expression", "assignment_expression", "update_expression"):
            yield Place(node, frame)
        if node.type in ("call_expression", "declaration"):
            for inner in entered_by(Place(node, frame)):
                yield from everything_in(inner)


def written_by(place: Place) -> Storage | None:
    target = _assigned(place.node)
    if place.node.type == "call_expression" and not only_reads(place):
        target = _atomic_target(place.node)
    return storage_of(place.at(target)) if target else None
