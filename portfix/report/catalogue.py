"""The list of rules, and each rule's page. Both come from the codemod classes alone."""

from __future__ import annotations

import inspect
import json
from collections.abc import Iterator, Sequence

from portfix.core.language import Language, language_of
from portfix.platforms.target import ANY_ROCM
from portfix.rules.codemod import Codemod, Example


def releases(rule: type[Codemod]) -> str:
    if rule.rocm.spreads and rule.rocm.sound:
        return f"all but {rule.rocm.sound}"
    return "all" if rule.rocm == ANY_ROCM else str(rule.rocm)


def has_fix(rule: type[Codemod]) -> bool:
    return any(example.after for example in rule.examples)


def listing(rules: Sequence[type[Codemod]]) -> str:
    rows = [("RULE", "GROUP", "DEFAULT", "FIX", "ROCM", "SUMMARY")]
    for rule in sorted(rules, key=lambda item: (item.group, item.name)):
        flags = ("on" if rule.enabled_by_default else "off", "yes" if has_fix(rule) else "no")
        rows.append((rule.name, rule.group, *flags, releases(rule), rule.summary()))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def listing_as_json(rules: Sequence[type[Codemod]]) -> str:
    entries = [
        {
            "name": rule.name,
            "group": rule.group,
            "summary": rule.summary(),
            "severity": rule.severity,
            "default": rule.enabled_by_default,
            "fix": has_fix(rule),
            "rocm": releases(rule),
            "wave_sizes": rule.wave_sizes,
            "diagnostics": rule.diagnostics,
        }
        for rule in rules
    ]
    return json.dumps(entries, indent=2) + "\n"


def index_page(rules: Sequence[type[Codemod]]) -> str:
    lines = ["# Rules", "", "`portfix explain RULE` prints the same pages. A group's name selects all its rules."]
    for group in sorted({rule.group for rule in rules}):
        lines += ["", f"## {group}", "", "| Rule | Finds | ROCm | Default | Fix |", "|---|---|---|---|---|"]
        for rule in (rule for rule in rules if rule.group == group):
            summary = rule.summary().replace("|", "\\|")
            flags = f"{'on' if rule.enabled_by_default else 'off'} | {'yes' if has_fix(rule) else 'no'}"
            lines.append(f"| [{rule.name}]({rule.name}.md) | {summary} | {releases(rule)} | {flags} |")
    return "\n".join(lines) + "\n"


def page(rule: type[Codemod]) -> str:
    """Markdown that also reads well on a terminal."""
    waves = "all architectures" if len(rule.wave_sizes) > 1 else f"architectures with {rule.wave_sizes[0]} lanes"
    default = "on" if rule.enabled_by_default else "off"
    blocks = [
        f"# {rule.name}",
        inspect.cleandoc(rule.__doc__ or ""),
        f"Group `{rule.group}`; {default} by default. ROCm releases: {releases(rule)}, on {waves}.",
    ]
    if rule.diagnostics:
        blocks += ["## What the compiler says", "```text\n" + "\n".join(rule.diagnostics) + "\n```"]
    if rule.options:
        blocks += ["## Settings", *(f"`{option.key}`: {option.description}" for option in rule.options)]
    if rule.examples:
        blocks += ["## Examples", *(block for example in rule.examples for block in _example(rule, example))]
    return "\n\n".join(blocks) + "\n"


def _example(rule: type[Codemod], example: Example) -> Iterator[str]:
    fence = (language_of(rule.file_of(example)) or Language.CPP).fence
    settings = "".join(f" with `{key} = {json.dumps(value)}`" for key, value in example.settings.items())
    yield f"{'Left alone' if example.is_clean else 'Reported'}{settings}:"
    yield f"```{fence}\n{example.before}```"
    for name, text in example.beside.items():
        yield f"Beside it, `{name}`:"
        yield f"```{(language_of(name) or Language.CPP).fence}\n{text}```"
    if example.after:
        yield "Fixed:"
        yield f"```{fence}\n{example.after}```"


def all_pages(rules: Sequence[type[Codemod]]) -> dict[str, str]:
    """The manual's pages on rules, by file name."""
    return {"README.md": index_page(rules)} | {f"{rule.name}.md": page(rule) for rule in rules}
