"""The message of each commit of a series."""

from __future__ import annotations

import inspect
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from portfix.core.paths import name_below
from portfix.core.prefix import Prefix
from portfix.core.source import Located
from portfix.patch.series import Commit
from portfix.report.terminal import counted, printable
from portfix.rules.codemod import Codemod

_FIRST_LETTER = re.compile(r"^(?!hip|nv|roc|gfx|cu[A-Z])[a-z]")
_NAME = re.compile(r"`[^`]+`")
_LAST_NAMES = re.compile(r"(?<= )`[^`]+`(?:, `[^`]+`)*$")
_WIDTH = 72
_MOST_PLACES = 3
_MOST_PROBLEMS = 4
_MOST_DIAGNOSTICS = 2


def _descriptions(commit: Commit, rule: type[Codemod]) -> list[str]:
    """Those of its fixes, the most usual first."""
    counts = Counter(inspect.cleandoc(made.fix.commit or rule.commit) for made in commit.fixes)
    return [text for text, _ in counts.most_common()]


def subject(commit: Commit, rule: type[Codemod]) -> str:
    """Where the fixes are of several kinds, the rule's own covers them all."""
    usual_title = Counter(made.fix.title for made in commit.fixes).most_common(1)[0][0]
    description, *others = _descriptions(commit, rule)
    return printable((inspect.cleandoc(rule.commit) if others else description).partition("\n")[0] or usual_title)


def problems(findings: Iterable[Located]) -> dict[str, list[Located]]:
    """What is wrong in this project, each with its places. Messages that differ only in their last names become one."""
    places = defaultdict(list)
    names: dict[str, list[str]] = defaultdict(list)
    for item in findings:
        message = _FIRST_LETTER.sub(lambda letter: letter[0].upper(), item.finding.message)
        opening = _LAST_NAMES.sub("", message)
        places[opening].append(item)
        names[opening] += _NAME.findall(message, len(opening))
    return {opening + ", ".join(dict.fromkeys(names[opening])): items for opening, items in places.items()}


def toolchains(rule: type[Codemod]) -> str:
    """Nothing where all of them are concerned."""
    concerned = []
    if rule.rocm != Codemod.rocm:
        concerned.append(f"ROCm {rule.rocm}")
    if len(rule.wave_sizes) == 1:
        concerned.append(f"GPUs with {rule.wave_sizes[0]} lanes")
    return f"This concerns {', on '.join(concerned)}." if concerned else ""


def diagnostics(commit: Commit, rule: type[Codemod]) -> list[str]:
    """Those that name nothing but what these findings do. A rule's only one may name its example's variable."""
    said = " ".join(finding.message for _, finding in commit.findings)
    named = [text for text in rule.diagnostics if any(f"`{name}`" in said for name in text.split("'")[1::2])]
    if not named and len(rule.diagnostics) == 1:
        names = re.findall(r"(?<!aka )'(\w+)'", rule.diagnostics[0])
        named = [text for text in rule.diagnostics if set(names) <= set(re.findall(r"\w+", f"{said} {commit.code}"))]
    return named[:_MOST_DIAGNOSTICS]


def reason(commit: Commit, rule: type[Codemod]) -> str:
    """A later sentence is left out if it names code, and none of that is in this commit."""
    prefix = next((helper.prefix for made in commit.fixes for helper in made.fix.needs), Prefix())
    kept = []
    for description in _descriptions(commit, rule):
        first, *later = re.split(r"(?<=\.) ", prefix.own(" ".join(description.partition("\n\n")[2].split())))
        kept += [first, *(sentence for sentence in later if _is_about(sentence, commit))]
    return " ".join(dict.fromkeys(kept))


def _is_about(sentence: str, commit: Commit) -> bool:
    names = sentence.split("`")[1::2]
    return not names or any(name in commit.code for name in names)


def place(item: Located, top: Path) -> str:
    return f"{name_below(item.source.path, top)}:{item.source.line_number(item.finding.start_byte)}"


def some(names: Iterable[str]) -> str:
    listed = list(dict.fromkeys(names))
    return ", ".join(listed[:_MOST_PLACES]) + (
        f" and {len(listed) - _MOST_PLACES} more" if listed[_MOST_PLACES:] else ""
    )


def message(commit: Commit, rule: type[Codemod], top: Path) -> str:
    said = diagnostics(commit, rule)
    wrong = [f"{text}." for text in problems(commit.findings)]
    sentences = wrong[:_MOST_PROBLEMS]
    if len(wrong) > _MOST_PROBLEMS:
        sentences.append(f"There are {len(wrong) - _MOST_PROBLEMS} more of this kind.")
    sentences.append(toolchains(rule))
    if said:
        sentences.append("A build for ROCm fails with:")
    blocks = [subject(commit, rule), _wrapped(" ".join(filter(None, sentences)))]
    blocks += ["\n".join(f"    {printable(text)}" for text in said), _wrapped(reason(commit, rule))]
    for assumption, items in commit.assumptions.items():
        blocks.append(_wrapped(f"Please review {some(place(item, top) for item in items)}: {assumption}."))
    if commit.helpers:
        blocks.append(
            _wrapped(f"The helpers are in {some(path.name for path in commit.helpers)}, included by relative path.")
        )
    if commit.holders:
        holders = some(path.name for path in commit.holders)
        blocks.append(_wrapped(f"The helpers are pasted into {holders}, since no header is found where that compiles."))
    rules = ", ".join(dict.fromkeys(made.rule for made in commit.fixes))
    blocks.append(_wrapped(f"Made by portfix ({rules}) in {counted(len(commit.findings), 'place')}."))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _wrapped(text: str) -> str:
    """A line that begins like a diff, or like a mail, would end the message."""
    lines = textwrap.wrap(printable(text), _WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n".join(
        f" {line}" if line.startswith(("---", "diff -", "Index:", "From", "#", "Subject:", "Date:")) else line
        for line in lines
    )
