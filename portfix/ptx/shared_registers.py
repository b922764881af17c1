"""Registers that one `asm` statement declares and others use. Each becomes a variable of C++, declared in that place.

PTX's scopes do not become those of C++, which would end the life of the variables between. So each declaration of a
function has a name of its own.
"""

from collections.abc import Sequence
from typing import NamedTuple

from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.ptx import parser
from portfix.ptx.macro_parameters import possible_templates
from portfix.ptx.parser import Instruction, Item, PtxError, Scope
from portfix.ptx.register_scopes import SharedRegister, registers_of, summary_of


class Sharing(NamedTuple):
    """What one statement has to do with others."""

    program: list[Item]
    """Its own, with whole scopes, and without the declarations that others need."""
    registers: list[SharedRegister]
    """Those that it declares for others, and those of others that it uses."""


def sharing(program: Sequence[Item], statement: AsmStatement, file: CppFile) -> Sharing:
    """Raises `PtxError` if variables cannot do what the registers do."""
    own = summary_of(program)
    opens = len(own.left_open) - 1
    whole = [*[Scope.OPENS] * own.closes, *program, *[Scope.CLOSES] * opens]
    if not (own.foreign or own.lasting or own.closes or opens):
        return Sharing(whole, [])
    registers = registers_of(file)
    declared = registers.declared_by(statement)
    for_others = [step for step in own.lasting if registers.is_for_others(step, statement)]
    _check_agreement(for_others, declared)
    if hidden := own.foreign.intersection(item.name for item in declared):
        raise PtxError(f"two registers named `{min(hidden)}` that several statements share")
    registers.check(statement)
    kept = [item for item in whole if not any(item is step for step in for_others)]
    return Sharing(kept, declared + registers.used_by(statement))


def _check_agreement(declarations: Sequence[Instruction], declared: Sequence[SharedRegister]) -> None:
    """Other statements know only one reading of this one."""
    listed = [(name, parser.declared_type(step)) for step in declarations for name in parser.declared_names(step)]
    if listed != [(item.name, item.kind) for item in declared]:
        raise PtxError("registers for other statements that depend on an `#if` or on a macro's arguments")


def declared_variables(statement: AsmStatement, file: CppFile) -> list[str]:
    """Those that have to be declared in front of a statement's translation."""
    if not any(".reg" in text for text in possible_templates(statement, file)):
        return []
    return [item.variable for item in registers_of(file).declared_by(statement)]


def declarations_behind(statement: AsmStatement, file: CppFile) -> list[AsmStatement]:
    """The statements that declare the registers which it uses, and so on for them."""
    found = [statement]
    for user in found:
        found += {item.declared_by for item in registers_of(file).used_by(user)}.difference(found)
    return found[1:]


def declares_for_its_macro_alone(statement: AsmStatement, file: CppFile) -> bool:
    """Whether it declares registers for others, and its macro closes the scopes of all that it has."""
    if not declared_variables(statement, file):
        return False
    return not any(registers_of(file).left_by(file.macro_around(statement)))
