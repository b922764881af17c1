"""Turns inline PTX into C++ statements, instruction by instruction."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.ptx import parser
from portfix.ptx.instructions import TRANSLATORS, Translator
from portfix.ptx.parser import Instruction, Label, PtxError, Scope
from portfix.ptx.registers import Registers, local_name


class UnknownInstructionError(PtxError):
    """Its message is the mnemonic."""


def translate(
    statement: AsmStatement,
    file: CppFile,
    more: Mapping[str, Translator] | None = None,
    special: Mapping[str, str] | None = None,
) -> list[str]:
    """The statements, without their semicolons. `more` has other instructions, and `special` other registers."""
    template, *others = asm.template_texts(file, statement)
    if others:
        raise PtxError("a macro that has several definitions")
    if asm.UNREADABLE in template or not statement.is_complete:
        raise PtxError("a part that a macro or an `#if` hides")
    program, translators = list(parser.items(template)), {**TRANSLATORS, **(more or {})}
    has_labels = any(isinstance(item, Label) for item in program)
    is_guarded = any(isinstance(item, Instruction) and item.guard for item in program)

    # A trial shows which operands have to be evaluated first. A loop may go through everything again.
    trial = Registers(statement, file, special or {})
    list(_statements(program * (1 + has_labels), trial, translators))
    registers = Registers(statement, file, special or {}, trial.to_bind(has_labels or is_guarded))
    lines = list(_statements(program, registers, translators))
    if not lines:
        raise PtxError("registers that are declared for other statements")
    # A label belongs to its function, and a macro may bring the same one twice.
    return [*registers.opening(), *([f"[&] {{ {'; '.join(lines)}; }}()"] if has_labels else lines)]


def _statements(
    program: Sequence[Scope | Label | Instruction], registers: Registers, translators: Mapping[str, Translator]
) -> Iterator[str]:
    for item in program:
        if item is Scope.OPENS:
            registers.scopes.append({})
        elif item is Scope.CLOSES:
            registers.scopes.pop()
        elif isinstance(item, Label):
            yield f"{local_name(item.name)}:"
        elif isinstance(item, Instruction):
            try:
                if item.mnemonic.split(".")[:2] == ["", "reg"]:
                    registers.declare(item)
                    continue
                guard = f"if ({registers.read_as(item.guard, 'bool')}) " if item.guard else ""
                yield guard + translators[item.name](item, registers)
            except (KeyError, ValueError, IndexError):
                raise UnknownInstructionError(item.mnemonic) from None
