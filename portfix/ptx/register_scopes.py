"""PTX's scopes across the `asm` statements of a file, and which declaration a register's name means."""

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

VARIABLE_PREFIX = "ptx_reg"
_NAME = re.compile(r"(?<![\w$%.])(?:%(?!\d)|[A-Za-z_$])[\w$]*")


class SharedRegister(NamedTuple):
    name: str
    kind: str
    variable: str
    declared_by: AsmStatement


@dataclass
class Summary:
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


def summary_of(program: Sequence[Item]) -> Summary:
    summary = Summary()
    for item in program:
        summary.add(item)
    return summary


def _spelled(name: str) -> str:
    return re.sub(r"\W", "_", name.lstrip("%"))


def registers_of(file: CppFile) -> "FileRegisters":
    return file.memo(FileRegisters, lambda: FileRegisters(file))


class FileRegisters:
    """Those of a file. Statements that AMD does not compile count, since an earlier fix may have translated them."""

    def __init__(self, file: CppFile) -> None:
        self._file = file
        statements = asm.all_statements(file) if file.source.holds(b".reg") else []
        self._summaries = {item.start_byte: self._summarize(item) for item in statements}
        self._users: dict[str, set[int]] = {}
        """For each name, where the statements start that use it and do not declare it."""
        for start, summary in self._summaries.items():
            for name in summary.foreign:
                self._users.setdefault(name, set()).add(start)
        if not any(summary.lasting for summary in self._summaries.values()):
            statements = []
        self._by_home: dict[Macro | Node | None, list[AsmStatement]] = {}
        for statement in statements:
            self._by_home.setdefault(self._home_of(statement), []).append(statement)
        self._all: list[SharedRegister] = []
        for statement in statements:
            self._all += self._name_registers_of(statement)

    def _summarize(self, statement: AsmStatement) -> Summary:
        try:
            first, *others = (summary_of(parser.items(text)) for text in possible_templates(statement, self._file))
            first.foreign.update(*(other.foreign for other in others))
        except PtxError:  # The statement itself is reported.
            return Summary()
        return first

    def _home_of(self, statement: Spanned) -> Macro | Node | None:
        return self._file.macro_around(statement) or self._around(statement, *syntax.FUNCTIONS)

    def _around(self, statement: Spanned, *kinds: str) -> Node | None:
        node = self._file.trees.node_at(statement)
        return node if node is None or node.type in kinds else syntax.enclosing(node, *kinds)

    def is_for_others(self, declaration: Instruction, statement: AsmStatement) -> bool:
        users = (start for name in parser.declared_names(declaration) for start in self._users.get(name, ()))
        return any(start != statement.start_byte for start in users)

    def _name_registers_of(self, statement: AsmStatement) -> Iterator[SharedRegister]:
        """Two in the branches of one `#if` get the same name, since later code may mean either."""
        for step in self._summaries[statement.start_byte].lasting:
            if not self.is_for_others(step, statement):
                continue
            for name in parser.declared_names(step):
                earlier = {item.variable for item in self._before(statement) if _spelled(item.name) == _spelled(name)}
                variable = f"{VARIABLE_PREFIX}{len(earlier) or ''}_{_spelled(name)}"
                yield SharedRegister(name, step.modifiers[-1], variable, statement)

    def _earlier_statements(self, statement: AsmStatement) -> list[AsmStatement]:
        at_home = self._by_home.get(self._home_of(statement), [])
        earlier = (item for item in at_home if item.start_byte < statement.start_byte)
        return [item for item in earlier if not self._are_rivals(item, statement)]

    def _before(self, statement: AsmStatement) -> list[SharedRegister]:
        return [item for earlier in self._earlier_statements(statement) for item in self.declared_by(earlier)]

    def declared_by(self, statement: AsmStatement) -> list[SharedRegister]:
        return [item for item in self._all if item.declared_by.start_byte == statement.start_byte]

    def used_by(self, statement: AsmStatement) -> list[SharedRegister]:
        names = self._summaries[statement.start_byte].foreign if self._all else ()
        return [found for name in sorted(names) if (found := self._meant_by(name, statement))]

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
        before = self._file.outline.statement_before(statement.start_byte).strip()
        if before[-1:] not in (b"", b":") and not (macro and macro.body.start_byte == statement.start_byte):
            raise PtxError("registers for other statements that are declared by the body of an `if` or a loop")
        if self._outlasts_a_round(statement):
            raise PtxError("registers that are declared in a loop, and keep their values for its next round")

    def _outlasts_a_round(self, statement: AsmStatement) -> bool:
        loop = self._around(statement, *syntax.LOOPS)
        if loop is None:
            return False
        until_its_end = [item for item in self._by_home[self._home_of(statement)] if item.start_byte < loop.end_byte]
        scopes = self._in_scope_after([item for item in until_its_end if not self._are_rivals(item, statement)])
        return any(item in scope for scope in scopes for item in self.declared_by(statement))

    def _are_rivals(self, first: AsmStatement, second: AsmStatement) -> bool:
        return self._file.outline.are_rivals(first, second)

    def _meant_by(self, name: str, statement: AsmStatement) -> SharedRegister | None:
        """None if no statement declares such a register."""
        everywhere = [item for item in self._all if item.name == name]
        if not everywhere:
            return None
        at_home = self._in_scope_at_home(name, statement)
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

    def _in_scope_at_home(self, name: str, statement: AsmStatement) -> list[SharedRegister]:
        scopes = self._in_scope_after(self._earlier_statements(statement))
        found = [item for scope in scopes for item in scope if item.name == name]
        for register in found:
            block = self._around(register.declared_by, "compound_statement")
            if block and not contains(block, statement):
                raise PtxError(f"the register `{name}`, which is declared in a block that has ended")
        return found

    def _outlasts_its_macro(self, register: SharedRegister) -> bool:
        return register in self.left_by(self._file.macro_around(register.declared_by))[0]
