"""The tests that code has had to pass on its way to a place."""

from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import Node, field, syntax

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
            yield from _exits_before(node, parent)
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


def _exits_before(statement: Node, block: Node) -> Iterator[Guard]:
    for earlier in reversed(block.named_children):
        if earlier.type == "if_statement" and earlier.end_byte <= statement.start_byte:
            yield from _exits_in(earlier)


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
