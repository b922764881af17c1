"""What is known about values: constants, and what a variable is given."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from portfix.languages.cpp import arithmetic, lexer, syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.semantics.names import names_in
from portfix.languages.cpp.semantics.symbols import SCOPES, Kind, Symbol
from portfix.languages.cpp.semantics.types import types_in
from portfix.languages.cpp.syntax import field
from portfix.languages.cpp.tables import table

_OPERATORS = ("binary_expression", "unary_expression", "conditional_expression", "parenthesized_expression")
_DEMAND_A_CONSTANT = frozenset({"static_assert_declaration", "enumerator", "bitfield_clause", "template_argument_list"})


class Values:
    def __init__(self, file: ParsedFile) -> None:
        self._file = file
        self._names = names_in(file)
        self._integers: dict[Node, int | None] = {}
        self._constant: dict[Node, bool] = {}

    def integer(self, expression: Node | None) -> int | None:
        """The value of an integer constant expression, through macros and `const` variables."""
        if expression is None:
            return None
        node = syntax.unparenthesized(expression)
        if node not in self._integers:
            self._integers[node] = None  # Ends the recursion in a macro that names itself.
            value = None if node.has_error else self._integer(node)
            found = types_in(self._file).of(node) if value is not None and not 0 <= value < 128 else None
            if value is not None and found and found.is_unsigned:
                value %= 2 ** (found.bits or 64)
            self._integers[node] = value
        return self._integers[node]

    def _integer(self, node: Node) -> int | None:
        if node.type == "number_literal":
            return _signed_literal(syntax.spelling(node))
        if node.type in ("true", "false"):
            return int(node.type == "true")
        if node.type == "type_descriptor":  # A lone name among template arguments parses as a type.
            return self.integer(field(node, "type"))
        if node.type in (*syntax.NAMES, "type_identifier"):
            return self._of_name(node)
        if node.type in _OPERATORS:
            return self._of_operation(node)
        return self._of_cast(node)

    def _of_name(self, name: Node) -> int | None:
        values = {values_in(file).integer(value) for file, value in self.definitions(name)}
        if values:
            return values.pop() if len(values) == 1 else None
        usual = self._file.settings.helper_prefix.usual(syntax.spelling(name))
        builtin: int | None = table("builtins")["constants"].get(usual)
        return builtin

    def _of_operation(self, node: Node) -> int | None:
        if node.type == "unary_expression":
            operand = self.integer(field(node, "argument"))
            return None if operand is None else arithmetic.unary(syntax.operator(node), operand)
        if node.type == "binary_expression":
            left, right = self.integer(field(node, "left")), self.integer(field(node, "right"))
            return None if left is None or right is None else arithmetic.binary(syntax.operator(node), left, right)
        test = self.integer(field(node, "condition"))
        if test is None:
            return None
        return self.integer(field(node, "consequence" if test else "alternative"))

    def _of_cast(self, node: Node) -> int | None:
        cast = syntax.cast_parts(node)
        if cast is None:
            return None
        target = types_in(self._file).named(cast[0])
        return self.integer(cast[1]) if target and target.is_integer and not target.is_a("bool") else None

    def definitions(self, name: Node) -> list[tuple[ParsedFile, Node | None]]:
        """What a name always stands for: a macro's body, or the initializer of something `const`."""
        if expansions := self._file.expansions(name):
            return expansions
        symbols = self._names.resolve(name).symbols
        return [(symbol.file, symbol.initial_value if self._is_fixed(symbol) else None) for symbol in symbols]

    @staticmethod
    def _is_fixed(symbol: Symbol) -> bool:
        if symbol.kind is not Kind.VARIABLE:
            return symbol.kind is Kind.ENUMERATOR
        words = symbol.file.specifiers(symbol.declaration)
        is_member = symbol.declaration.type == "field_declaration" and "static" not in words
        is_pointer = any(node.type == "pointer_declarator" for node in syntax.declarator_chain(symbol.declarator))
        return "constexpr" in words or ("const" in words and not is_member and not is_pointer)

    def is_constant(self, expression: Node) -> bool:
        """Whether an expression is visibly a compile-time constant, whatever its value."""
        if expression not in self._constant:
            self._constant[expression] = False
            self._constant[expression] = self._is_constant(expression)
        return self._constant[expression]

    def _is_constant(self, node: Node) -> bool:
        if node.type in (*syntax.LITERALS, "sizeof_expression", "alignof_expression", "offsetof_expression"):
            return True
        if node.type in _OPERATORS:
            return all(map(self.is_constant, node.named_children))
        if cast := syntax.cast_parts(node):
            return self.is_constant(cast[1])
        if node.type not in syntax.NAMES:
            return False
        symbols = self._names.resolve(node).symbols
        if symbols and all(self._is_compile_time(symbol) for symbol in symbols):
            return True
        definitions = self.definitions(node)
        return bool(definitions) and all(value and values_in(file).is_constant(value) for file, value in definitions)

    @staticmethod
    def _is_compile_time(symbol: Symbol) -> bool:
        is_constexpr = symbol.kind is Kind.VARIABLE and "constexpr" in symbol.file.specifiers(symbol.declaration)
        return is_constexpr or symbol.kind in (Kind.TEMPLATE_VALUE, Kind.ENUMERATOR)

    def must_be_constant(self, node: Node) -> bool:
        """Whether a node stands where the language demands a constant expression."""
        child = node
        for parent in syntax.ancestors(node):
            if parent.type in (*syntax.FUNCTIONS, "compound_statement"):
                break
            if parent.type in _DEMAND_A_CONSTANT:
                return True
            if child == field(parent, {"array_declarator": "size", "case_statement": "value"}.get(parent.type, "_")):
                return True
            if parent.type == "if_statement" and child == field(parent, "condition"):
                return any(word.type == "constexpr" for word in parent.children)
            if parent.type == "template_parameter_list":
                return True
            if parent.type in ("declaration", "field_declaration"):
                return "constexpr" in self._file.specifiers(parent)
            child = parent
        return False

    def uses(self, symbol: Symbol) -> Iterator[Node]:
        """Each mention of a local variable or a parameter, but its declaration."""
        scope = symbol.declaration if symbol.declaration.type in SCOPES else syntax.enclosing(symbol.node, *SCOPES)
        if scope is None:
            return
        for node in self._file.mentions(symbol.name, scope):
            if node != symbol.node and node.type in syntax.NAMES and symbol in self._names.resolve(node).symbols:
                yield node

    def may_escape(self, symbol: Symbol) -> bool:
        """Whether a local may be changed out of sight: its address is taken, or a function takes it by reference."""
        return any(_has_address_taken(use) or self._is_passed_by_reference(use) for use in self.uses(symbol))

    def _is_passed_by_reference(self, argument: Node) -> bool:
        listed = argument.parent
        if listed is None or listed.type != "argument_list":
            return False
        function = field(listed.parent, "function")
        if function is None:
            return False
        place = listed.named_children.index(argument)
        overloads = (syntax.parameters(callee.declaration) for callee in self._names.resolve(function).symbols)
        return any(place < len(taken) and _is_mutable_reference(taken[place]) for taken in overloads)

    def assignments(self, symbol: Symbol) -> Iterator[Node]:
        """The assignments, increments and decrements of a local variable or a parameter, or of a part of one."""
        for use in self.uses(symbol):
            target = syntax.with_parentheses(use)
            while (owner := target.parent) and owner.type == "field_expression" and syntax.operator(owner) == ".":
                target = owner
            parent = target.parent
            if parent and (
                parent.type == "update_expression"
                or (parent.type == "assignment_expression" and field(parent, "left") == target)
            ):
                yield parent


def values_in(file: ParsedFile) -> Values:
    return file.memo(Values, lambda: Values(file))


def _signed_literal(text: str) -> int | None:
    literal = lexer.integer_literal(text.lstrip("+-"))
    if literal is None:
        return None
    return -literal[0] if text.startswith("-") else literal[0]


def _has_address_taken(use: Node) -> bool:
    parent = use.parent
    return parent is not None and parent.type == "pointer_expression" and syntax.operator(parent) == "&"


def _is_mutable_reference(parameter: Node) -> bool:
    kinds = [item.type for item in syntax.declarator_chain(field(parameter, "declarator"))]
    is_constant = "const" in syntax.specifiers(parameter) and "pointer_declarator" not in kinds
    return "reference_declarator" in kinds and not is_constant
