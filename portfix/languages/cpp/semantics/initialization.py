"""The type that a place wants: what an expression or a braced list is converted to."""

from __future__ import annotations

from tree_sitter import Node

from portfix.languages.cpp import syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.semantics.cpptype import POINTER, CppType
from portfix.languages.cpp.semantics.names import names_in
from portfix.languages.cpp.semantics.symbols import Kind, Symbol
from portfix.languages.cpp.semantics.types import TYPE_KINDS, agreed, element_of, types_in, with_declarator
from portfix.languages.cpp.syntax import field


class Initialization:
    def __init__(self, file: ParsedFile) -> None:
        self._file = file
        self._names = names_in(file)
        self._types = types_in(file)

    def fields(self, owner: CppType) -> list[Symbol]:
        """The non-static data members of a project's class, in order, without those of its bases."""
        body = field(owner.definition.declaration, "body") if owner.definition and not owner.layers else None
        if owner.definition is None or body is None:
            return []
        members = (item for named in names_in(owner.definition.file).scope(body).symbols.values() for item in named)
        variables = (item for item in members if item.kind is Kind.VARIABLE)
        own = (item for item in variables if "static" not in item.file.specifiers(item.declaration))
        return sorted(own, key=lambda item: item.node.start_byte)

    @staticmethod
    def is_aggregate(found: CppType) -> bool:
        """Whether a list gives values to a class's own members: it has no constructor, base or anonymous member."""
        body = field(found.definition.declaration, "body") if found.definition else None
        if found.definition is None or body is None:
            return False
        if any(child.type == "base_class_clause" for child in found.definition.declaration.children):
            return False
        members = (
            item.named_children[-1] if item.type == "template_declaration" else item for item in body.named_children
        )
        return all(
            field(item, "type") and field(item, "declarator")
            for item in members
            if item.type in ("function_definition", "declaration", "field_declaration")
        )

    def expected(self, value: Node) -> CppType | None:
        """The type of what an expression or a braced list initializes, is assigned to, or is passed or returned as."""
        value = syntax.with_parentheses(value)
        parent = value.parent
        if parent is None:
            return None
        if parent.type == "init_declarator" and parent.parent and value == field(parent, "value"):
            return with_declarator(self._types.named(field(parent.parent, "type")), parent.parent, parent)
        if value == field(parent, "default_value"):
            declarators = parent.children_by_field_name("declarator")
            before = [item for item in declarators if item.end_byte <= value.start_byte]
            return with_declarator(self._types.named(field(parent, "type")), parent, before[-1] if before else None)
        if parent.type == "assignment_expression" and value == field(parent, "right"):
            return self._types.of(field(parent, "left")) if syntax.operator(parent) == "=" else None
        if parent.type in ("compound_literal_expression", "cast_expression"):
            return self._types.named(field(parent, "type"))
        if parent.type == "field_initializer":
            return self._types.of_symbols(self._names.resolve(parent.named_children[0]).symbols, (Kind.VARIABLE,))
        if parent.type == "conditional_expression" and value != field(parent, "condition"):
            return self.expected(parent)
        if parent.type == "return_statement":
            return self._returned(self._file.function_around(parent))
        if parent.type == "initializer_list":
            return self._expected_in_list(parent, parent.named_children.index(value))
        return self._expected_as_argument(parent, value) if parent.type == "argument_list" else None

    def _returned(self, function: Node | None) -> CppType | None:
        declarator = syntax.function_declarator(function) if function else None
        if function is None or declarator is None:
            return None
        for child in declarator.named_children:
            if child.type == "trailing_return_type":
                return self._types.named(syntax.first_child(child))
        return with_declarator(self._types.named(field(function, "type")), function, field(function, "declarator"))

    def _expected_in_list(self, listed: Node, place: int) -> CppType | None:
        whole = self.expected(listed)
        if whole is None or whole.layers or whole.is_a("std::vector"):
            return element_of(whole)
        members = [self._types.declared(item) for item in self.fields(whole)] if self.is_aggregate(whole) else []
        # An earlier member whose braces are left out takes several of the values.
        for member, given in zip(members[:place], listed.named_children, strict=False):
            if given.type == "initializer_pair":
                return None
            is_scalar = member and (member.is_arithmetic or member.layers[-1:] == (POINTER,))
            if not (is_scalar or given.type == "initializer_list" or (member and member == self._types.of(given))):
                return None
        return members[place] if place < len(members) else None

    def _expected_as_argument(self, listed: Node, value: Node) -> CppType | None:
        call, count = listed.parent, listed.named_child_count
        if call is None or call.type != "call_expression":
            built = self.expected(listed) if count == 1 else None
            return built if built and built.vector else None
        if cast := syntax.cast_parts(call):
            return self._types.named(cast[0])
        function = field(call, "function")
        if function and self._file.launch_of(call):
            function = field(function, "function")
        if function is None or self._file.macros_at(syntax.spelling(function), call):
            return None
        symbols = self._names.resolve(function).symbols
        if function.type == "field_expression":
            owner, member = self._types.of(field(function, "argument")), syntax.qualified_name(field(function, "field"))
            if owner and owner.definition and member:
                symbols = self._names.members(owner.definition, str(member)).symbols
        elif not symbols or symbols[0].kind in TYPE_KINDS:
            built = self._types.named(function) if count == 1 else None
            return built if built and built.vector else None
        overloads = (self._types.taken_by(item) for item in symbols)
        return agreed(taken[listed.named_children.index(value)] for taken in overloads if len(taken) >= count)
