"""The declarations of `__shared__` variables, and whether their types run code when they are made."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from portfix.api import CppFile, CppType, Kind, Node, Qualifier, Symbol, field, syntax

from .shapes import base_classes

_LIBRARY_CLASSES = ("dim3", "std::pair", "std::tuple", "std::complex", "std::optional")


def shared_declarations(file: CppFile) -> Iterator[Node]:
    for qualifier in file.qualifiers:
        if "__shared__" not in qualifier.words or not file.is_live(qualifier).possible:
            continue
        declaration = _declaration_with(qualifier, file)
        if declaration and not declaration.has_error and "extern" not in file.specifiers(declaration):
            yield declaration


def _declaration_with(qualifier: Qualifier, file: CppFile) -> Node | None:
    """A qualifier is not in the tree, so its declaration is found from the words after it."""
    for token in islice(file.outline.tokens_from(qualifier.end_byte), 16):
        node = file.trees.node_at(token)
        declaration = syntax.enclosing(node, "declaration") if node else None
        if declaration and qualifier in file.qualifiers_of(declaration):
            return declaration
    return None


def why_initialized(found: CppType | None, user: CppFile, depth: int = 0) -> str | None:
    """What runs when an object of a type is made or destroyed. None if nothing does."""
    if found is None or "*" in found.layers or depth > 8:
        return None
    if found.name == "std::array":
        return why_initialized(found.element, user, depth + 1)
    if found.definition is None:
        return f"`{found.name}` has a constructor" if found.name in _LIBRARY_CLASSES else None
    namesakes = [item for item in user.names.visible(found.definition.name) if item.kind is Kind.CLASS]
    may_be_specialized = len(namesakes) > 1 and found.arguments
    if found.definition.kind is not Kind.CLASS or may_be_specialized:
        return None
    return _why_class_is_initialized(found, found.definition, user, depth)


def _why_class_is_initialized(found: CppType, symbol: Symbol, user: CppFile, depth: int) -> str | None:
    file, definition = user.home_of(symbol), symbol.declaration
    body = field(definition, "body")
    if body is None:
        return None
    members = file.initialization.fields(replace(found, layers=()))
    for member in members:
        if member.value:
            return f"its member `{member.name}` has an initializer"
    for method in body.named_children:
        if _runs_by_itself(method, symbol.name) and _does_something(method):
            return f"`{syntax.function_name(method)}()` is not empty"
    parts = [file.types.named(base) for base in base_classes(definition)]
    if definition.type != "union_specifier":
        parts += [file.types.declared(member) for member in members]
    for part in parts:
        if reason := why_initialized(part, user, depth + 1):
            return reason
    return None


def _runs_by_itself(method: Node, class_name: str) -> bool:
    """Whether it is the default constructor or the destructor."""
    if method.type != "function_definition" or str(syntax.function_name(method)) not in (class_name, f"~{class_name}"):
        return False
    return not any(item.type == "parameter_declaration" and item.text != b"void" for item in syntax.parameters(method))


def _does_something(method: Node) -> bool:
    body = field(method, "body")
    given = (item.named_children[-1] for item in syntax.descendants(method, "field_initializer"))
    return bool(body and body.named_child_count) or any(item.named_child_count for item in given)
