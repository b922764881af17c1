"""Turns inline PTX into C++ statements, instruction by instruction."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmOperand, AsmStatement
from portfix.ptx import (
    images,
    instructions,
    jumps,
    macro_parameters,
    parser,
    shared_registers,
    table,
    text_operands,
    video,
    warp,
)
from portfix.ptx.macro_choice import chosen_by_compiler
from portfix.ptx.macros import overridable_macro
from portfix.ptx.parser import Instruction, Item, Label, PtxError, Scope
from portfix.ptx.preparation import check_parameters
from portfix.ptx.registers import Registers, local_name

_TRANSLATORS = instructions.TRANSLATORS | images.TRANSLATORS | video.TRANSLATORS | warp.TRANSLATORS


class UnknownInstructionError(PtxError):
    """The table has no form with these modifiers and operands. Its message is the mnemonic."""


def translate(statement: AsmStatement, file: CppFile) -> list[str]:
    """The statements, without their semicolons. Those for one with a `warp_feature` need the logical warp."""
    special = warp.REGISTERS if warp.warp_feature(statement, file) else {}
    pieces = macro_parameters.open_pieces(statement, file)
    if not pieces or not statement.is_complete:
        return _translate_instance(statement, special, file)
    instances = macro_parameters.instances(statement, file)
    codes = {texts: _translate_instance(instance, special, file) for texts, instance in instances.items()}
    return chosen_by_compiler(list(pieces), codes)


def _translate_instance(statement: AsmStatement, special: Mapping[str, str], file: CppFile) -> list[str]:
    template = _template(statement, file)
    if not text_operands.has_text_operands(statement):
        return _translate_text(template, statement, special, file)
    readings = text_operands.readings(template, statement, file)
    is_foreseen = " || ".join(f"({reading.condition})" for reading in readings)
    lines = [f'static_assert({is_foreseen}, "this PTX was translated for other texts")']
    for reading in readings:
        code = "; ".join(_translate_text(reading.template, statement, special, file))
        lines.append(f"if (portfix::ptx::known<({reading.condition})>) {{ {code}; }}")
    return lines


def _translate_text(template: str, statement: AsmStatement, special: Mapping[str, str], file: CppFile) -> list[str]:
    program = [item for item in parser.items(template) if not (isinstance(item, Instruction) and item.is_pragma)]
    program, shared = shared_registers.sharing(program, statement, file)
    labels = jumps.labels_of(program)
    bound = _evaluated_first(program, Registers(statement, file, special, shared))
    shares_labels = jumps.shares_labels(program, statement, file)
    if shares_labels and labels and bound:
        raise PtxError("a jump into a statement that has to evaluate its operands first")
    registers = Registers(statement, file, special, shared, bound)

    lines = list(_statements(program, registers))
    if not lines:  # It only keeps the compiler from moving code.
        lines = ["portfix::ptx::keep_order()"]
    if labels and not shares_labels:  # A label belongs to its function, and a macro may bring the same one twice.
        lines = [f"[&] {{ {'; '.join(lines)}; }}()"]
    lines = [*registers.opening(), *lines]
    check_parameters("; ".join(lines), statement, file)
    return lines


def _evaluated_first(program: list[Item], trial: Registers) -> set[AsmOperand]:
    """A trial shows which operands have to be. A loop may go through everything again."""
    has_labels = bool(jumps.labels_of(program))
    list(_statements(program * 2 if has_labels else program, trial))
    is_guarded = any(isinstance(item, Instruction) and item.guard for item in program)
    return trial.to_bind(repeats=has_labels or is_guarded)


def _template(statement: AsmStatement, file: CppFile) -> str:
    template, *others = asm.template_texts(file, statement)
    if others:
        raise PtxError("a macro that has several definitions")
    if asm.UNREADABLE in template or not statement.is_complete:
        raise PtxError("a part that a macro or an `#if` hides")
    if name := overridable_macro(statement, file):
        raise PtxError(f"the macro `{name}`, which the build may define otherwise")
    return template


def _statements(program: Sequence[Item], registers: Registers) -> Iterator[str]:
    for item in program:
        if item is Scope.OPENS:
            registers.scopes.append({})
        elif item is Scope.CLOSES:
            registers.scopes.pop()
        elif isinstance(item, Label):
            yield f"{local_name(item.name)}:"
        elif item.is_declaration:
            registers.declare(item)
        elif item.guard:
            yield f"if ({registers.read_as(item.guard, 'bool')}) {_instruction(item, registers)}"
        else:
            yield _instruction(item, registers)


def _instruction(step: Instruction, registers: Registers) -> str:
    entry = table.entry_for(step)
    if entry is None:
        raise UnknownInstructionError(step.mnemonic)
    return entry.code or _TRANSLATORS[entry.translator](step, registers)
