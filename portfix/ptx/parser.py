"""Reads the PTX of one `asm` statement."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

LONGEST = 1 << 16
"""The most characters of one statement."""
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_ITEM = re.compile(r"[\s;]*(?:([{}])|([\w$%]+)\s*:(?!:)|(?:@\s*(!?\s*[\w$%]+)\s+)?([^\s;{}\[]+)([^;]*))")
_OPERAND = re.compile(r"(?:[^,{\[]|\{[^}]*\}?|\[[^\]]*\]?)+")


class PtxError(Exception):
    """Its message names the part that cannot be read or translated."""


class Scope(Enum):
    OPENS = "{"
    CLOSES = "}"


class Label(NamedTuple):
    name: str


class Instruction(NamedTuple):
    """`@p shfl.sync.up.b32 a, b` has the guard `p`, the name `shfl` and three modifiers. That of `.reg` is empty."""

    name: str
    modifiers: tuple[str, ...]
    operands: tuple[str, ...]
    guard: str = ""

    @property
    def mnemonic(self) -> str:
        return ".".join((self.name, *self.modifiers))


def items(template: str) -> Iterator[Scope | Label | Instruction]:
    """An operand of the statement stays `%0`, and a register that was written `%%tid.x` becomes `%tid.x`."""
    if len(template) > LONGEST:
        raise PtxError(f"a statement of more than {LONGEST} characters")
    text, at, depth = _COMMENT.sub(" ", template).replace("%%", "%").replace("%=", "").rstrip("; \t\r\n"), 0, 0
    while at < len(text):
        if not (found := _ITEM.match(text, at)):
            raise PtxError(f"`{text[at:].strip()[:20]}`")
        at = found.end()
        brace, label, guard, mnemonic, operands = found.groups()
        if brace:
            if (depth := depth + (1 if brace == "{" else -1)) < 0:
                break
            yield Scope(brace)
        elif label:
            yield Label(label)
        else:
            name, *modifiers = mnemonic.split(".")
            listed = filter(None, map(str.strip, _OPERAND.findall(operands)))
            yield Instruction(name, tuple(modifiers), tuple(listed), guard or "")
    if depth:
        raise PtxError("a scope that spans several statements")


def elements(operand: str) -> list[str]:
    """Those of `{a, b}` or of `p|q`, or the operand alone."""
    return [part.strip() for part in re.split(r"[,|]", operand.strip("{} \t\n"))]
