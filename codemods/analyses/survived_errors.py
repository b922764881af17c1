"""Calls of the runtime whose failure the program expects, and goes on from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import CppFile, Node, field, syntax

_ALLOCATES = re.compile(r"hip\w*(Malloc|Alloc)\w*|malloc|calloc|aligned_alloc|posix_memalign")
_EXPECTED = re.compile(r"hipError(PeerAccess(AlreadyEnabled|NotEnabled)|HostMemory(Already|Not)Registered)")


class Survival(NamedTuple):
    call: Node
    then: Node
    """The statement or operand that runs next, and only if the call has failed."""


def survivals(call: Node, file: CppFile) -> Iterator[Survival]:
    """An allocation that is tried in another way or again, or an error that says that nothing had to be done."""
    for test in _tests_of(call, file):
        expects_one = any(_EXPECTED.fullmatch(syntax.spelling(side)) for side in test.named_children)
        then = _next_if(test, holds=(syntax.operator(test) == "==") == expects_one)
        if then is None or not (expects_one or _compares_with_success(test)):
            continue
        is_loop = then.parent is not None and then.parent.type == "while_statement"
        if expects_one or (_allocates(call) and (is_loop or _allocates(then))):
            yield Survival(call, then)


def _tests_of(call: Node, file: CppFile) -> Iterator[Node]:
    """The comparisons of a call's result: in place, or through a variable in the next statement."""
    user = syntax.with_parentheses(call).parent
    if user is None:
        return
    if _is_comparison(user):
        yield user
    name = field(user, "declarator") or (field(user, "left") if user.type == "assignment_expression" else None)
    statement = syntax.enclosing(call, "declaration", "expression_statement")
    condition = field(statement.next_named_sibling, "condition") if statement else None
    if name and condition:
        users = (use.parent for use in file.mentions(syntax.spelling(name), condition))
        yield from (test for test in users if test and _is_comparison(test))


def _is_comparison(node: Node) -> bool:
    return node.type == "binary_expression" and syntax.operator(node) in ("==", "!=")


def _compares_with_success(test: Node) -> bool:
    return any(syntax.spelling(side) == "hipSuccess" for side in test.named_children)


def _next_if(test: Node, holds: bool) -> Node | None:
    """What runs only if a test comes out one way."""
    test = syntax.with_parentheses(test)
    user = test.parent
    if user is None:
        return None
    if user.type == "binary_expression" and field(user, "left") == test:
        return field(user, "right") if syntax.operator(user) == ("&&" if holds else "||") else None
    if user.type != "condition_clause":
        return None
    if holds:
        return field(user.parent, "consequence") or field(user.parent, "body")
    otherwise = field(user.parent, "alternative")
    return syntax.first_child(otherwise) if otherwise else None


def _allocates(code: Node) -> bool:
    names = map(syntax.callee_name, syntax.descendants(code, "call_expression"))
    return any(name and _ALLOCATES.fullmatch(name.parts[-1]) for name in names)
