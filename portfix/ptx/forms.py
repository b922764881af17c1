"""The forms of an instruction, in the notation of PTX's manual, which `data/instructions.toml` explains."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from portfix.ptx import parser

_SLOT = re.compile(r"(\{?)\.([\w:]+)")
_OPERAND = re.compile(r"\[[^\]]*\]|[^\s,]+")
_IN_IMAGE = re.compile(r"\[[^,{]+,\s*(\{[^,{}]+(,[^,{}]+){0,3}\}\s*|[^,{}]+)\]")
_LONGEST_VECTOR = 8


class Slot(NamedTuple):
    """The place of one modifier."""

    choices: tuple[str, ...]
    is_optional: bool

    @property
    def is_type(self) -> bool:
        return parser.is_type(self.choices[0])


class Shape(Enum):
    """How an operand is written."""

    SINGLE = auto()
    SINGLE_OR_PAIR = auto()
    VECTOR = auto()
    ADDRESS = auto()
    IN_IMAGE = auto()

    def fits(self, operand: str) -> bool:
        if self is Shape.IN_IMAGE:
            return bool(_IN_IMAGE.fullmatch(operand))
        if self is Shape.ADDRESS or operand.startswith("["):
            return self is Shape.ADDRESS and operand.startswith("[") and operand.endswith("]")
        if operand.startswith("{"):
            longest = _LONGEST_VECTOR if self is Shape.VECTOR else 1
            return operand.endswith("}") and len(parser.elements(operand)) <= longest
        return True


class Form(NamedTuple):
    text: str
    name: str
    slots: tuple[Slot, ...]
    operands: tuple[Shape, ...]
    fewest_operands: int
    has_result: bool

    def spare_modifiers(self, modifiers: Sequence[str]) -> list[str] | None:
        """Those for which the form has no slot. None if the types differ, or if one that it needs is missing."""
        if not self._takes_types([word for word in modifiers if parser.is_type(word)]):
            return None
        spare = [word for word in modifiers if not parser.is_type(word)]
        for slot in self.slots:
            given = [word for word in spare if word in slot.choices]
            if given:
                spare.remove(given[0])
            elif not slot.is_optional and not slot.is_type:
                return None
        return spare

    def takes_operands(self, operands: Sequence[str]) -> bool:
        if not self.fewest_operands <= len(operands) <= len(self.operands):
            return False
        if self.has_result and not self._takes_result(operands[0]):
            return False
        return all(shape.fits(operand) for shape, operand in zip(self.operands, operands, strict=False))

    def _takes_types(self, types: Sequence[str]) -> bool:
        slots = [slot for slot in self.slots if slot.is_type]
        return len(types) == len(slots) and all(word in slot.choices for word, slot in zip(types, slots, strict=True))

    def _takes_result(self, operand: str) -> bool:
        """In a source, a bar is an operator."""
        most_bars = 1 if self.operands[0] is Shape.SINGLE_OR_PAIR else 0
        return operand.count("|") <= most_bars


def read_form(text: str, sets: Mapping[str, str]) -> Form:
    """`sets` has the modifiers that each name of a set stands for, with spaces between them."""
    mnemonic, _, listed = text.partition(" ")
    name = re.split(r"[.{]", mnemonic)[0]
    slots = [Slot(tuple(sets.get(word, word).split()), bool(brace)) for brace, word in _SLOT.findall(mnemonic)]
    required, _, optional = listed.partition("{,")
    operands = _OPERAND.findall(required)
    fewest_operands = len(operands)
    if optional:
        operands.append(optional.strip(" }"))
    has_result = bool(operands) and operands[0].strip("{}").partition("[|")[0] in ("d", "p")
    return Form(text, name, tuple(slots), tuple(map(_shape, operands)), fewest_operands, has_result)


def _shape(operand: str) -> Shape:
    if operand.startswith("["):
        return Shape.IN_IMAGE if "," in operand else Shape.ADDRESS
    if operand.startswith("{"):
        return Shape.VECTOR
    if "|" in operand:
        return Shape.SINGLE_OR_PAIR
    return Shape.SINGLE
