"""Which threads of a block get to a place."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from portfix.api import Node, field, syntax

from . import formulas
from .calls import Place
from .formulas import Value
from .lanes import Block, Values, each, of_thread

Demands = frozenset[Value]
"""The formulas that have to be true for a thread to get somewhere. A thread that never does has a 0 among them."""
_LEAVING = ("return_statement", "break_statement", "continue_statement")


class Guard(NamedTuple):
    """A test that has had to come out one way."""

    test: Node
    outcome: bool
    cases: tuple[Node, ...] = ()
    """For a `switch`, the outcome is whether the test equals one of these."""


def guards_round(node: Node) -> Iterator[Guard]:
    """Those of its own function, from the inside out."""
    for parent in syntax.ancestors(node):
        if parent.type in syntax.FUNCTIONS:
            return
        if parent.type == "compound_statement":
            yield from _exits_before(node)
        elif guard := _guard_of(parent, node):
            yield guard
        node = parent


def _guard_of(parent: Node, child: Node) -> Guard | None:
    if parent.type == "case_statement":
        return _guard_of_case(parent)
    test = field(parent, "condition")
    if parent.type in ("if_statement", "conditional_expression") and test and child != test:
        return Guard(test, child == field(parent, "consequence"))
    return None


def _guard_of_case(case: Node) -> Guard | None:
    test = field(syntax.enclosing(case, "switch_statement"), "condition")
    if test is None or case.parent is None:
        return None
    cases = [item for item in case.parent.named_children if item.type == "case_statement"]
    entries = [case]
    for earlier in reversed(cases[: cases.index(case)]):
        if _leaves(earlier):
            break
        entries.append(earlier)
    is_default = any(field(entry, "value") is None for entry in entries)
    named = [item for item in cases if item not in entries] if is_default else entries
    labels = tuple(filter(None, (field(item, "value") for item in named)))
    return Guard(test, not is_default, labels) if labels else None


def _exits_before(statement: Node) -> Iterator[Guard]:
    earlier = statement.prev_named_sibling
    while earlier:
        yield from _exits_in(earlier)
        earlier = earlier.prev_named_sibling


def _exits_in(statement: Node | None) -> Iterator[Guard]:
    test = field(statement, "condition")
    if statement is None or statement.type != "if_statement" or test is None:
        return
    otherwise = field(statement, "alternative")
    if _leaves(field(statement, "consequence")):
        yield Guard(test, False)
        yield from _exits_in(syntax.first_child(otherwise) if otherwise else None)
    elif _leaves(otherwise):
        yield Guard(test, True)


def _leaves(statement: Node | None) -> bool:
    if statement and statement.type in ("compound_statement", "else_clause", "case_statement"):
        return any(map(_leaves, statement.named_children))
    return statement is not None and statement.type in _LEAVING


def outcomes(guard: Guard, place: Place, block: Block) -> Values:
    """Whether each thread passes a guard of a place's function."""
    values = block.values(place.at(guard.test))
    if guard.cases:
        labels = [block.values(place.at(case)) for case in guard.cases]
        values = each(_is_among, values, *labels)
    return values if guard.outcome else each(formulas.negated, values)


def _is_among(value: Value, *labels: Value) -> Value:
    found: Value = 0
    for label in labels:
        found = formulas.binary("||", found, formulas.binary("==", value, label))
    return found


def demands(place: Place, block: Block) -> list[Demands]:
    """For each thread, with the guards of the calls that lead to the place."""
    tests = [outcomes(guard, link, block) for link in place.chain() for guard in guards_round(link.node)]
    if all(len(test) == 1 for test in tests):
        return [_demands_of([test[0] for test in tests])] * len(block.threads)
    return [_demands_of([of_thread(test, thread) for test in tests]) for thread in block.threads]


def _demands_of(tests: list[Value]) -> Demands:
    return frozenset(test for test in tests if test == 0 or not isinstance(test, int))


def rounds(loop: Place, block: Block) -> list[int] | None:
    """How often each thread runs a `for` loop, if it counts in ones between numbers that depend on the thread."""
    test, update = field(loop.node, "condition"), field(loop.node, "update")
    start = field(field(field(loop.node, "initializer"), "declarator"), "value")
    bound = field(test, "right")
    if not (test and update and start and bound) or update.type != "update_expression":
        return None
    distances = each(partial(formulas.binary, "-"), block.values(loop.at(bound)), block.values(loop.at(start)))
    sign = 1 if syntax.operator(update) == "++" else -1
    extra = 1 if syntax.operator(test) in ("<=", ">=") else 0
    counts = [max(0, sign * distance + extra) for distance in distances if isinstance(distance, int)]
    return counts if len(counts) == len(block.threads) else None


def can_be_met(demands: Demands) -> bool:
    if 0 in demands:
        return False
    return not any(isinstance(demand, formulas.Not) and demand.formula in demands for demand in demands)
