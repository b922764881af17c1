"""What the half rules share: the types, and the places where a value changes its type."""

from collections.abc import Iterator

from portfix.api import CppFile, Node, field, syntax
from portfix.languages.cpp.semantics.cpptype import CppType
from portfix.languages.cpp.semantics.symbols import Kind

HALF, HALF2, BF16, BF162 = "__half", "__half2", "__nv_bfloat16", "__nv_bfloat162"


def handovers(file: CppFile) -> Iterator[tuple[Node, CppType | None, str]]:
    """Each expression that is cast, assigned, returned or initialises something; the type it is to take; and how."""
    kinds = ("cast_expression", "call_expression", "assignment_expression", "init_declarator", "return_statement")
    for node in syntax.descendants(file.trees.main, *kinds):
        if cast := syntax.cast_parts(node):
            yield cast[1], file.types.named(cast[0]), "cast"
        elif node.type == "call_expression":
            function, given = field(node, "function"), syntax.arguments(node)
            if function and len(given) == 1 and _is_type(function, file):
                yield given[0], file.types.named(function), "cast"
        elif node.type == "assignment_expression":
            if syntax.operator(node) == "=" and (right := field(node, "right")):
                yield right, file.type_of(field(node, "left")), "assignment"
        elif node.type == "init_declarator":
            value = field(node, "value")
            is_direct = value is not None and value.type in ("argument_list", "initializer_list")
            given = [] if value is None else value.named_children if is_direct else [value]
            if len(given) == 1:
                yield given[0], file.type_of(syntax.declarator_chain(node)[-1]), "cast" if is_direct else "copy"
        elif node.named_child_count and (owner := file.function_around(node)):
            chain = syntax.declarator_chain(field(owner, "declarator"))
            if chain and chain[0].type == "function_declarator":
                yield node.named_children[0], file.types.named(field(owner, "type")), "copy"


def _is_type(name: Node, file: CppFile) -> bool:
    if name.type not in syntax.NAMES:
        return False
    symbols = file.resolve(name).symbols
    if symbols:
        return all(symbol.kind is Kind.TYPE_ALIAS for symbol in symbols)
    return syntax.spelling(name) in ("half", HALF, "hip_bfloat16", "__hip_bfloat16")


def passed_arguments(file: CppFile) -> Iterator[tuple[Node, CppType | None, str]]:
    """The arguments of the project's functions that have no overloads, and of `sqrtf` and its kin."""
    for call in syntax.descendants(file.trees.main, "call_expression"):
        callee, given = field(call, "function"), syntax.arguments(call)
        if callee is None or callee.type not in syntax.NAMES or syntax.cast_parts(call):
            continue
        symbols, result = file.resolve(callee).symbols, file.type_of(call)
        if len(symbols) == 1 and symbols[0].kind is Kind.FUNCTION:
            taken = file.types.taken_by(symbols[0])
            yield from ((value, target, "copy") for value, target in zip(given, taken, strict=False))
        elif not symbols and syntax.spelling(callee).endswith("f") and result and result.is_a("float"):
            yield from ((value, result, "copy") for value in given)
