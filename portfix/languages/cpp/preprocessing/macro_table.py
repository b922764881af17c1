"""What is known about each macro at one point of a file."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from portfix.core.model import Truth
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.preprocessing import conditions
from portfix.languages.cpp.preprocessing.conditions import UNKNOWN, Interval
from portfix.languages.cpp.preprocessing.outline import Macro
from portfix.languages.cpp.preprocessing.platform import Platform, predefined

_EXPANSIONS_PER_CONDITION = 500


class MacroState(NamedTuple):
    defined: Truth
    definitions: tuple[Macro, ...]
    """Those that may be in force."""
    complete: bool
    """Whether one of them is sure to be."""


UNDEFINED = MacroState(Truth.NO, (), True)
_UNSEEN = MacroState(Truth.MAYBE, (), False)


class MacroTable:
    def __init__(self, platform: Platform) -> None:
        self.platform = platform
        self.states: dict[str, MacroState] = {}
        self.foreign: set[str] = set()
        """Names that the project defines only for other platforms."""
        self._assumed: Mapping[str, int] = {}
        self._expanding: set[str] = set()
        self._budget = 0

    def update(self, name: str, state: MacroState, certain: bool) -> None:
        """Records a `#define` or `#undef`. One that may not be reached leaves both outcomes open."""
        before = self.states.get(name, _UNSEEN)
        if certain:
            self.states[name] = state
        elif before is _UNSEEN and not predefined(self.platform, name) and name not in self.foreign:
            self.states[name] = MacroState(Truth.MAYBE, state.definitions, False)
        elif before is not state:
            definitions = tuple(dict.fromkeys(before.definitions + state.definitions))
            defined = state.defined if self.is_defined(name) is state.defined else Truth.MAYBE
            self.states[name] = MacroState(
                defined, definitions, defined.possible and before.complete and state.complete
            )

    def absorb(self, included: MacroTable, certain: bool) -> None:
        self.foreign |= included.foreign
        if certain:
            self.states.update(included.states)
            return
        for name, state in included.states.items():
            self.update(name, state, certain=False)

    def assuming(self, values: Mapping[str, int]) -> MacroTable:
        table = MacroTable(self.platform)
        table.states, table.foreign, table._assumed = self.states, self.foreign, values
        return table

    def definitions(self, name: str) -> tuple[Macro, ...]:
        return self.states.get(name, _UNSEEN).definitions

    def evaluate(self, tokens: Sequence[Token]) -> Interval:
        self._budget = _EXPANSIONS_PER_CONDITION
        return conditions.evaluate(tokens, self)

    def is_defined(self, name: str) -> Truth:
        if name in self._assumed:
            return Truth.YES
        if name in self.states:
            return self.states[name].defined
        if known := predefined(self.platform, name):
            return known.defined
        return Truth.NO if name in self.foreign else Truth.MAYBE

    def value(self, name: str) -> Interval:
        if name in self._assumed:
            return Interval.of(self._assumed[name])
        if name not in self.states and (known := predefined(self.platform, name)):
            return known.value
        return self._expand(name, None) if self.is_defined(name).possible else Interval.of(0)

    def call(self, name: str, arguments: list[list[Token]]) -> Interval:
        return self._expand(name, arguments)

    def _expand(self, name: str, arguments: list[list[Token]] | None) -> Interval:
        state = self.states.get(name, _UNSEEN)
        self._budget -= 1
        if not (state.defined and state.complete) or name in self._expanding or self._budget < 0:
            return UNKNOWN
        self._expanding.add(name)
        try:
            values = [conditions.evaluate(substitute(macro, arguments), self) for macro in state.definitions]
        finally:
            self._expanding.discard(name)
        return reduce(Interval.hull, values)


def substitute(macro: Macro, arguments: Sequence[Sequence[Token]] | None) -> list[Token]:
    """A macro's body with its arguments put in; empty if it is used in the wrong form."""
    if (macro.parameters is None) != (arguments is None):
        return []
    bound = dict(zip(macro.parameters or (), arguments or (), strict=False))
    found: list[Token] = []
    for token in macro.body_tokens:
        if token.text in bound and found and found[-1].text == "#":
            found[-1] = token._replace(text=json.dumps("".join(part.text for part in bound[token.text])))
        else:
            found += bound.get(token.text, (token,))
    return found
