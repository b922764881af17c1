"""What the half rules share: the types, and what the project has done about a function itself."""

from collections.abc import Iterator

from portfix.api import CppFile, CppType, Kind, Node, Symbol, field, syntax

HALF, HALF2, BF16, BF162 = "__half", "__half2", "__nv_bfloat16", "__nv_bfloat162"


def is_projects_own(name: Node, operand: CppType | None, file: CppFile) -> bool:
    """Whether a function's name may mean something of the project's that takes this first operand."""
    written = syntax.qualified_name(name)
    if written is None or file.macros_at(word := written.parts[-1], name):
        return True
    if any(_may_take(symbol, operand) for symbol in file.resolve(name).symbols):
        return True
    # A header may count on what its includer has set up.
    return any(
        other.macros_named(word) or any(_may_take(symbol, operand) for symbol in _declared(word, other))
        for other in file.includers
    )


def _declared(word: str, file: CppFile) -> Iterator[Symbol]:
    return (symbol for symbol in file.names.visible(word) if symbol.namespace == ())


def _may_take(symbol: Symbol, operand: CppType | None) -> bool:
    if symbol.kind is not Kind.FUNCTION or operand is None:
        return True
    first = next(iter(symbol.file.types.parameters(symbol.declaration)), None)
    return first is None or first.is_dependent or _decayed(first) == _decayed(operand)


def _decayed(found: CppType) -> tuple[str, int]:
    return found.name, len(found.layers)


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


def is_named_near(text: bytes, file: CppFile) -> bool:
    """`CppFile.is_named_near`, under the name that it was released with."""
    return file.is_named_near(text)
