"""The declarations of `__shared__` variables, and whether their types run code when they are made."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from portfix.api import CppFile, Node, field, syntax
from portfix.languages.cpp.semantics.cpptype import CppType
from portfix.languages.cpp.semantics.symbols import Kind

_LIBRARY_CLASSES = ("dim3", "std::pair", "std::tuple", "std::complex", "std::optional")


def shared_declarations(file: CppFile) -> Iterator[Node]:
    for qualifier in file.qualifiers:
        if "__shared__" in qualifier.words and file.is_live(qualifier).possible:
            for token in islice(file.outline.tokens_from(qualifier.end_byte), 16):
                node = file.trees.node_at(token)
                declaration = syntax.enclosing(node, "declaration") if node else None
                if declaration and qualifier in file.qualifiers_of(declaration):
                    if not declaration.has_error and "extern" not in file.specifiers(declaration):
                        yield declaration
                    break


def why_initialized(found: CppType | None, user: CppFile, depth: int = 0) -> str | None:
    if found is None or "*" in found.layers or depth > 8:
        return None
    if found.name == "std::array":
        return why_initialized(found.element, user, depth + 1)
    if found.definition is None:
        return f"`{found.name}` has a constructor" if found.name in _LIBRARY_CLASSES else None
    file, name, definition = user.home_of(found.definition), found.definition.name, found.definition.declaration
    body = field(definition, "body")
    is_specialized = sum(item.kind is Kind.CLASS for item in user.names.visible(name)) > 1 and found.arguments
    if body is None or found.definition.kind is not Kind.CLASS or is_specialized:
        return None
    members = file.initialization.fields(replace(found, layers=()))
    for member in members:
        if member.value:
            return f"its member `{member.name}` has an initializer"
    for method in body.named_children:
        called = str(syntax.function_name(method)) if method.type == "function_definition" else None
        needs_arguments = any(
            item.type == "parameter_declaration" and item.text != b"void" for item in syntax.parameters(method)
        )
        if called in (name, f"~{name}") and not needs_arguments and _does_something(method):
            return f"`{called}()` is not empty"
    clauses = (child for child in definition.children if child.type == "base_class_clause")
    parts = [file.types.named(base) for clause in clauses for base in clause.named_children]
    if definition.type != "union_specifier":
        parts += [file.types.declared(member) for member in members]
    return next(filter(None, (why_initialized(part, user, depth + 1) for part in parts)), None)


def _does_something(method: Node) -> bool:
    body = field(method, "body")
    given = (item.named_children[-1] for item in syntax.descendants(method, "field_initializer"))
    return bool(body and body.named_child_count) or any(item.named_child_count for item in given)
