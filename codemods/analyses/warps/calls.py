"""Follows device code into the functions, methods, lambdas and macros that it calls, and back to its launches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from typing import NamedTuple

from portfix.api import CppFile, Kind, Node, Symbol, field, syntax
from portfix.languages.cpp.preprocessing.definitions import may_define_function, may_define_methods_of

FUNCTIONS_AND_LAMBDAS = "[(function_definition) (lambda_expression)] @function"
_DEEPEST = 8
_MOST_OVERLOADS = 4
_MOST_CALLERS = 12


class Place(NamedTuple):
    """A node, as one chain of calls gets to it."""

    node: Node
    frame: Frame

    @property
    def file(self) -> CppFile:
        return self.frame.file

    def at(self, node: Node) -> Place:
        return Place(node, self.frame)

    @property
    def symbol(self) -> Symbol | None:
        symbols = self.file.resolve(self.node).symbols
        return symbols[0] if len(symbols) == 1 else None

    def chain(self) -> list[Place]:
        """This place, and then each call on the device that leads to it."""
        return [self, *self.frame.callers]


@dataclass(frozen=True)
class Frame:
    """One run of a function, a lambda or a macro."""

    function: Node
    file: CppFile
    call: Place | None = None
    """The call or the launch, if it is known."""

    @property
    def body(self) -> Node:
        return field(self.function, "body") or self.function

    @cached_property
    def is_kernel(self) -> bool:
        return self.file.memo(("is kernel", self.function), lambda: "__global__" in self.file.specifiers(self.function))

    @cached_property
    def callers(self) -> list[Place]:
        """Each call on the device that leads here, the nearest first."""
        return [] if self.call is None or self.is_kernel else self.call.chain()

    @cached_property
    def origins(self) -> dict[Node, Place | None]:
        """Kept by `origin`, since each call further down asks again."""
        return {}

    @property
    def alone(self) -> Frame:
        """The same function, with nothing known of its caller."""
        return Frame(self.function, self.file)

    @property
    def outermost(self) -> Frame:
        return Place(self.function, self).chain()[-1].frame

    def argument_for(self, symbol: Symbol) -> Place | None:
        """What was passed for a parameter: of this function, of its template, or of a function round a lambda."""
        if self.call is None:
            return None
        if symbol.declaration not in self._bound:
            return self.call.frame.argument_for(symbol)
        argument = self._bound[symbol.declaration]
        return self.call.at(argument) if argument else None

    @cached_property
    def _bound(self) -> dict[Node, Node | None]:
        """The argument for each parameter."""
        lists = self._parameters_and_arguments(self.call.node) if self.call else ()
        return {name: value for taken, given in lists for name, value in zip_longest(taken, given[: len(taken)])}

    def argument_of_macro(self, symbol: Symbol) -> Place | None:
        macro = self.file.macro_around(symbol.node)
        if self.call is None or macro is None or macro.parameters is None:
            return None
        given = dict(zip(macro.parameters, syntax.arguments(self.call.node), strict=False))
        return self.call.at(given[symbol.name]) if symbol.name in given else None

    def _parameters_and_arguments(self, call: Node) -> Iterator[tuple[list[Node], list[Node]]]:
        yield syntax.parameters(self.function), _arguments(call)
        template = field(self.function.parent, "parameters")
        launch = field(call, "function") if self.is_kernel else None
        name = syntax.qualified_name(_callee(launch or call))
        if template and name and name.template_arguments:
            yield template.named_children, name.template_arguments.named_children


def _arguments(call: Node) -> list[Node]:
    """A declaration calls a constructor. `Guard guard(lock);` parses as that of a function."""
    if call.type != "declaration":
        return syntax.arguments(call)
    declarator = field(call, "declarator")
    if parameters := field(declarator, "parameters"):
        return [parameter.named_children[0] for parameter in parameters.named_children if parameter.named_children]
    listed = field(declarator, "value")
    if listed is None:
        return []
    return syntax.arguments(listed) if listed.type == "call_expression" else listed.named_children


def called_name(call: Node) -> str:
    """The last word of a function's or a method's name."""
    name = syntax.qualified_name(_callee(call))
    return name.parts[-1] if name else ""


def receiver(call: Node) -> Node | None:
    function = field(call, "function")
    return field(function, "argument") if function and function.type == "field_expression" else None


def _callee(call: Node) -> Node | None:
    function = field(call, "function")
    if function is None or function.type != "field_expression":
        return function
    member = field(function, "field")
    return member.named_children[0] if member and member.type == "dependent_name" else member


def passed_for(name: Place) -> Place | None:
    """The argument, if a name is a parameter's."""
    symbol = name.symbol if name.frame.call else None
    if symbol is None:
        return None
    if symbol.kind is Kind.MACRO_PARAMETER:
        return name.frame.argument_of_macro(symbol)
    return name.frame.argument_for(symbol)


def origin(place: Place) -> Place:
    """The outermost argument that a parameter stands for, or else the place itself."""
    known = place.frame.origins
    if place.node not in known:
        passed = passed_for(place)
        known[place.node] = origin(passed) if passed else None
    return known[place.node] or place


def origins_of_operands(call: Place) -> tuple[Node, ...]:
    """What a call is really given, as its object and its arguments."""
    operands = (receiver(call.node), *_arguments(call.node))
    return tuple(origin(call.at(operand)).node for operand in operands if operand)


def steps(body: Node) -> Iterator[Node]:
    """The nodes that run, each after its parts. A lambda's run only when it is called."""
    backwards, waiting = [], [body]
    while waiting:
        node = waiting.pop()
        if node.type != "lambda_expression":
            backwards.append(node)
            waiting += node.named_children
    return reversed(backwards)


def entered_by(place: Place) -> list[Frame]:
    """The project's code that a call may run. Overloads and the methods of like classes are not told apart."""
    callers = place.chain()
    if len(callers) > _DEEPEST:
        return []
    running = {caller.frame.function for caller in callers}
    frames = [Frame(function, file, place) for file, function in _called(place) if function not in running]
    return [frame for frame in frames if not frame.is_kernel]


def _called(place: Place) -> list[tuple[CppFile, Node]]:
    node, file = place.node, place.file
    if node.type == "declaration":
        return _constructors_and_destructor(node, file)
    callee = field(node, "function") if node.type == "call_expression" else syntax.first_child(node)
    if callee is None:
        return []
    if callee.type == "identifier" and (macros := _macro_bodies(callee, file)):
        return macros
    return _called_through(callee, place) if node.type == "call_expression" else []


def _constructors_and_destructor(declaration: Node, file: CppFile) -> list[tuple[CppFile, Node]]:
    written = field(declaration, "type")
    name = syntax.qualified_name(written) if written and written.type != "primitive_type" else None
    kinds = {part.type for part in syntax.declarator_chain(field(declaration, "declarator"))}
    if name is None or kinds & {"pointer_declarator", "reference_declarator"}:
        return []
    return [*islice(_definitions(name.parts[-1], file), _MOST_OVERLOADS), *_definitions(f"~{name.parts[-1]}", file)]


def _called_through(callee: Node, place: Place) -> list[tuple[CppFile, Node]]:
    target = origin(place.at(syntax.unparenthesized(callee)))
    if (called := _of_an_object(target)) is not None:
        return called
    if owner := receiver(place.node):
        return _methods_of(origin(place.at(owner)), called_name(place.node))
    return _functions(target, len(syntax.arguments(place.node)))


def handed_over_by(call: Place) -> Iterator[Frame]:
    """The lambdas, function objects and functions among a call's arguments, which the callee may run."""
    for argument in syntax.arguments(call.node):
        target = origin(call.at(syntax.unparenthesized(argument)))
        called = _of_an_object(target)
        if called is None and any(symbol.kind is Kind.FUNCTION for symbol in target.file.resolve(target.node).symbols):
            called = _functions(target, 0)
        yield from (Frame(function, file) for file, function in called or ())


def _of_an_object(target: Place) -> list[tuple[CppFile, Node]] | None:
    """What runs if a lambda, a variable or a temporary is called. None for anything else."""
    symbol = target.symbol
    is_object = symbol is not None and symbol.kind is Kind.VARIABLE
    value = symbol.initial_value if symbol and is_object else target.node
    if value and value.type == "lambda_expression":
        return [(target.file.home_of(symbol) if symbol else target.file, value)]
    if is_object or target.node.type in ("call_expression", "compound_literal_expression"):
        return _methods_of(target, "operator()")
    return None


def _macro_bodies(name: Node, file: CppFile) -> list[tuple[CppFile, Node]]:
    bodies = []
    for macro in file.macros_at(syntax.spelling(name), name):
        owner = file.owner_of(macro)
        inner = owner.trees.node_at(macro.body_tokens[0]) if macro.body_tokens else None
        wrapper = syntax.enclosing(inner, "function_definition") if inner else None
        if wrapper and owner.is_macro_wrapper(wrapper) and not owner.source.is_generated:
            bodies.append((owner, wrapper))
    return bodies


def _functions(name: Place, argument_count: int) -> list[tuple[CppFile, Node]]:
    def search() -> list[tuple[CppFile, Node]]:
        own = ((file, node) for file, node in _bodies_of(name) if not file.source.is_generated)
        fitting = ((file, node) for file, node in own if len(syntax.parameters(node)) >= argument_count)
        return list(islice(fitting, _MOST_OVERLOADS))

    return name.file.memo((_functions, name.node, argument_count), search)


def _bodies_of(name: Place) -> Iterable[tuple[CppFile, Node]]:
    written = syntax.qualified_name(name.node)
    if written is None:
        return []
    word = written.parts[-1]
    declared = [(name.file.home_of(symbol), symbol.declaration) for symbol in name.file.resolve(name.node).symbols]
    defined = [(file, node) for file, node in declared if node.type == "function_definition"]
    if not declared and len(written.parts) > 1:  # The class may be a template's parameter.
        return ((file, node) for file, node, _ in _methods(word, _possible_definers(word, name.file)))
    if not defined and declared:
        defined = list(_definitions(word, name.file))
    if not defined and any("__device__" in file.specifiers(node) for file, node in declared):
        defined = list(_in_other_units(word, name.file))
    return defined


def _in_other_units(name: str, file: CppFile) -> Iterator[tuple[CppFile, Node]]:
    for holder in file.files_defining(name):
        yield from ((holder, function) for function in _definitions_in(holder).get(name, ()))


def _methods_of(owner: Place, name: str) -> list[tuple[CppFile, Node]]:
    """Those of the class that the object's declaration names; failing that, those of any class."""
    near = owner.file
    classes = near.memo((declared_with, owner.node), lambda: frozenset(declared_with(owner)))

    def search() -> list[tuple[CppFile, Node]]:
        holders = _possible_definers(name, near)
        naming = {near}.union(*map(near.names.headers_with, classes)) if holders else set()
        homes = (holder for holder in holders if holder in naming and _may_be_home_of(classes, holder))
        fitting = ((file, node) for file, node, of_class in _methods(name, homes) if of_class in classes)
        found = list(islice(fitting, _MOST_OVERLOADS))
        if found or name == "operator()":
            return found
        of_any_class = [(file, node) for file, node, _ in islice(_methods(name, holders), 2)]
        return of_any_class if len(of_any_class) == 1 else []

    return near.memo((_methods_of, name, classes), search)


def _may_be_home_of(classes: Iterable[str], file: CppFile) -> bool:
    return any(may_define_methods_of(file.outline, name) for name in classes)


def _methods(name: str, holders: Iterable[CppFile]) -> Iterator[tuple[CppFile, Node, str]]:
    """Each with the name of its class. A file is parsed only when its turn comes."""
    for holder in holders:
        yield from _methods_in(holder, name)


def _methods_in(file: CppFile, name: str) -> list[tuple[CppFile, Node, str]]:
    def search() -> list[tuple[CppFile, Node, str]]:
        functions = _definitions_in(file).get(name, ())
        return [(file, node, of_class) for node in functions if (of_class := _class_name(node))]

    return file.memo((_methods_in, name), search)


def declared_with(value: Place) -> dict[str, Node]:
    """The names in the type and the initializer of an object, or in an expression."""
    symbol = value.symbol
    parts = (field(symbol.declaration, "type"), symbol.value) if symbol else (value.node,)
    names: dict[str, Node] = {}
    for part in filter(None, parts):
        names |= {syntax.spelling(name): name for name in syntax.descendants(part, "identifier", "type_identifier")}
    return names


def _class_name(function: Node) -> str | None:
    name = syntax.function_name(function)
    if name and len(name.parts) > 1:
        return name.parts[-2]
    owner = syntax.qualified_name(field(syntax.enclosing(function, "struct_specifier", "class_specifier"), "name"))
    return owner.parts[-1] if owner else None


def _definitions(name: str, file: CppFile) -> Iterator[tuple[CppFile, Node]]:
    """Of any scope, in a file and its headers."""
    for holder in _possible_definers(name, file):
        yield from ((holder, function) for function in _definitions_in(holder).get(name, ()))


def _possible_definers(name: str, file: CppFile) -> list[CppFile]:
    def search() -> list[CppFile]:
        own = (holder for holder in (file, *file.names.headers_with(name)) if not holder.source.is_generated)
        definers = (holder for holder in own if may_define_function(holder.outline, name))
        return [file if holder is file else file.project.file(holder.path) for holder in definers]

    return file.memo((_possible_definers, name), search)


def _definitions_in(file: CppFile) -> dict[str, list[Node]]:
    def by_name() -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for match in file.trees.matches(FUNCTIONS_AND_LAMBDAS, ()):
            function = match["function"]
            if function.type == "function_definition":
                found.setdefault(_own_name(function), []).append(function)
        return found

    return file.memo(_definitions_in, by_name)


def _own_name(function: Node) -> str:
    """A lambda has that of its variable."""
    if function.type == "lambda_expression":
        name = syntax.qualified_name(field(function.parent, "declarator"))
    else:
        name = syntax.function_name(function)
    return name.parts[-1] if name else ""


def runs_of(function: Node, file: CppFile, depth: int = 0) -> list[Frame]:
    """A frame for each way in which the project gets to a function, or else one of which nothing is known."""
    found = islice(_called_runs(function, file, depth), _MOST_CALLERS) if depth < _DEEPEST // 2 else ()
    return list(found) or [Frame(function, file)]


def _called_runs(function: Node, file: CppFile, depth: int) -> Iterator[Frame]:
    is_kernel = Frame(function, file).is_kernel
    for user, call in _calls_by_name(function, file):
        caller = user.function_around(call)
        if caller is None or caller == function:
            continue
        place = Place(call, Frame(caller, user))
        if is_kernel:
            launch = syntax.call_of(call)
            if launch and user.launch_of(launch):
                yield Frame(function, file, place.at(launch))
        elif any(entered.function == function for entered in entered_by(place)):
            for outer in runs_of(caller, user, depth + 1):
                yield Frame(function, file, Place(call, outer))


def _calls_by_name(function: Node, file: CppFile) -> Iterator[tuple[CppFile, Node]]:
    name = _own_name(function)
    if not name.isidentifier():
        return
    for user in _possible_callers(name, function, file):
        for mention in user.mentions(name):
            member = mention.parent
            call = syntax.call_of(member if member and member.type == "field_expression" else mention)
            if member and member.type == "declaration" and field(member, "type") == mention:
                call = member
            if call:
                yield user, call


def _possible_callers(name: str, function: Node, file: CppFile) -> Iterator[CppFile]:
    """A header may only have a declaration in sight, but not of a method in its class, nor of a local lambda."""
    is_local = syntax.enclosing(function, "field_declaration_list", "compound_statement") is not None
    users = file.includers_holding(name) if is_local else file.files_holding(name)
    return (user for user in users if user is file or user.includes(file) or (user.is_header and not is_local))
