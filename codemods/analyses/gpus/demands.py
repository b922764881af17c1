"""The places where code asks for something that only some GPUs have."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import AsmStatement, CppFile, Spanned, asm, syntax

from ...tables import table
from .support import Feature, feature

_BUILTIN = re.compile(rb"__builtin_amdgcn_\w+")
_PLACE_OF_DPP_CONTROL = {"__builtin_amdgcn_mov_dpp": 1, "__builtin_amdgcn_update_dpp": 2}
_MODIFIER = re.compile(r"(?<![\w%\[.])[a-z]\w*")


class Demand(NamedTuple):
    where: Spanned
    feature: Feature
    is_scalar_assembly: bool = False


def demands(file: CppFile) -> Iterator[Demand]:
    yield from _builtins(file)
    yield from _dpp_controls(file)
    for statement in file.asm_statements:
        yield from _in_assembly(statement, file)


def _builtins(file: CppFile) -> Iterator[Demand]:
    for name in sorted({word.decode() for word in _BUILTIN.findall(file.outline.code)}):
        found = feature("builtin", name)
        if found and not file.own_definitions(name):
            yield from (Demand(use, found) for use in file.mentions(name) if syntax.call_of(use))


def _dpp_controls(file: CppFile) -> Iterator[Demand]:
    for builtin, place in _PLACE_OF_DPP_CONTROL.items():
        for call in file.calls(builtin):
            for argument in syntax.arguments(call)[place : place + 1]:
                if found := _dpp_modifier(file.values.integer(argument)):
                    yield Demand(argument, found)


def _dpp_modifier(control: int | None) -> Feature | None:
    for name, (first, last) in table("gpu_features")["dpp_controls"].items():
        if control is not None and first <= control <= last:
            return feature("modifier", f"v:{name}")
    return None


def _in_assembly(statement: AsmStatement, file: CppFile) -> Iterator[Demand]:
    """Nothing is known of a text that a directive, a macro or the assembler's own `.if` chooses."""
    texts = asm.template_texts(file, statement)
    if len(texts) > 1 or not statement.is_complete or re.search(r"\.(if|macro)", texts[0]):
        return
    for instruction in asm.instructions(texts[0]):
        family = instruction.mnemonic.partition("_")[0]
        words = _MODIFIER.findall(" ".join(instruction.operands))
        modifiers = (feature("modifier", f"{family}:{word}") for word in words)
        for found in filter(None, (feature("instruction", instruction.mnemonic), *modifiers)):
            yield Demand(statement, found, is_scalar_assembly=family == "s")
