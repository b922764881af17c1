"""Turns a few lines of inline PTX into C++ statements. Each rule brings the instructions that it knows."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from portfix.api import CppFile, syntax
from portfix.languages.cpp import editing, lexer
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmOperand, AsmStatement, Instruction

C_TYPES = {
    "pred": "bool",
    "f32": "float",
    "f64": "double",
    "s8": "signed char",
    "s16": "short",
    "s32": "int",
    "s64": "long long",
    "u8": "unsigned char",
    "u16": "unsigned short",
    "u32": "unsigned",
    "u64": "unsigned long long",
    "b8": "unsigned char",
    "b16": "unsigned short",
    "b32": "unsigned",
    "b64": "unsigned long long",
}
_CONSTRAINTS = {"h": "b16", "r": "b32", "l": "b64", "f": "f32", "d": "f64", "n": "s32", "i": "s32"}
_TO_BITS = {"f32": "__float_as_uint", "f64": "__double_as_longlong"}
_FROM_BITS = {"f32": "__uint_as_float", "f64": "__longlong_as_double"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


class UntranslatableError(Exception):
    """Its message names the part that has no translation."""


class Step(NamedTuple):
    """One instruction: `shfl.sync.up.b32 a, b` has the name `shfl` and three modifiers."""

    name: str
    modifiers: tuple[str, ...]
    operands: tuple[str, ...]

    @classmethod
    def of(cls, instruction: Instruction) -> Step:
        name, *modifiers = instruction.mnemonic.split(".")
        return cls(name, tuple(modifiers), instruction.operands)

    @property
    def type(self) -> str:
        if not self.modifiers or self.modifiers[-1] not in C_TYPES:
            raise UntranslatableError(".".join((self.name, *self.modifiers)))
        return self.modifiers[-1]


Translator = Callable[[Step, "Registers"], str]
"""Gives C++ statements without the last semicolon. It may raise `UntranslatableError`, or `ValueError` on unpacking."""


class Registers:
    """What the operands of one `asm` statement are in C++."""

    def __init__(self, statement: AsmStatement, file: CppFile, special: Mapping[str, str]) -> None:
        self._statement = statement
        self._file = file
        self._special = special
        self.locals: dict[str, str] = {}
        """Each `.reg`, with its PTX type."""
        self.is_volatile = statement.is_volatile
        self._temporaries = 0
        self._used: set[AsmOperand] = set()
        self._written: set[AsmOperand] = set()
        self._pending: set[AsmOperand] = set()

    def declare(self, step: Step) -> str:
        kind, first = (
            step.operands[0].split(maxsplit=1) if len(step.modifiers) == 1 else (step.modifiers[-1], step.operands[0])
        )
        names = []
        for entry in (first, *step.operands[1:]):
            numbered = re.fullmatch(r"(.+)<(\d\d?)>", entry)
            names += [f"{numbered[1]}{number}" for number in range(int(numbered[2]))] if numbered else [entry]
        self.locals |= dict.fromkeys((name.lstrip("%") for name in names), kind.lstrip("."))
        if kind.lstrip(".") not in C_TYPES:
            raise UntranslatableError(f".reg {kind}")
        return f"{C_TYPES[kind.lstrip('.')]} {', '.join(map(_local_name, names))}"

    def kind(self, text: str) -> str | None:
        """The PTX type of a register, or None for an immediate."""
        operand = self._statement.operand(text)
        if operand is None:
            return self.locals.get(text.lstrip("%"))
        constraint = operand.constraint.lstrip("=+&")
        tied = self._statement.operand(f"%{constraint}") if constraint.isdigit() else None
        if tied or constraint not in _CONSTRAINTS:
            raise UntranslatableError(f'the constraint "{operand.constraint}"')
        return _CONSTRAINTS[constraint]

    def read(self, text: str, kind: str, exact: bool = False) -> str:
        """An operand as a value of a PTX type. Unless `exact`, an integer is left to convert implicitly."""
        if text.startswith("!"):
            return f"!{self.read(text[1:], kind)}"
        own = self.kind(text)
        if own is None:
            value = self._special.get(text.lstrip("%")) or _immediate(text)
        elif operand := self._statement.operand(text):
            value = self._expression(operand, is_read=True)
            value = f"reinterpret_cast<unsigned long long>({value})" if self._is_pointer(operand) else value
        else:
            value = _local_name(text)
        if own in _TO_BITS and own != kind:
            value = f"{_TO_BITS[own]}({value})"
        elif kind in _FROM_BITS and own not in (kind, None):
            return f"{_FROM_BITS[kind]}({value})"
        return f"static_cast<{C_TYPES[kind]}>({value})" if exact and not self._has_type(text, kind) else value

    def address(self, text: str) -> str:
        """`p, 16` for `[%1 + 16]`. Only a generic pointer, passed as `"l"`, is one on AMD too."""
        parts = re.fullmatch(r"\[\s*(%\d+)\s*(?:\+\s*(-?%?\w+)\s*)?\]", text)
        operand = self._statement.operand(parts[1]) if parts else None
        if parts is None or operand is None or operand.constraint != "l":
            raise UntranslatableError(f"the address {text}")
        pointer = self._expression(operand, is_read=True)
        if "__cvta" in pointer:
            raise UntranslatableError("an address from `__cvta_*`")
        return f"{pointer}, {self.read(parts[2], 's32')}" if parts[2] else pointer

    def write(self, text: str, value: str, kind: str) -> str:
        own, operand = self.kind(text), self._statement.operand(text)
        if own is None or (operand and not operand.is_output):
            raise UntranslatableError(f"a write to {text}")
        if operand and self._is_pointer(operand):
            raise UntranslatableError("a result that is a pointer")
        if own in _FROM_BITS and own != kind:
            value = f"{_FROM_BITS[own]}({value})"
        elif kind in _TO_BITS and own != kind:
            value = f"{_TO_BITS[kind]}({value})"
        return f"{self._expression(operand, is_read=False) if operand else _local_name(text)} = {value}"

    def temporary(self) -> str:
        self._temporaries += 1
        return f"ptx_value{self._temporaries if self._temporaries > 1 else ''}"

    def end_step(self) -> None:
        self._written |= self._pending

    def check_all_used(self) -> None:
        for operand in set(self._statement.operands) - self._used:
            node = self._file.expression_at(operand.expression)
            if node is None or syntax.has_side_effects(node):
                raise UntranslatableError("an unused operand with side effects")

    def _is_pointer(self, operand: AsmOperand) -> bool:
        found = self._file.type_of(self._file.expression_at(operand.expression))
        return found is not None and found.is_pointer

    def _has_type(self, text: str, kind: str) -> bool:
        operand = self._statement.operand(text)
        found = self._file.type_of(self._file.expression_at(operand.expression)) if operand else None
        if found is None:
            return C_TYPES.get(self.locals.get(text.lstrip("%"), "")) == C_TYPES[kind]
        return found.is_a(C_TYPES[kind], f"{C_TYPES[kind]} int")

    def _expression(self, operand: AsmOperand, is_read: bool) -> str:
        """`asm` evaluates each operand once, and before it writes any; the statements have to do the same."""
        node = self._file.expression_at(operand.expression)
        if node is None or (operand in self._used and syntax.has_side_effects(node)):
            raise UntranslatableError("an operand with side effects that is used twice")
        if is_read and any(self._words(other) & self._words(operand) for other in self._written - {operand}):
            raise UntranslatableError("an input that an earlier output may overwrite")
        self._used.add(operand)
        self._pending |= set() if is_read else {operand}
        is_bare = not is_read and node.type == "pointer_expression"
        text = self._file.text(node) if is_bare else editing.as_operand(node, self._file)
        return text if "\n" not in text else " ".join(token.text for token in self._file.tokens(operand))

    def _words(self, operand: AsmOperand) -> set[str]:
        return {token.text for token in self._file.tokens(operand) if token.is_word}


def _local_name(register: str) -> str:
    return "ptx_" + re.sub(r"\W", "_", register.lstrip("%"))


def _immediate(text: str) -> str:
    if lexer.integer_literal(text.removeprefix("-")) is None:
        raise UntranslatableError(text.replace("%%", "%"))
    return text


def translate(
    statement: AsmStatement, file: CppFile, known: Mapping[str, Translator], special: Mapping[str, str] | None = None
) -> str:
    """C++ for a whole statement, without the last semicolon. `special` gives registers such as `laneid`."""
    template = asm.template_text(file, statement)
    if asm.UNREADABLE in template or not statement.is_complete:
        raise UntranslatableError("a part that a macro hides")
    registers = Registers(statement, file, special or {})
    translators = {**_GLUE, **known}
    lines = []
    for instruction in asm.instructions(template):
        step = Step.of(instruction)
        try:
            if step.modifiers[:1] == ("reg",):
                line = registers.declare(step)
            else:
                guard = f"if ({registers.read(instruction.predicate, 'pred')}) " if instruction.predicate else ""
                line = translators[step.name](step, registers)
                line = f"{guard}{{ {line}; }}" if guard and ";" in line else guard + line
        except (KeyError, ValueError, IndexError):
            raise UntranslatableError(instruction.mnemonic) from None
        lines.append(line)
        registers.end_step()
    registers.check_all_used()
    return "; ".join(lines)


def move(step: Step, registers: Registers) -> str:
    target, source = step.operands
    kind = registers.kind(source) or step.type
    return registers.write(target, registers.read(source, kind), kind)


def _set_predicate(step: Step, registers: Registers) -> str:
    comparison, kind = step.modifiers
    if kind.startswith("f") and comparison == "ne":
        raise UntranslatableError("setp.ne on floats")  # It is false for a NaN, where != is true.
    target, left, right = step.operands
    sides = (registers.read(side, kind, exact=side not in ("0", "1")) for side in (left, right))
    return registers.write(target, f" {_COMPARISONS[comparison]} ".join(sides), "pred")


def _select(step: Step, registers: Registers) -> str:
    target, first, second, test = step.operands
    choice = (
        f"{registers.read(test, 'pred')} ? {registers.read(first, step.type)} : {registers.read(second, step.type)}"
    )
    return registers.write(target, choice, step.type)


def _add(step: Step, registers: Registers) -> str:
    (kind,) = step.modifiers
    target, left, right = step.operands
    kind = kind.replace("s", "u")  # PTX wraps round.
    return registers.write(target, " + ".join(registers.read(side, kind, exact=True) for side in (left, right)), kind)


# What stands round the instruction that matters.
_GLUE: dict[str, Translator] = {"mov": move, "setp": _set_predicate, "selp": _select, "add": _add}
