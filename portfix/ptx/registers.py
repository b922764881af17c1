"""What the operands of one `asm` statement are in C++."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from portfix.languages.cpp import editing, syntax
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing.asm import AsmOperand, AsmStatement
from portfix.ptx import constants, parser
from portfix.ptx.parser import Instruction, PtxError
from portfix.ptx.register_scopes import SharedRegister
from portfix.ptx.table import TABLE

REGISTER = "portfix::ptx::Register"
_SPECIAL: dict[str, str] = TABLE["registers"]
_LOOSE = ("comma_expression", "conditional_expression", "assignment_expression")


class Registers:
    """`asm` evaluates each operand once, and before it writes any. So do those that are `bound` to a name."""

    def __init__(
        self,
        statement: AsmStatement,
        file: CppFile,
        special: Mapping[str, str],
        shared: Collection[SharedRegister],
        bound: Collection[AsmOperand] = (),
    ) -> None:
        self._statement, self._file, self._bound = statement, file, bound
        self.special = {**_SPECIAL, **special}
        self.is_volatile = statement.is_volatile
        self.has_toolkit = file.compat is not None and file.compat.has_dialect
        self.scopes: list[dict[str, str]] = [{item.name: item.variable for item in shared}, {}]
        """In each, the C++ name of each `.reg`."""
        self._types = {item.variable: item.kind for item in shared}
        self._own: list[str] = []
        self._uses = Counter[AsmOperand]()
        self._at_risk: set[AsmOperand] = set()
        self._has_written = False

    def declare(self, step: Instruction) -> None:
        kind = parser.declared_type(step)
        for name in parser.declared_names(step):
            local = local_name(name)
            if local in self._types:
                local += f"_{len(self._types)}"
            self.scopes[-1][name] = local
            self._types[local] = kind
            self._own.append(local)

    def opening(self) -> Iterator[str]:
        """The statements that come before the first instruction."""
        for operand in self._statement.operands:
            if operand in self._bound:
                native = "auto&" if operand.is_output else REGISTER
                yield f"{native} ptx_{operand.number} = {self._written(operand)}"
        for operand in self._statement.operands:
            if operand.constraint.isdigit() and (tied := self._meant(f"%{operand.number}")):
                yield f"{self._expression(tied)} = ptx_{operand.number}"
        if self._own:
            yield f"{REGISTER} {', '.join(self._own)}"

    def to_bind(self, repeats: bool) -> set[AsmOperand]:
        """What a translation has shown to need a name. If it `repeats` or skips steps, no count of uses holds."""
        return {operand for operand in self._statement.operands if self._needs_a_name(operand, repeats)}

    def _needs_a_name(self, operand: AsmOperand, repeats: bool) -> bool:
        if _is_constant(operand) or operand.constraint == "C":
            return False
        if operand in self._at_risk or operand.constraint.isdigit():
            return True
        uses = self._uses[operand]
        if uses > 1 and self._file.macro_around(self._statement):
            return True  # It may be the macro's argument, which can be anything.
        node = self._file.expression_at(operand.expression)
        has_effects = node is None or syntax.has_side_effects(node)
        is_evaluated_once = uses == 1 and not repeats and not self._is_tied_to(operand)
        return has_effects and not is_evaluated_once

    def constraint(self, text: str) -> str:
        """That of an operand of the statement, or the type of a `.reg`. Empty for anything else."""
        operand = self._meant(text)
        if operand and operand.open_constraint:  # The code has to compile for the types of the macro's other uses too.
            return "l"
        return operand.constraint.lstrip("=+&") if operand else self._types.get(self._local(text), "")

    def read(self, text: str, kind: str = "b32") -> str:
        """A source, as something that converts to a `Register`. `kind` is the type of a constant."""
        if text.startswith("{"):
            return braced(self._value(part, kind) for part in parser.elements(text))
        if text.startswith("["):
            return self._address(text.strip("[]"))
        if text.startswith("!"):
            return f"!{self._as_native(text[1:].strip(), 'bool')}"
        return self._value(text, kind)

    def read_as(self, text: str, native: str) -> str:
        """A source as a plain C++ value."""
        if text.startswith("!"):
            return self.read(text)
        return self._as_native(text, native)

    def write(self, text: str, value: str) -> str:
        """A `Register` to one target, or several to `{a, b}` or `p|q`."""
        names = parser.elements(text)
        targets = [self._target(name) for name in names]
        if any(map(self._meant, names)):
            self._has_written = True
        if len(targets) > 1:
            return f"portfix::ptx::tie({', '.join(targets)}) = {value}"
        return f"{targets[0]} = {value}"

    def write_native(self, text: str, value: str) -> str:
        """The bits of a plain C++ integer, also where the target is a float or a pointer."""
        if self.constraint(text) in ("f", "d", "l"):
            value = f"{REGISTER}({value})"
        return self.write(text, value)

    def write_all(self, text: str, values: str) -> str:
        """From results that come as several, even if there is one."""
        if len(parser.elements(text)) == 1:
            values += ".at[0]"
        return self.write(text, values)

    def _as_native(self, text: str, native: str) -> str:
        value = self._value(text, "b64" if native == "unsigned long long" else "b32")
        is_plain = self.constraint(text) in ("", "r", "n") and self._meant(text) not in self._bound
        return value if is_plain else f"{REGISTER}({value}).as<{native}>()"

    def _address(self, text: str) -> str:
        signed = re.fullmatch(r"([^-+]*)([-+])(.*)", text, re.DOTALL)
        if not signed:
            return braced([self._value(text.strip())])
        base, sign, offset = map(str.strip, signed.groups())
        if sign == "-":
            offset = f"-{offset}"
        return braced([self._value(base), self._value(offset, "b64")])

    def _value(self, text: str, kind: str = "b32") -> str:
        if real := constants.real(text, kind):
            return real
        if constants.is_expression(text):
            return constants.expression(text, self._term)
        return self._atom(text, 64 if kind.endswith("64") else 32)

    def _term(self, text: str) -> str:
        """A part of an expression."""
        operand = self._meant(text)
        if operand and _is_constant(operand):
            return self._immediate(operand)
        return self._atom(text, 64)

    def _immediate(self, operand: AsmOperand) -> str:
        return f"portfix::ptx::immediate({self._expression(operand)})"

    def _may_lose_its_sign(self, operand: AsmOperand, bits: int) -> bool:
        """nvcc writes an `"n"` operand as signed, whatever its type. That shows where more `bits` are read."""
        known = self._file.type_of(self._file.expression_at(operand.expression))
        if known is None or not known.is_integer:
            return True
        return known.is_unsigned and (known.bits or 0) < bits

    def _target(self, text: str) -> str:
        if operand := self._meant(text):
            if not operand.is_output:
                self._at_risk.add(operand)
            return self._expression(operand)
        if local := self._local(text):
            return local
        if text == "_":
            return f"{REGISTER}()"
        raise PtxError(f"a write to `{text}`")

    def _atom(self, text: str, bits: int) -> str:
        if operand := self._meant(text):
            if _is_constant(operand) and self._may_lose_its_sign(operand, bits):
                return self._immediate(operand)
            if self._has_written and not operand.is_output:
                self._at_risk.add(operand)
            return self._expression(operand)
        if register := self._local(text) or self.special.get(text.lstrip("%")):
            return register
        if constants.is_integer(text):
            return text
        raise PtxError(f"`{text}`")

    def _local(self, name: str) -> str:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        return ""

    def _meant(self, text: str) -> AsmOperand | None:
        """An input such as `"0"(x)` is its output's register."""
        if not re.fullmatch(r"%(\d+|\[\w+\])", text):
            return None
        operand = self._statement.operand(text)
        if operand is None:
            return None
        if operand.constraint.isdigit():
            return self._statement.operand(f"%{operand.constraint}")
        if not re.fullmatch(r"[=+&]*[hrlfd]|[ni]", operand.constraint):
            raise PtxError(f'the constraint "{operand.constraint}"')
        return operand

    def _is_tied_to(self, output: AsmOperand) -> bool:
        return any(item.constraint == str(output.number) for item in self._statement.operands)

    def _expression(self, operand: AsmOperand) -> str:
        self._uses[operand] += 1
        return f"ptx_{operand.number}" if operand in self._bound else self._written(operand)

    def _written(self, operand: AsmOperand) -> str:
        """On one line, and in parentheses where it needs them."""
        node = self._file.expression_at(operand.expression)
        if node is None:
            text = ""
        elif _is_constant(operand) or node.type in _LOOSE:
            text = editing.as_operand(node, self._file)
        else:
            text = self._file.text(node)
        if text and "\n" not in text:
            return text
        return " ".join(token.text for token in self._file.tokens(operand))


def local_name(register: str) -> str:
    return "ptx_" + re.sub(r"\W", "_", register.lstrip("%"))


def braced(parts: Iterable[str]) -> str:
    return "{" + ", ".join(parts) + "}"


def _is_constant(operand: AsmOperand) -> bool:
    return operand.constraint in ("n", "i")
