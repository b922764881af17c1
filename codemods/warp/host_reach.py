"""Whether a value that is right only in device code can get to the host."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from portfix.api import CppFile, Node, Span, Token, Truth, syntax

_MOST_USES = 300
_CONSTEXPR_HEAD = re.compile(rb"\bconstexpr\s++(?!operator)[\w:]*\w\s++\Z")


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
        users = (user for user in _users(current, owner) if not _plainly_keeps(current, user))
        for file, node in ((user, node) for user in users for node in _uses_in(user, current)):
            if (count := count + 1) > _MOST_USES:
                return True
            if not _stays_on_device(node, file):
                if (carrier := _carrier(node, file)) is None:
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
        file.project.containing(name, file), key=lambda user: (user is not file, user.is_header, len(user.source.text))
    )
    return (user for user in holders if user is file or user.is_header or user.includes(file))


def _uses_in(file: CppFile, name: str) -> Iterator[Node]:
    for node in file.mentions(name):
        parent = node.parent
        if not (parent and parent.type.endswith("declarator") and parent.named_children[0] == node):
            yield node


def _plainly_keeps(name: str, file: CppFile) -> bool:
    """Whether each use is seen, without parsing, to be in a device function or in a carrier of the same name."""
    words = list(islice(file.words(name), _MOST_USES))
    return len(words) < _MOST_USES and all(_is_declared(word, file) or _is_kept(word, file) for word in words)


def _is_declared(word: Token, file: CppFile) -> bool:
    return not file.macro_around(word) and bool(_CONSTEXPR_HEAD.search(file.outline.statement_before(word.start_byte)))


def _is_kept(word: Token, file: CppFile) -> bool:
    head = file.function_head(word)
    if head is None:
        return False
    *specifiers, name = takewhile(lambda token: token.text != "(", file.tokens(head))
    marks = _marks(Span(head.start_byte, name.start_byte), file)
    if name.text == word.text and ("__device__" in marks or any(token.text == "constexpr" for token in specifiers)):
        return True
    is_for_device = not marks.isdisjoint(("__device__", "__global__"))
    return is_for_device and "__host__" not in _marks(Span(head.start_byte, word.start_byte), file)


def _marks(where: Span, file: CppFile) -> set[str]:
    """The keywords that the qualifiers in a span come to."""
    return {
        word for item in file.qualifiers if where.start_byte <= item.start_byte < where.end_byte for word in item.words
    }


def _carrier(node: Node, file: CppFile) -> str | None:
    """The name under which others get a value; None if it is used right here, or cannot be followed."""
    function = file.function_around(node)
    if function is None and (macro := file.macro_around(node)):
        return macro.name
    if function:
        name = syntax.function_name(function)
        is_shared = file.specifiers(function) & {"__device__", "constexpr"} and _has_one_head(function, file)
        return name.parts[-1] if name and is_shared and name.parts[-1].isidentifier() else None
    holder = syntax.enclosing(node, "init_declarator", "field_declaration", "enumerator", "static_assert_declaration")
    if holder is None or holder.type == "static_assert_declaration":
        return None
    declarator = syntax.field(holder, "declarator") or syntax.field(holder, "name")
    chain = syntax.declarator_chain(declarator)
    is_extent = any(part.type == "array_declarator" for part in chain)
    return syntax.spelling(chain[-1]) if chain and not is_extent else None
