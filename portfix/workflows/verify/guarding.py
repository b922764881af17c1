"""Keeps only the fixes that break nothing."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from portfix.engine.changes import ChangeSet
from portfix.engine.fixing import Fixed, Proposal, Veto
from portfix.workflows.verify.verifier import Outcome, Status, Verifier

Suspect = tuple[Path, str]
"""One rule's fixes in one file."""


def fix_without_breaking(fix: Callable[[Veto], Fixed], verifier: Verifier) -> tuple[Fixed, list[Outcome]]:
    """Drops every fix that a newly broken unit can see, and then takes them back one by one."""
    barred: dict[Suspect, str] = {}
    seen: set[Suspect] = set()

    def veto(proposal: Proposal) -> str | None:
        suspects = {(path, finding.rule) for path in proposal.edits for _, finding in proposal.made.findings}
        seen.update(suspects)
        return next((barred[item] for item in sorted(suspects) if item in barred), None)

    result = fix(veto)
    outcomes = verifier.run(result.changes)
    while broken := _newly_broken(outcomes):
        reasons = _blame(seen - barred.keys(), broken, result.changes, verifier)
        if not reasons:
            break
        barred |= reasons
        if len(reasons) > 1:
            for suspect, reason in reasons.items():
                del barred[suspect]
                if _newly_broken(verifier.run(fix(veto).changes, [item.job for item in broken])):
                    barred[suspect] = reason
        result = fix(veto)
        outcomes = verifier.run(result.changes)
    return result, outcomes


def _newly_broken(outcomes: list[Outcome]) -> list[Outcome]:
    return [item for item in outcomes if item.status is Status.NEWLY_BROKEN]


def _blame(suspects: set[Suspect], broken: list[Outcome], changes: ChangeSet, verifier: Verifier) -> dict[Suspect, str]:
    """The fixes that may have broken some units, each with the reason to withhold it."""
    reasons = {}
    for job in (item.job for item in broken):
        for path, rule in sorted(suspects):
            if path in changes.files and verifier.may_see(job, path, changes):
                reasons[path, rule] = f"with it, {job.unit.path.name} no longer compiles on {job.label}"
    # Where no fix is to blame on its own, an updated helper header is, and any fix may have brought that.
    return reasons or dict.fromkeys(suspects, f"{broken[0].job.unit.path.name} no longer compiles")
