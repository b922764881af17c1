"""The PTX that goes with warp intrinsics, in terms of the logical warp."""

import re

from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.ptx import parser
from portfix.ptx.instructions import Translator, barrier
from portfix.ptx.parser import Instruction
from portfix.ptx.registers import Registers
from portfix.ptx.translation import translate

_REGISTERS = {
    "laneid": "portfix::warp::lane_id()",
    "warpid": "portfix::warp::warp_id()",
    "WARP_SZ": "32",
    **{f"lanemask_{which}": f"portfix::warp::lanemask_{which}()" for which in ("eq", "lt", "le", "gt", "ge")},
}
_WARP_PTX = re.compile(
    r"%(laneid|warpid|lanemask_\w\w)\b|\bWARP_SZ\b|\b(shfl|vote|activemask|match|redux)(?=\.)|\bbar\.warp\b"
)
_NATIVE = {"b32": "unsigned", "u32": "unsigned", "s32": "int", "b64": "unsigned long long"}


def warp_feature(statement: AsmStatement, file: CppFile) -> str | None:
    """The first thing in a statement that has to do with the warp, such as `%laneid` or `shfl`."""
    found = _WARP_PTX.search(asm.template_text(file, statement))
    return found[0] if found else None


def translate_warp_ptx(statement: AsmStatement, file: CppFile) -> list[str]:
    return translate(statement, file, _INSTRUCTIONS, _REGISTERS)


def _with_flag(targets: str, call: str, flag: str, registers: Registers) -> str:
    """For `d` or `d|p`. `call` lacks its last argument, which points to a flag."""
    if len(parser.elements(targets)) == 1 and flag == "bool":
        return registers.write(targets, f"{call})", is_register=False)
    results = f"[&] {{ {flag} ptx_flag; return portfix::ptx::Registers{{{call}, &ptx_flag), ptx_flag}}; }}()"
    return registers.write_all(targets, results)


def _shuffle(step: Instruction, registers: Registers) -> str:
    (mode,) = {"idx", "up", "down", "bfly"}.intersection(step.modifiers)
    arguments = ", ".join(registers.read_as(text, "unsigned") for text in step.operands[1:4])
    call = f"portfix::warp::ptx_shfl<portfix::warp::Shuffle::{mode}>({arguments}"
    return _with_flag(step.operands[0], call, "bool", registers)


def _vote(step: Instruction, registers: Registers) -> str:
    (mode,) = {"ballot", "any", "all", "uni"}.intersection(step.modifiers)
    target, vote, *mask = step.operands
    members = registers.read_as(mask[0], "unsigned") if mask else "~0u"
    return registers.write(target, f"portfix::warp::{mode}({members}, {registers.read_as(vote, 'bool')})", False)


def _match_or_reduce(step: Instruction, registers: Registers) -> str:
    (operation,), native = set(step.modifiers[:-1]) - {"sync"}, _NATIVE[step.modifiers[-1]]
    targets, value, mask = step.operands
    arguments = f"{registers.read_as(mask, 'unsigned')}, static_cast<{native}>({registers.read_as(value, native)})"
    call = f"portfix::warp::{'match' if step.name == 'match' else 'reduce'}_{operation}({arguments}"
    return _with_flag(targets, call, "int" if operation == "all" else "bool", registers)


def _barrier(step: Instruction, registers: Registers) -> str:
    if step.modifiers != ("warp", "sync"):
        return barrier(step, registers)
    return f"portfix::warp::sync({registers.read_as(step.operands[0], 'unsigned')})"


_INSTRUCTIONS: dict[str, Translator] = {
    "shfl": _shuffle,
    "vote": _vote,
    "activemask": lambda step, registers: registers.write(step.operands[0], "portfix::warp::active_mask()", False),
    "match": _match_or_reduce,
    "redux": _match_or_reduce,
    "bar": _barrier,
}
