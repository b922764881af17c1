"""Decides, for files that are compiled together, whether they mean a warp of 32 lanes, and what must then change."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from portfix.api import CppFile, Fix, Node, Span, Spanned, syntax

from ...helpers import AMD_OR_PTX, PTX, WARP
from .evidence import Clue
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
    """The files with signs that are compiled together share one plan. A file without any only looks on."""
    project, signs = file.project, file.settings.helper_prefix.spellings(*SIGNS)
    first_asked: dict[Path, Path] = project.memo_table(plan_for)

    def decide() -> Plan:
        together = project.graph.compiled_with(file.path, signs)
        plan = _decide([project.file(path) for path in together])
        if file.source.holds_any(signs):
            first_asked.update(dict.fromkeys(together, file.path))
        return plan

    return project.memo((plan_for, first_asked.get(file.path, file.path)), decide)


class _Clues(NamedTuple):
    """Those of all the files, as `Survey` describes them."""

    proofs: list[Clue]
    hints: list[Clue]
    wide: list[Clue]
    unknown: list[Clue]

    @classmethod
    def of(cls, files: list[CppFile]) -> _Clues:
        clues = cls([], [], [], [])
        for own in map(survey, files):
            clues.proofs.extend(own.proofs)
            clues.hints.extend(own.hints)
            clues.wide.extend(own.wide + own.wide_headers)
            clues.unknown.extend(own.unknown)
        return clues


def _decide(files: list[CppFile]) -> Plan:
    clues = _Clues.of(files)
    is_purely_logical = not clues.wide and bool(clues.proofs or clues.hints or _has_masks_for_cuda(files))
    if is_purely_logical:
        chosen = {file.path: survey(file).sites for file in files}
    elif clues.proofs:
        users = _users_of_32_lanes(files)
        chosen = {file.path: _going_along(survey(file), users) for file in files}
    else:
        chosen = {file.path: _cuda_only(survey(file)) for file in files}
    sites = [site for listed in chosen.values() for site in listed]
    return Plan(chosen, _fix(sites, clues, files), is_purely_logical)


def _has_masks_for_cuda(files: list[CppFile]) -> bool:
    cuda_files = [file for file in files if not file.is_hip]
    sites = (site for file in cuda_files for site in survey(file).sites)
    return any(site.use is Use.MASKED for site in sites)


def _fix(sites: list[Site], clues: _Clues, files: list[CppFile]) -> Fix | None:
    edits = dict.fromkeys(edit for site in sites for edit in site.edits)  # Those in one macro may share some.
    if not edits:
        return None
    title = "Use a logical warp of 32 lanes"
    count = len({edit.path for edit in edits})
    if count > 1:
        title += f", in all {count} files that are compiled together"
    fix = Fix.safe(*edits, title=title, needs=[WARP, PTX, AMD_OR_PTX])
    for doubt in _doubts(sites, clues, files):
        fix = fix.unsafe_if(doubt)
    return fix


def _doubts(sites: list[Site], clues: _Clues, files: list[CppFile]) -> Iterator[str]:
    was_cuda = all(file.compat and not file.is_hip for file in files)  # It has been migrated.
    if clues.wide:
        yield f"it assumes that this code means 32 lanes, though there is {clues.wide[0].description}"
    elif not clues.proofs and not was_cuda:
        ground = f"going by {clues.hints[0].description}" if clues.hints else "though no mask shows its width"
        yield f"it assumes that this code means 32 lanes, {ground}"
    if clues.unknown:
        yield f"{clues.unknown[0].description} is defined outside the project, and may be the size of AMD's wave"
    yield from dict.fromkeys(site.doubt for site in sites)


def _cuda_only(own: Survey) -> list[Site]:
    return [site for site in own.sites if site.use is Use.CUDA_ONLY]


def _going_along(own: Survey, users: set[tuple[Path, Span]]) -> list[Site]:
    """With both kinds of code at hand, a file that knows of 64 lanes changes only where it leans on 32."""
    knows_of_64 = own.wide or (own.wide_headers and not own.proofs)
    if not knows_of_64:
        return own.sites
    return [site for site in own.sites if site.use is Use.CUDA_ONLY or (own.path, site.function) in users]


def _users_of_32_lanes(files: list[CppFile]) -> set[tuple[Path, Span]]:
    """The functions that have a 32-bit mask, or that call one that does, by name."""
    waiting = [(file, file.trees.node_at(Span(clue.at, clue.at + 1))) for file in files for clue in survey(file).proofs]
    found: set[tuple[Path, Span]] = set()
    names: set[str] = set()
    for file, node in waiting:
        if node is None:
            continue
        if function := file.function_around(node):
            found.add((file.path, Span(*function.byte_range)))
        name = _name_around(node, file)
        if name and name not in names:
            names.add(name)
            waiting += [(user, use) for user in files for use in user.mentions(name)]
    return found


def _name_around(node: Node, file: CppFile) -> str | None:
    """That of the function or macro in which a node stands."""
    function = file.function_around(node)
    declared = syntax.function_name(function) if function else None
    if declared:
        return declared.parts[-1]
    macro = file.macro_around(node)
    return macro.name if macro else None
