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
        match parent.type:
            case "assignment_expression" if value == field(parent, "right") and syntax.operator(parent) == "=":
                return self._types.of(field(parent, "left"))
            case "compound_literal_expression" | "cast_expression":
                return self._types.named(field(parent, "type"))
            case "field_initializer":
                return self._types.of_symbols(self._names.resolve(parent.named_children[0]).symbols, (Kind.VARIABLE,))
            case "conditional_expression" if value != field(parent, "condition"):
                return self.expected(parent)
            case "return_statement":
                return self._returned(self._file.function_around(parent))
            case "initializer_list":
                return self._expected_in_list(parent, parent.named_children.index(value))
            case "argument_list":
                return self._expected_as_argument(parent, value)
        return self._declared_with(parent, value)

    def _declared_with(self, parent: Node, value: Node) -> CppType | None:
        """The type of the variable, member or parameter whose initializer or default a value is."""
        if parent.type == "init_declarator" and parent.parent and value == field(parent, "value"):
            return with_declarator(self._types.named(field(parent.parent, "type")), parent.parent, parent)
        if value != field(parent, "default_value"):
            return None
        declarators = parent.children_by_field_name("declarator")
        before = [item for item in declarators if item.end_byte <= value.start_byte]
        return with_declarator(self._types.named(field(parent, "type")), parent, before[-1] if before else None)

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
        if not self.is_aggregate(whole):
            return None
        members = [self._types.declared(item) for item in self.fields(whole)]
        earlier = zip(members[:place], listed.named_children, strict=False)
        if place < len(members) and all(self._fills(member, given) for member, given in earlier):
            return members[place]
        return None

    def _fills(self, member: CppType | None, given: Node) -> bool:
        """Whether one value of a list is all that a member takes. One whose braces are left out takes several."""
        if given.type == "initializer_list":
            return True
        if member is None or given.type == "initializer_pair":
            return False
        return member.is_arithmetic or member.layers[-1:] == (POINTER,) or member == self._types.of(given)

    def _expected_as_argument(self, listed: Node, value: Node) -> CppType | None:
        call, count = listed.parent, listed.named_child_count
        if call is None or call.type != "call_expression":
            return _if_vector(self.expected(listed)) if count == 1 else None
        if cast := syntax.cast_parts(call):
            return self._types.named(cast[0])
        function = self._function_of(call)
        if function is None:
            return None
        symbols = self._callees(function)
        is_construction = function.type != "field_expression" and (not symbols or symbols[0].kind in TYPE_KINDS)
        if is_construction:
            return _if_vector(self._types.named(function)) if count == 1 else None
        overloads = (self._types.taken_by(item) for item in symbols)
        return agreed(taken[listed.named_children.index(value)] for taken in overloads if len(taken) >= count)

    def _function_of(self, call: Node) -> Node | None:
        """For a launch, the kernel. None for a macro."""
        function = field(call, "function")
        if function and self._file.launch_of(call):
            function = field(function, "function")
        if function is None or self._file.macros_at(syntax.spelling(function), call):
            return None
        return function

    def _callees(self, function: Node) -> tuple[Symbol, ...]:
        if function.type != "field_expression":
            return self._names.resolve(function).symbols
        owner, member = self._types.of(field(function, "argument")), syntax.qualified_name(field(function, "field"))
        if owner and owner.definition and member:
            return self._names.members(owner.definition, str(member)).symbols
        return ()


def _if_vector(built: CppType | None) -> CppType | None:
    """Only a vector that is built from one value is known to convert it to its own type."""
    return built if built and built.vector else None
