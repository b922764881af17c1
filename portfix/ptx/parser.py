"""Reads the PTX of one `asm` statement."""

import re
from enum import Enum
from typing import NamedTuple

LONGEST = 1 << 16
"""The most characters of one statement."""
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_ITEM = re.compile(r"[\s;]*(?:([{}])|([\w$%]+)\s*:(?!:)|(?:@\s*(!?\s*[\w$%]+)\s+)?([^\s;{}\[]+)([^;]*))")
_BEFORE_MODIFIER = re.compile(r"(?<=\w)\s+(?=\.[A-Za-z])")
_OPERAND = re.compile(r"(?:[^,{\[]|\{[^}]*\}?|\[[^\]]*\]?)+")
_TYPE = re.compile(r"([bsuf]|[bt]f|e\dm)\d+(x2)?|pred")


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

    @property
    def types(self) -> list[str]:
        return [word for word in self.modifiers if is_type(word)]

    @property
    def is_pragma(self) -> bool:
        return self.mnemonic == ".pragma"

    @property
    def is_declaration(self) -> bool:
        return not self.name and self.modifiers[:1] == ("reg",)


Item = Scope | Label | Instruction


def items(template: str) -> list[Item]:
    """An operand of the statement stays `%0`, and a register that was written `%%tid.x` becomes `%tid.x`."""
    if len(template) > LONGEST:
        raise PtxError(f"a statement of more than {LONGEST} characters")
    text = without_comments(template).replace("%%", "%").replace("%=", "").rstrip("; \t\r\n")
    text = _BEFORE_MODIFIER.sub("", text)
    program = []
    at = 0
    while at < len(text):
        found = _ITEM.match(text, at)
        if not found:
            raise PtxError(f"`{text[at:].strip()[:20]}`")
        program.append(_item(found))
        at = found.end()
    return program


def without_comments(template: str) -> str:
    return _COMMENT.sub(" ", template)


def _item(found: re.Match[str]) -> Item:
    brace, label, guard, mnemonic, listed = found.groups()
    if brace:
        return Scope(brace)
    if label:
        return Label(label)
    name, *modifiers = mnemonic.split(".")
    operands = [operand.strip() for operand in _OPERAND.findall(listed) if operand.strip()]
    return Instruction(name, tuple(modifiers), tuple(operands), guard or "")


def declared_names(declaration: Instruction) -> list[str]:
    """Those of `.reg .u32 a, b<2>`."""
    names: list[str] = []
    for entry in declaration.operands:
        if numbered := re.fullmatch(r"(.+)<(\d\d?)>", entry):
            names += [f"{numbered[1]}{at}" for at in range(int(numbered[2]))]
        else:
            names.append(entry)
    return names


def declared_type(declaration: Instruction) -> str:
    kinds = declaration.modifiers[1:]
    if not declaration.operands or len(kinds) != 1 or kinds[0] == "b128":
        raise PtxError(f"`{declaration.mnemonic}`")
    return kinds[0]


def is_type(modifier: str) -> bool:
    return bool(_TYPE.fullmatch(modifier))


def elements(operand: str) -> list[str]:
    """Those of `{a, b}` or of `p|q`, or the operand alone."""
    return [part.strip() for part in re.split(r"[,|]", operand.strip("{} \t\n"))]
