"""What the half rules share: the types, and the places where a value changes its type."""

from collections.abc import Iterator

from portfix.api import CppFile, CppType, Kind, Node, field, syntax

HALF, HALF2, BF16, BF162 = "__half", "__half2", "__nv_bfloat16", "__nv_bfloat162"


Handover = tuple[Node, CppType | None, str]


def handovers(file: CppFile) -> Iterator[Handover]:
    """Each expression that is cast, assigned, returned or initialises something; the type it is to take; and how."""
    kinds = ("cast_expression", "call_expression", "assignment_expression", "init_declarator", "return_statement")
    for node in syntax.descendants(file.trees.main, *kinds):
        if cast := syntax.cast_parts(node):
            yield cast[1], file.types.named(cast[0]), "cast"
        elif node.type == "call_expression":
            yield from _constructed(node, file)
        elif node.type == "assignment_expression":
            yield from _assigned(node, file)
        elif node.type == "init_declarator":
            yield from _initializing(node, file)
        else:
            yield from _returned(node, file)


def _constructed(call: Node, file: CppFile) -> Iterator[Handover]:
    function, given = field(call, "function"), syntax.arguments(call)
    if function and len(given) == 1 and _is_type(function, file):
        yield given[0], file.types.named(function), "cast"


def _assigned(assignment: Node, file: CppFile) -> Iterator[Handover]:
    value = field(assignment, "right")
    if value and syntax.operator(assignment) == "=":
        yield value, file.type_of(field(assignment, "left")), "assignment"


def _initializing(declarator: Node, file: CppFile) -> Iterator[Handover]:
    value, name = field(declarator, "value"), syntax.declared_name(declarator)
    if value is None:
        return
    if value.type not in ("argument_list", "initializer_list"):
        yield value, file.type_of(name), "copy"
    elif value.named_child_count == 1:
        yield value.named_children[0], file.type_of(name), "cast"


def _returned(statement: Node, file: CppFile) -> Iterator[Handover]:
    value, function = syntax.first_child(statement), file.function_around(statement)
    declarator = field(function, "declarator")
    if value and declarator and declarator.type == "function_declarator":
        yield value, file.types.named(field(function, "type")), "copy"


def _is_type(name: Node, file: CppFile) -> bool:
    if name.type not in syntax.NAMES:
        return False
    symbols = file.resolve(name).symbols
    if symbols:
        return all(symbol.kind is Kind.TYPE_ALIAS for symbol in symbols)
    return syntax.spelling(name) in ("half", HALF, "hip_bfloat16", "__hip_bfloat16")


def passed_arguments(file: CppFile) -> Iterator[Handover]:
    """The arguments of the project's functions that have no overloads, and of `sqrtf` and its kin."""
    for call in syntax.descendants(file.trees.main, "call_expression"):
        callee, given = field(call, "function"), syntax.arguments(call)
        if callee is None or callee.type not in syntax.NAMES or syntax.cast_parts(call):
            continue
        symbols, result = file.resolve(callee).symbols, file.type_of(call)
        if len(symbols) == 1 and symbols[0].kind is Kind.FUNCTION:
            taken = file.types.taken_by(symbols[0])
            for value, target in zip(given, taken, strict=False):
                yield value, target, "copy"
        elif not symbols and syntax.spelling(callee).endswith("f") and result and result.is_a("float"):
            for value in given:
                yield value, result, "copy"
