"""Whether a value that is right only in device code can get to the host."""

from __future__ import annotations

from collections.abc import Iterator

from portfix.api import CppFile, Directive, Node, Span, Token, Truth, contains, syntax

_MOST_USES = 300


def may_reach_host(node: Node, file: CppFile) -> bool:
    """Follows a value through the macros, constants and `__host__ __device__` functions that carry it."""
    if _stays_on_device(node, file):
        return False
    carrier = _carrier(node, file)
    return carrier is None or file.project.memo((_leaks, carrier, file.path), lambda: _leaks(carrier, file))


def _leaks(name: str, origin: CppFile) -> bool:
    carriers, count = [(name, origin)], 0
    for current, owner in carriers:
        for file, node in uses_of(current, owner):
            count += 1
            if count > _MOST_USES:
                return True
            if _stays_on_device(node, file):
                continue
            carrier = _carrier(node, file)
            if carrier is None:
                return True
            if all(carrier != known for known, _ in carriers):
                carriers.append((carrier, file))
    return False


def _stays_on_device(node: Node, file: CppFile) -> bool:
    function = file.function_around(node)
    return function is not None and file.runs_on_host(node) is Truth.NO and _has_one_head(function, file)


def _has_one_head(function: Node, file: CppFile) -> bool:
    """The parser sees only the first of the heads that an `#if` gives a body."""
    return file.in_same_branch(function, Span(function.end_byte - 1, function.end_byte))


def uses_of(name: str, file: CppFile) -> Iterator[tuple[CppFile, Node]]:
    """By name alone, which errs on the side of finding a use."""
    return ((user, node) for user in _users(name, file) for node in _uses_in(user, name))


def _users(name: str, file: CppFile) -> Iterator[CppFile]:
    holders = sorted(
        file.files_holding(name), key=lambda user: (user is not file, user.is_header, len(user.source.text))
    )
    return (user for user in holders if user is file or user.is_header or user.includes(file))


def _uses_in(file: CppFile, name: str) -> Iterator[Node]:
    for node in file.mentions(name):
        parent = node.parent
        if not (parent and parent.type.endswith("declarator") and parent.named_children[0] == node):
            yield node


def _carrier(node: Node, file: CppFile) -> str | None:
    """The name under which others get a value; None if it is used right here, or cannot be followed."""
    if function := file.function_around(node):
        return _carrying_function(function, file)
    if macro := file.macro_around(node):
        return macro.name
    return _carrying_constant(node)


def _carrying_function(function: Node, file: CppFile) -> str | None:
    name = syntax.function_name(function)
    is_shared = file.specifiers(function) & {"__device__", "constexpr"} and _has_one_head(function, file)
    return name.parts[-1] if name and is_shared and name.parts[-1].isidentifier() else None


def _carrying_constant(node: Node) -> str | None:
    holder = syntax.enclosing(node, "init_declarator", "field_declaration", "enumerator", "static_assert_declaration")
    if holder is None or holder.type == "static_assert_declaration":
        return None
    declarator = syntax.field(holder, "declarator") or syntax.field(holder, "name")
    chain = syntax.declarator_chain(declarator)
    is_extent = any(part.type == "array_declarator" for part in chain)
    return syntax.spelling(chain[-1]) if chain and not is_extent else None


def word_may_reach_host(word: Token, file: CppFile) -> bool:
    directive = file.outline.directive_at(word.start_byte)
    if directive and directive in file.outline.opened_by:
        return _branches_reach_host(directive, file)
    node = file.trees.node_at(word)
    return node is None or may_reach_host(node, file)


def _branches_reach_host(directive: Directive, file: CppFile) -> bool:
    """Whether the host may read what an `#if` chain chooses: its statements, or the macros and constants in it."""
    branches = file.outline.opened_by[directive].conditional.branches
    chain = Span(branches[0].start_byte, branches[-1].end_byte)
    around = file.trees.main.named_descendant_for_byte_range(*chain)
    if around and file.function_around(around):
        return may_reach_host(around, file)
    if {"typedef", "using", "struct", "class", "__global__"} & {token.text for token in file.tokens(chain)}:
        return True  # A type may get into a kernel's signature, on which both passes have to agree.
    macros = (macro for macro in file.outline.macros if contains(chain, macro))
    values = [use for macro in macros for use in uses_of(macro.name, file)]
    numbers = syntax.descendants(around, "number_literal") if around else ()
    values += [(file, number) for number in numbers if contains(chain, number)]
    return any(may_reach_host(node, user) for user, node in values)
