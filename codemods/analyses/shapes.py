"""Small questions about declarations, calls and types, which several rules ask."""

from collections.abc import Iterator

from portfix.api import CppFile, CppType, Node, Symbol, field, syntax


def is_auto(declaration: Node | None) -> bool:
    """Whether a variable's type, or a function's result, is deduced."""
    specifier = field(declaration, "type")
    return specifier is not None and specifier.type == "placeholder_type_specifier"


def declares_reference(declarator: Node | None) -> bool:
    return any(part.type == "reference_declarator" for part in syntax.declarator_chain(declarator))


def base_classes(definition: Node) -> Iterator[Node]:
    """Words such as `public` are among them, and name nothing."""
    for child in definition.children:
        if child.type == "base_class_clause":
            yield from child.named_children


def argument_at(call: Node, place: int) -> Node | None:
    given = syntax.arguments(call)
    return given[place] if place < len(given) else None


def call_with_argument(value: Node) -> Node | None:
    """The call, or the direct initializer, among whose arguments a value is."""
    user = syntax.with_parentheses(value).parent
    return user.parent if user and user.type == "argument_list" else None


def name_called_with(value: Node) -> syntax.QualifiedName | None:
    """The name of the function that a value is passed to."""
    call = call_with_argument(value)
    return syntax.callee_name(call) if call else None


def parameter_type(function: Symbol, place: int, file: CppFile) -> CppType | None:
    taken = file.types.taken_by(function)
    return taken[place] if place < len(taken) else None


def uses_of_variable(name: Node, file: CppFile) -> Iterator[Node]:
    for symbol in file.resolve(name).symbols:
        yield from file.values.uses(symbol)


def is_assigned_to(value: Node) -> bool:
    user = value.parent
    return user is not None and user.type == "assignment_expression" and field(user, "left") == value


def is_wider_than_int(found: CppType) -> bool:
    return found.is_floating or found.bits == 64
