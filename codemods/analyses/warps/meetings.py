"""The barriers and warp functions at which threads wait for one another."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import NamedTuple

from portfix.api import CppFile, Node, asm, contains, syntax

from .calls import Place, called_name, declared_with, origin, receiver
from .groups import WHOLE_BLOCK, group_size
from .storage import storage_of

WARP, WAVE = 32, 64
EVERY_LANE = 0xFFFFFFFF
BLOCK_BARRIER = "a barrier"

_BARRIER = re.compile(r"_*syncthreads(_count|_and|_or)?|__barrier_sync|bar_red")
_WITH_A_MASK = re.compile(r"(?i)(?:__|PORTFIX_)(syncwarp|(?:shfl|ballot|any|all|uni|match|reduce)\w*_sync)")
_OF_A_GROUP = re.compile(r"sync|shfl\w*|any|all|ballot|match_a(ny|ll)|reduce|(in|ex)clusive_scan")
_OF_CUB = re.compile(r"Block(Reduce|Scan|RadixSort|MergeSort|Exchange)\w*")
_METHOD_OF_CUB = re.compile(r"\w*(Sum|Reduce|Scan|Sort|Blocked|Striped)\w*")
_WAIT = "a `wait`"  # That of a `cuda::barrier`, or of an atomic.
_SPLIT_BARRIERS = {
    # The method: what it concerns, whether it waits, and whether it arrives.
    "arrive_and_wait": (_WAIT, True, True),
    "wait": (_WAIT, True, False),
    "wait_parity": (_WAIT, True, False),
    "arrive": (_WAIT, False, True),
    "arrive_and_drop": (_WAIT, False, True),
    "notify_one": (_WAIT, False, True),
    "notify_all": (_WAIT, False, True),
    "consumer_wait": ("a pipeline's filled stage", True, False),
    "producer_commit": ("a pipeline's filled stage", False, True),
    "producer_acquire": ("a pipeline's free stage", True, False),
    "consumer_release": ("a pipeline's free stage", False, True),
}


class Meeting(NamedTuple):
    place: Place
    kind: str
    """As a message names it."""
    which: Hashable = None
    """The barrier's number or name, or the mask. None if it may be any."""
    reach: int = WAVE
    """How many neighbouring threads of a wave it may concern."""
    waits: bool = True
    arrives: bool = True

    def awaits(self, other: Meeting) -> bool:
        is_same = self.which == other.which or None in (self.which, other.which)
        return self.waits and other.arrives and self.kind == other.kind and is_same


def may_be_a_meeting(call: Place) -> bool:
    """Whoever calls its function. Which group or mask a parameter is, only the caller knows."""
    name = called_name(call.node)
    return bool(meeting_at(call) or _OF_A_GROUP.fullmatch(name) or _WITH_A_MASK.fullmatch(name))


def meeting_at(place: Place) -> Meeting | None:
    if place.node.type != "call_expression":
        return _in_ptx(place)
    if not place.file.is_live(place.node).possible:
        return None
    name = place.file.settings.helper_prefix.usual(called_name(place.node))
    given = [place.at(argument) for argument in syntax.arguments(place.node)]
    owner = receiver(place.node)
    if _BARRIER.fullmatch(name):
        return Meeting(place, BLOCK_BARRIER)
    if name in ("bar_count", "__barrier_sync_count") and len(given) == 2:
        number, threads = map(_constant, given)
        return _named_barrier(place, number, threads, waits="arrive" not in syntax.spelling(place.node))
    if found := _WITH_A_MASK.fullmatch(name):
        return _with_a_mask(place, found[1].lower(), given)
    if _OF_A_GROUP.fullmatch(name) and (owner or given):
        return _of_a_group(place, name, place.at(owner) if owner else given[0])
    return _of_an_object(place, name, place.at(owner)) if owner else None


def _constant(place: Place) -> int | None:
    given = origin(place)
    return given.file.values.integer(given.node)


def _named_barrier(place: Place, number: int | None, threads: int | None, waits: bool) -> Meeting:
    reach = WARP if threads == WARP else WAVE
    return Meeting(place, "a named barrier", number, reach, waits)


def _in_ptx(place: Place) -> Meeting | None:
    statement = _asm_statement(place.node, place.file)
    if statement is None:
        return None
    for step in asm.instructions(asm.template_text(place.file, statement)):
        words = step.mnemonic.split(".")
        if words[0] not in ("bar", "barrier") or "warp" in words or "cluster" in words:
            continue
        if "red" in words or len(step.operands) != 2:
            return Meeting(place, BLOCK_BARRIER)
        number, threads = (_operand(text, statement, place) for text in step.operands)
        return _named_barrier(place, number, threads, waits="arrive" not in words)
    return None


def _asm_statement(node: Node, file: CppFile) -> asm.AsmStatement | None:
    return next((statement for statement in file.asm_statements if contains(node, statement)), None)


def _operand(text: str, statement: asm.AsmStatement, place: Place) -> int | None:
    if text.isdecimal():
        return int(text)
    operand = statement.operand(text)
    node = place.file.expression_at(operand.expression) if operand else None
    return _constant(place.at(node)) if node else None


def _with_a_mask(place: Place, name: str, given: list[Place]) -> Meeting | None:
    mask = _mask(given[0]) if given else EVERY_LANE
    return None if mask is None else Meeting(place, f"`__{name}`", mask, WARP)


def _mask(argument: Place) -> Hashable:
    """A constant, or the variable that holds a vote. Any other mask may name only the caller's own side."""
    constant = _constant(argument)
    if constant is not None:
        return constant & EVERY_LANE
    variable = origin(argument)
    symbol = variable.symbol
    if symbol is None or symbol.initial_value is None or any(variable.file.values.assignments(symbol)):
        return None
    home = variable.file.home_of(symbol)
    constant = home.values.integer(symbol.initial_value)
    if constant is not None:
        return constant & EVERY_LANE
    is_vote = called_name(symbol.initial_value).lower().endswith(("activemask", "ballot_sync"))
    return (symbol.node, variable.frame) if is_vote else None


def _of_a_group(place: Place, name: str, group: Place) -> Meeting | None:
    size = group_size(group)
    if size is None:
        return None
    if size == WHOLE_BLOCK:
        return Meeting(place, BLOCK_BARRIER)
    return Meeting(place, f"a tile's `{name}`", ("tile", size), min(size, WAVE))


def _of_an_object(place: Place, method: str, owner: Place) -> Meeting | None:
    if method in _SPLIT_BARRIERS:
        kind, waits, arrives = _SPLIT_BARRIERS[method]
        storage = storage_of(owner)
        name = storage.name if storage and "pipeline" not in kind else None  # Each thread has its own `pipeline`.
        return Meeting(place, kind, name, WAVE, waits, arrives)
    if not _METHOD_OF_CUB.fullmatch(method):
        return None
    words = {word for name in declared_with(owner) for word in (name, *place.file.spellings(name))}
    is_of_cub = any(map(_OF_CUB.fullmatch, words))
    return Meeting(place, BLOCK_BARRIER) if is_of_cub else None
