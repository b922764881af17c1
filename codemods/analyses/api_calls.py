"""Sees through the macros with which projects spell one API for both vendors."""

import re
from collections.abc import Iterator

from portfix.api import CppFile, Kind, Node, Symbol, field, syntax

from ..tables import table

_ERRORS = {"hipError_t", "cudaError_t", "cudaError"}


def api_names(call: Node, file: CppFile) -> set[str]:
    """The global functions from outside the project that a call may mean."""
    name = syntax.callee_name(call)
    if name is None or len(name.parts) > 1 or file.resolve(syntax.whole_name(name.last)).symbols:
        return set()
    return {word for word in file.spellings(str(name)) if word == str(name) or not file.names.visible(word)}


def calls_matching(pattern: re.Pattern[bytes], file: CppFile) -> Iterator[Node]:
    """The calls of every name in a file that a pattern finds."""
    return file.calls(*sorted({word.decode() for word in pattern.findall(file.outline.code)}))


def type_names(expression: Node | None, file: CppFile) -> set[str]:
    """The name of an expression's type, less any pointers. Empty if it is unknown."""
    found = file.type_of(expression)
    return {found.name} if found and not found.is_dependent else set()


def member_accesses(member: str, file: CppFile) -> Iterator[tuple[Node, set[str]]]:
    """Each `owner.member`, `owner->member` or `Owner::member`, with the names of the owner's type."""
    for name in file.mentions(member):
        if name.parent and name.parent.type == "field_expression" and field(name.parent, "field") == name:
            yield name.parent, type_names(field(name.parent, "argument"), file)
            continue
        written = syntax.qualified_name(name)
        if written and len(written.parts) == 2:
            yield name, file.spellings(written.parts[0])


def member_of(access: Node) -> Node:
    """The last name of what `member_accesses` gave."""
    name = syntax.qualified_name(field(access, "field") or access)
    return name.last if name else access


def gives_error(expression: Node | None, file: CppFile, depth: int) -> bool:
    """Whether an expression is a call whose result is one of the runtime's errors."""
    if expression is None or not depth:
        return False
    call = syntax.unparenthesized(expression)
    function = field(call, "function")
    if function is None:
        return False
    if function.type == "field_expression":
        result = file.type_of(call)
        return result is not None and result.is_a(*_ERRORS)
    name = syntax.callee_name(call)
    if name is None:
        return False
    macros = [macro for macro in file.macros_at(name.parts[-1], call) if macro.parameters is not None]
    if macros:
        # The cast must suit NVIDIA's definition too, which may be a statement.
        everywhere = (*macros, *file.macros_named(name.parts[-1], file.nvidia))
        return all(gives_error(body, owner, depth - 1) for owner, body in map(file.body_of, everywhere))
    return _function_gives_error(call, function, file)


def _function_gives_error(call: Node, function: Node, file: CppFile) -> bool:
    symbols = file.resolve(function).symbols
    if not symbols:
        known = table("error_functions")["functions"]
        return any(re.sub("^cuda", "hip", word) in known for word in api_names(call, file))
    if result := file.type_of(call):
        return result.is_a(*_ERRORS)
    return all(_spells_error_as_result(symbol, file) for symbol in symbols)


def _spells_error_as_result(symbol: Symbol, file: CppFile) -> bool:
    result = field(symbol.declaration, "type")
    if symbol.kind is not Kind.FUNCTION or result is None:
        return False
    return not _ERRORS.isdisjoint(file.spellings(syntax.spelling(result)))
