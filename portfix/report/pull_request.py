"""The description of a pull request, in Markdown. It says that something was tested only if it was."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from portfix.core.generated import SEAL, sealed
from portfix.core.paths import name_below
from portfix.core.source import Located
from portfix.engine.registry import Registry
from portfix.patch.series import Commit
from portfix.platforms.target import Vendor
from portfix.report import commits as words
from portfix.report.terminal import counted, printable
from portfix.rules.codemod import Codemod
from portfix.workflows.verify.verifier import Outcome, Status


def description(
    series: Sequence[Commit],
    left: Sequence[Located],
    outcomes: Sequence[Outcome] | None,
    registry: Registry,
    top: Path,
    scope: str,
) -> bytes:
    """`scope` says what was looked at."""
    rules = [registry.named(commit.rule) for commit in series]
    pairs = list(zip(series, rules, strict=True))
    title = words.subject(*pairs[0]) if len(pairs) == 1 else "Fix what fails, or is wrong, on AMD GPUs (ROCm/HIP)"
    sections = {
        "Motivation": [line for commit, rule in pairs for line in _motivation(commit, rule, top)],
        "Changes": [
            f"{number}. **{_prose(words.subject(commit, rule))}** ({counted(len(commit.findings), 'place')} in "
            f"{counted(len(commit.changes.files) - len(commit.helpers), 'file')}). {_prose(words.reason(commit, rule))}"
            for number, (commit, rule) in enumerate(pairs, 1)
        ],
        "What needs review": list(_for_review(series, top)) or ["No change rests on a guess, and no file is added."],
        "What was left": [
            f"In {_prose(scope)}, {'these problems remain:' if left else 'portfix finds no other problem.'}",
            *_left(left, top),
        ],
        "Testing": list(_testing(outcomes, series, top)),
    }
    blocks = [f"# {_prose(title)}", *(f"## {name}\n\n" + "\n".join(lines) for name, lines in sections.items())]
    return sealed("\n\n".join([*blocks, f"<!-- Written by {SEAL.decode()} -->\n"]).encode())


def _code(text: str) -> str:
    text = printable(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " if "`" in text else ""
    return f"{fence}{gap}{text}{gap}{fence}"


def _prose(text: str) -> str:
    """Code stays code, and nothing else can be markup, a link or a mention."""
    parts = re.split(r"`([^`]+)`|((?<![^\s(])[^\s`]*?(?:[@#]\w|://|www\.)[^\s`]*)", printable(text))
    escaped = (
        re.sub(r"[\\`*_\[\]<>|~&$@]", r"\\\g<0>", part) if at % 3 == 0 else part and _code(part)
        for at, part in enumerate(parts)
    )
    # Two code spans side by side would read as one longer fence.
    return "".join(part or " " * (at % 3 == 0 and 0 < at < len(parts) - 1) for at, part in enumerate(escaped))


def _motivation(commit: Commit, rule: type[Codemod], top: Path) -> Iterator[str]:
    for problem, items in words.problems(commit.findings).items():
        places = words.some(_code(words.place(item, top)) for item in items)
        yield f"- {_prose(problem)} ({places}). {words.toolchains(rule)}".rstrip()


def _for_review(series: Sequence[Commit], top: Path) -> Iterator[str]:
    for commit in series:
        for assumption, items in commit.assumptions.items():
            yield f"- {words.some(_code(words.place(item, top)) for item in items)}: {_prose(assumption)}."
    for path in (path for commit in series for path in commit.helpers):
        yield f"- {_code(name_below(path, top))} is a header of helpers. It needs no new build option."
    for path in dict.fromkeys(path for commit in series for path in commit.holders):
        yield f"- {_code(name_below(path, top))} is compiled away from its folder, so it holds its helpers itself."


def _left(left: Sequence[Located], top: Path) -> Iterator[str]:
    for problem, items in words.problems(left).items():
        places = ", ".join(dict.fromkeys(_code(words.place(item, top)) for item in items))
        fix, advice = items[0].finding.fix, items[0].finding.advice
        why = f"A fix would rest on a guess: {fix.assumption}" if fix and fix.assumption else advice
        line = f"- {_prose(problem)} ({places})."
        yield f"{line} {_prose(why)}." if why else line


def _testing(outcomes: Sequence[Outcome] | None, series: Sequence[Commit], top: Path) -> Iterator[str]:
    if not outcomes:
        yield "Not tested: these changes were neither compiled nor run."
        return
    units = counted(len({item.job.unit.path for item in outcomes}), "translation unit")
    yield f"The compilers below were given {units}, without and with the whole series. Nothing was linked or run.\n"
    yield f"| Compiler | {' | '.join(status.capitalize() for status in Status)} |"
    yield "|---" * (1 + len(Status)) + "|"
    counts: dict[str, Counter[Status]] = defaultdict(Counter)
    for item in outcomes:
        counts[f"{item.job.label} ({item.job.compiler.version})"][item.status] += 1
    for label, own in counts.items():
        yield f"| {_prose(label.replace('|', '/'))} | {' | '.join(str(own[status]) for status in Status)} |"
    if compared := [item.has_same_ptx for item in outcomes if item.has_same_ptx is not None]:
        yield f"\nnvcc's PTX is unchanged in {sum(compared)} of {counted(len(compared), 'compilation')}."
    yield from _not_checked(outcomes, series, top)


def _not_checked(outcomes: Sequence[Outcome], series: Sequence[Commit], top: Path) -> Iterator[str]:
    edited = {path for commit in series for path in commit.changes.files if path not in commit.helpers}
    for vendor, name in ((Vendor.AMD, "AMD"), (Vendor.NVIDIA, "NVIDIA")):
        own = [item for item in outcomes if item.job.compiler.vendor is vendor]
        yield from _gaps(own, name, edited, top) if own else [f"\nNothing was compiled for {name}."]


def _gaps(outcomes: Sequence[Outcome], vendor: str, edited: set[Path], top: Path) -> Iterator[str]:
    if failing := {item.job.unit.path for item in outcomes if item.status is Status.UNVERIFIED}:
        yield f"\nUnverified for {vendor}, as they compiled neither before nor after: {_names(failing, top)}."
    # Of a `setup.py`, only the macros are used.
    seen = {path for item in outcomes if item.after.ok for path in item.changed if path.name != "setup.py"}
    if unseen := edited - seen - failing:
        yield f"\nNo compilation for {vendor} has checked the changes to {_names(unseen, top)}."


def _names(paths: set[Path], top: Path) -> str:
    return ", ".join(_code(name_below(path, top)) for path in sorted(paths))
