"""Registers that one `asm` statement declares and others use. Each becomes a variable of C++, declared in that place.

PTX's scopes do not become those of C++, which would end the life of the variables between. So each declaration of a
function has a name of its own.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from portfix.core.model import Spanned, contains
from portfix.languages.cpp import syntax
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.languages.cpp.preprocessing.outline import Macro
from portfix.ptx import parser
from portfix.ptx.macro_parameters import possible_templates
from portfix.ptx.parser import Instruction, Item, PtxError, Scope

_NAME = re.compile(r"(?<![\w$%.])(?:%(?!\d)|[A-Za-z_$])[\w$]*")


class SharedRegister(NamedTuple):
    name: str
    kind: str
    variable: str
    declared_by: AsmStatement


class Sharing(NamedTuple):
    """What one statement has to do with others."""

    program: list[Item]
    """Its own, with whole scopes, and without the declarations that others need."""
    registers: list[SharedRegister]
    """Those that it declares for others, and those of others that it uses."""


@dataclass
class _Summary:
    """One statement, seen from outside."""

    closes: int = 0
    """How many scopes of earlier statements."""
    left_open: list[list[Instruction]] = field(default_factory=lambda: [[]])
    """The declarations that outlast it: in the scope that it is left with, and in each that it opens."""
    foreign: set[str] = field(default_factory=set)
    """The names that it uses and does not declare."""

    @property
    def lasting(self) -> list[Instruction]:
        return [step for scope in self.left_open for step in scope]

    def add(self, item: Item) -> None:
        if item is Scope.OPENS:
            self.left_open.append([])
        elif item is Scope.CLOSES and len(self.left_open) > 1:
            self.left_open.pop()
        elif item is Scope.CLOSES:
            self.closes += 1
            self.left_open = [[]]
        elif isinstance(item, Instruction) and item.is_declaration:
            self.left_open[-1].append(item)
        elif isinstance(item, Instruction):
            used = set(_NAME.findall(" ".join([item.guard, *item.operands])))
            self.foreign |= used.difference(*map(parser.declared_names, self.lasting))


def _summary(program: Sequence[Item]) -> _Summary:
    summary = _Summary()
    for item in program:
        summary.add(item)
    return summary


def sharing(program: Sequence[Item], statement: AsmStatement, file: CppFile) -> Sharing:
    """Raises `PtxError` if variables cannot do what the registers do."""
    own = _summary(program)
    opens = len(own.left_open) - 1
    whole = [*[Scope.OPENS] * own.closes, *program, *[Scope.CLOSES] * opens]
    if not (own.foreign or own.lasting or own.closes or opens):
        return Sharing(whole, [])
    registers = _registers_of(file)
    declared = registers.declared_by(statement)
    for_others = [step for step in own.lasting if registers.is_for_others(step, statement)]
    listed = [(name, parser.declared_type(step)) for step in for_others for name in parser.declared_names(step)]
    if listed != [(item.name, item.kind) for item in declared]:
        raise PtxError("registers for other statements that differ between a macro's uses")
    if hidden := own.foreign.intersection(item.name for item in declared):
        raise PtxError(f"two registers named `{min(hidden)}` that several statements share")
    registers.check(statement)
    used = [found for name in sorted(own.foreign) if (found := registers.meant_by(name, statement))]
    kept = [item for item in whole if not any(item is step for step in for_others)]
    return Sharing(kept, declared + used)


def declared_variables(statement: AsmStatement, file: CppFile) -> list[str]:
    """Those that have to be declared in front of a statement's translation."""
    if not any(".reg" in text for text in possible_templates(statement, file)):
        return []
    return [item.variable for item in _registers_of(file).declared_by(statement)]


def declares_for_its_macro_alone(statement: AsmStatement, file: CppFile) -> bool:
    """Whether it declares registers for others, and its macro closes the scopes of all that it has."""
    if not declared_variables(statement, file):
        return False
    return not any(_registers_of(file).left_by(file.macro_around(statement)))


def _spelled(name: str) -> str:
    return re.sub(r"\W", "_", name.lstrip("%"))


def _registers_of(file: CppFile) -> "_Registers":
    return file.memo(_Registers, lambda: _Registers(file))


class _Registers:
    """Those of a file. Statements that AMD does not compile count, since an earlier fix may have translated them."""

    def __init__(self, file: CppFile) -> None:
        self._file = file
        statements = asm.all_statements(file) if file.source.holds(b".reg") else []
        self._summaries = {item.start_byte: self._summarize(item) for item in statements}
        self._by_home: dict[Macro | Node | None, list[AsmStatement]] = {}
        for statement in statements:
            self._by_home.setdefault(self._home_of(statement), []).append(statement)
        self._all: list[SharedRegister] = []
        for statement in statements:
            self._all += self._name_registers_of(statement)

    def _summarize(self, statement: AsmStatement) -> _Summary:
        try:
            first, *others = (_summary(parser.items(text)) for text in possible_templates(statement, self._file))
            first.foreign.update(*(other.foreign for other in others))
        except PtxError:  # The statement itself is reported.
            return _Summary()
        return first

    def _home_of(self, statement: Spanned) -> Macro | Node | None:
        return self._file.macro_around(statement) or self._around(statement, *syntax.FUNCTIONS)

    def _around(self, statement: Spanned, *kinds: str) -> Node | None:
        node = self._file.trees.node_at(statement)
        return node if node is None or node.type in kinds else syntax.enclosing(node, *kinds)

    def is_for_others(self, declaration: Instruction, statement: AsmStatement) -> bool:
        names = parser.declared_names(declaration)
        others = (summary for at, summary in self._summaries.items() if at != statement.start_byte)
        return any(not summary.foreign.isdisjoint(names) for summary in others)

    def _name_registers_of(self, statement: AsmStatement) -> Iterator[SharedRegister]:
        """Two in the branches of one `#if` get the same name, since later code may mean either."""
        for step in self._summaries[statement.start_byte].lasting:
            if not self.is_for_others(step, statement):
                continue
            for name in parser.declared_names(step):
                earlier = {item.variable for item in self._before(statement) if _spelled(item.name) == _spelled(name)}
                variable = f"ptx_reg{len(earlier) or ''}_{_spelled(name)}"
                yield SharedRegister(name, step.modifiers[-1], variable, statement)

    def _earlier_statements(self, statement: AsmStatement) -> list[AsmStatement]:
        at_home = self._by_home.get(self._home_of(statement), [])
        earlier = (item for item in at_home if item.start_byte < statement.start_byte)
        return [item for item in earlier if not self._file.outline.are_rivals(item, statement)]

    def _before(self, statement: AsmStatement) -> list[SharedRegister]:
        return [item for earlier in self._earlier_statements(statement) for item in self.declared_by(earlier)]

    def declared_by(self, statement: AsmStatement) -> list[SharedRegister]:
        return [item for item in self._all if item.declared_by.start_byte == statement.start_byte]

    def _in_scope_after(self, statements: Sequence[AsmStatement]) -> list[list[SharedRegister]]:
        scopes: list[list[SharedRegister]] = [[]]
        for statement in statements:
            summary = self._summaries[statement.start_byte]
            scopes = scopes[: max(0, len(scopes) - summary.closes)] or [[]]
            for depth, declarations in enumerate(summary.left_open):
                if depth:
                    scopes.append([])
                names = {name for step in declarations for name in parser.declared_names(step)}
                scopes[-1] += [item for item in self.declared_by(statement) if item.name in names]
        return scopes

    def left_by(self, macro: Macro | None) -> list[list[SharedRegister]]:
        """The scopes that are open at its end, beginning with the one that it is used in."""
        return self._in_scope_after(self._by_home.get(macro, [])) if macro else [[]]

    def check(self, statement: AsmStatement) -> None:
        macro = self._file.macro_around(statement)
        if any(self.left_by(macro)[1:]):
            raise PtxError("a scope with registers that a macro opens and does not close")
        if not self.declared_by(statement):
            return
        if self._home_of(statement) is None:
            raise PtxError("registers that are declared outside a function")
        before = self._file.outline.statement_before(statement.start_byte)
        if before.strip() and not (macro and macro.body.start_byte == statement.start_byte):
            raise PtxError("registers for other statements that are declared by the body of an `if` or a loop")

    def meant_by(self, name: str, statement: AsmStatement) -> SharedRegister | None:
        """None if no statement declares such a register."""
        everywhere = [item for item in self._all if item.name == name]
        if not everywhere:
            return None
        scopes = self._in_scope_after(self._earlier_statements(statement))
        at_home = [item for scope in scopes for item in scope if item.name == name]
        if not all(self._is_in_sight(item, statement) for item in at_home):
            raise PtxError(f"the register `{name}`, which is declared in a block that has ended")
        is_in_macro = self._file.macro_around(statement) is not None
        if is_in_macro and not at_home:  # It may be expanded in any function.
            candidates = everywhere
        elif is_in_macro:
            candidates = at_home
        else:
            candidates = at_home + [item for item in everywhere if self._outlasts_its_macro(item)]
        if not candidates:
            raise PtxError(f"the register `{name}`, which no earlier statement of its function declares")
        if len({(item.variable, item.kind) for item in candidates}) > 1:
            raise PtxError(f"two registers named `{name}` that several statements share")
        return candidates[0]

    def _is_in_sight(self, register: SharedRegister, statement: AsmStatement) -> bool:
        block = self._around(register.declared_by, "compound_statement")
        return block is None or contains(block, statement)

    def _outlasts_its_macro(self, register: SharedRegister) -> bool:
        return register in self.left_by(self._file.macro_around(register.declared_by))[0]
