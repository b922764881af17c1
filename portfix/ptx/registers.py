"""What the operands of one `asm` statement are in C++."""

from __future__ import annotations

import re
import struct
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from portfix.languages.cpp import editing, syntax
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing.asm import AsmOperand, AsmStatement
from portfix.ptx import parser
from portfix.ptx.parser import Instruction, PtxError
from portfix.ptx.table import TABLE

REGISTER = "portfix::ptx::Register"
_SPECIAL: dict[str, str] = TABLE["registers"]
_LOOSE = ("comma_expression", "conditional_expression", "assignment_expression")
_ATOM = re.compile(r"%\[\w+\]|[\w$%.]+")
_INTEGER = re.compile(r"(0[xX][\da-fA-F]+|0[bB][01]+|\d+)U?")
_REAL = re.compile(r"-?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?")


class Registers:
    """`asm` evaluates each operand once, and before it writes any. So do those that are `bound` to a name."""

    def __init__(
        self, statement: AsmStatement, file: CppFile, special: Mapping[str, str], bound: Collection[AsmOperand] = ()
    ) -> None:
        self._statement, self._file, self._bound = statement, file, bound
        self.special = {**_SPECIAL, **special}
        self.is_volatile = statement.is_volatile
        self.scopes: list[dict[str, str]] = [{}]
        """In each, the C++ name of each `.reg`."""
        self.types: dict[str, str] = {}
        self._uses = Counter[AsmOperand]()
        self._at_risk: set[AsmOperand] = set()
        self._has_written = False

    def declare(self, step: Instruction) -> None:
        *kinds, first = " ".join((*(f".{word}" for word in step.modifiers[1:]), step.operands[0])).split()
        if len(kinds) != 1 or kinds[0].count(".") != 1 or kinds[0] == ".b128":
            raise PtxError(f"`.reg {' '.join(kinds)}`")
        for entry in (first, *step.operands[1:]):
            numbered = re.fullmatch(r"(.+)<(\d\d?)>", entry)
            for name in [f"{numbered[1]}{at}" for at in range(int(numbered[2]))] if numbered else [entry]:
                local = local_name(name)
                local += f"_{len(self.types)}" if local in self.types else ""
                self.scopes[-1][name], self.types[local] = local, kinds[0][1:]

    def opening(self) -> Iterator[str]:
        """The statements that come before the first instruction."""
        for operand in (item for item in self._statement.operands if item in self._bound):
            yield f"{'auto&' if operand.is_output else REGISTER} ptx_{operand.number} = {self._written(operand)}"
        for operand in self._statement.operands:
            if (tied := self._meant(f"%{operand.number}")) and tied != operand:
                yield f"{self._expression(tied)} = ptx_{operand.number}"
        yield from [f"{REGISTER} {', '.join(self.types)}"] if self.types else []

    def to_bind(self, repeats: bool) -> set[AsmOperand]:
        """What a translation has shown to need a name. If it `repeats` or skips steps, no count of uses holds."""
        found = set()
        for operand in (item for item in self._statement.operands if not _is_constant(item)):
            node, uses = self._file.expression_at(operand.expression), self._uses[operand]
            has_effects = node is None or syntax.has_side_effects(node)
            is_argument = uses > 1 and self._file.macro_around(self._statement)
            if (
                operand in self._at_risk
                or operand.constraint.isdigit()
                or is_argument
                or (has_effects and (repeats or uses != 1 or self._is_tied_to(operand)))
            ):
                found.add(operand)
        return found

    def constraint(self, text: str) -> str:
        """That of an operand of the statement, or the type of a `.reg`. Empty for anything else."""
        operand = self._meant(text)
        return operand.constraint.lstrip("=+&") if operand else self.types.get(self._local(text), "")

    def read(self, text: str, kind: str = "b32") -> str:
        """A source, as something that converts to a `Register`. `kind` is the type of a literal."""
        if text.startswith("{"):
            return f"{{{', '.join(self.read(part, kind) for part in parser.elements(text))}}}"
        if text.startswith("["):
            base, sign, offset = re.split(r"([-+])|$", text.strip("[]"), maxsplit=1)
            return (
                f"{{{self.read(base.strip())}{(sign and f', {sign.strip(chr(43))}{self.read(offset.strip())}') or ''}}}"
            )
        if text.startswith("!"):
            return f"!{self.read_as(text[1:].strip(), 'bool')}"
        if real := _real(text, kind):
            return real
        if not _ATOM.fullmatch(text) and not re.fullmatch(r"[-+*/&|^~()<>\s]*", _ATOM.sub("", text)):
            raise PtxError(f"`{text}`")
        return _ATOM.sub(lambda atom: self._atom(atom[0]), text)

    def read_as(self, text: str, native: str) -> str:
        """A source as a plain C++ value."""
        if text.startswith("!"):
            return self.read(text)
        is_plain = self.constraint(text) in ("", "r", "n") and self._meant(text) not in self._bound
        return self.read(text) if is_plain else f"{REGISTER}({self.read(text)}).as<{native}>()"

    def write(self, text: str, value: str, is_register: bool = True) -> str:
        """To one target, or to `{a, b}` or `p|q` from several results."""
        targets = [self._target(part) for part in parser.elements(text)]
        self._has_written |= any(map(self._meant, parser.elements(text)))
        value = value if is_register or self.constraint(text) not in ("f", "d", "l") else f"{REGISTER}({value})"
        return f"{self.tied(targets) if len(targets) > 1 else targets[0]} = {value}"

    def write_all(self, text: str, values: str) -> str:
        """From results that come as several, even if there is one."""
        return self.write(text, values if len(parser.elements(text)) > 1 else f"{values}.at[0]")

    @staticmethod
    def tied(targets: list[str]) -> str:
        return f"portfix::ptx::tie({', '.join(targets)})"

    def _target(self, text: str) -> str:
        if operand := self._meant(text):
            self._at_risk |= set() if operand.is_output else {operand}
            return self._expression(operand)
        if text != "_" and not self._local(text):
            raise PtxError(f"a write to `{text}`")
        return self._local(text) or f"{REGISTER}()"

    def _atom(self, text: str) -> str:
        if operand := self._meant(text):
            is_at_risk = self._has_written and not operand.is_output
            self._at_risk |= {operand} if is_at_risk else set()
            return self._expression(operand)
        found = self._local(text) or self.special.get(text.lstrip("%")) or (_INTEGER.fullmatch(text) and text)
        if not found:
            raise PtxError(f"`{text}`")
        return found

    def _local(self, name: str) -> str:
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), "")

    def _meant(self, text: str) -> AsmOperand | None:
        """An input such as `"0"(x)` is its output's register."""
        operand = self._statement.operand(text) if re.fullmatch(r"%(\d+|\[\w+\])", text) else None
        if operand and not re.fullmatch(r"[=+&]*[hrlfd]|[ni]|\d+", operand.constraint):
            raise PtxError(f'the constraint "{operand.constraint}"')
        is_tied = operand and operand.constraint.isdigit()
        return self._statement.operand(f"%{operand.constraint}") if operand and is_tied else operand

    def _is_tied_to(self, output: AsmOperand) -> bool:
        return any(item.constraint == str(output.number) for item in self._statement.operands)

    def _expression(self, operand: AsmOperand) -> str:
        self._uses[operand] += 1
        return f"ptx_{operand.number}" if operand in self._bound else self._written(operand)

    def _written(self, operand: AsmOperand) -> str:
        node = self._file.expression_at(operand.expression)
        is_bare = node and not _is_constant(operand) and node.type not in _LOOSE
        text = node and (self._file.text(node) if is_bare else editing.as_operand(node, self._file))
        return text if text and "\n" not in text else " ".join(token.text for token in self._file.tokens(operand))


def local_name(register: str) -> str:
    return "ptx_" + re.sub(r"\W", "_", register.lstrip("%"))


def _is_constant(operand: AsmOperand) -> bool:
    return operand.constraint in ("n", "i")


def _real(text: str, kind: str) -> str | None:
    """PTX converts a literal of double precision to the instruction's type."""
    if bits := re.fullmatch(r"0[fF]([\da-fA-F]{8})|0[dD]([\da-fA-F]{16})", text):
        if bits[1] or kind != "f32":
            return f"0x{text[2:]}u"
        (value,) = struct.unpack(">d", bytes.fromhex(text[2:]))
        text = repr(value)
        if not _REAL.fullmatch(text):
            raise PtxError(f"`{bits[0]}` as {kind}")
    return (text if kind in ("f64", "b64") else f"float({text})") if _REAL.fullmatch(text) else None
