"""Runs the selected codemods over files."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from operator import index
from pathlib import Path
from typing import NamedTuple

from portfix.config.limits import AbandonedError
from portfix.config.settings import Settings
from portfix.core.errors import PortfixError
from portfix.core.language import Language, language_of
from portfix.core.model import Edit, Finding, Fix, Helper
from portfix.core.source import Source
from portfix.engine.prefixing import prefixed
from portfix.engine.registry import Registry, Rule
from portfix.engine.reuse.record import Record, Recorder, Result
from portfix.engine.screening import Screen, screen_for
from portfix.engine.sieve import Sieve
from portfix.languages.cpp.file import CppFile
from portfix.languages.file_tree import AnyTarget, Tree
from portfix.languages.source_file import SourceFile
from portfix.platforms.target import Target
from portfix.project.index import Project
from portfix.project.scope import Scope
from portfix.rules.codemod import Codemod


@dataclass
class Checked:
    findings: dict[Path, list[Finding]] = field(default_factory=dict)
    """For each file that has any, in the order in which they stand."""
    errors: list[PortfixError] = field(default_factory=list)
    left_out: dict[Path, int] = field(default_factory=dict)
    """How many findings of each file were in code that proved to be NVIDIA's."""
    record: Record | None = None
    """For the cache, if the checker was asked for it."""

    def merge(self, other: Checked) -> None:
        if other.record:
            self.record = self.record or Record()
            self.record.merge(other.record)
        self.findings.update(other.findings)
        self.errors += other.errors
        self.left_out.update(other.left_out)

    def only(self, is_wanted: Callable[[Path, Finding], bool]) -> Checked:
        kept = {path: [item for item in items if is_wanted(path, item)] for path, items in self.findings.items()}
        return Checked({path: items for path, items in kept.items() if items}, self.errors, self.left_out)


class _Chosen(NamedTuple):
    checks: Screen
    auditors: Screen
    of_helpers: Screen

    def is_audited(self, source: Source) -> bool:
        return bool(self.auditors.rules) and source.holds(b"portfix:")


class Checker:
    def __init__(self, tree: Tree, registry: Registry, scope: Scope | None = None, records: bool = False) -> None:
        self._registry = registry
        self._scope = scope or Scope()
        self._recorder = Recorder(tree, self._scope) if records else None
        self._tree = self._recorder.tree if self._recorder else tree
        self._start_afresh()
        self._selected: dict[tuple[Settings, frozenset[str]], _Chosen] = {}
        self._codemods: dict[tuple[Rule, Settings], Codemod] = {}
        self._errors: list[PortfixError] = []

    def _start_afresh(self) -> None:
        self._project = Project(self._tree)
        self._sieve = Sieve(self._project, self._scope, self._cuda_only)

    def check(self, paths: Iterable[Path]) -> Checked:
        result = Checked()
        self._errors = result.errors
        for path in paths:
            if self._recorder:
                self._check_and_record(path, result, self._recorder)
            else:
                self._check_within_limits(path, result)
        if self._recorder:
            result.record = self._recorder.take(self._project.cpp.graph)
        return result

    def _check_and_record(self, path: Path, result: Checked, recorder: Recorder) -> None:
        """An error may have its cause outside the tree, so such a file is checked each time."""
        errors = len(result.errors)
        with recorder.ledger.checking(path):
            self._check_within_limits(path, result)
        if len(result.errors) == errors:
            recorder.results[str(path)] = Result(result.findings.get(path, []), result.left_out.get(path, 0))

    def _check_within_limits(self, path: Path, result: Checked) -> None:
        try:
            with self._tree.settings(path).limits.guarding(path):
                findings, left_out = self._sieve.sift(path, self._check_file(path))
            if findings:
                result.findings[path] = findings
            if left_out:
                result.left_out[path] = left_out
        except PortfixError as error:
            result.errors.append(error)
            if isinstance(error, AbandonedError):
                self._start_afresh()
        self._project.release(path)

    def _check_file(self, path: Path) -> list[Finding]:
        chosen, source = self._chosen(path), self._tree.read(path)
        if source.is_hipified_copy:
            return []
        if source.is_generated:
            return self._run_all(path, chosen.of_helpers)
        found = self._run_all(path, chosen.checks)
        if chosen.is_audited(source):
            self._try_suppressions(path, chosen.checks.rules)
            found += self._run_all(path, chosen.auditors)
        findings = {(item.start_byte, item.end_byte, item.rule, item.message): item for item in found}
        return [findings[key] for key in sorted(findings)]

    def _cuda_only(self, file: CppFile) -> Iterator[Finding]:
        """By all rules, so that the selection does not change which code is taken to be NVIDIA's."""
        screen = screen_for(rule for rule in self._registry.rules if rule.finds_cuda_only)
        for rule in screen.passing(screen.triggered(file.source, Language.CPP), file):
            yield from (finding for finding in self._run(rule, file, file.path) if finding.is_cuda_only)

    def _chosen(self, path: Path) -> _Chosen:
        settings = self._tree.settings(path)
        ignored = frozenset(settings.ignored_in(path))
        if (settings, ignored) not in self._selected:
            rules = [rule for rule in self._registry.selected(settings) if ignored.isdisjoint(rule.selectors())]
            self._selected[settings, ignored] = _Chosen(
                screen_for(rule for rule in rules if not rule.audits_suppressions and not rule.checks_helpers),
                screen_for(rule for rule in rules if rule.audits_suppressions),
                screen_for(rule for rule in rules if rule.checks_helpers),
            )
        return self._selected[settings, ignored]

    def _run_all(self, path: Path, screen: Screen) -> list[Finding]:
        language = language_of(path) or Language.CPP
        found = []
        if triggered := screen.for_files.triggered(self._tree.read(path), language):
            file = self._project.file(path)
            for rule in screen.passing(triggered, file):
                found += self._run(rule, file, path)
        if language in (Language.CPP, Language.PYTHON):
            found += self._check_strings(path, screen.for_strings)
        return found

    def _check_strings(self, path: Path, screen: Screen) -> Iterator[Finding]:
        if not screen.rules:
            return
        for kernel in self._project.kernels(path):
            host = self._project.file(path)
            for rule in screen.passing(screen.triggered(kernel.code.source, Language.CPP), kernel.code):
                found = kernel.in_host(self._run(rule, kernel.code, path))
                yield from (item for item in found if not host.suppressions.silences(item, rule.selectors()))

    def _try_suppressions(self, path: Path, done: tuple[Rule, ...]) -> None:
        """Runs the rules that comments name, so that whether one is needed depends on neither selection nor target."""
        suppressions = self._project.file(path).suppressions
        suppressions.known = self._registry.schema.selectors
        named = [rule for rule in self._registry.rules if suppressions.names.intersection(rule.selectors())]
        self._run_all(path, screen_for(rule for rule in named if rule not in done and not rule.audits_suppressions))
        if self._tree.settings(path).reported_target != Target():
            wider = self._for_any_target
            wider._try_suppressions(path, ())
            for own, other in zip(suppressions.entries, wider._project.file(path).suppressions.entries, strict=True):
                own.needed |= other.needed
            wider._project.release(path)

    @cached_property
    def _for_any_target(self) -> Checker:
        return Checker(AnyTarget(self._tree, {}), self._registry)

    def _run(self, rule: Rule, file: SourceFile, path: Path) -> list[Finding]:
        compat = file.compat if isinstance(file, CppFile) else self._project.cpp.compat(path)
        if (rule.needs_migration and not compat) or (rule.needless_with_toolkit and compat and compat.has_dialect):
            return []
        try:
            if (rule, file.settings) not in self._codemods:
                self._codemods[rule, file.settings] = rule(file.settings)
            with redirect_stdout(sys.stderr):  # Stdout may be a patch.
                found = [_vetted(finding, rule, file) for finding in self._codemods[rule, file.settings].run(file)]
            prefix = self._tree.settings(path).helper_prefix
            return found if prefix.is_usual else list(prefixed(found, prefix))
        except (Exception, SystemExit) as error:
            self._blame(rule, error, path)
            return []

    def _blame(self, rule: Rule, error: BaseException, path: Path) -> None:
        """One faulty rule must not cost the user the others' findings. What is the file's fault is raised again."""
        if rule not in self._registry.plugins and isinstance(error, PortfixError | RecursionError | MemoryError):
            raise error
        self._errors.append(self._registry.fault(rule, error, path))
        self._project.file(path).suppressions.assume_needed(*rule.selectors())


def _vetted(finding: Finding, rule: Rule, file: SourceFile) -> Finding:
    """Raises for what would trip the engine later, when no rule could be blamed."""
    if finding.rule != rule.name or not 0 <= finding.start_byte <= finding.end_byte <= len(file.source.text):
        raise ValueError("a finding lies outside the file, or is another rule's")
    _vet_texts(finding.message, finding.advice)
    if finding.fix:
        _vet_fix(finding.fix)
    hash(finding)
    return finding


def _vet_fix(fix: Fix) -> None:
    if not all(isinstance(edit, Edit) for edit in fix.edits):
        raise TypeError("a fix takes single edits; put a `*` before several, as in `*Edit.wrap(...)`")
    _vet_texts(fix.title, *(edit.text for edit in fix.edits))
    if not all(0 <= index(edit.start_byte) <= index(edit.end_byte) for edit in fix.edits):
        raise ValueError("an edit ends before it starts")
    if not fix.edits or not all(isinstance(helper, Helper) for helper in fix.needs):
        raise ValueError("a fix has no edits, or needs what is no `Helper`")


def _vet_texts(*texts: object) -> None:
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("messages and new text have to be `str`")
