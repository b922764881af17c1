"""Applies fixes in memory, pass after pass, until none is left."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from portfix.core.errors import PortfixError
from portfix.core.generated import is_untouched
from portfix.core.model import Edit, Finding, Fix, Helper, Safety, Span
from portfix.core.source import Source
from portfix.engine.changes import ChangeSet, FileChange
from portfix.engine.checking import Checked
from portfix.engine.helpers import HelperPlacer, needed
from portfix.engine.journal import Entry, Made, Need
from portfix.languages.file_tree import Overlay, Tree
from portfix.project.index import Project

Check = Callable[[Tree, Sequence[Path]], Checked]
Narrow = Callable[[Checked], Checked]
LayOut = Callable[[Source, Source, list[Span]], list[Edit]]
"""Given a text before and after some edits, and the places of those, it gives edits of white space."""
WITHHELD = "The fix was withheld"
_MOST_PASSES = 100
_CONTINUATION_BYTES = range(0x80, 0xC0)
"""Those of a character in UTF-8 but its first."""


class Proposal(NamedTuple):
    """A fix that is about to be made."""

    made: Made
    edits: Mapping[Path, Sequence[Edit]]
    files: Mapping[Path, FileChange]
    """As earlier passes have left them. The edits' offsets count their `after`."""


Veto = Callable[[Proposal], str | None]
"""Gives the reason why a fix is not to be made, or None."""


@dataclass
class Fixed:
    changes: ChangeSet
    fixed: Counter[tuple[Path, str]]
    """How many findings of each rule were fixed in each file."""
    left: Checked
    """Its offsets are those of the changed files."""
    found: Checked
    """What there was at first."""


@dataclass(eq=False)
class _Candidate:
    """A fix, with every finding that it cures."""

    fix: Fix
    edits: dict[Path, list[Edit]]
    findings: list[tuple[Path, Finding]] = field(default_factory=list)
    withheld: str | None = None

    def made(self, pass_number: int, changes: ChangeSet, tree: Tree) -> Made:
        findings = [changes.state_of(path, tree).original(finding) for path, finding in self.findings]
        return Made(self.fix, findings, pass_number)


def fix_until_stable(
    tree: Tree,
    paths: Sequence[Path],
    check: Check,
    earlier: ChangeSet | None = None,
    veto: Veto | None = None,
    narrow: Narrow | None = None,
    lay_out: LayOut | None = None,
) -> Fixed:
    """The fixes are added to `earlier`. Whatever `narrow` leaves out at first is neither fixed nor reported."""
    changes = earlier or ChangeSet()
    everything = check(Overlay(tree, changes.sources), paths)
    first = narrow(everything) if narrow else everything
    unwanted = _identities(everything, changes) - _identities(first, changes) if narrow else set()

    def check_again(affected: set[Path]) -> Checked:
        again = check(Overlay(tree, changes.sources), [path for path in paths if path in affected])
        if not unwanted:
            return again
        return again.only(lambda path, finding: _identity(path, finding, changes) not in unwanted)

    return _Loop(tree, changes, first, veto, lay_out).run(check_again)


class _Loop:
    """Each pass makes some changes, after which the files that those can affect are checked again."""

    def __init__(
        self, tree: Tree, changes: ChangeSet, first: Checked, veto: Veto | None, lay_out: LayOut | None
    ) -> None:
        self._lay_out = lay_out
        self._tree = tree
        self._changes = changes
        self._veto = veto
        self._result = Fixed(changes, Counter(), Checked(dict(first.findings), list(first.errors)), first)
        self._placer = HelperPlacer(Overlay(tree, changes.sources))
        self._project = Project(tree)
        self._needs: dict[Path, set[Helper]] = defaultdict(set)
        self._includers: set[Path] = set()
        """There may be thousands, so they wait until the changed files have settled."""

    def run(self, check_again: Callable[[set[Path]], Checked]) -> Fixed:
        for number in range(_MOST_PASSES):
            current = Overlay(self._tree, self._changes.sources)
            candidates = _candidates(current, self._result.left)
            for candidate in candidates:
                candidate.withheld = _obstacle(candidate, current, self._placer) or self._vetoed(candidate, number)
            taken, changed = _Pass(current, self._changes).run(candidates)
            if taken:
                affected = self._make(taken, changed, number)
            elif self._includers:
                affected, self._includers = self._includers, set()
            elif self._needs:
                affected = self._place_helpers()
            else:
                _explain_withheld(candidates, self._result.left)
                return self._result
            self._update_findings(affected, check_again(affected))
        return _given_up(self._result.found, taken, min(changed, default=None))

    def _vetoed(self, candidate: _Candidate, number: int) -> str | None:
        if self._veto is None:
            return None
        states = {path: self._changes.state_of(path, self._tree) for path in candidate.edits}
        return self._veto(Proposal(candidate.made(number, self._changes, self._tree), candidate.edits, states))

    def _make(self, taken: list[_Candidate], changed: dict[Path, FileChange], number: int) -> set[Path]:
        """Gives the files to check again."""
        made = [(item.made(number, self._changes, self._tree), item.edits) for item in taken]
        earlier = len(self._changes.journal.entries)
        _record(made, self._result, self._needs)
        for entry in self._changes.journal.entries[earlier:]:
            changed[entry.path] = self._laid_out(entry, changed[entry.path])
        self._changes.files.update(changed)
        affected = _affected(set(changed), self._result.left, self._project)
        self._includers = self._includers.union(*map(self._project.dependents, changed)) - affected
        return affected

    def _laid_out(self, entry: Entry, change: FileChange) -> FileChange:
        """Each edit of the layout counts to the fix whose text is nearest."""
        if self._lay_out is None or change.after.is_generated:
            return change
        before = self._changes.state_of(entry.path, self._tree)
        causes = sorted(entry.edits, key=lambda item: (item[0].start_byte, item[0].end_byte))
        _, written = before.edited(edit for edit, _ in causes)
        edits = self._lay_out(before.after, change.after, written)
        if not edits:
            return change

        def cause_of(edit: Edit) -> Made | Need:
            gaps = [max(span.start_byte - edit.end_byte, edit.start_byte - span.end_byte) for span in written]
            return causes[gaps.index(min(gaps))][1]

        self._changes.journal.entries.append(Entry(entry.path, [(edit, cause_of(edit)) for edit in edits]))
        return change.edited(edits)[0]

    def _place_helpers(self) -> set[Path]:
        """They go in last, when all their users are known. What is left is then checked at its final place."""
        before, left = dict(self._changes.files), self._result.left
        self._placer.place(self._needs, self._changes)
        self._needs.clear()
        moved = {path for path in left.findings if before.get(path) is not self._changes.files.get(path)}
        return moved | _affected(set(), left, self._project)

    def _update_findings(self, affected: set[Path], again: Checked) -> None:
        left = self._result.left
        kept = {path: findings for path, findings in left.findings.items() if path not in affected}
        self._result.left = Checked(kept | again.findings, left.errors + again.errors)


def _given_up(first: Checked, restless: list[_Candidate], path: Path | None) -> Fixed:
    rules = ", ".join(sorted({finding.rule for candidate in restless for _, finding in candidate.findings}))
    error = PortfixError(f"the fixes of {rules} never settle, so nothing was changed; use --ignore", path)
    return Fixed(ChangeSet(), Counter(), Checked(first.findings, [*first.errors, error]), first)


def _affected(changed: set[Path], left: Checked, project: Project) -> set[Path]:
    """A fix may reach into a changed file, and a header's finding may rest on its use in one."""
    with_fixes = {path for path, findings in left.findings.items() if any(finding.fix for finding in findings)}
    headers = {path for path in left.findings if changed and not changed.isdisjoint(project.dependents(path))}
    return changed | with_fixes | headers


def _identity(path: Path, finding: Finding, changes: ChangeSet) -> tuple[Path, str, int]:
    """What a finding keeps when the text round it moves."""
    change = changes.files.get(path)
    return path, finding.rule, change.original_offset(finding.start_byte) if change else finding.start_byte


def _identities(checked: Checked, changes: ChangeSet) -> set[tuple[Path, str, int]]:
    return {_identity(path, item, changes) for path, findings in checked.findings.items() for item in findings}


def _record(taken: list[tuple[Made, dict[Path, list[Edit]]]], result: Fixed, needs: dict[Path, set[Helper]]) -> None:
    journal = result.changes.journal
    by_file: dict[Path, list[tuple[Edit, Made]]] = defaultdict(list)
    for made, edits in taken:
        journal.made.append(made)
        result.fixed.update((source.path, finding.rule) for source, finding in made.findings)
        result.changes.bonds.add(frozenset(edits))
        for path, own in edits.items():
            by_file[path] += [(edit, made) for edit in own]
            for helper in needed(made.fix.needs, own):
                needs[path].add(helper)
                journal.needs[path, helper].fixes.append(made)
    journal.entries += [Entry(path, edits) for path, edits in by_file.items()]


def _candidates(tree: Tree, checked: Checked) -> list[_Candidate]:
    by_value: dict[tuple[Fix, Path | None], _Candidate] = {}
    by_identity: dict[tuple[int, Path], _Candidate] = {}  # Hashing a large shared fix for each finding is slow.
    for path, findings in sorted(checked.findings.items()):
        for finding in findings:
            fix = finding.fix
            if fix is None or (fix.safety is Safety.UNSAFE and not tree.settings(path).unsafe_fixes):
                continue
            if (id(fix), path) not in by_identity:
                edits = defaultdict(list)
                for edit in fix.edits:
                    edits[edit.path or path].append(edit)
                key = (fix, None if all(edit.path for edit in fix.edits) else path)
                by_identity[id(fix), path] = by_value.setdefault(key, _Candidate(fix, edits))
            by_identity[id(fix), path].findings.append((path, finding))
    return list(by_value.values())


def _obstacle(candidate: _Candidate, tree: Tree, placer: HelperPlacer) -> str | None:
    for path, edits in candidate.edits.items():
        source = tree.read(path)
        if not tree.may_edit(path) and not is_untouched(source):
            return f"it also has to change {path.name}, which is not among the paths given"
        if reason := _misfit(edits, source):
            return reason
        for helper in needed(candidate.fix.needs, edits):
            if reason := placer.obstacle(path, helper, edits):
                return reason
    return None


def _misfit(edits: list[Edit], source: Source) -> str | None:
    """Why some edits cannot be made in a text."""
    spans = sorted(Span(edit.start_byte, edit.end_byte) for edit in edits)
    offsets = [offset for span in spans for offset in span]
    if any(later < earlier for earlier, later in pairwise([0, *offsets, len(source.text)])):
        return "its edits overlap, or lie outside the file"
    if any(offset < len(source.text) and source.text[offset] in _CONTINUATION_BYTES for offset in offsets):
        return "it would cut a character in two"
    try:
        source.encode("".join(edit.text for edit in edits).encode())
    except UnicodeError:
        return f"its text cannot be written in {source.encoding}"
    return None


class _Pass:
    def __init__(self, tree: Tree, changes: ChangeSet) -> None:
        self._tree = tree
        self._changes = changes
        self._project = Project(tree)

    def run(self, candidates: list[_Candidate]) -> tuple[list[_Candidate], dict[Path, FileChange]]:
        """Takes the fixes that neither overlap nor break the syntax. Those that overlap wait for the next pass."""
        while True:
            taken = list(_without_overlaps(item for item in candidates if not item.withheld))
            changed, broken = self._try(taken)
            if not broken:
                return taken, changed
            for path in broken:
                for culprit in self._culprits([item for item in taken if path in item.edits]):
                    culprit.withheld = "the result would not parse"

    def _try(self, candidates: Iterable[_Candidate]) -> tuple[dict[Path, FileChange], list[Path]]:
        edits: dict[Path, list[Edit]] = defaultdict(list)
        for candidate in candidates:
            for path, own in candidate.edits.items():
                edits[path] += own
        changed, written = {}, {}
        for path, own in edits.items():
            changed[path], written[path] = self._changes.state_of(path, self._tree).edited(own)
        after = Project(Overlay(self._tree, {path: change.after for path, change in changed.items()}))
        broken = []
        for path, own in edits.items():
            if changed[path].after.is_generated:
                continue  # Our own headers are replaced whole, and their macros are beyond the parser.
            try:
                with self._tree.settings(path).limits.guarding(path):
                    errors = after.count_errors(path, written[path])
                    if errors and errors > self._project.count_errors(path, own):
                        broken.append(path)
            except PortfixError:  # The fixes have taken it past a limit.
                broken.append(path)
            after.release(path)
            self._project.release(path)
        return changed, broken

    def _culprits(self, suspects: list[_Candidate]) -> list[_Candidate]:
        """Halves a set of fixes that is known to break a file."""
        if len(suspects) <= 1:
            return suspects
        middle, culprits = len(suspects) // 2, []
        for half in (suspects[:middle], suspects[middle:]):
            _, broken = self._try(half)
            if broken:
                culprits += self._culprits(half)
        return culprits or suspects[-1:]


def _without_overlaps(candidates: Iterable[_Candidate]) -> Iterator[_Candidate]:
    claimed: dict[Path, list[Span]] = defaultdict(list)
    for candidate in candidates:
        spans = [(path, Span(edit.start_byte, edit.end_byte)) for path, own in candidate.edits.items() for edit in own]
        if not any(_collides(span, claimed[path]) for path, span in spans):
            for path, span in spans:
                insort(claimed[path], span)
            yield candidate


def _collides(span: Span, claimed: list[Span]) -> bool:
    """Edits that merely touch collide too, for their order would be a guess."""
    index = bisect_left(claimed, span)
    near = claimed[max(0, index - 1) : index + 1]
    return any(other.start_byte <= span.end_byte and span.start_byte <= other.end_byte for other in near)


def _explain_withheld(candidates: Iterable[_Candidate], left: Checked) -> None:
    reasons = {id(finding): item.withheld for item in candidates for _, finding in item.findings}
    for path, findings in left.findings.items():
        left.findings[path] = [
            replace(item, fix=None, advice=f"{item.fix.title}. {WITHHELD}: {reasons[id(item)]}")
            if item.fix and id(item) in reasons
            else item
            for item in findings
        ]
