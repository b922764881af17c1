"""The PTX that goes with warp intrinsics, in terms of the logical warp."""

import re

from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.ptx import parser
from portfix.ptx.instructions import Translator
from portfix.ptx.macro_parameters import possible_templates
from portfix.ptx.parser import Instruction
from portfix.ptx.registers import Registers
from portfix.ptx.table import without_hints

REGISTERS = {
    "laneid": "portfix::warp::lane_id()",
    "warpid": "portfix::warp::warp_id()",
    "WARP_SZ": "32",
    **{f"lanemask_{which}": f"portfix::warp::lanemask_{which}()" for which in ("eq", "lt", "le", "gt", "ge")},
}
_WARP_PTX = re.compile(
    r"%(laneid|warpid|lanemask_\w\w)\b|\bWARP_SZ\b|\b(shfl|vote|activemask|match|redux)(?=[.%])|\bbar\.warp\b"
)
_NATIVE = {"b32": "unsigned", "u32": "unsigned", "s32": "int", "b64": "unsigned long long"}


def warp_feature(statement: AsmStatement, file: CppFile) -> str | None:
    """The first thing in a statement that has to do with the warp, such as `%laneid` or `shfl`."""
    variants = {} if statement.is_complete else asm.by_branch(file, statement)
    for variant in (statement, *variants.values()):
        if found := _WARP_PTX.search("\n".join(possible_templates(variant, file))):
            return found[0]
    return None


def _mode(step: Instruction) -> str:
    """The one modifier that is neither a type nor a hint."""
    (mode,) = set(without_hints(step).modifiers) - set(step.types)
    return mode


def _with_flag(targets: str, call: str, flag: str, registers: Registers) -> str:
    """For `d|p`. `call` lacks its last argument, which points to a flag of the type `flag`."""
    results = f"[&] {{ {flag} ptx_flag; return portfix::ptx::Registers{{{call}, &ptx_flag), ptx_flag}}; }}()"
    return registers.write_all(targets, results)


def _shuffle(step: Instruction, registers: Registers) -> str:
    targets = step.operands[0]
    arguments = ", ".join(registers.read_as(text, "unsigned") for text in step.operands[1:4])
    call = f"portfix::warp::ptx_shfl<portfix::warp::Shuffle::{_mode(step)}>({arguments}"
    if len(parser.elements(targets)) > 1:
        return _with_flag(targets, call, "bool", registers)
    return registers.write_native(targets, f"{call})")


def _vote(step: Instruction, registers: Registers) -> str:
    target, vote, *mask = step.operands
    members = registers.read_as(mask[0], "unsigned") if mask else "~0u"
    return registers.write_native(target, f"portfix::warp::{_mode(step)}({members}, {registers.read_as(vote, 'bool')})")


def _match_or_reduce(step: Instruction, registers: Registers) -> str:
    targets, value, mask = without_hints(step).operands
    family = "match" if step.name == "match" else "reduce"
    native = _NATIVE[step.types[0]]
    arguments = f"{registers.read_as(mask, 'unsigned')}, static_cast<{native}>({registers.read_as(value, native)})"
    call = f"portfix::warp::{family}_{_mode(step)}({arguments}"
    if "all" in step.modifiers:
        return _with_flag(targets, call, "int", registers)
    return registers.write_native(targets, f"{call})")


def _active_mask(step: Instruction, registers: Registers) -> str:
    return registers.write_native(step.operands[0], "portfix::warp::active_mask()")


def _barrier(step: Instruction, registers: Registers) -> str:
    return f"portfix::warp::sync({registers.read_as(step.operands[0], 'unsigned')})"


TRANSLATORS: dict[str, Translator] = {
    "shuffle": _shuffle,
    "vote": _vote,
    "match_or_reduce": _match_or_reduce,
    "active_mask": _active_mask,
    "warp_barrier": _barrier,
}
