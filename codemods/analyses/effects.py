"""What evaluating an expression reads and changes, through the project's functions and macros.

It errs towards silence: a function whose body cannot be found changes nothing, unless tables/stateful.toml lists it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from dataclasses import field as data_field
from typing import NamedTuple

from portfix.api import CppFile, CppType, Kind, Macro, Node, Symbol, field, syntax

from ..tables import table

Place = tuple[Symbol | str, ...]
"""A variable, and then the steps from it: the names of members, `*` and `&`."""

_Binding = dict[Symbol | str, Place | None]
"""The caller's place for each variable of a callee's. None if it has no name."""

_MISREAD_ARGUMENT = "parameter_declaration"
_THIS = "this"
_NAMES = ("identifier", "qualified_identifier", "type_identifier")
_PLACES = (*_NAMES, "this", "field_expression", "subscript_expression", "pointer_expression")
_NOT_EVALUATED = ("lambda_expression", "sizeof_expression", "decltype", "template_argument_list", "type_descriptor")
_NOTHING_YET = ("nullptr", "NULL", "0", "-1", "false")
_DEEPEST_CALL = 6
_MOST_OVERLOADS = 4


@dataclass
class Effects:
    reads: set[Place] = data_field(default_factory=set)
    writes: set[Place] = data_field(default_factory=set)

    def add(self, other: Effects) -> None:
        self.reads |= other.reads
        self.writes |= other.writes

    def advance(self, place: Place | None) -> None:
        """Its new value depends on the old one."""
        if place:
            self.reads.add(place)
            self.writes.add(place)

    def changes_what_is_read_by(self, other: Effects) -> bool:
        return any(_overlap(written, read) for written in self.writes for read in other.reads)

    def interferes_with(self, other: Effects) -> bool:
        return self.changes_what_is_read_by(other) or other.changes_what_is_read_by(self)


def _overlap(written: Place, read: Place) -> bool:
    if written == read[: len(written)]:
        return True
    # Reading a pointer does not read what it points to.
    return read == written[: len(read)] and "*" not in written[len(read) :]


def _joined(place: Place | None, *steps: Symbol | str) -> Place | None:
    if place is None:
        return None
    if place[-1] == "&" and steps[:1] == ("*",):
        return (*place[:-1], *steps[1:])
    return (*place, *steps)


def _is_a_call(node: Node) -> bool:
    """The parser takes `Point point(next(), next());` for a function, so its arguments come as parameters."""
    declarator = field(node, "declarator") if node.type == _MISREAD_ARGUMENT else None
    return node.type == "call_expression" or (
        declarator is not None and declarator.type.endswith("function_declarator")
    )


def _function_of(call: Node) -> Node:
    return syntax.unparenthesized(field(call, "function") or field(call, "type") or call)


def _arguments_of(call: Node) -> list[Node]:
    return syntax.parameters(call) if call.type == _MISREAD_ARGUMENT else syntax.arguments(call)


def place_of(node: Node | None, file: CppFile) -> Place | None:
    """All elements of an array are one place."""
    if node is None:
        return None
    node = syntax.unparenthesized(node)
    if node.type == "this":
        return (_THIS,)
    if node.type in _NAMES:
        return _place_of_a_name(node, file)
    if node.type == _MISREAD_ARGUMENT and field(node, "declarator") is None:
        return place_of(field(node, "type"), file)
    if node.type not in (*_PLACES, "update_expression"):
        return None
    inner = place_of(field(node, "argument"), file)
    if node.type == "field_expression":
        member = syntax.spelling(field(node, "field") or node)
        return _joined(inner, "*", member) if syntax.operator(node) == "->" else _joined(inner, member)
    if node.type == "update_expression":
        return inner
    return _joined(inner, "&" if syntax.operator(node) == "&" else "*")


def _place_of_a_name(name: Node, file: CppFile) -> Place | None:
    symbols = file.resolve(name).symbols
    if not symbols:
        return (syntax.spelling(name),)
    symbol = symbols[0]
    if symbol.kind not in (Kind.VARIABLE, Kind.PARAMETER, Kind.MACRO_PARAMETER):
        return None
    if symbol.namespace is not None or symbol.kind is Kind.MACRO_PARAMETER:
        return (symbol.name,)
    if symbol.declaration.type == "field_declaration" and not _is_static(symbol):
        return (_THIS, "*", symbol.name)
    if symbol.kind is Kind.VARIABLE and is_reference(symbol.declarator) and symbol.initial_value:
        is_initialized_earlier = symbol.file is not file or symbol.initial_value.end_byte <= name.start_byte
        if is_initialized_earlier:
            return place_of(symbol.initial_value, file.home_of(symbol))
    return (symbol,)


def is_reference(declarator: Node | None) -> bool:
    return any(part.type.endswith("reference_declarator") for part in syntax.declarator_chain(declarator))


def _is_static(symbol: Symbol) -> bool:
    return bool(syntax.specifiers(symbol.declaration) & {"static", "thread_local"})


def _type_of(node: Node | None, file: CppFile) -> CppType | None:
    """Also of a variable that the parser has taken for a type."""
    if node is not None and node.type == _MISREAD_ARGUMENT:
        node = field(node, "type")
    if node is None or node.type != "type_identifier":
        return file.type_of(node)
    symbols = file.resolve(node).symbols
    return file.home_of(symbols[0]).type_of(symbols[0].node) if symbols else None


def _has_a_type_of(kind: str, node: Node | None, file: CppFile) -> bool:
    found = _type_of(node, file)
    return found is not None and not found.is_pointer and bool(re.fullmatch(table("stateful")[kind], found.name))


def _is_a_stream(node: Node | None, file: CppFile) -> bool:
    is_standard_input = node is not None and syntax.spelling(node) in ("cin", "std::cin")
    return is_standard_input or _has_a_type_of("streams", node, file)


def callees(call: Node, file: CppFile) -> list[Symbol]:
    """The project's functions, methods or variables that a call may mean."""
    function = _function_of(call)
    if function.type != "field_expression":
        return list(file.resolve(function).symbols)
    owner = file.type_of(field(function, "argument"))
    method = syntax.qualified_name(field(function, "field"))
    if owner is None or owner.definition is None or method is None:
        return []
    return list(file.names.members(owner.definition, method.parts[-1]).symbols)


class _Target(NamedTuple):
    """What a call may run."""

    macros: tuple[Macro, ...]
    functions: list[tuple[CppFile, Node]]
    of_a_library: Effects

    @classmethod
    def of(cls, call: Node, file: CppFile) -> _Target:
        name = syntax.qualified_name(_function_of(call))
        is_own = any(symbol.kind is Kind.FUNCTION for symbol in callees(call, file))
        macros = file.macros_at(str(name), call) if name else ()
        return cls(macros, _functions_called(call, file), Effects() if is_own else _of_a_library(call, file))


def effects_of(code: Node, file: CppFile) -> Effects:
    """Of an expression or a statement."""
    return _Reader(notes_reads=True).of(code, file)


def changes_anything(code: Node, file: CppFile) -> bool:
    return bool(_Reader(notes_reads=False).of(code, file).writes)


class _Reader(NamedTuple):
    notes_reads: bool
    """Most names are only read, and finding what each means takes long."""
    depth: int = 0

    def of(self, code: Node, file: CppFile) -> Effects:
        effects = Effects()
        waiting = [code]
        while waiting:
            waiting += self._visit(waiting.pop(), file, effects)
        return effects

    def _visit(self, node: Node, file: CppFile, effects: Effects) -> list[Node]:
        """Adds what the node itself does, and gives those of its parts that are evaluated too."""
        if node.type in _NOT_EVALUATED or (node.type == "declaration" and "static" in syntax.specifiers(node)):
            return []
        if node.type in _PLACES:
            return self._visit_a_place(node, file, effects)
        if _is_a_call(node):
            effects.add(self._of_a_call(node, file))
            return [*_arguments_of(node), *_object_of(node)]
        if node.type == "if_statement" and self._initializes_once(node, file):
            return [part for part in (field(node, "condition"), field(node, "alternative")) if part]
        if node.type == "assignment_expression":
            return _visit_an_assignment(node, file, effects)
        if node.type == "update_expression":
            effects.advance(place_of(node, file))
        elif syntax.operator(node) == ">>" and _is_a_stream(field(node, "left"), file):
            effects.advance(place_of(field(node, "left"), file))
        return node.named_children

    def _visit_a_place(self, node: Node, file: CppFile, effects: Effects) -> list[Node]:
        for home, body in file.expansions(node):
            if body:
                effects.add(self._of_a_body(body, home))
        place = place_of(node, file) if self.notes_reads else None
        if place and place[-1] != "&":
            effects.reads.add(place)
        return _operands_of_a_place(node)

    def _initializes_once(self, branch: Node, file: CppFile) -> bool:
        """As in `if (!table) table = load();`. Whichever call comes first, both get the same."""
        condition = field(field(branch, "condition"), "value")
        body = field(branch, "consequence")
        if condition is None or body is None:
            return False
        tested = place_of(_tested_for_nothing(syntax.unparenthesized(condition)), file)
        return tested is not None and tested in self.of(body, file).writes

    def _of_a_call(self, call: Node, file: CppFile) -> Effects:
        target = file.memo((_Target, call), lambda: _Target.of(call, file))
        effects = Effects()
        effects.add(target.of_a_library)
        for macro in target.macros:
            effects.add(self._of_a_macro(macro, call, file))
        for home, function in target.functions:
            effects.add(self._of_a_function(function, home, call, file))
        return effects

    def _of_a_macro(self, macro: Macro, call: Node, file: CppFile) -> Effects:
        home, body = file.body_of(macro)
        if body is None:
            return Effects()
        given = zip(macro.parameters or (), _arguments_of(call), strict=False)
        bound: _Binding = {parameter: place_of(argument, file) for parameter, argument in given}
        return _as_seen_by_the_caller(self._of_a_body(body, home), bound)

    def _of_a_function(self, function: Node, home: CppFile, call: Node, file: CppFile) -> Effects:
        body = field(function, "body")
        inside = self._of_a_body(body, home) if body else Effects()
        if not inside.reads and not inside.writes:
            return inside
        outside = Effects(
            {place for place in inside.reads if _outlives(place, function)},
            {place for place in inside.writes if _outlives(place, function)},
        )
        return _as_seen_by_the_caller(outside, _bound_by(call, function, inside, file))

    def _of_a_body(self, body: Node, home: CppFile) -> Effects:
        if self.depth == _DEEPEST_CALL:
            return Effects()
        deeper = _Reader(self.notes_reads, self.depth + 1)
        return home.memo((_Reader, deeper, body), lambda: deeper.of(body, home))


def _visit_an_assignment(node: Node, file: CppFile, effects: Effects) -> list[Node]:
    target, value = field(node, "left"), field(node, "right")
    if target is None or value is None:
        return []
    place = place_of(target, file)
    if place:
        effects.writes.add(place)
    return [value, *_operands_of_a_place(target)] if syntax.operator(node) == "=" else [value, target]


def _operands_of_a_place(node: Node) -> list[Node]:
    """What is evaluated to find it: subscripts, and whatever is no plain variable at its start."""
    operands = []
    inner: Node | None = node
    while inner and inner.type in _PLACES:
        operands += inner.children_by_field_name("indices")
        inner = field(inner, "argument")
    return [*operands, inner] if inner else operands


def _object_of(call: Node) -> list[Node]:
    """What is evaluated to find the function."""
    function = _function_of(call)
    return _operands_of_a_place(function) if function.type != "template_function" else []


def _tested_for_nothing(condition: Node) -> Node | None:
    if syntax.operator(condition) == "!":
        return field(condition, "argument")
    right = field(condition, "right")
    if syntax.operator(condition) in ("==", "<") and right and syntax.spelling(right) in _NOTHING_YET:
        return field(condition, "left")
    return None


def _functions_called(call: Node, file: CppFile) -> list[tuple[CppFile, Node]]:
    symbols = callees(call, file)[:_MOST_OVERLOADS]
    definitions = (definition for symbol in symbols for definition in _definitions(symbol, file))
    return [(home, node) for home, node in definitions if len(syntax.parameters(node)) >= len(_arguments_of(call))]


def _definitions(symbol: Symbol, file: CppFile) -> Iterator[tuple[CppFile, Node]]:
    home = file.home_of(symbol)
    if symbol.declaration.type == "function_definition":
        yield home, symbol.declaration
    elif symbol.kind is Kind.FUNCTION:
        yield from home.memo((_defined_elsewhere, symbol), lambda: list(_defined_elsewhere(symbol, home)))
    elif symbol.value and symbol.value.type == "lambda_expression":
        yield home, symbol.value
    elif symbol.kind in (Kind.VARIABLE, Kind.PARAMETER):
        kind = home.type_of(symbol.node)
        methods = file.names.members(kind.definition, "operator()").symbols if kind and kind.definition else ()
        for method in methods:
            yield from _definitions(method, file)


def _defined_elsewhere(declared: Symbol, file: CppFile) -> Iterator[tuple[CppFile, Node]]:
    """In the file that declares it, or in one that includes that."""
    owner = field(syntax.enclosing(declared.declaration, "struct_specifier", "class_specifier"), "name")
    for home in file.files_defining(declared.name):
        if owner and not home.source.holds(syntax.spelling(owner).encode()):
            continue
        if home.path != file.path and not home.includes(file):
            continue
        for function, name in _definitions_in(home, declared.name):
            if not owner or name.parts[-2:-1] == (syntax.spelling(owner),):
                yield home, function


def _definitions_in(file: CppFile, word: str) -> Iterator[tuple[Node, syntax.QualifiedName]]:
    for mention in file.mentions(word):
        function = syntax.enclosing(mention, "function_definition")
        name = syntax.function_name(function) if function else None
        if function and name and name.last.end_byte == mention.end_byte:
            yield function, name


def _of_a_library(call: Node, file: CppFile) -> Effects:
    function, arguments = _function_of(call), _arguments_of(call)
    facts, effects = table("stateful"), Effects()
    if function.type == "field_expression":
        return _of_a_method_of_a_library(function, file)
    name = str(syntax.qualified_name(_function_of(call))).removeprefix("std::")
    if name in facts["own-state"]:
        effects.advance((f"state of {facts['own-state'][name]}",))
    elif facts["through-a-pointer"].get(name, len(arguments)) < len(arguments):
        effects.advance(_joined(place_of(arguments[facts["through-a-pointer"][name]], file), "*"))
    elif _is_a_generator(function, file):
        effects.advance(place_of(function, file))
    elif len(arguments) == 1 and _draws_from(function, arguments[0], file):
        effects.advance(place_of(arguments[0], file))
    return effects


def _is_a_generator(function: Node | None, file: CppFile) -> bool:
    """An engine, or what `std::bind` has made of one."""
    symbols = file.resolve(function).symbols if function else ()
    value = symbols[0].initial_value if symbols else None
    if value and str(syntax.callee_name(value)) in ("bind", "std::bind"):
        return any(_has_a_type_of("engines", bound, file.home_of(symbols[0])) for bound in syntax.arguments(value))
    return _has_a_type_of("engines", function, file)


def _draws_from(function: Node | None, argument: Node, file: CppFile) -> bool:
    return _has_a_type_of("distributions", function, file) or _has_a_type_of("engines", argument, file)


def _of_a_method_of_a_library(access: Node, file: CppFile) -> Effects:
    effects = Effects()
    place = place_of(access, file)
    if place is None:
        return effects
    *owner, method = place
    facts = table("stateful")
    takes_from_a_stream = method in facts["methods-of-streams"] and _is_a_stream(field(access, "argument"), file)
    if method in facts["methods"] or takes_from_a_stream:
        effects.advance(tuple(owner))
    else:
        effects.reads.add(tuple(owner))
    return effects


def _outlives(place: Place, function: Node) -> bool:
    """Whether the caller can see a place that a function uses."""
    root = place[0]
    if isinstance(root, str) or function not in syntax.ancestors(root.node):
        return True
    if root.kind is Kind.PARAMETER:
        return "*" in place or is_reference(root.declarator)
    return _is_static(root)


def _bound_by(call: Node, function: Node, inside: Effects, file: CppFile) -> _Binding:
    """For `this`, and for each parameter that the function uses."""
    bound: _Binding = {}
    callee = _function_of(call)
    name = syntax.function_name(function)
    if callee.type == "field_expression":
        owner = place_of(field(callee, "argument"), file)
        bound[_THIS] = owner if syntax.operator(callee) == "->" else _joined(owner, "&")
    elif name and name.parts[-1] == "operator()":
        bound[_THIS] = _joined(place_of(callee, file), "&")
    elif field(function, "type") is None and function.type == "function_definition":
        bound[_THIS] = None  # A constructor works on a new object.
    parameters = syntax.parameters(function)
    given = dict(zip(parameters, _arguments_of(call), strict=False))
    for root, *_ in inside.reads | inside.writes:
        if isinstance(root, Symbol) and root.declaration in parameters:
            bound[root] = place_of(given.get(root.declaration), file)
    return bound


def _as_seen_by_the_caller(effects: Effects, bound: _Binding) -> Effects:
    def translated(places: set[Place]) -> set[Place]:
        found = (_joined(bound.get(root, (root,)), *steps) for root, *steps in places)
        return {place for place in found if place}

    return Effects(translated(effects.reads), translated(effects.writes))
