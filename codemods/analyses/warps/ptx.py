"""The PTX that goes with warp intrinsics, in terms of the logical warp."""

import re

from portfix.api import CppFile
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmStatement

from ..ptx.idioms import IDIOMS
from ..ptx.translation import Registers, Step, Translator, UntranslatableError, translate
from .names import helper_name

_REGISTERS = {
    "laneid": "portfix::warp::lane_id()",
    "warpid": "portfix::warp::warp_id()",
    "WARP_SZ": "PORTFIX_WARP_SIZE",
    **{f"lanemask_{which}": f"portfix::warp::lanemask_{which}()" for which in ("eq", "lt", "le", "gt", "ge")},
}
_WARP_PTX = re.compile(
    r"%(laneid|warpid|lanemask_\w\w)\b|\bWARP_SZ\b|\b(shfl|vote|activemask|match|redux)(?=\.)|\bbar\.warp\b"
)
_EVERYONE = "0xffffffff"


def warp_feature(statement: AsmStatement, file: CppFile) -> str | None:
    """The first thing in a statement that has to do with the warp, such as `%laneid` or `shfl`."""
    found = _WARP_PTX.search(asm.template_text(file, statement))
    return found[0] if found else None


def translate_warp_ptx(statement: AsmStatement, file: CppFile) -> str:
    return translate(statement, file, IDIOMS | _INSTRUCTIONS, _REGISTERS)


def _shuffle(step: Step, registers: Registers) -> str:
    (mode,) = {"idx", "up", "down", "bfly"}.intersection(step.modifiers)
    targets, source, lane, bounds = step.operands[:4]
    target, _, in_range = (part.strip() for part in targets.partition("|"))
    kind = registers.kind(source) or "b32"
    arguments = [registers.read(source, kind), registers.read(lane, "b32"), registers.read(bounds, "b32")]
    arguments += [f"&{registers.read(in_range, 'pred')}"] if in_range else []
    call = f"portfix::warp::ptx_shfl<portfix::warp::Shuffle::{mode}>({', '.join(arguments)})"
    return registers.write(target, call, kind)


def _vote(step: Step, registers: Registers) -> str:
    (mode,) = {"ballot", "any", "all", "uni"}.intersection(step.modifiers)
    target, vote, *mask = step.operands
    members = registers.read(mask[0], "b32") if mask else _EVERYONE
    return registers.write(target, f"{helper_name(mode)}_SYNC({members}, {registers.read(vote, 'pred')})", step.type)


def _active_mask(step: Step, registers: Registers) -> str:
    return registers.write(step.operands[0], "PORTFIX_ACTIVEMASK()", "b32")


def _match_or_reduce(step: Step, registers: Registers) -> str:
    (operation,) = set(step.modifiers[:-1]) - {"sync"}
    if operation == "all" or step.type.startswith("f"):
        raise UntranslatableError(".".join((step.name, *step.modifiers)))
    target, value, mask = step.operands
    function = helper_name(f"{'match' if step.name == 'match' else 'reduce'}_{operation}_sync")
    return registers.write(
        target, f"{function}({registers.read(mask, 'b32')}, {registers.read(value, step.type, exact=True)})", "b32"
    )


def _barrier(step: Step, registers: Registers) -> str:
    if step.modifiers != ("warp", "sync"):
        raise UntranslatableError(".".join((step.name, *step.modifiers)))
    return f"PORTFIX_SYNCWARP({registers.read(step.operands[0], 'b32')})"


_INSTRUCTIONS: dict[str, Translator] = {
    "shfl": _shuffle,
    "vote": _vote,
    "activemask": _active_mask,
    "match": _match_or_reduce,
    "redux": _match_or_reduce,
    "bar": _barrier,
}
