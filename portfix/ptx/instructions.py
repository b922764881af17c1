"""The C++ for each PTX instruction. Most are one call of the helper, which `data/instructions.toml` allows."""

import re
from collections.abc import Callable, Iterable

from portfix.ptx import parser
from portfix.ptx.parser import Instruction, PtxError
from portfix.ptx.registers import Registers, local_name
from portfix.ptx.table import TABLE

Translator = Callable[[Instruction, Registers], str]
"""Gives one C++ statement, without its semicolon. It raises `ValueError` for a form that it does not know."""

_ROWS = {name: row for row in TABLE["translated"] for name in row["names"].split()}
_HINT = re.compile(TABLE["hints"])
_TYPE = re.compile(r"[busf]\d+(x2)?")
_NOTHING = "portfix::ptx::keep_order()"
_FENCES = {"cta": "_block", "gl": "", "gpu": "", "sys": "_system"}


def _checked(step: Instruction) -> Instruction:
    """Without what only tunes NVIDIA's caches, and with no modifier that the helper would overlook."""
    row = _ROWS[step.name]
    modifiers = tuple(word.removesuffix("::cta") for word in step.modifiers if not _HINT.fullmatch(word))
    if not all(re.fullmatch(row["modifiers"], word, re.VERBOSE) for word in modifiers):
        raise ValueError
    return step._replace(
        modifiers=modifiers, operands=step.operands[: -1 if "L2::cache_hint" in step.modifiers else None]
    )


def _call(function: str, modifiers: Iterable[str], *arguments: str) -> str:
    form = f'"{".".join(modifiers)}"_ptx'
    return f"portfix::ptx::{function}{'_' * (function in _ROWS)}({', '.join((form, *arguments))})"


def _sources(step: Instruction, registers: Registers, first: int = 1) -> list[str]:
    types = [word for word in step.modifiers if _TYPE.fullmatch(word)] or ["b32"]
    if len(step.operands) - first not in _ROWS[step.name]["sources"]:
        raise ValueError
    return [registers.read(text, types[0 if step.name == "slct" else -1]) for text in step.operands[first:]]


def _plain(step: Instruction, registers: Registers) -> str:
    step = _checked(step)
    if "|" in step.operands[0] and step.name != "setp":
        raise ValueError
    function = "setp_both" if "|" in step.operands[0] else step.name
    return registers.write(step.operands[0], _call(function, step.modifiers, *_sources(step, registers)))


def _without_result(step: Instruction, registers: Registers) -> str:
    step = _checked(step)
    return _call(step.name, step.modifiers, *_sources(step, registers, 0))


def _move(step: Instruction, registers: Registers) -> str:
    target, source = step.operands
    if source.lstrip("%") in registers.special:
        return registers.write(target, registers.read(source), is_register=False)
    if (count := len(parser.elements(target))) == 1:
        return _plain(step, registers)
    return registers.write(target, _call("mov", _checked(step).modifiers, registers.read(source), str(count)))


def _access(step: Instruction, registers: Registers) -> str:
    """An `asm volatile` happens each time it is reached, which a loop that polls relies on."""
    if registers.is_volatile and {"nc", "volatile", "relaxed", "acquire", "release"}.isdisjoint(step.modifiers):
        step = step._replace(modifiers=("volatile", *step.modifiers))
    if step.name != "st":
        return _plain(step._replace(name="ld"), registers)
    address, value, *policy = step.operands
    return _without_result(step._replace(operands=(address, f"{{{value.strip('{}')}}}", *policy)), registers)


def _copy(step: Instruction, registers: Registers) -> str:
    if step.modifiers in (("async", "commit_group"), ("async", "wait_group"), ("async", "wait_all")):
        return _NOTHING
    to, source, size, *rest = _checked(step).operands
    count = registers.read(size)
    read = [
        f"{registers.read_as(text, 'bool')} ? 0 : {count}"
        if registers.constraint(text.lstrip("!")) == "pred"
        else registers.read(text)
        for text in rest
    ]
    return _call(f"cp_async<{count}>", ["shared", "global"], registers.read(to), registers.read(source), *read)


def _matrix(step: Instruction, registers: Registers) -> str:
    step = _checked(step)
    if step.name == "mma" and "m8n8k4" in step.modifiers and "f64" not in step.modifiers:
        raise ValueError  # Volta's, which four pairs of quads compute apart.
    if step.name == "mma":
        step = step._replace(operands=tuple(f"{{{text.strip('{}')}}}" for text in step.operands))
    return registers.write_all(step.operands[0], _call(step.name, step.modifiers, *_sources(step, registers)))


def _video(step: Instruction, registers: Registers) -> str:
    step = _checked(step)
    (target, mask), *sources = (_selection(text) for text in step.operands)
    values = [registers.read(text) for text, _ in sources]
    if any(text.startswith("-") and registers.constraint(text[1:]) for text, _ in sources):
        raise PtxError("a negated operand of a video instruction")
    modifiers = (step.name.rstrip("24"), *step.modifiers)
    if step.name[-1] in "24":
        count = int(step.name[-1])
        bits = sum(1 << int(digit) for digit in mask[1:]) or (1 << count) - 1
        usual = ("10", "32") if count == 2 else ("3210", "7654")
        chosen = (f"0x{part[1:] or digits}" for (_, part), digits in zip(sources, usual, strict=False))
        return registers.write(target, _call("video_parts", modifiers, *values, str(count), hex(bits), *chosen))
    parts = [part for _, part in sources[:2]] + [mask]
    if re.fullmatch(TABLE["unlike-the-manual"], f"{step.mnemonic} {''.join(part[:1] or 'w' for part in parts)}", re.X):
        raise PtxError("a form for which NVIDIA's GPUs do not compute what PTX's manual says")
    selected = (
        f"{{{value}, {part[1:]}, {8 if part[0] == 'b' else 16}}}" if part else f"{{{value}}}"
        for value, part in zip(values, parts, strict=False)
    )
    return registers.write(target, _call("video", modifiers, *selected))


def _selection(operand: str) -> tuple[str, str]:
    found = re.fullmatch(r"(.+)\.([bh]\d+)", operand)
    return (found[1], found[2]) if found else (operand, "")


def barrier(step: Instruction, registers: Registers) -> str:
    """Whatever its number, a barrier for the whole block is the one that AMD has."""
    kind, *modifiers = (word for word in step.modifiers if word not in ("cta", "aligned"))
    if kind == "sync" and len(step.operands) == 1:
        return "__syncthreads()"
    if kind in ("sync", "arrive") and len(step.operands) == 2:
        return _call("bar_count", [kind], *map(registers.read, step.operands))
    if kind == "red" and len(step.operands) == 3:
        return registers.write(step.operands[0], _call("bar_red", modifiers, registers.read(step.operands[2])))
    raise ValueError


def _fence(step: Instruction, _: Registers) -> str:
    (scope,) = set(step.modifiers) - {"sc", "acq_rel", "acquire", "release"}
    return f"__threadfence{_FENCES[scope]}()"


TRANSLATORS: dict[str, Translator] = {
    **dict.fromkeys(_ROWS, _plain),
    **dict.fromkeys((name for name in _ROWS if name.startswith("v")), _video),
    **dict.fromkeys(("red", "nanosleep", "stmatrix"), _without_result),
    **dict.fromkeys(("ld", "ldu", "st"), _access),
    **dict.fromkeys(("mma", "ldmatrix"), _matrix),
    **dict.fromkeys(("bar", "barrier"), barrier),
    **dict.fromkeys(("membar", "fence"), _fence),
    **dict.fromkeys(("prefetch", "prefetchu", "applypriority", "discard"), lambda *_: _NOTHING),
    "mov": _move,
    "cp": _copy,
    "createpolicy": lambda step, registers: registers.write(step.operands[0], "0"),
    "bra": lambda step, _: f"goto {local_name(step.operands[0])}",
    "trap": lambda *_: "__builtin_trap()",
    "brkpt": lambda *_: "__builtin_debugtrap()",
}
