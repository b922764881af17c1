"""Chooses the function that moves a value of some type into scalar registers."""

import re
from collections.abc import Iterator

from portfix.api import CppFile, Edit, Fix, Node, field, syntax
from portfix.languages.cpp.semantics.cpptype import CppType
from portfix.languages.cpp.semantics.symbols import Kind, Symbol

from ...helpers import FIRST_LANE

BUILTIN = "__builtin_amdgcn_readfirstlane"
_NAME = re.compile(r"read_?first_?lane(?!_?id)|\brfl", re.IGNORECASE)
_COMPOSABLE_KERNEL = "amd_wave_read_first_lane"


def wrapped(operand: Node, file: CppFile) -> Fix:
    function = own_function(operand, file) or "portfix::read_first_lane"
    return Fix.safe(*Edit.wrap(operand, f"{function}(", ")"), title=f"Wrap it in `{function}`", needs=[FIRST_LANE])


def own_function(operand: Node, file: CppFile) -> str | None:
    """A function of the project's that can be called here, keeps the operand's type and moves all of it."""
    wanted = file.type_of(operand)
    for name in sorted(_candidate_names(file)):
        for symbol in file.names.visible(name):
            is_declared = symbol.file is not file or symbol.declaration.end_byte <= operand.start_byte
            if symbol.kind is Kind.FUNCTION and is_declared and _moves_whole(symbol, wanted, file.home_of(symbol)):
                is_in_scope = symbol in file.names.lookup([name], operand).symbols
                return name if is_in_scope else "::".join((*(symbol.namespace or ()), name))
    # The file calls it already, from a copy of the library that lies outside the project.
    borrowed = (
        name for name in file.mentions(_COMPOSABLE_KERNEL) if syntax.call_of(name) and not file.resolve(name).symbols
    )
    same_place = (
        name for name in borrowed if name.type == "qualified_identifier" or _namespace(name) == _namespace(operand)
    )
    return next(map(file.text, same_place), None)


def _namespace(node: Node) -> Node | None:
    return syntax.enclosing(node, "namespace_definition")


def _candidate_names(file: CppFile) -> set[str]:
    return file.memo(BUILTIN, lambda: {name for owner in (file, *file.headers) for name in _wrapper_names(owner)})


def _wrapper_names(file: CppFile) -> list[str]:
    return file.memo(_wrappers, lambda: list(_wrappers(file)))


def _wrappers(file: CppFile) -> Iterator[str]:
    for call in file.calls(BUILTIN):
        function = file.function_around(call)
        name = syntax.function_name(function) if function else None
        if function and name and (_NAME.search(name.parts[-1]) or _returns_only(call, function, file)):
            yield name.parts[-1]


def _returns_only(call: Node, function: Node, file: CppFile) -> bool:
    """Whether a function is just `return builtin(parameter);`. Something like `wave_id(int)` uses the builtin too."""
    body, operands = field(function, "body"), syntax.arguments(call)
    is_whole_body = body is not None and body.named_children == [call.parent]
    symbols = file.resolve(operands[0]).symbols if is_whole_body and operands else ()
    return any(symbol.kind is Kind.PARAMETER for symbol in symbols)


def _template_accepts(symbol: Symbol, wanted: CppType | None) -> bool:
    """composable_kernel's template, for one, takes only classes."""
    template = syntax.enclosing(symbol.declaration, "template_declaration") or symbol.declaration
    words = [token.text for token in symbol.file.tokens(template)]
    traits = {word.removesuffix("_v") for word in words if word.startswith("is_")} - {"is_trivially_copyable"}
    if traits == {"is_class"}:
        return wanted is not None and not wanted.is_pointer and wanted.definition is not None
    bounds_the_size = any(
        word == "sizeof" and "static_assert" in words[max(0, at - 2) : at] and words[at + 4 : at + 5] != ["%"]
        for at, word in enumerate(words)
    )
    is_narrow = wanted is not None and (wanted.bits or 32) < 32
    return not traits and "requires" not in words and not bounds_the_size and not is_narrow


def _moves_whole(symbol: Symbol, wanted: CppType | None, owner: CppFile) -> bool:
    body = field(symbol.declaration, "body")
    taken, returned = owner.types.parameters(symbol.declaration), owner.types.declared(symbol)
    is_deduced = (
        specifier := field(symbol.declaration, "type")
    ) is not None and specifier.type == "placeholder_type_specifier"
    if body is None or len(taken) != 1 or taken[0] is None or not (is_deduced or returned == taken[0]):
        return False
    words = [token.text for token in owner.tokens(body)]
    reads = sum(word == symbol.name or bool(_NAME.search(word)) for word in words)
    if taken[0].is_dependent and not taken[0].is_pointer:
        # A template that never loops or branches on the size handles one word only.
        repeats = reads > 1 or (reads == 1 and bool({"for", "while", "static_for"} & set(words)))
        return "sizeof" in words and repeats and _template_accepts(symbol, wanted)
    if taken[0].is_dependent:
        return wanted is not None and wanted.is_pointer and reads > 1
    return taken[0] == wanted and (reads > 1 or (wanted.is_integer and (wanted.bits or 64) <= 32))


def is_one_half(value: Node, file: CppFile) -> bool:
    """`x >> 32` or `x & 0xffffffff`; or `x` itself, in a function that reads its upper half too."""

    def is_cut(node: Node) -> bool:
        amount = file.values.integer(syntax.field(node, "right"))
        return amount is not None and {">>": amount >= 32, "&": 0 <= amount < 2**32}.get(syntax.operator(node), False)

    function = file.function_around(value)
    calls = filter(None, map(syntax.call_of, file.mentions(BUILTIN, function) if function else ()))
    others = (item for call in calls for item in syntax.descendants(call, "binary_expression"))
    return is_cut(syntax.unparenthesized(value)) or any(
        is_cut(item) and syntax.spelling(item.named_children[0]) == syntax.spelling(value) for item in others
    )
