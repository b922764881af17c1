"""Whether a value that is right only in device code can get to the host."""

from __future__ import annotations

from collections.abc import Iterator

from portfix.api import CppFile, Node, Truth, syntax

_MOST_USES = 300


def may_reach_host(node: Node, file: CppFile) -> bool:
    """Follows a value through the macros, constants and `__host__ __device__` functions that carry it."""
    if _stays_on_device(node, file):
        return False
    carrier = _carrier(node, file)
    return carrier is None or file.project.memo((_leaks, carrier, file.path), lambda: _leaks(carrier, file))


def _leaks(name: str, origin: CppFile) -> bool:
    """Uses are looked at one by one, since the first on the host spares parsing the files of the others."""
    carriers, count = [(name, origin)], 0
    for current, owner in carriers:
        for file, node in uses_of(current, owner):
            if (count := count + 1) > _MOST_USES:
                return True
            if not _stays_on_device(node, file):
                if (carrier := _carrier(node, file)) is None:
                    return True
                if all(carrier != known for known, _ in carriers):
                    carriers.append((carrier, file))
    return False


def _stays_on_device(node: Node, file: CppFile) -> bool:
    return file.runs_on_host(node) is Truth.NO and file.function_around(node) is not None


def uses_of(name: str, file: CppFile) -> Iterator[tuple[CppFile, Node]]:
    """By name alone, which errs on the side of finding a use."""
    users = sorted(
        file.project.containing(name, file), key=lambda user: (user is not file, user.is_header, len(user.source.text))
    )
    for user in users:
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
