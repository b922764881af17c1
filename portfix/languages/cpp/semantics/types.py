"""The type of a declaration or an expression. None means unknown, and is never a guess."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from tree_sitter import Node

from portfix.languages.cpp import arithmetic, lexer, syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.preprocessing.outline import Macro
from portfix.languages.cpp.semantics.cpptype import ARRAY, POINTER, CppType, by_member, canonical_name, common_type
from portfix.languages.cpp.semantics.names import Meaning, names_in
from portfix.languages.cpp.semantics.symbols import CLASSES, Kind, Symbol
from portfix.languages.cpp.syntax import field
from portfix.languages.cpp.tables import table

TYPE_KINDS = frozenset({Kind.CLASS, Kind.ENUM, Kind.TYPE_ALIAS, Kind.TEMPLATE_TYPE})
_PAIRS = {"__half2": "__half", "__nv_bfloat162": "__nv_bfloat16", "dim3": "unsigned int"}
_FLOATING_SUFFIXES = {"f": "float", "l": "long double"}
_FIXED = {"true": "bool", "false": "bool", "char_literal": "char", "sizeof_expression": "unsigned long"}


class Types:
    def __init__(self, file: ParsedFile) -> None:
        self._file = file
        self._names = names_in(file)
        self._known: dict[Node | Symbol, CppType | None] = {}

    def of(self, expression: Node | None) -> CppType | None:
        if expression is None:
            return None
        node = syntax.unparenthesized(expression)
        if node not in self._known:
            self._known[node] = None  # Ends the recursion in `auto x = x;`.
            self._known[node] = None if node.has_error else self._of(node)
        return self._known[node]

    def declared(self, symbol: Symbol) -> CppType | None:
        """The type of a variable, the result of a function, or what a type's name stands for."""
        if symbol.file is not self._file:
            return types_in(symbol.file).declared(symbol)
        if symbol not in self._known:
            self._known[symbol] = None
            self._known[symbol] = self._declared(symbol)
        return self._known[symbol]

    def parameters(self, function: Node) -> list[CppType | None]:
        """The types that a function's declaration or definition takes."""
        return [
            with_declarator(self.named(field(item, "type")), item, field(item, "declarator"))
            for item in syntax.parameters(function)
        ]

    def taken_by(self, function: Symbol) -> list[CppType | None]:
        """The types of the parameters of a function in any file."""
        return types_in(function.file).parameters(function.declaration)

    def named(self, node: Node | None) -> CppType | None:
        """The type that a type specifier or a type descriptor names."""
        if node is None:
            return None
        if node.type == "type_descriptor":
            return with_declarator(self.named(field(node, "type")), node, field(node, "declarator"))
        if node.type in ("primitive_type", "sized_type_specifier"):
            return CppType(canonical_name(syntax.spelling(node).split()))
        if node.type == "decltype":
            return self.of(syntax.first_child(node))
        if node.type in CLASSES:
            name = field(node, "name")
            unnamed = Symbol("", Kind.CLASS, self._file, node, node)
            return self.named(name) if name else CppType(f"<class at {node.start_byte}>", definition=unnamed)
        return self._named_by_identifier(node)

    def vector_named(self, node: Node) -> CppType | None:
        """As `named`, for a vector type. Most names are told from one without a look into their headers."""
        name = syntax.qualified_name(node)
        word = name.parts[-1] if name else ""
        is_known = not name or CppType(canonical_name([word])).vector or word == "HIP_vector_type"
        if not is_known and not self._file.project.graph.index(self._file.path).may_be_an_alias(word):
            return None
        found = self.named(node)
        return found if found and found.vector else None

    def _named_by_identifier(self, node: Node) -> CppType | None:
        name = syntax.qualified_name(node)
        if name is None:
            return None
        macros = self._file.macros_at(str(name), node) if len(name.parts) == 1 else ()
        if macros:
            return agreed(self._of_type_macro(macro, node, frozenset()) for macro in macros)
        meaning = self._names.resolve(node)
        found = self._meant(meaning, str(name))
        listed = name.template_arguments.named_children if name.template_arguments else []
        if found is None or not listed:
            return found
        if meaning.symbols and meaning.symbols[0].kind is Kind.TYPE_ALIAS:
            return None
        return self._with_arguments(found, listed)

    def _meant(self, meaning: Meaning, written: str) -> CppType | None:
        if meaning.symbols:
            return self.of_symbols(meaning.symbols, TYPE_KINDS)
        if not meaning.external:
            return None
        # With `using namespace`, the name as written says most.
        return CppType(canonical_name([written if written in meaning.external else min(meaning.external)]))

    def _with_arguments(self, template: CppType, listed: list[Node]) -> CppType:
        element = self.named(listed[0])
        if template.is_a("HIP_vector_type") and not template.definition and len(listed) == 2:
            size = self._file.preprocessed().macros.evaluate(self._file.tokens(listed[1])).exact
            for prefix, name in table("builtins")["vector-elements"].items():
                if size and element == CppType(name):
                    return CppType(f"{prefix}{size}")
        return replace(template, arguments=tuple(map(syntax.spelling, listed)), element=element)

    def _of_type_macro(self, macro: Macro, at: Node, seen: frozenset[Macro]) -> CppType | None:
        """That of a macro which is a built-in type's words, or one name."""
        words = [token.text for token in macro.body_tokens]
        words = words[1:] if words[:1] == ["::"] else words
        if macro in seen or macro.parameters is not None or not words or not all(map(str.isidentifier, words)):
            return None
        found = CppType(canonical_name(words))
        if len(words) > 1:
            return found if found.is_arithmetic else None
        if macros := self._file.macros_at(words[0], at):
            return agreed(self._of_type_macro(item, at, seen | {macro}) for item in macros)
        symbols = self._names.lookup(words, at).symbols
        return self.of_symbols(symbols, TYPE_KINDS) if symbols else found

    def _declared(self, symbol: Symbol) -> CppType | None:
        if symbol.kind in (Kind.CLASS, Kind.ENUM):
            return CppType("::".join((*(symbol.namespace or ()), symbol.name)), definition=symbol)
        if symbol.kind is Kind.TEMPLATE_TYPE:
            return CppType(symbol.name, is_dependent=True)
        if symbol.declaration.type == "alias_declaration":
            return self.named(symbol.value)
        specifier = field(symbol.declaration, "type")
        if specifier is None or symbol.declarator is None:
            return None
        if specifier.type != "placeholder_type_specifier":
            return with_declarator(self.named(specifier), symbol.declaration, symbol.declarator)
        if symbol.kind is not Kind.VARIABLE:
            return None
        if symbol.declaration.type == "for_range_loop":
            return element_of(self.of(field(symbol.declaration, "right")))
        return with_declarator(self.of(symbol.initial_value), symbol.declaration, None)

    def _of(self, node: Node) -> CppType | None:
        kind = node.type
        if kind == "number_literal":
            return _literal(syntax.spelling(node).lstrip("+-"))
        if kind in _FIXED:
            return CppType(_FIXED[kind])
        if kind == "this":
            return self._of_this(node)
        if kind in syntax.NAMES:
            return self._of_name(node)
        if cast := syntax.cast_parts(node):
            return self.named(cast[0])
        if kind == "call_expression":
            return self._of_call(node)
        if kind == "compound_literal_expression":
            return self.named(field(node, "type"))
        if kind == "field_expression":
            return self._of_member(node)
        if kind == "binary_expression":
            return self._of_binary(node)
        if kind == "conditional_expression":
            return self._of_conditional(node)
        if kind == "assignment_expression":
            return self.of(field(node, "left"))
        if kind == "comma_expression":
            return self.of(field(node, "right"))
        return self._of_unary(node, self.of(field(node, "argument")))

    def _of_conditional(self, node: Node) -> CppType | None:
        first, second = self.of(field(node, "consequence")), self.of(field(node, "alternative"))
        if first is None or second is None:
            return None
        return first if first == second else common_type(first, second)

    @staticmethod
    def _of_unary(node: Node, operand: CppType | None) -> CppType | None:
        if operand is None or node.type == "update_expression":
            return operand
        if node.type == "subscript_expression":
            return element_of(operand)
        if node.type == "pointer_expression":
            return operand.pointee if syntax.operator(node) == "*" else operand.wrapped(POINTER)
        if node.type == "unary_expression" and operand.is_arithmetic:
            return CppType("bool") if syntax.operator(node) in ("!", "not") else operand.promoted
        return operand if syntax.operator(node) == "-" and _is_packed(operand) else None

    def _of_this(self, node: Node) -> CppType | None:
        if owner := syntax.enclosing(node, *CLASSES):
            found = self.named(owner)
        else:
            function = syntax.enclosing(node, "function_definition")
            method = syntax.function_name(function) if function else None
            scope = method.parts[:-1] if method else ()
            found = self.of_symbols(self._names.lookup(scope, node).symbols, (Kind.CLASS,)) if scope else None
        return found and found.wrapped(POINTER)

    def _of_name(self, node: Node) -> CppType | None:
        if expansions := self._file.expansions(node):
            return agreed(types_in(file).of(body) for file, body in expansions)
        meaning = self._names.resolve(node)
        if meaning.symbols:
            return self.of_symbols(meaning.symbols, (Kind.VARIABLE, Kind.PARAMETER, Kind.TEMPLATE_VALUE))
        for name in map(self._file.settings.helper_prefix.usual, meaning.external):
            if builtin := by_member("variables").get(name):
                return CppType(builtin)
        return None

    def of_symbols(self, symbols: Iterable[Symbol], kinds: Container[Kind]) -> CppType | None:
        return agreed(self.declared(symbol) if symbol.kind in kinds else None for symbol in symbols)

    def _of_member(self, node: Node, kinds: tuple[Kind, ...] = (Kind.VARIABLE,)) -> CppType | None:
        owner, member = self.of(field(node, "argument")), syntax.qualified_name(field(node, "field"))
        owner = owner.pointee if owner and syntax.operator(node) == "->" else owner
        if owner is None or member is None or owner.is_pointer:
            return None
        if owner.definition:
            found = self.of_symbols(self._names.members(owner.definition, str(member)).symbols, kinds)
            # Out here, the class's `T` is some other type than it is inside.
            return None if found and found.is_dependent else found
        if str(member) not in ("x", "y", "z", "w"):
            return None
        if owner.name in _PAIRS:
            return CppType(_PAIRS[owner.name])
        return owner.vector[0] if owner.vector else None

    def _of_call(self, node: Node) -> CppType | None:
        function = field(node, "function")
        if function and function.type == "field_expression":
            return self._of_member(function, (Kind.FUNCTION,))
        name = syntax.callee_name(node)
        if function is None or name is None:
            return None
        if macros := self._file.macros_at(name.parts[-1], node):
            return agreed(map(self._of_macro_call, macros))
        symbols = self._names.resolve(syntax.unparenthesized(function)).symbols
        if symbols and symbols[0].kind in TYPE_KINDS:
            return self.named(function)
        builtin = by_member("functions").get(self._file.settings.helper_prefix.usual(str(name)))
        if symbols and builtin != "same":
            result = self.of_symbols(symbols, (Kind.FUNCTION,))
            return None if result and result.is_dependent else result
        if builtin:
            return self._of_builtin_call(node, name, builtin)
        return _constructed_by(str(name))

    def _of_macro_call(self, macro: Macro) -> CppType | None:
        """A parameter's type is unknown in there, so this finds what a cast in the body shows."""
        if not macro.parameters:
            return None
        file, body = self._file.body_of(macro)
        return types_in(file).of(body)

    def _of_builtin_call(self, call: Node, name: syntax.QualifiedName, result: str) -> CppType | None:
        """`result` is the name of a type, or says how the type follows from those of the operands."""
        operands = syntax.arguments(call)
        if result == "same" and name.template_arguments:
            return self.named(syntax.first_child(name.template_arguments))
        if result == "same":
            return agreed(map(self.of, operands))
        if result == "pointee":
            pointer = self.of(operands[0]) if operands else None
            return pointer.pointee if pointer else None
        return CppType(result)

    def _of_binary(self, node: Node) -> CppType | None:
        left, right, symbol = self.of(field(node, "left")), self.of(field(node, "right")), syntax.operator(node)
        if left and symbol == "+" and left.pointee:
            return left.pointee.wrapped(POINTER)
        if left is None or right is None:
            return None
        return _result_of(symbol, left, right)


def types_in(file: ParsedFile) -> Types:
    return file.memo(Types, lambda: Types(file))


def _result_of(symbol: str, left: CppType, right: CppType) -> CppType | None:
    if symbol in (*arithmetic.COMPARISONS, "&&", "||"):
        return CppType("bool") if all(side.is_arithmetic or side.is_pointer for side in (left, right)) else None
    if left.is_pointer and right.is_pointer:
        return CppType("long")
    if left.is_pointer:
        return left if right.is_integer else None
    if symbol in ("<<", ">>"):
        return left.promoted if left.is_integer else None
    return left if left == right and _is_packed(left) else common_type(left, right)


def _constructed_by(function: str) -> CppType | None:
    """The type of `float4(...)`, `make_float4(...)` or `uint32_t(...)`."""
    found = CppType(canonical_name([function.removeprefix("make_")]))
    return found if found.is_arithmetic or _is_packed(found) else None


def _is_packed(found: CppType) -> bool:
    return found.vector is not None or found.is_a("__half", "__half2", "__nv_bfloat16", "__nv_bfloat162")


def element_of(container: CppType | None) -> CppType | None:
    if container and container.is_a("std::array", "std::vector"):
        return container.element
    return container and container.pointee


def agreed(candidates: Iterable[CppType | None]) -> CppType | None:
    listed = list(candidates)
    return listed[0] if listed and all(item == listed[0] for item in listed) else None


def with_declarator(base: CppType | None, declaration: Node, declarator: Node | None) -> CppType | None:
    if base is None:
        return None
    kinds = [node.type.removeprefix("abstract_") for node in syntax.declarator_chain(declarator)]
    if "function_declarator" in kinds and "parenthesized_declarator" in kinds:
        return None
    layers = [
        POINTER if kind == "pointer_declarator" else ARRAY for kind in kinds if kind.startswith(("pointer_", "array_"))
    ]
    return replace(base.wrapped(*layers), is_volatile=base.is_volatile or "volatile" in syntax.specifiers(declaration))


def _literal(text: str) -> CppType | None:
    integer = lexer.integer_literal(text)
    if integer is None:
        name = "double" if text[-1] in "0123456789." else _FLOATING_SUFFIXES.get(text[-1].lower())
        return CppType(name) if name else None
    value, suffix = integer
    for candidate in _integer_candidates(suffix, is_decimal=not text.startswith("0")):
        bits = candidate.bits or 0
        if value < 2 ** (bits if candidate.is_unsigned else bits - 1):
            return candidate
    return None


def _integer_candidates(suffix: str, is_decimal: bool) -> Iterator[CppType]:
    """The types that an integer literal may have. It takes the first that holds its value."""
    shortest = min(suffix.count("l") + suffix.count("z"), 2)
    for size in ("int", "long", "long long")[shortest:]:
        if "u" not in suffix:
            yield CppType(size)
        if "u" in suffix or not is_decimal:
            yield CppType(f"unsigned {size}")
