import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from portfix.api import CppCodemod, CppFile, CppType, Example, Finding, Kind, Node, Spanned, field, lexer, syntax

_LIBRARY_CLASSES = ("dim3", "std::pair", "std::tuple", "std::complex", "std::optional")


_UNINITIALIZED = re.compile(rb"\s+((?:\w+\s+)+)\w+\s*(?:\[[^][;]*\]\s*)*;")
_NUMBER = re.compile(rb"unsigned|bool|char|short|int|long|float|double|u?int\d+_t|size_t|volatile")


class SharedVarInitializer(CppCodemod):
    """A `__shared__` variable has an initializer, or a type that initializes itself.

    No constructor ever runs for shared memory. nvcc ignores a default member initializer or a constructor there,
    at most with a warning; clang rejects the variable.

    There is no fix, since raw storage behind a pointer changes `sizeof` and the array's type.
    """

    name = "shared-var-initializer"
    group = "language"
    triggers = (b"__shared__",)
    diagnostics = ("initialization is not supported for __shared__ variables",)
    reports_unparsed = False  # Without its type, one `__shared__` is like all the others.
    examples = (
        Example("struct Tally { int hits = 0; };\n__global__ void count() { __shared__ Tally cells[64]; }"),
        Example.clean("struct Tally { int hits; };\n__global__ void count() { __shared__ Tally cells[64]; }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for declaration in _shared_declarations(file):
            base = file.types.named(field(declaration, "type"))
            for declarator in declaration.children_by_field_name("declarator"):
                chain = syntax.declarator_chain(declarator)
                name = file.text(chain[-1])
                is_object = all(item.type == "array_declarator" for item in chain[:-1])
                if (value := field(declarator, "value")) and (
                    value.named_child_count or value.type != "initializer_list"
                ):
                    advice = "Let one thread assign the value, and then call `__syncthreads()`"
                    yield self.finding(chain[-1], f"`__shared__` variable `{name}` has an initializer", advice=advice)
                elif is_object and (reason := _why_initialized(base, file)):
                    advice = (
                        "Leave the type's members uninitialized, or declare `alignas(T) __shared__ unsigned char "
                        "raw[N * sizeof(T)]` and use it through `reinterpret_cast<T*>(raw)`"
                    )
                    yield self.finding(chain[-1], f"`{name}` cannot be `__shared__`: {reason}", advice=advice)


def _is_plain(space: Spanned, file: CppFile) -> bool:
    """Numbers, or a template's type, without an initializer. That can be seen without parsing."""
    code = file.outline.code
    found = _UNINITIALIZED.match(code, space.end_byte) if file.text(space) == "__shared__" else None
    if found is None or file.outline.statement_before(space.start_byte).strip() not in (b"", b"extern", b"static"):
        return False
    words = [word.decode() for word in found[1].split() if not _NUMBER.fullmatch(word)]
    return all(
        _NUMBER.fullmatch(end.encode()) or _is_parameter(end, file) for word in words for end in file.spellings(word)
    )


def _is_parameter(name: str, file: CppFile) -> bool:
    code = file.outline.code
    ends = [lexer.skip_space_backwards(code, word.start_byte) for word in lexer.find_word(code, name)]
    return any(code.endswith(b"typename", 0, end) for end in ends) and not any(
        code.endswith((b"struct", b"class"), 0, end) for end in ends
    )


def _shared_declarations(file: CppFile) -> Iterator[Node]:
    for qualifier in file.qualifiers:
        if "__shared__" in qualifier.words and not _is_plain(qualifier, file) and file.is_live(qualifier).possible:
            for token in islice(file.outline.tokens_from(qualifier.end_byte), 16):
                node = file.trees.node_at(token)
                declaration = syntax.enclosing(node, "declaration") if node else None
                if declaration and qualifier in file.qualifiers_of(declaration):
                    if not declaration.has_error and "extern" not in file.specifiers(declaration):
                        yield declaration
                    break


def _why_initialized(found: CppType | None, user: CppFile, depth: int = 0) -> str | None:
    if found is None or "*" in found.layers or depth > 8:
        return None
    if found.name == "std::array":
        return _why_initialized(found.element, user, depth + 1)
    if found.definition is None:
        return f"`{found.name}` has a constructor" if found.name in _LIBRARY_CLASSES else None
    file, name, definition = found.definition.file, found.definition.name, found.definition.declaration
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
    return next(filter(None, (_why_initialized(part, user, depth + 1) for part in parts)), None)


def _does_something(method: Node) -> bool:
    body = field(method, "body")
    given = (item.named_children[-1] for item in syntax.descendants(method, "field_initializer"))
    return bool(body and body.named_child_count) or any(item.named_child_count for item in given)
