"""Splits the result of one run into a commit for each rule."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from portfix.core.generated import PASTED_HELPER
from portfix.core.source import Located, Source
from portfix.engine.changes import ChangeSet, FileChange, Kept
from portfix.engine.journal import Made
from portfix.engine.weave import Weave


@dataclass
class Commit:
    rule: str
    fixes: list[Made]
    changes: ChangeSet

    @property
    def findings(self) -> list[Located]:
        return [item for made in self.fixes for item in made.findings]

    @property
    def helpers(self) -> list[Path]:
        return sorted(path for path, change in self.changes.files.items() if change.after.is_generated)

    @cached_property
    def code(self) -> str:
        """The lines that it changes in the user's files, as they were, and the text that it writes there."""
        old = (source.text[slice(*source.line_at(finding.start_byte))] for source, finding in self.findings)
        new = (edit.text for made in self.fixes for edit in made.fix.edits)
        return "\n".join((*(line.decode(errors="replace") for line in old), *new))

    @property
    def holders(self) -> list[Path]:
        """The user's files into which it pastes a helper."""
        changed = sorted(self.changes.files.items())
        return [path for path, item in changed if item.before and _pasted_in(item.after) > _pasted_in(item.before)]

    @property
    def assumptions(self) -> dict[str, list[Located]]:
        """Those of its unsafe fixes, each with the places that rest on it."""
        found = defaultdict(list)
        for made in (item for item in self.fixes if item.fix.assumption):
            found[made.fix.assumption].append(made.findings[0])
        return found


def _pasted_in(source: Source) -> int:
    return len(PASTED_HELPER.findall(source.text))


def commits(changes: ChangeSet) -> Iterator[Commit]:
    weave, made = Weave(changes), changes.journal.made
    order = _order(made, weave)
    steps: dict[Made, int] = {}
    for fix in made:  # Only where two rules edit each other's text does a fix have to wait for the other's commit.
        steps[fix] = max((order.index(fix.rule), *(steps.get(other, 0) for other in weave.prerequisites[fix])))
    done: set[Made] = set()
    for step, rule in enumerate(order):
        own = [fix for fix in made if steps[fix] == step]
        before, done = done, done.union(own)
        part = weave.between(before, done)
        if part.files:
            yield Commit(rule, own, part)


def _order(made: list[Made], weave: Weave) -> list[str]:
    """A fix that brings code to life comes after those which that code needs, and which were found a pass later."""
    last_pass = {fix.rule: fix.pass_number for fix in made}
    after: dict[str, set[str]] = defaultdict(set)
    for fix in made:
        after[fix.rule].update(other.rule for other in weave.prerequisites[fix] if other.rule != fix.rule)
    waiting, order = sorted(last_pass, key=lambda rule: (-last_pass[rule], rule)), []
    while waiting:
        order.append(next((rule for rule in waiting if after[rule].isdisjoint(waiting)), waiting[0]))
        waiting.remove(order[-1])
    return order


def as_stored(changes: ChangeSet, with_lf: Set[Path], as_utf8: Set[Path]) -> ChangeSet:
    """`git am` patches what git stores, which has LF where a checkout adds the CR, and UTF-8 where it encodes."""
    files = {path: item.as_utf8() if path in as_utf8 else item for path, item in changes.files.items()}
    return ChangeSet({path: _with_lf(item) if path in with_lf else item for path, item in files.items()})


def _with_lf(change: FileChange) -> FileChange:
    old, new = change.before.text if change.before else b"", change.after.text
    kept = []
    old_at = new_at = old_gone = new_gone = 0
    for run in change.kept:
        old_gone += old.count(b"\r", old_at, run.old_start)
        new_gone += new.count(b"\r", new_at, run.new_start)
        old_at, new_at = run.old_start, run.new_start
        length = run.length - old.count(b"\r", old_at, old_at + run.length)
        kept.append(Kept(old_at - old_gone, new_at - new_gone, length))
    before = change.before and change.before.with_text(old.replace(b"\r", b""))
    return FileChange(before, change.after.with_text(new.replace(b"\r", b"")), tuple(kept))
