"""PTX's video instructions, whose operands select bytes and halves of their registers."""

import re
from typing import NamedTuple

from portfix.ptx.instructions import Translator, call
from portfix.ptx.parser import Instruction, PtxError
from portfix.ptx.registers import Registers, braced
from portfix.ptx.table import without_hints

_WHOLE = "w"
_BITS = {"b": "8", "h": "16"}
_USUAL_PARTS = {2: ("10", "32"), 4: ("3210", "7654")}
"""What the two sources select if they do not say, by the number of parts."""
_SUMS_OF_DIFFERENCES = {
    "vabsdiff4.u32.u32.u32.add": "__builtin_amdgcn_sad_u8",
    "vabsdiff2.u32.u32.u32.add": "__builtin_amdgcn_sad_u16",
}
"""AMD has these as instructions, so they need no helper."""


class _Operand(NamedTuple):
    """`%1.b32` has the size `b` and the parts `32`."""

    register: str
    size: str = _WHOLE
    parts: str = ""


def _operand(text: str) -> _Operand:
    selected = re.fullmatch(r"(.+)\.([bh])([0-7]+)", text)
    return _Operand(*selected.groups()) if selected else _Operand(text)


def _values(sources: list[_Operand], registers: Registers) -> list[str]:
    for source in sources:
        if source.register.startswith("-") and registers.constraint(source.register[1:]):
            raise PtxError("a negated operand of a video instruction")
    return [registers.read(source.register) for source in sources]


def _scalar(step: Instruction, registers: Registers) -> str:
    step = without_hints(step)
    target, *sources = map(_operand, step.operands)
    values = _values(sources, registers)
    selections = (sources[0], sources[1], target)  # The result is merged into the third source.
    if _is_unlike_the_manual(step, "".join(operand.size for operand in selections)):
        raise PtxError("a form for which NVIDIA's GPUs do not compute what PTX's manual says")
    arguments = map(_selected, values, selections)
    return registers.write(target.register, call("video", (step.name, *step.modifiers), *arguments))


def _selected(value: str, selection: _Operand) -> str:
    if selection.size == _WHOLE:
        return braced([value])
    return braced([value, selection.parts, _BITS[selection.size]])


def _is_unlike_the_manual(step: Instruction, sizes: str) -> bool:
    """Whether an H100 computes otherwise than documented. `sizes` are those of the two sources and of the result."""
    # The helper follows the GPU in these two, which rasterizers use.
    if (step.mnemonic, sizes) in (("vadd.u32.s32.s32.sat", "wwb"), ("vadd.u32.s32.s32.sat.min", "www")):
        return False
    if "sat" in step.modifiers and _saturates_otherwise(step, sizes):
        return True
    if "min" in step.modifiers or "max" in step.modifiers:
        mixes_signs = step.types[0] == "u32" and "s32" in step.types
        return mixes_signs or step.name in ("vset", "vadd", "vsub", "vabsdiff", "vshl")
    return False


def _saturates_otherwise(step: Instruction, sizes: str) -> bool:
    if step.name == "vmad" or sizes[2] != _WHOLE:
        return True
    if _WHOLE not in sizes[:2]:
        return False
    return step.types == ["u32", "u32", "s32"] or (step.name == "vadd" and step.types == ["u32", "u32", "u32"])


def _on_parts(step: Instruction, registers: Registers) -> str:
    step = without_hints(step)
    operation, count = step.name[:-1], int(step.name[-1])
    target, *sources = map(_operand, step.operands)
    values = _values(sources, registers)
    if step.mnemonic in _SUMS_OF_DIFFERENCES and all(item.size == _WHOLE for item in (target, *sources)):
        return registers.write(target.register, f"{_SUMS_OF_DIFFERENCES[step.mnemonic]}({', '.join(values)})")
    written = map(int, target.parts) if target.parts else range(count)
    mask = sum(1 << part for part in written)
    selections = [f"0x{source.parts or usual}" for source, usual in zip(sources, _USUAL_PARTS[count], strict=False)]
    code = call("video_parts", (operation, *step.modifiers), *values, str(count), hex(mask), *selections)
    return registers.write(target.register, code)


TRANSLATORS: dict[str, Translator] = {"video": _scalar, "video_parts": _on_parts}
