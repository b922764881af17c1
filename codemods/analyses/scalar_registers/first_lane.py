"""Chooses the function that moves a value of some type into scalar registers."""

import re
from collections.abc import Iterator

from portfix.api import CppFile, CppType, Edit, Fix, Kind, Node, Symbol, field, syntax

from ...helpers import FIRST_LANE
from ..shapes import is_auto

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
    return _borrowed_function(operand, file)


def _borrowed_function(operand: Node, file: CppFile) -> str | None:
    """composable_kernel's, if the file calls it already from a copy that lies outside the project."""
    for name in file.mentions(_COMPOSABLE_KERNEL):
        if not syntax.call_of(name) or file.resolve(name).symbols:
            continue
        if name.type == "qualified_identifier" or _namespace(name) == _namespace(operand):
            return file.text(name)
    return None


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
    is_narrow = wanted is not None and (wanted.bits or 32) < 32
    return not (traits or "requires" in words or _bounds_the_size(words) or is_narrow)


def _bounds_the_size(words: list[str]) -> bool:
    """`static_assert(sizeof(T) == 4)` does, and `static_assert(sizeof(T) % 4 == 0)` does not."""
    for at, word in enumerate(words):
        if word == "sizeof" and "static_assert" in words[max(0, at - 2) : at] and words[at + 4 : at + 5] != ["%"]:
            return True
    return False


def _moves_whole(symbol: Symbol, wanted: CppType | None, owner: CppFile) -> bool:
    body, taken = field(symbol.declaration, "body"), _type_passed_through(symbol, owner)
    if body is None or taken is None:
        return False
    words = [token.text for token in owner.tokens(body)]
    reads = len([word for word in words if word == symbol.name or _NAME.search(word)])
    if not taken.is_dependent:
        return taken == wanted and (reads > 1 or _fits_one_word(taken))
    if taken.is_pointer:
        return wanted is not None and wanted.is_pointer and reads > 1
    return _handles_any_size(words, reads) and _template_accepts(symbol, wanted)


def _fits_one_word(found: CppType) -> bool:
    return found.is_integer and (found.bits or 64) <= 32


def _type_passed_through(function: Symbol, owner: CppFile) -> CppType | None:
    """The type of a function's only parameter, if its result has that type too."""
    taken = owner.types.parameters(function.declaration)
    if len(taken) != 1:
        return None
    if is_auto(function.declaration) or owner.types.declared(function) == taken[0]:
        return taken[0]
    return None


def _handles_any_size(words: list[str], reads: int) -> bool:
    """A template that never loops or branches on the size handles one word only."""
    loops = not {"for", "while", "static_for"}.isdisjoint(words)
    return "sizeof" in words and (reads > 1 or (reads == 1 and loops))


def is_one_half(value: Node, file: CppFile) -> bool:
    """`x >> 32` or `x & 0xffffffff`; or `x` itself, in a function that reads its upper half too."""
    if _takes_a_half(syntax.unparenthesized(value), file):
        return True
    function = file.function_around(value)
    if function is None:
        return False
    for name in file.mentions(BUILTIN, function):
        call = syntax.call_of(name)
        if call is None:
            continue
        for part in syntax.descendants(call, "binary_expression"):
            if _takes_a_half(part, file) and syntax.spelling(part.named_children[0]) == syntax.spelling(value):
                return True
    return False


def _takes_a_half(node: Node, file: CppFile) -> bool:
    amount, symbol = file.values.integer(field(node, "right")), syntax.operator(node)
    if amount is None:
        return False
    return (symbol == ">>" and amount >= 32) or (symbol == "&" and 0 <= amount < 2**32)
