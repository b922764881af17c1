"""The types that a function template's parameter is visibly given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from portfix.languages.cpp import syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.semantics.cpptype import CppType
from portfix.languages.cpp.semantics.names import names_in
from portfix.languages.cpp.semantics.symbols import Kind
from portfix.languages.cpp.semantics.types import types_in


class _TemplateParameter(NamedTuple):
    name: str
    place: int
    function_name: str
    function_takes: list[CppType | None]


def instances(found: CppType, at: Node, file: ParsedFile, depth: int = 3) -> Iterator[CppType]:
    """What a `T*` is in each explicit instantiation and call. Those that cannot be seen are left out."""
    if not found.is_dependent:
        yield found
        return
    parameter = _template_parameter(found.name, at, file) if depth else None
    if parameter is None:
        return
    for user, use in _uses(parameter.function_name, file):
        if given := _argument(parameter, use, user):
            for instance in instances(given, use, user, depth - 1):
                yield instance.wrapped(*found.layers)


def _template_parameter(name: str, at: Node, file: ParsedFile) -> _TemplateParameter | None:
    """None unless it belongs to a function's definition."""
    symbols = names_in(file).lookup([name], at).symbols
    if not symbols or symbols[0].kind is not Kind.TEMPLATE_TYPE:
        return None
    listed = symbols[0].declaration.parent
    if listed is None or listed.parent is None:
        return None
    function = listed.parent.named_children[-1]
    function_name = syntax.function_name(function) if function.type == "function_definition" else None
    if function_name is None:
        return None
    place = listed.named_children.index(symbols[0].declaration)
    return _TemplateParameter(name, place, function_name.parts[-1], types_in(file).parameters(function))


def _uses(word: str, file: ParsedFile) -> Iterator[tuple[ParsedFile, Node]]:
    """The mentions of a word in a file, and in those that include it."""
    for user in file.includers_holding(word):
        if user is file or user.includes(file):
            for use in user.mentions(word):
                yield user, use


def _argument(parameter: _TemplateParameter, use: Node, file: ParsedFile) -> CppType | None:
    """The type that one use of the template gives a parameter, in so many words or by deduction."""
    written = syntax.qualified_name(use)
    explicit = written.template_arguments.named_children if written and written.template_arguments else []
    if parameter.place < len(explicit):
        return types_in(file).named(explicit[parameter.place])
    for taken, argument in zip(parameter.function_takes, _passed(use, file), strict=False):
        if taken and taken.is_dependent and taken.name == parameter.name:
            given = types_in(file).of(argument)
            if given and len(given.layers) >= len(taken.layers):
                return replace(given, layers=given.layers[: len(given.layers) - len(taken.layers)])
    return None


def _passed(function: Node, file: ParsedFile) -> list[Node]:
    """The arguments with which a function is called or launched."""
    call = syntax.call_of(function)
    if call is None:
        return []
    outer = syntax.call_of(call)
    return syntax.arguments(outer if outer and file.launch_of(outer) else call)
