"""Whether a value comes from a wave size that is chosen for each architecture."""

import re
from collections.abc import Iterator

from portfix.api import CppFile, Kind, Node, Symbol, field, syntax

from ..branches.conditions import condition_tokens
from ..shapes import name_called_with
from . import evidence
from .names import SIZE_NAME

_ROUNDS_UP = re.compile(r"(?i)\w*(round|align)_?up\w*")
_HELPERS = ("PORTFIX_WAVE_SIZE", "PORTFIX_AMD_WAVE_SIZE")


def chosen_by_architecture(name: Node, file: CppFile, seen: set[Node]) -> str | None:
    """The name of a per-architecture wave size that a name's value comes from."""
    text = syntax.spelling(name)
    if text in file.settings.helper_prefix.spellings(*_HELPERS):
        return text
    if name in seen:
        return None
    seen.add(name)
    values = [(owner, value) for owner, value in _sources(name, file) if value]
    is_size = SIZE_NAME.search(text) or {owner.values.integer(value) for owner, value in values} == {32, 64}
    differs = len({syntax.spelling(value) for _, value in values}) > 1
    for owner, value in values:
        if is_size and differs and evidence.is_per_architecture(value, owner):
            return None if _rounds_up_to_the_widest(name, value, owner) else text
        # `dim3 block(LANES);` parses as a function that takes the type `LANES`.
        for inner in syntax.descendants(value, "identifier", "type_identifier"):
            if origin := chosen_by_architecture(inner, owner, seen):
                return origin
    return None


def _rounds_up_to_the_widest(size: Node, value: Node, home: CppFile) -> bool:
    """For the host `__AMDGCN_WAVEFRONT_SIZE` is 64, and a multiple of that is one of 32 too."""
    callee = name_called_with(syntax.whole_name(size))
    if callee is None or not _ROUNDS_UP.fullmatch(callee.parts[-1]) or syntax.whole_name(size).next_named_sibling:
        return False
    return any(token.text.startswith("__AMDGCN_WAVEFRONT_SIZE") for token in condition_tokens(value, home))


def _sources(name: Node, file: CppFile) -> Iterator[tuple[CppFile, Node | None]]:
    """The expressions from which a name may get its value."""
    if expansions := file.expansions(name):
        yield from expansions
        return
    for symbol in file.resolve(syntax.whole_name(name)).symbols:
        owner = file.home_of(symbol)
        for value in _values_of(symbol, owner):
            yield owner, value


def _values_of(symbol: Symbol, file: CppFile) -> Iterator[Node | None]:
    """What a variable is given, or what a function that the host may call returns."""
    if symbol.kind is Kind.FUNCTION:
        words = file.specifiers(symbol.declaration)
        if "__host__" in words or "__device__" not in words:
            for statement in syntax.descendants(symbol.declaration, "return_statement"):
                yield syntax.first_child(statement)
    elif symbol.kind is Kind.VARIABLE:
        yield symbol.value or field(symbol.declarator, "parameters")
        if symbol.namespace is None:
            for assignment in file.values.assignments(symbol):
                yield field(assignment, "right")
