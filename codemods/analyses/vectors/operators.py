"""A project's operators on vector types, and whether they do what HIP's own do."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import CppFile, Node, field, syntax
from portfix.languages.cpp.parsing.qualifiers import UNKNOWN_MACRO
from portfix.languages.cpp.semantics.cpptype import CppType

from .values import COMPONENTS, size_of

ARITHMETIC = ("+", "-", "*", "/")
SYMBOLS = (*ARITHMETIC, "+=", "-=", "*=", "/=")
# HIP's others are templates, which lose to the project's functions.
CLASHING = ("*", "/", "+=", "-=", "*=", "/=")
Value = list[str]
"""A formula for each component. A scalar has one."""


class Operator(NamedTuple):
    node: Node
    """A definition, or a declaration."""
    symbol: str
    types: tuple[CppType, ...]
    is_one_sided: bool
    """For the host alone or the device alone. Clang then prefers it to HIP's, which is for both."""

    @property
    def vector(self) -> CppType:
        return next(item for item in self.types if size_of(item))

    @property
    def clashes(self) -> bool:
        right = syntax.parameters(self.node)[1]
        binds_better = _is_reference(right) and "const" not in syntax.specifiers(right)
        return self.symbol in CLASHING and self.types[0] == self.types[1] and not binds_better and not self.is_one_sided

    def is_like(self, other: Operator) -> bool:
        return (self.symbol, self.types) == (other.symbol, other.types)


def operators_of(file: CppFile) -> list[Operator]:
    """The binary operators whose operands are one vector type, or that and its element type."""
    return file.memo(operators_of, lambda: list(_find(file)))


def _find(file: CppFile) -> Iterator[Operator]:
    for word in file.words("operator"):
        following = file.outline.tokens_from(word.end_byte)
        symbol = next((token.text for token in following), "")
        name = file.trees.node_at(word) if symbol in SYMBOLS and not file.macro_around(word) else None
        node = syntax.enclosing(name, "function_definition", "declaration") if name else None
        declared = syntax.function_name(node) if node else None
        if node is None or declared is None or declared.last != name:
            continue
        if node.parent and node.parent.type in ("template_declaration", "friend_declaration"):
            continue
        types = tuple(item for item in file.types.parameters(node) if item)
        vector = next((item for item in types if size_of(item)), None)
        is_binary = len(types) == len(syntax.parameters(node)) == 2
        if is_binary and vector and vector.vector and set(types) <= {vector, vector.vector[0]}:
            words = file.specifiers(node)
            is_for_both = words >= {"__host__", "__device__"} or words & {"constexpr", UNKNOWN_MACRO}
            yield Operator(node, symbol, types, is_one_sided=not is_for_both)


def _is_reference(parameter: Node) -> bool:
    return any("reference" in item.type for item in syntax.declarator_chain(field(parameter, "declarator")))


def is_element_wise(operator: Operator, file: CppFile, callers: tuple[Operator, ...] = ()) -> bool:
    """A declaration is judged by the definitions in its file."""
    alike = (item for item in operators_of(file) if item.is_like(operator) and field(item.node, "body"))
    definitions = [operator] if field(operator.node, "body") else list(alike)
    try:
        return bool(definitions) and all(_Run(item, file, callers).is_element_wise() for item in definitions)
    except _OpaqueError:
        return False


class _OpaqueError(Exception):
    """The body does something other than arithmetic on components."""


class _Run:
    """Runs a body on formulas instead of numbers."""

    def __init__(self, operator: Operator, file: CppFile, callers: tuple[Operator, ...]) -> None:
        self._operator = operator
        self._file = file
        self._callers = (*callers, operator)
        self._variables: dict[str, Value] = {}

    def is_element_wise(self) -> bool:
        node, symbol = self._operator.node, self._operator.symbol
        parameters, body = syntax.parameters(node), field(node, "body")
        names = [_declared_name(field(item, "declarator")) for item in parameters]
        for name, found in zip(names, self._operator.types, strict=True):
            self._variables[name] = [f"{name}.{part}" for part in COMPONENTS[: size_of(found)]] or [name]
        expected = {name: list(self._variables[name]) for name in names}
        wanted = self._combine(symbol[0], *(expected[name] for name in names))
        result = self._run(body.named_children if body else [])
        returned = self._file.types.named(field(node, "type"))
        if symbol not in ARITHMETIC:
            expected[names[0]] = wanted
            if not _is_reference(parameters[0]):
                return False
        is_right = (result == wanted and returned == self._operator.vector) or (not result and symbol not in ARITHMETIC)
        shared = (name for name, item in zip(names, parameters, strict=True) if _is_reference(item))
        return is_right and all(self._variables[name] == expected[name] for name in shared)

    def _run(self, statements: list[Node]) -> Value | None:
        for statement in statements:
            if statement.type == "return_statement":
                return self._value(syntax.first_child(statement))
            if statement.type == "declaration":
                self._declare(statement)
            elif statement.type != "expression_statement":
                raise _OpaqueError
            elif statement.named_child_count:
                self._value(syntax.first_child(statement))
        return None

    def _declare(self, declaration: Node) -> None:
        for declarator in declaration.children_by_field_name("declarator"):
            chain = syntax.declarator_chain(declarator)
            found, value = self._file.type_of(chain[-1]), field(declarator, "value")
            element = self._operator.vector.vector
            if found not in (self._operator.vector, element and element[0]) or len(chain) > 2:
                raise _OpaqueError
            self._variables[_declared_name(declarator)] = self._value(value) if value else ["?"] * (size_of(found) or 1)

    def _value(self, node: Node | None) -> Value:
        if node is None or self._file.expansions(node):
            raise _OpaqueError
        node = syntax.unparenthesized(node)
        kind, symbol = node.type, syntax.operator(node)
        if kind in ("identifier", "field_expression"):
            variable, part = self._place(node)
            return variable[part]
        if kind == "binary_expression" and symbol in ARITHMETIC:
            return self._apply(symbol, node)
        if kind == "assignment_expression" and symbol in ("=", *SYMBOLS):
            variable, part = self._place(field(node, "left"))
            variable[part] = self._value(field(node, "right")) if symbol == "=" else self._apply(symbol, node)
            return variable[part]
        if kind == "comma_expression":
            return [self._value(side) for side in node.named_children][-1]
        if kind == "initializer_list":
            return [part for item in node.named_children for part in self._value(item)]
        if kind == "compound_literal_expression" and self._file.type_of(node) == self._operator.vector:
            return self._value(field(node, "value"))
        if str(syntax.callee_name(node)).removeprefix("make_") == self._operator.vector.name:
            return [part for item in syntax.arguments(node) for part in self._value(item)]
        raise _OpaqueError

    def _place(self, node: Node | None) -> tuple[Value, slice]:
        member = field(node, "field")
        owner = field(node, "argument") if member else node
        variable = self._variables.get(syntax.spelling(owner)) if owner else None
        if variable is None or (member and syntax.spelling(member) not in tuple(COMPONENTS)):
            raise _OpaqueError
        at = COMPONENTS.index(syntax.spelling(member)) if member else None
        return variable, slice(None) if at is None else slice(at, at + 1)

    def _apply(self, symbol: str, node: Node) -> Value:
        left, right = self._value(field(node, "left")), self._value(field(node, "right"))
        if max(len(left), len(right)) > 1:
            # Another of the project's operators is called, and has to be element-wise too.
            shape = (len(left), len(right))
            called = [
                item
                for item in operators_of(self._file)
                if (item.symbol, item.vector) == (symbol, self._operator.vector)
                and tuple(size_of(found) or 1 for found in item.types) == shape
            ]
            if not called or any(
                item in self._callers or not is_element_wise(item, self._file, self._callers) for item in called
            ):
                raise _OpaqueError
        return self._combine(symbol[0], left, right)

    @staticmethod
    def _combine(symbol: str, left: Value, right: Value) -> Value:
        size = max(len(left), len(right))
        pairs = zip(*(side * size if len(side) == 1 else side for side in (left, right)), strict=False)
        return [f"({symbol.join(sorted(pair) if symbol in '+*' else pair)})" for pair in pairs]


def _declared_name(declarator: Node | None) -> str:
    if declarator is None:
        raise _OpaqueError
    return syntax.spelling(syntax.declarator_chain(declarator)[-1])
