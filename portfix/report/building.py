"""What `portfix build` says after the build's own output."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from portfix.report.commits import some
from portfix.report.findings import place
from portfix.report.terminal import counted, shown_path
from portfix.toolkit import cuda
from portfix.workflows.building.faults import Fault, Kind
from portfix.workflows.building.verdict import Verdict
from portfix.workflows.verify.causes import Cause

_MOST_EXAMPLES = 3
_BUILT = {Kind.NVIDIAS: "for NVIDIA", Kind.OTHER_GPU: "only for {}", Kind.OUTDATED: "before {} changed"}


def changed(paths: Collection[Path]) -> str:
    return f"portfix: changed {some(sorted(map(shown_path, paths)))}."


def lines(verdict: Verdict) -> Iterator[str]:
    yield f"portfix: {_headline(verdict)}."
    if verdict.built.own_hip:
        sources = counted(len(verdict.built.own_hip), "source")
        yield f"Recorded {sources} that it compiles as HIP. `check`, `apply`, `verify` and `patches` now go by that."
    yield from _causes(verdict.causes)
    yield from _faults(verdict.faults, "A build from clean may replace {}.")
    if not verdict.built.status:
        yield from _faults(verdict.others, "This command has left {} alone.")
    if verdict.pending:
        rules = ", ".join(sorted({rule for tree in verdict.examined for _, rule in tree.planned.fixed.fixed}))
        why = rules or "the compatibility folder is out of date"
        yield f"{counted(len(verdict.pending), 'file')} must change to be right on AMD ({why}). Run again with --fix."
    if verdict.left:
        yield from _findings(verdict)


def _headline(verdict: Verdict) -> str:
    if verdict.built.status:
        return f"the build failed with status {verdict.built.status}"
    if verdict.errors:
        return "the command has finished, but its sources could not all be checked and fixed"
    if verdict.is_own_hip:
        return "the project's own build for HIP has finished; `portfix check` examines its sources"
    if verdict.others and not verdict.is_wrong:
        return "the command has finished, but not all that lies here is up to date"
    if not verdict.has_compiled_for_amd:
        return "the command has finished, and has compiled nothing for AMD"
    if verdict.is_wrong:
        return "the command has finished, but what it built is not yet right on AMD"
    return "the build succeeded"


def _faults(faults: Sequence[Fault], ending: str) -> Iterator[str]:
    groups: dict[tuple[Kind, str], list[str]] = defaultdict(list)
    for fault in faults:
        groups[fault.kind, fault.cause].append(shown_path(fault.path))
    for (kind, cause), names in list(groups.items())[:_MOST_EXAMPLES]:
        what = _BUILT[kind].format(shown_path(Path(cause)) if kind is Kind.OUTDATED else cause)
        verb, pronoun = ("was", "it") if len(names) == 1 else ("were", "them")
        yield f"{some(names)} {verb} built {what}. {ending.format(pronoun)}"


def _findings(verdict: Verdict) -> Iterator[str]:
    yield f"{counted(len(verdict.left), 'finding')} without a safe fix:"
    shown = sorted(verdict.left, key=lambda item: item not in verdict.wrong)[:_MOST_EXAMPLES]
    for item in shown:
        yield f"  {place(*item)}: {item.finding.message} [{item.finding.rule}]"
    for path in dict.fromkeys(item.source.path for item in shown):
        if not any(tree.workspace.is_own(path) for tree in verdict.examined):
            yield f"  {shown_path(path)} is generated, or is not the tree's own, so --fix never changes it."
    yield "  `portfix migrate --dry-run` ranks those of the whole tree."


def _causes(causes: Sequence[Cause]) -> Iterator[str]:
    groups: dict[str, list[Cause]] = defaultdict(list)
    for cause in dict.fromkeys(causes):
        groups[_title(cause)].append(cause)
    for title, members in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])):
        yield f"  {counted(len(members), 'error'):>10}  {title}"
        for cause in members[:_MOST_EXAMPLES]:
            where = f"{shown_path(cause.path)}:{cause.line}: " if cause.path else ""
            yield f"{'':14}{where}{cause.message}"


def _title(cause: Cause) -> str:
    if cause.rule:
        return f"{cause.rule} (`portfix explain {cause.rule}`)"
    if cause.missing_header:
        return f"{cause.missing_header} is not installed"
    for word in re.findall(r"(?:undeclared identifier|unknown type name) '(\w+)'", cause.message):
        name = cuda.lookup(word)
        if name and not name.hip:
            return f"HIP has no {name.cuda}"
    return re.sub(r"'[^']*'", "'...'", cause.message)
