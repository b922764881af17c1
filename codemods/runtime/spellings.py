"""Sees through the macros with which projects spell one API for both vendors."""

import re
from collections.abc import Iterator

from portfix.api import CppFile, Kind, Node, RocmRange, field, syntax

_LONGEST_CHAIN = 8


def unaliased(name: str, file: CppFile, releases: RocmRange | None = None) -> set[str]:
    """The words that a name comes to on AMD: `hipFree` after `#define gpuFree hipFree`, or else itself."""
    found, waiting = set(), {name}
    for _ in range(_LONGEST_CHAIN):
        current, waiting = waiting, set()
        for word in current:
            macros = file.macros_named(word, file.on_rocm(releases)) if releases else file.macros_named(word)
            if not macros:
                found.add(word)
            bodies = (macro.body_tokens for macro in macros if macro.parameters is None)
            waiting |= {
                body[-1].text for body in bodies if [token.text for token in body[:-1]] in ([], ["::"]) and body
            }
    return found


def api_names(call: Node, file: CppFile) -> set[str]:
    """The global functions from outside the project that a call may mean."""
    name = syntax.callee_name(call)
    if name is None or len(name.parts) > 1 or file.resolve(syntax.whole_name(name.last)).symbols:
        return set()
    return {word for word in unaliased(str(name), file) if word == str(name) or not file.names.visible(word)}


def calls_matching(pattern: re.Pattern[bytes], file: CppFile) -> Iterator[Node]:
    """The calls of every name in a file that a pattern finds."""
    return file.calls(*sorted({word.decode() for word in pattern.findall(file.outline.code)}))


def type_names(expression: Node | None, file: CppFile, releases: RocmRange | None = None) -> set[str]:
    """The name of an expression's type, less any pointers, also where a macro stands for it. Empty if unknown."""
    if expression is None:
        return set()
    if found := file.type_of(expression):
        return set() if found.is_dependent else {found.name}
    node = syntax.unparenthesized(expression)
    if node.type in ("pointer_expression", "subscript_expression"):
        return type_names(field(node, "argument"), file, releases)
    owner = file.type_of(field(node, "argument")) if node.type == "field_expression" else None
    member = field(node, "field")
    if owner and owner.definition and member:
        symbols = file.names.members(owner.definition, syntax.spelling(member)).symbols
    else:
        symbols = file.resolve(node).symbols
    written = (field(item.declaration, "type") for item in symbols if item.kind in (Kind.VARIABLE, Kind.PARAMETER))
    names = (syntax.spelling(field(item, "name") or item) for item in written if item)
    return {word for name in names if file.macros_named(name) for word in unaliased(name, file, releases)}


def member_accesses(member: str, file: CppFile) -> Iterator[tuple[Node, set[str]]]:
    """Each `owner.member`, `owner->member` or `Owner::member`, with the names of the owner's type."""
    for name in file.mentions(member):
        if name.parent and name.parent.type == "field_expression" and field(name.parent, "field") == name:
            yield name.parent, type_names(field(name.parent, "argument"), file)
        elif (written := syntax.qualified_name(name)) and len(written.parts) == 2:
            yield name, unaliased(written.parts[0], file)


def member_of(access: Node) -> Node:
    """The last name of what `member_accesses` gave."""
    name = syntax.qualified_name(field(access, "field") or access)
    return name.last if name else access
