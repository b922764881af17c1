"""Whether a value that is right only in device code can get to the host."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from portfix.api import CppFile, Node, Truth, syntax

_MOST_USES = 300


def may_reach_host(node: Node, file: CppFile) -> bool:
    """Follows a value through the macros, constants and `__host__ __device__` functions that carry it."""
    waiting: deque[Iterator[tuple[CppFile, Node]]] = deque([iter([(file, node)])])
    seen = set()
    for _ in range(_MOST_USES):
        while waiting and not (use := next(waiting[0], None)):
            waiting.popleft()
        if not waiting or not use:
            return False
        file, node = use
        if file.runs_on_host(node) is Truth.NO and file.function_around(node):
            continue
        carrier = _carrier(node, file)
        if carrier is None:
            return True
        if carrier not in seen:
            seen.add(carrier)
            waiting.append(uses_of(carrier, file))
    return True


def uses_of(name: str, file: CppFile) -> Iterator[tuple[CppFile, Node]]:
    """By name alone, which errs on the side of finding a use."""
    for user in file.project.containing(name, file):
        for node in user.mentions(name) if user is file or user.is_header or user.includes(file) else ():
            parent = node.parent
            if not (parent and parent.type.endswith("declarator") and parent.named_children[0] == node):
                yield user, node


def _carrier(node: Node, file: CppFile) -> str | None:
    """The name under which others get a value; None if it is used right here, or cannot be followed."""
    function = file.function_around(node)
    if function is None and (macro := file.macro_around(node)):
        return macro.name
    if function:
        name = syntax.function_name(function)
        is_shared = file.specifiers(function) & {"__device__", "constexpr"}
        return name.parts[-1] if name and is_shared and name.parts[-1].isidentifier() else None
    holder = syntax.enclosing(node, "init_declarator", "field_declaration", "enumerator", "static_assert_declaration")
    if holder is None or holder.type == "static_assert_declaration":
        return None
    declarator = syntax.field(holder, "declarator") or syntax.field(holder, "name")
    chain = syntax.declarator_chain(declarator)
    is_extent = any(part.type == "array_declarator" for part in chain)
    return syntax.spelling(chain[-1]) if chain and not is_extent else None
