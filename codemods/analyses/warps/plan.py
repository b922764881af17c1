"""Decides, for files that are compiled together, whether they mean a warp of 32 lanes, and what must then change."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from portfix.api import CppFile, Fix, Span, syntax
from portfix.core.model import Spanned
from portfix.core.source import Source

from ...helpers import AMD_OR_PTX, PTX, WARP
from .survey import SIGNS, Site, Survey, Use, survey


class Plan(NamedTuple):
    sites: dict[Path, list[Site]]
    """What has to change, or would if it could."""
    fix: Fix | None
    is_purely_logical: bool
    """Whether the files work on a logical warp, now or after the fix, and none knows of 64 lanes."""

    def claims(self, where: Spanned, file: CppFile) -> bool:
        return any(site.where.start_byte == where.start_byte for site in self.sites.get(file.path, ()))


def plan_for(file: CppFile) -> Plan:
    project = file.project
    plans: dict[Path, Plan] = project.memo("warp plans", dict)
    if file.path not in plans:
        together = project.graph.compiled_with(file.path, lambda source: _has_signs(source, file))
        plans |= dict.fromkeys(together, _decide([project.file(path) for path in together]))
    return plans[file.path]


def _has_signs(source: Source, file: CppFile) -> bool:
    prefix = file.settings.helper_prefix
    return file.project.memo((_has_signs, source.path), lambda: source.holds_any(prefix.spellings(*SIGNS)))


def _decide(files: list[CppFile]) -> Plan:
    surveys = list(map(survey, files))
    proofs = [clue for item in surveys for clue in item.proofs]
    hints = [clue for item in surveys for clue in item.hints]
    wide = [clue for item in surveys for clue in (*item.wide, *item.wide_headers)]
    is_masked = any(site.use is Use.MASKED for file in files if not file.is_hip for site in survey(file).sites)
    users = _users_of_32_lanes(files) if proofs and wide else None
    is_logical = bool(proofs) or (not wide and (bool(hints) or is_masked))
    chosen = {
        item.path: [
            site
            for site in item.sites
            if (_goes_along(site, item, users) if users else is_logical or site.use is Use.CUDA_ONLY)
        ]
        for item in surveys
    }
    sites = [site for listed in chosen.values() for site in listed]
    edits = [edit for site in sites for edit in site.edits]
    if not edits:
        return Plan(chosen, None, is_logical and not wide)

    count = len({edit.path for edit in edits})
    title = "Use a logical warp of 32 lanes" + (
        f", in all {count} files that are compiled together" if count > 1 else ""
    )
    fix = Fix.safe(*edits, title=title, needs=[WARP, PTX, AMD_OR_PTX])
    if wide:
        fix = fix.unsafe_if(f"it assumes that this code means 32 lanes, though there is {wide[0].description}")
    elif not proofs and not all(file.compat and not file.is_hip for file in files):  # What is migrated was CUDA.
        ground = f"going by {hints[0].description}" if hints else "though no mask shows its width"
        fix = fix.unsafe_if(f"it assumes that this code means 32 lanes, {ground}")
    for clue in [clue for item in surveys for clue in item.unknown][:1]:
        fix = fix.unsafe_if(f"{clue.description} is defined outside the project, and may be the size of AMD's wave")
    for doubt in dict.fromkeys(site.doubt for site in sites):
        fix = fix.unsafe_if(doubt)
    return Plan(chosen, fix, is_logical and not wide)


def _goes_along(site: Site, own: Survey, users: set[tuple[Path, Span | None]]) -> bool:
    """With both kinds of code at hand, a file that knows of 64 lanes changes only where it leans on 32."""
    if site.use is Use.CUDA_ONLY or (site.function and (own.path, site.function) in users):
        return True
    return not own.wide and (bool(own.proofs) or not own.wide_headers)


def _users_of_32_lanes(files: list[CppFile]) -> set[tuple[Path, Span | None]]:
    """The functions that have a 32-bit mask, or that call one that does, by name."""
    waiting = [(file, file.trees.node_at(Span(clue.at, clue.at + 1))) for file in files for clue in survey(file).proofs]
    found: set[tuple[Path, Span | None]] = set()
    names: set[str] = set()
    for file, node in waiting:
        function, macro = (file.function_around(node), file.macro_around(node)) if node else (None, None)
        found.add((file.path, function and Span(*function.byte_range)))
        declared = syntax.function_name(function) if function else None
        name = declared.parts[-1] if declared else macro.name if macro else None
        if name and name not in names:
            names.add(name)
            waiting += [(user, use) for user in files for use in user.mentions(name)]
    return found
