"""Does code run on the device, and does it run on the host?"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from portfix.core.model import Truth
from portfix.languages.cpp import lexer, syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.parsing.qualifiers import UNKNOWN_MACRO
from portfix.languages.cpp.preprocessing.outline import Macro
from portfix.languages.cpp.semantics.names import names_in
from portfix.languages.cpp.semantics.symbols import Kind
from portfix.languages.cpp.semantics.values import values_in
from portfix.languages.cpp.syntax import field

_DEVICE_WORDS = frozenset({"__device__", "__global__"})
_DEVICE_LAMBDA_MACROS = frozenset({"KOKKOS_LAMBDA", "KOKKOS_CLASS_LAMBDA"})


class Sides(NamedTuple):
    device: Truth
    host: Truth

    def union(self, other: Sides) -> Sides:
        return Sides(self.device | other.device, self.host | other.host)


_NEITHER = Sides(Truth.NO, Truth.NO)
_UNKNOWN = Sides(Truth.MAYBE, Truth.MAYBE)
_HOST = Sides(Truth.NO, Truth.YES)
_DEVICE = Sides(Truth.YES, Truth.NO)


def sides(file: ParsedFile, node: Node) -> Sides:
    return _Walk(follows_uses=True).at(file, node)


def marked_sides(file: ParsedFile, node: Node) -> Sides:
    """By the qualifiers alone. It is unknown where `sides` would search the project for uses."""
    return _Walk(follows_uses=False).at(file, node)


class _Walk:
    """One question. It follows macros, lambdas and `constexpr` functions to their uses, visiting each once."""

    def __init__(self, follows_uses: bool) -> None:
        self._follows_uses = follows_uses
        self._visited: set[object] = set()

    def at(self, file: ParsedFile, node: Node) -> Sides:
        found = self._of_surroundings(file, node)
        in_device_pass = file.is_live(node, file.amd.in_pass(is_device=True)).possible
        in_host_pass = file.is_live(node, file.amd.in_pass(is_device=False)).possible
        return Sides(found.device & Truth.of(in_device_pass), found.host & Truth.of(in_host_pass))

    def _of_surroundings(self, file: ParsedFile, node: Node) -> Sides:
        is_garbled = False
        for parent in syntax.ancestors(node):
            is_garbled |= parent.is_error
            if parent.type in syntax.FUNCTIONS and not file.is_macro_wrapper(parent):
                found = _UNKNOWN if _has_overrun(file, parent, node) else self._of_function(file, parent)
                if found is not None:
                    return found
        if macro := file.macro_around(node):
            return self._of_macro(file, macro) if self._follows_uses else _UNKNOWN
        declaration = syntax.enclosing(node, "declaration")
        # A kernel whose whole body is a macro with no semicolon reads as a declaration too.
        if declaration and file.specifiers(declaration) & {*_DEVICE_WORDS, "__constant__", "__shared__"}:
            return _DEVICE
        is_in_class = syntax.enclosing(node, "field_declaration_list", "template_declaration") is not None
        is_stray = syntax.enclosing(node, "compound_statement", "expression_statement") is not None
        return _UNKNOWN if is_garbled or is_in_class or is_stray else _HOST

    def _of_function(self, file: ParsedFile, function: Node) -> Sides | None:
        """None if it runs wherever the code round it does."""
        words = file.specifiers(function)
        name = syntax.function_name(function)
        if name and not words & {*_DEVICE_WORDS, "__host__"}:
            words |= _words_of_earlier_declarations(file, function, name)
        if words & _DEVICE_WORDS or (name and str(name) in _DEVICE_LAMBDA_MACROS):
            return Sides(Truth.YES, Truth.of("__host__" in words))
        if "__host__" in words:
            return _HOST
        if function.type == "lambda_expression":
            return _DEVICE if _is_passed_to_a_kernel(file, function) else None
        if _is_macro_with_a_block(function):
            return None
        if "constexpr" in words and name:
            return self._of_constexpr(file, function, name.parts[-1]) if self._follows_uses else _UNKNOWN
        return _UNKNOWN if UNKNOWN_MACRO in words else _HOST

    def _of_macro(self, file: ParsedFile, macro: Macro) -> Sides:
        if macro in self._visited:
            return _NEITHER
        self._visited.add(macro)
        uses = [(user, node) for user, node in file.mentions_in_project(macro.name) if _may_mean(user, node, macro)]
        return self._of_uses(iter(uses)) if uses else _UNKNOWN

    def _of_constexpr(self, file: ParsedFile, function: Node, name: str) -> Sides:
        """Clang makes every `constexpr` function `__host__ __device__`, and emits it where it is called."""
        if (file.path, function.start_byte) in self._visited:
            return _NEITHER
        self._visited.add((file.path, function.start_byte))
        owner = syntax.enclosing(function, "struct_specifier", "class_specifier")
        class_name = syntax.qualified_name(field(owner, "name"))
        if name.startswith("operator") and class_name:
            # An operator is called without being named, so a use of its class has to do.
            found = self._of_uses(file.mentions_in_project(class_name.parts[-1]))
            return Sides(found.device, Truth.MAYBE)
        mentions = file.mentions_in_project(name)
        return self._of_uses((user, node) for user, node in mentions if _may_call(user, node, file, function))

    def _of_uses(self, uses: Iterator[tuple[ParsedFile, Node]]) -> Sides:
        found = _NEITHER
        for user, node in uses:
            found = found.union(self.at(user, node))
            if found.device and found.host:
                break
        return found


def _has_overrun(file: ParsedFile, function: Node, node: Node) -> bool:
    """After an error, the parser may take the code that follows a function for a part of it."""
    body = field(function, "body")
    if body is None or not function.has_error or file.macro_around(function):
        return False
    end = file.memo(
        ("end of body", body), lambda: lexer.closing_bracket(file.trees.code, body.start_byte, body.end_byte)
    )
    return end is not None and end < node.start_byte


def _is_macro_with_a_block(function: Node) -> bool:
    """`FOR_EACH(i) { ... }` reads as a function without a type, inside another."""
    if field(function, "type") and syntax.function_name(function):
        return False
    outer = syntax.enclosing(function, "compound_statement", "field_declaration_list")
    return outer is not None and outer.type == "compound_statement"


def _words_of_earlier_declarations(file: ParsedFile, function: Node, name: syntax.QualifiedName) -> set[str]:
    """A method that is defined outside its class often leaves `__device__` behind."""
    declared = names_in(file).lookup(name.parts, function).symbols if len(name.parts) > 1 else ()
    words = [symbol.file.specifiers(symbol.declaration) for symbol in declared if symbol.kind is Kind.FUNCTION]
    return set.intersection(*words) & {"__device__", "__host__"} if words else set()


def _is_passed_to_a_kernel(file: ParsedFile, function: Node) -> bool:
    uses = [function]
    parent = function.parent
    name = field(parent, "declarator") if parent and parent.type == "init_declarator" else None
    if name:
        uses = [use for symbol in names_in(file).resolve(name).symbols for use in values_in(file).uses(symbol)]
    calls = (use.parent.parent for use in uses if use.parent and use.parent.type == "argument_list")
    return any(call is not None and file.launch_of(call) for call in calls)


def _may_mean(user: ParsedFile, node: Node, macro: Macro) -> bool:
    visible = user.macros_at(macro.name, node)
    return macro in visible or (not visible and user.is_header and user.outline is not macro.outline)


def _may_call(user: ParsedFile, node: Node, file: ParsedFile, function: Node) -> bool:
    parent = node.parent
    if parent is None or parent.type == "function_declarator":
        return False
    if parent.type == "field_expression":
        is_method = syntax.enclosing(function, "field_declaration_list") is not None
        return is_method and (user is file or user.includes(file))
    symbols = names_in(user).resolve(node).symbols
    is_class = any(symbol.kind is Kind.CLASS and symbol.file is file for symbol in symbols)
    return is_class or any(symbol.file is file and symbol.declaration == function for symbol in symbols)
