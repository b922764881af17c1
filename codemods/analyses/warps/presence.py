"""Which threads of a block get to a place."""

from __future__ import annotations

from functools import partial

from portfix.api import Node, field, syntax

from . import formulas
from .calls import Place
from .formulas import Value
from .guards import guards_round
from .lanes import Block, each, of_thread

Demands = frozenset[Value]
"""The formulas that have to be true for a thread to get somewhere. A thread that never does has a 0 among them."""


def demands(place: Place, block: Block) -> list[Demands]:
    """For each thread, with the guards of the calls that lead to the place."""
    tests = [block.outcomes(guard, link) for link in place.chain() for guard in guards_round(link.node)]
    if all(len(test) == 1 for test in tests):
        return [_demands_of([test[0] for test in tests])] * len(block.threads)
    return [_demands_of([of_thread(test, thread) for test in tests]) for thread in block.threads]


def _demands_of(tests: list[Value]) -> Demands:
    return frozenset(test for test in tests if test == 0 or not isinstance(test, int))


def limits_of(loop: Node) -> tuple[Node | None, Node | None]:
    """Where the counter of a `for` loop starts, and what it is compared with."""
    start = field(field(field(loop, "initializer"), "declarator"), "value")
    return start, field(field(loop, "condition"), "right")


def rounds(loop: Place, block: Block) -> list[int] | None:
    """How often each thread runs a `for` loop, if it counts in ones between numbers that depend on the thread."""
    test, update = field(loop.node, "condition"), field(loop.node, "update")
    start, bound = limits_of(loop.node)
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
