"""Keeps only the fixes that break nothing."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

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
    while broken := [item for item in outcomes if item.status is Status.NEWLY_BROKEN]:
        reasons = {
            (path, rule): f"with it, {item.job.unit.path.name} no longer compiles on {item.job.label}"
            for item in broken
            for path, rule in sorted(seen - barred.keys())
            if path in result.changes.files and verifier.may_see(item.job, path, result.changes)
        }
        # Where no fix is to blame on its own, an updated helper header is, and any fix may have brought that.
        reasons = reasons or dict.fromkeys(seen - barred.keys(), f"{broken[0].job.unit.path.name} no longer compiles")
        if not reasons:
            break
        barred |= reasons
        for suspect in reasons if len(reasons) > 1 else ():
            del barred[suspect]
            trial = verifier.run(fix(veto).changes, [item.job for item in broken])
            if any(item.status is Status.NEWLY_BROKEN for item in trial):
                barred[suspect] = reasons[suspect]
        result = fix(veto)
        outcomes = verifier.run(result.changes)
    return result, outcomes
