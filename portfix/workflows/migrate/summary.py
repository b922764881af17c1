"""What a migration leaves to do, file by file and cause by cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from portfix.core.language import UNIT_SUFFIXES, Language, language_of
from portfix.core.source import Located
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.cpp.preprocessing.outline import OPENING, outline_of
from portfix.languages.file_tree import Tree, readable
from portfix.ptx.untranslated import is_refused_when_reached


@dataclass
class Cause:
    title: str
    findings: list[Located] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)
    """Those that have it, and those that include them."""


@dataclass
class Summary:
    lacking: list[Cause]
    """What has no equivalent, the one that blocks most files first."""
    decisions: list[Cause]
    dormant: list[Cause]
    """PTX in headers that has no translation. It blocks only the kernels that reach it, which a compiler finds."""
    blocked: set[Path]
    undecided: set[Path]
    quiet: set[Path]
    """Those in which nothing was found. Only a compiler can say that they are ready."""


def condition_round(item: Located) -> str:
    """The innermost `#if` round a finding, which may be a switch that the user can leave off."""
    if language_of(item.source.path) is not Language.CPP:
        return ""
    outline = outline_of(item.source)
    branch = outline.branch_at(item.finding.start_byte)
    if branch is None or branch is outline.guard or branch.directive.keyword not in OPENING:
        return ""
    return " ".join(outline.code[branch.directive.start_byte : branch.directive.end_byte].decode().split())


def summarize(tree: Tree, paths: Sequence[Path], left: Iterable[Located], has_overlay: bool) -> Summary:
    """`has_overlay` says whether the build for AMD compiles fixed copies."""
    graph = IncludeGraph(tree)
    lacking: dict[str, list[Located]] = defaultdict(list)
    decisions: dict[str, list[Located]] = defaultdict(list)
    dormant = []
    for item in left:
        if has_overlay and is_refused_when_reached(item.finding) and item.source.path.suffix not in UNIT_SUFFIXES:
            dormant.append(item)
        elif item.finding.lacks:
            lacking[item.finding.lacks].append(item)
        else:
            decisions[item.finding.rule].append(item)

    def ranked(groups: dict[str, list[Located]]) -> list[Cause]:
        causes = [Cause(title, items, {item.source.path for item in items}) for title, items in groups.items()]
        for cause in causes:
            cause.files |= {user for path in cause.files for user in graph.dependents(path)}.intersection(paths)
        return sorted(causes, key=lambda cause: (-len(cause.files), cause.title))

    first, second = ranked(lacking), ranked(decisions)
    blocked = {path for cause in first for path in cause.files}
    undecided = {path for cause in second for path in cause.files} - blocked
    sources = {path for path in paths if language_of(path) is Language.CPP and readable(tree, path)}
    holders = {item.source.path for item in dormant}
    third = [Cause(dormant[0].finding.lacks, dormant, holders)] if dormant else []
    return Summary(first, second, third, blocked, undecided, sources - blocked - undecided)
