"""A project's operators on vector types, and whether they do what HIP's own do."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import CppFile, CppType, Node, Token, field, syntax
from portfix.languages.cpp.parsing.qualifiers import UNKNOWN_MACRO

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
    def sizes(self) -> list[int]:
        """The number of components of each operand."""
        return [size_of(item) or 1 for item in self.types]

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
        following = next(file.outline.tokens_from(word.end_byte), None)
        if following is None or following.text not in SYMBOLS or file.macro_around(word):
            continue
        function = _plain_function_named(word, file)
        if function is None:
            continue
        types = tuple(item for item in file.types.parameters(function) if item)
        is_binary = len(types) == len(syntax.parameters(function)) == 2
        if is_binary and _are_of_one_vector(types):
            yield Operator(function, following.text, types, _is_one_sided(function, file))


def _plain_function_named(word: Token, file: CppFile) -> Node | None:
    """None for a template or a friend."""
    name = file.trees.node_at(word)
    function = syntax.enclosing(name, "function_definition", "declaration") if name else None
    if function is None:
        return None
    declared = syntax.function_name(function)
    if declared is None or declared.last != name:
        return None
    if function.parent and function.parent.type in ("template_declaration", "friend_declaration"):
        return None
    return function


def _are_of_one_vector(types: tuple[CppType, ...]) -> bool:
    """Whether one is a vector, and the others are that or its element."""
    for found in types:
        if found.vector and size_of(found):
            return set(types) <= {found, found.vector[0]}
    return False


def _is_one_sided(function: Node, file: CppFile) -> bool:
    words = file.specifiers(function)
    is_for_both = words >= {"__host__", "__device__"} or words & {"constexpr", UNKNOWN_MACRO}
    return not is_for_both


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
        expected = dict(zip(names, map(_operand, names, self._operator.types), strict=True))
        self._variables = {name: list(value) for name, value in expected.items()}
        wanted = self._combine(symbol[0], expected[names[0]], expected[names[1]])
        result = self._run(body.named_children if body else [])
        if symbol not in ARITHMETIC:  # It assigns to its left operand.
            if not _is_reference(parameters[0]):
                return False
            expected[names[0]] = wanted
        shared = (name for name, item in zip(names, parameters, strict=True) if _is_reference(item))
        are_operands_right = all(self._variables[name] == expected[name] for name in shared)
        return are_operands_right and self._is_right_result(result, wanted)

    def _is_right_result(self, result: Value | None, wanted: Value) -> bool:
        if not result and self._operator.symbol not in ARITHMETIC:
            return True  # An assignment need not return anything.
        returned = self._file.types.named(field(self._operator.node, "type"))
        return result == wanted and returned == self._operator.vector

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
            return self._assign(symbol, node)
        if kind == "comma_expression":
            values = [self._value(side) for side in node.named_children]
            return values[-1]
        return self._construct(node)

    def _assign(self, symbol: str, node: Node) -> Value:
        variable, part = self._place(field(node, "left"))
        variable[part] = self._value(field(node, "right")) if symbol == "=" else self._apply(symbol, node)
        return variable[part]

    def _construct(self, node: Node) -> Value:
        vector = self._operator.vector
        if node.type == "compound_literal_expression" and self._file.type_of(node) == vector:
            return self._value(field(node, "value"))
        if node.type == "initializer_list":
            given = node.named_children
        elif str(syntax.callee_name(node)).removeprefix("make_") == vector.name:
            given = syntax.arguments(node)
        else:
            raise _OpaqueError
        return [part for item in given for part in self._value(item)]

    def _place(self, node: Node | None) -> tuple[Value, slice]:
        member = field(node, "field")
        owner = field(node, "argument") if member else node
        variable = self._variables.get(syntax.spelling(owner)) if owner else None
        if variable is None:
            raise _OpaqueError
        if member is None:
            return variable, slice(None)
        if syntax.spelling(member) not in tuple(COMPONENTS):
            raise _OpaqueError
        at = COMPONENTS.index(syntax.spelling(member))
        return variable, slice(at, at + 1)

    def _apply(self, symbol: str, node: Node) -> Value:
        left, right = self._value(field(node, "left")), self._value(field(node, "right"))
        if max(len(left), len(right)) > 1:
            self._check_callees(symbol, [len(left), len(right)])
        return self._combine(symbol[0], left, right)

    def _check_callees(self, symbol: str, sizes: list[int]) -> None:
        """Another of the project's operators is called, and has to be element-wise too."""
        wanted = (symbol, self._operator.vector, sizes)
        callees = [item for item in operators_of(self._file) if (item.symbol, item.vector, item.sizes) == wanted]
        if not callees:
            raise _OpaqueError
        for callee in callees:
            if callee in self._callers or not is_element_wise(callee, self._file, self._callers):
                raise _OpaqueError

    @staticmethod
    def _combine(symbol: str, left: Value, right: Value) -> Value:
        size = max(len(left), len(right))
        formulas = []
        for pair in zip(_broadcast(left, size), _broadcast(right, size), strict=False):
            operands = sorted(pair) if symbol in "+*" else pair  # Their order does not matter.
            formulas.append(f"({symbol.join(operands)})")
        return formulas


def _broadcast(value: Value, size: int) -> Value:
    return value * size if len(value) == 1 else value


def _operand(name: str, found: CppType) -> Value:
    if size := size_of(found):
        return [f"{name}.{part}" for part in COMPONENTS[:size]]
    return [name]


def _declared_name(declarator: Node | None) -> str:
    if declarator is None:
        raise _OpaqueError
    return syntax.spelling(syntax.declarator_chain(declarator)[-1])
