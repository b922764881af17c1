"""`--from-log`: only the findings that explain an error of a failed build."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from portfix.core.language import Language, language_of
from portfix.core.model import Finding, Severity, Span
from portfix.core.source import Located
from portfix.engine.checking import Checked
from portfix.engine.registry import Registry
from portfix.languages.cpp import syntax
from portfix.languages.cpp.file import CppProject
from portfix.languages.file_tree import Tree
from portfix.workflows.logs import Diagnostic, Log, Overlap, Place
from portfix.workflows.scope.places import Places, Site

_SUMMARY = re.compile(
    r"too many errors emitted|.*(command|compiler|linker) failed|cannot compile inline asm|.*returned \d+ exit"
)
_QUOTED = re.compile(r"['\u2018]([^'\u2019]{3,})['\u2019]")
_IN_MEMORY = re.compile(r"comgr-|CompileSource|default_program")
_LEADS_TO_THE_USE = re.compile(r"called by|expanded from|in instantiation|instantiated|requested here|required from")
_ByLine = dict[tuple[Path, int], list[Located]]


class Unexplained(NamedTuple):
    error: Diagnostic
    site: Site | None
    rule: str | None
    """One that knows the message, though it has no finding there."""

    @property
    def identity(self) -> tuple[str, object]:
        """Errors that say the same of one line are reported once."""
        return self.error.message, self.site[:2] if self.site else tuple(self.error.places[:1])


class FailedBuild:
    def __init__(self, log: Log, tree: Tree, paths: Sequence[Path], registry: Registry) -> None:
        self._tree = tree
        self._registry = registry
        self._places = Places(tree, paths, log.excerpts)
        self._project = CppProject(tree)
        # Each pass and each architecture repeats an error.
        errors = (item for item in log.errors if not _SUMMARY.match(item.message))
        self.errors = list({(item.message, item.overlap, *item.places): item for item in errors}.values())
        self.has_lost_errors = log.has_lost_errors
        self.unexplained: list[Unexplained] = []
        self.similar = 0
        """How many more findings there are of the rules that explain an error."""

    @property
    def leaves_errors(self) -> bool:
        return bool(self.unexplained) or self.has_lost_errors

    def narrow(self, checked: Checked) -> Checked:
        by_line = self._by_line(checked)
        overlaps = {error.overlap for error in self.errors if error.overlap}
        at_uses = {overlap: _findings_at(self._shared_sites(overlap), by_line) for overlap in overlaps}
        wanted: set[tuple[Path, Finding]] = set()
        unexplained = {}
        for error in self.errors:
            sites = self._sites(error, by_line)
            rules = {rule.name for rule in self._registry.knowing(error.message)}
            found = self._explaining(error, sites, rules, by_line, checked) + self._by_lost_notes(error, rules, at_uses)
            wanted.update((source.path, finding) for source, finding in found)
            if not found:
                entry = Unexplained(error, next(iter(sites), None), min(rules, default=None))
                unexplained[entry.identity] = entry
        self.unexplained = list(unexplained.values())
        result = _with_shared_fixes(wanted, checked)
        names = {finding.rule for _, finding in wanted}
        self.similar = _count(checked, names) - _count(result, names)
        return result

    def _by_line(self, checked: Checked) -> _ByLine:
        by_line: _ByLine = defaultdict(list)
        for path, findings in checked.findings.items():
            source = self._tree.read(path)
            for item in findings:
                for line in range(source.line_number(item.start_byte), source.line_number(item.end_byte) + 1):
                    by_line[path, line].append(Located(source, item))
        return by_line

    def _explaining(
        self, error: Diagnostic, sites: list[Site], rules: set[str], by_line: _ByLine, checked: Checked
    ) -> list[Located]:
        """`rules` are those that know the error's message. Their findings at its sites come before all others."""
        here = _findings_at(sites, by_line)
        if found := [item for _, item in here if item.finding.rule in rules]:
            return found
        found = [item for site, item in here if _accounts_for(item, error, site)]
        if rules and (not found or error.overlap):  # Another job's note may have led to what was found.
            found += self._nearby(error, sites, rules, checked)
        return found

    def _by_lost_notes(
        self, error: Diagnostic, rules: set[str], at_uses: dict[Overlap, list[tuple[Site, Located]]]
    ) -> list[Located]:
        """An error outside the tree is known by its notes alone, and another job's error may have taken them."""
        if error.overlap is None or self._places.sites(error.places[0], error.directory):
            return []
        return [item for _, item in at_uses[error.overlap] if item.finding.rule in rules]

    def _sites(self, error: Diagnostic, by_line: _ByLine) -> list[Site]:
        """The error's own, and those of the notes that lead from a header to where it is used."""
        notes = zip(error.places[1:], error.notes, strict=True)
        sites = []
        for place in (*error.places[:1], *_uses(notes)):
            found = self._places.sites(place, error.directory)
            if not found and (_IN_MEMORY.search(place.path) or not re.search(r"[/\\]", place.path)):
                lines = ((items[0].source, line) for (_, line), items in by_line.items())
                found = [Site(source, line, 0) for source, line in lines if self._places.quotes(place, source, line)]
            sites += found
        return sites

    def _shared_sites(self, overlap: Overlap) -> Iterator[Site]:
        for place in set(_uses(overlap.notes)):
            yield from self._places.sites(place, "")

    def _nearby(self, error: Diagnostic, sites: list[Site], rules: set[str], checked: Checked) -> Iterator[Located]:
        """A rule knows the message, but has its finding at a first use, in a macro, or on a line beside."""
        names = set(_QUOTED.findall(error.message))
        for site in sites:
            reach = self._reach(site)
            for path, findings in checked.findings.items():
                for item in (item for item in findings if item.rule in rules):
                    is_named = path == site.source.path and any(f"`{name}`" in item.message for name in names)
                    is_reached = any(
                        span.start_byte <= item.start_byte <= span.end_byte for span in reach.get(path, ())
                    )
                    if is_named or is_reached:
                        yield Located(self._tree.read(path), item)

    def _reach(self, site: Site) -> dict[Path, list[Span]]:
        """The statement at a site, and the macros that it uses. The assembler's errors have no notes for those."""
        if language_of(site.source.path) is not Language.CPP:
            return {}
        file, line = self._project.file(site.source.path), site.source.line(site.line)
        tokens = file.tokens(line)
        node = file.trees.node_at(tokens[-1]) if tokens else None
        statement = node and syntax.enclosing(node, "expression_statement", "declaration", "return_statement")
        reach = defaultdict(list, {file.path: [Span(*statement.byte_range) if statement else line]})
        names = list(dict.fromkeys(token.text for token in tokens))
        for name in names:
            for macro in file.macros_named(name):
                reach[macro.outline.source.path].append(macro.body)
                names += [token.text for token in macro.body_tokens if token.is_word and token.text not in names]
        return reach


def _uses(notes: Iterable[tuple[Place, str]]) -> Iterator[Place]:
    return (place for place, note in notes if _LEADS_TO_THE_USE.search(note))


def _findings_at(sites: Iterable[Site], by_line: _ByLine) -> list[tuple[Site, Located]]:
    return [(site, item) for site in sites for item in by_line.get((site.source.path, site.line), ())]


def _accounts_for(item: Located, error: Diagnostic, site: Site) -> bool:
    """Whether a finding is about the very thing that the compiler points at, and not just on its line."""
    source, finding = item
    text = source.text[finding.start_byte : finding.end_byte].decode()
    names = [name.rpartition("::")[2] for name in _QUOTED.findall(error.message)]
    if any(f"`{name}`" in finding.message or name == text for name in names):
        return True
    if finding.severity is not Severity.ERROR or re.match(
        "use of undeclared|unknown type name|expected ", error.message
    ):
        return False
    at = source.line(site.line).start_byte + site.column - 1
    return not site.column or finding.start_byte <= at <= finding.end_byte


def _with_shared_fixes(wanted: set[tuple[Path, Finding]], checked: Checked) -> Checked:
    """Some findings, and the others that their fixes cure."""
    fixes = {id(finding.fix) for _, finding in wanted if finding.fix}
    return checked.only(lambda path, item: (path, item) in wanted or id(item.fix) in fixes)


def _count(checked: Checked, rules: set[str]) -> int:
    return sum(item.rule in rules for findings in checked.findings.values() for item in findings)
