"""Decides, for files that are compiled together, whether they mean a warp of 32 lanes, and what must then change."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from portfix.api import CppFile, Fix, Span

from ..helpers import AMD_OR_PTX, WARP
from .survey import SIGNS, Site, Survey, Use, survey


@dataclass(frozen=True)
class Plan:
    sites: dict[Path, list[Site]]
    """What has to change, or would if it could."""
    fix: Fix | None
    is_purely_logical: bool
    """Whether the files work on a logical warp, now or after the fix, and none knows of 64 lanes."""

    def claims(self, where: Span, file: CppFile) -> bool:
        return any(site.where.start_byte == where.start_byte for site in self.sites.get(file.path, ()))


def plan_for(file: CppFile) -> Plan:
    project = file.project
    plans: dict[Path, Plan] = project.memo("warp plans", dict)
    if file.path not in plans:
        together = project.graph.compiled_with(file.path, lambda source: any(sign in source.text for sign in SIGNS))
        plans |= dict.fromkeys(together, _decide([survey(project.file(path)) for path in together]))
    return plans[file.path]


def _decide(surveys: list[Survey]) -> Plan:
    proofs = [clue for item in surveys for clue in item.proofs]
    hints = [clue for item in surveys for clue in item.hints]
    wide = [clue for item in surveys for clue in (*item.wide, *item.wide_headers)]
    is_masked = any(site.use is Use.MASKED for item in surveys for site in item.sites)
    is_logical = bool(proofs) or (not wide and (bool(hints) or is_masked))
    chosen = {
        item.path: [site for site in item.sites if _changes(site, item, is_logical, bool(wide))] for item in surveys
    }
    sites = [site for listed in chosen.values() for site in listed]
    edits = [edit for site in sites for edit in site.edits]
    if not edits:
        return Plan(chosen, None, is_logical and not wide)

    files = len({edit.path for edit in edits})
    title = "Use a logical warp of 32 lanes" + (
        f", in all {files} files that are compiled together" if files > 1 else ""
    )
    fix = Fix.safe(*edits, title=title, needs=[WARP, AMD_OR_PTX])
    if wide:
        fix = fix.unsafe_if(f"it assumes that this code means 32 lanes, though there is {wide[0].description}")
    elif not proofs:
        ground = f"going by {hints[0].description}" if hints else "though no mask shows its width"
        fix = fix.unsafe_if(f"it assumes that this code means 32 lanes, {ground}")
    for doubt in dict.fromkeys(site.doubt for site in sites):
        fix = fix.unsafe_if(doubt)
    return Plan(chosen, fix, is_logical and not wide)


def _changes(site: Site, own: Survey, is_logical: bool, is_mixed: bool) -> bool:
    if site.use is Use.CUDA_ONLY:
        return True
    if not is_logical or not is_mixed:
        return is_logical
    # With both kinds of code at hand, only what stands beside a 32-bit mask goes with it.
    if own.wide:
        return site.function is not None and any(site.function[0] <= clue.at < site.function[1] for clue in own.proofs)
    return bool(own.proofs) or not own.wide_headers
