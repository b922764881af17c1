"""The types that a function template's parameter is visibly given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from portfix.languages.cpp import syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.semantics.cpptype import CppType
from portfix.languages.cpp.semantics.names import names_in
from portfix.languages.cpp.semantics.symbols import Kind
from portfix.languages.cpp.semantics.types import types_in


def instances(found: CppType, at: Node, file: ParsedFile, depth: int = 3) -> Iterator[CppType]:
    """What a `T*` is in each explicit instantiation and call. Those that cannot be seen are left out."""
    if not found.is_dependent:
        yield found
        return
    symbols = names_in(file).lookup([found.name], at).symbols
    listed = symbols[0].declaration.parent if symbols and symbols[0].kind is Kind.TEMPLATE_TYPE else None
    function = listed.parent.named_children[-1] if listed and listed.parent else None
    name = syntax.function_name(function) if function and function.type == "function_definition" else None
    if not (depth and listed and function and name):
        return
    place = listed.named_children.index(symbols[0].declaration)
    word, users = name.parts[-1], file.project.graph.dependents(file.path)
    visible = (
        item for item in file.files_holding(word) if item is file or (item.path in users and item.includes(file))
    )
    for user, use in ((item, name) for item in visible for name in item.mentions(word)):
        if given := _argument(found.name, place, types_in(file).parameters(function), use, user):
            yield from (item.wrapped(*found.layers) for item in instances(given, use, user, depth - 1))


def _argument(name: str, place: int, taken: list[CppType | None], use: Node, file: ParsedFile) -> CppType | None:
    written = syntax.qualified_name(use)
    explicit = written.template_arguments.named_children if written and written.template_arguments else []
    if place < len(explicit):
        return types_in(file).named(explicit[place])
    call = syntax.call_of(use)
    launch = syntax.call_of(call) if call else None
    call = launch if launch and file.launch_of(launch) else call
    for parameter, argument in zip(taken, syntax.arguments(call) if call else (), strict=False):
        given = types_in(file).of(argument) if parameter and parameter.is_dependent and parameter.name == name else None
        if parameter and given and len(given.layers) >= len(parameter.layers):
            return replace(given, layers=given.layers[: len(given.layers) - len(parameter.layers)])
    return None
