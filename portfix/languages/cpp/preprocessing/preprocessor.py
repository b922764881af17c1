"""Walks a file's directives, and those of the project headers that it includes, for one platform."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from portfix.core.model import Truth
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.cpp.preprocessing.macro_table import UNDEFINED, MacroState, MacroTable
from portfix.languages.cpp.preprocessing.outline import (
    Branch,
    Conditional,
    Directive,
    Include,
    Macro,
    Outline,
    negated_name,
)
from portfix.languages.cpp.preprocessing.platform import Platform


@dataclass
class Preprocessed:
    macros: MacroTable
    """As they stand at the end of the file."""
    liveness: dict[Branch | None, Truth] = field(default_factory=lambda: {None: Truth.YES})
    headers: dict[Path, None] = field(default_factory=dict)
    """The project's headers that may be included, directly or not, in order."""


class Preprocessor:
    """Each header is evaluated on its own, once, without the macros of whoever includes it."""

    def __init__(self, graph: IncludeGraph, platform: Platform) -> None:
        self._graph = graph
        self._platform = platform
        self._done: dict[Path, Preprocessed] = {}
        self._open: set[Path] = set()
        self._entered: set[Path] = set()

    def run(self, outline: Outline) -> Preprocessed:
        path = outline.source.path
        if path not in self._done and path not in self._entered and (cycle := self._graph.cycles.around(path)):
            self._run_cycle(cycle)
        if path not in self._done:
            self._open.add(path)
            try:
                self._done[path] = self._walk(outline)
            finally:
                self._open.discard(path)
        return self._done[path]

    def _run_cycle(self, cycle: list[Path]) -> None:
        """Always in one order, so that no finding depends on which file was checked first."""
        self._entered.update(cycle)
        outlines = list(filter(None, map(self._graph.outline, cycle)))
        for outline in outlines:
            self.run(outline)
        # The first round did not see the headers that were still open.
        for outline in outlines:
            self._done[outline.source.path] = self._walk(outline)

    def forget(self, path: Path) -> None:
        if path not in self._entered:
            self._done.pop(path, None)

    def _walk(self, outline: Outline) -> Preprocessed:
        result = Preprocessed(MacroTable(self._platform))
        taken: dict[Conditional, Truth] = {}
        for directive in outline.directives:
            live = result.liveness[directive.branch]
            if branch := outline.opened_by.get(directive):
                earlier = taken.get(branch.conditional, Truth.NO)
                holds = Truth.YES if branch is outline.guard else condition(directive, result.macros)
                result.liveness[branch] = live & ~earlier & holds
                taken[branch.conditional] = earlier | holds
            elif isinstance(directive, Macro):
                _define(directive, result)
            elif not live.possible:
                continue
            elif directive.keyword == "undef" and directive.tokens:
                result.macros.update(directive.tokens[0].text, UNDEFINED, certain=bool(live))
            elif isinstance(directive, Include) and (header := self._graph.header(directive)):
                result.headers[header.source.path] = None
                if header.source.path not in self._open:
                    included = self.run(header)
                    result.macros.absorb(included.macros, certain=bool(live))
                    result.headers.update(included.headers)
        return result


def condition(directive: Directive, macros: MacroTable) -> Truth:
    if directive.keyword == "else":
        return Truth.YES
    if directive.keyword in ("if", "elif"):
        return macros.evaluate(directive.tokens).truth
    defined = macros.is_defined(directive.tokens[0].text) if directive.tokens else Truth.MAYBE
    return ~defined if directive.keyword.endswith("ndef") else defined


def _define(macro: Macro, result: Preprocessed) -> None:
    table, branch = result.macros, macro.branch
    live = result.liveness[branch]
    if not live.possible:
        # A definition under `#if 0` is often a hint of what to pass on the command line.
        if branch and [token.text for token in branch.directive.tokens] != ["0"]:
            table.foreign.add(macro.name)
        return
    table.update(macro.name, MacroState(Truth.YES, (macro,), True), certain=bool(live))
    if not live and branch and result.liveness[branch.parent]:
        state = table.states[macro.name]
        if negated_name(branch.directive) == macro.name:
            table.states[macro.name] = state._replace(defined=Truth.YES)
        elif _every_branch_defines(branch, state, result):
            table.states[macro.name] = state._replace(defined=Truth.YES, complete=True)


def _every_branch_defines(last: Branch, state: MacroState, result: Preprocessed) -> bool:
    if last.directive.keyword != "else":
        return False
    defining = {macro.branch for macro in state.definitions}
    return all(branch in defining or not result.liveness[branch].possible for branch in last.conditional.branches)
