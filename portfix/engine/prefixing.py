"""Gives the helpers of a fix the name that the project has chosen for them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from portfix.core.model import Finding, Fix, Helper
from portfix.core.prefix import Prefix
from portfix.core.source import Source
from portfix.core.words import words_in
from portfix.languages.cpp.file import CppProject
from portfix.languages.cpp.preprocessing.outline import outline_of
from portfix.rules.helper_text import whole


def prefixed(findings: Iterable[Finding], prefix: Prefix) -> Iterator[Finding]:
    fixes: dict[int, Fix] = {}  # Findings may share a large fix.
    for finding in findings:
        fix = finding.fix
        if fix and fix.needs:
            fix = fixes[id(fix)] = fixes.get(id(fix)) or _fix(fix, prefix)
        yield replace(finding, fix=fix)


def _fix(fix: Fix, prefix: Prefix) -> Fix:
    """Only its own helpers' names change, for its new text may repeat some of the user's."""
    names = re.compile("|".join(re.escape(symbol) for helper in fix.needs for symbol in helper.symbols))
    edits = (replace(edit, text=names.sub(lambda name: prefix.own(name[0]), edit.text)) for edit in fix.edits)
    needs = (_helper(helper, prefix) for helper in fix.needs)
    return replace(fix, edits=tuple(edits), title=prefix.own(fix.title), needs=tuple(needs))


def _helper(helper: Helper, prefix: Prefix) -> Helper:
    requires = tuple(_helper(item, prefix) for item in helper.requires)
    return replace(helper, symbols=tuple(map(prefix.own, helper.symbols)), requires=requires, prefix=prefix)


def clash(helper: Helper, project: CppProject, near: Path) -> str | None:
    """A name of the project's that would take the place of one in the helper, or the other way round."""
    prefix, graph = helper.prefix, project.graph
    outline = outline_of(Source(helper.template, prefix.own(whole(helper))))
    for name in (macro.name for macro in outline.macros if prefix.usual(macro.name) != macro.name):
        for path in graph.index(near).defining(name):
            return f"{path.name} defines `{name}`"
    words = {word.decode() for word in words_in(outline.code)}
    for path in graph.holding(prefix.name, near):
        if re.search(rf"namespace\s+{prefix.name}\b".encode(), project.tree.read(path).text):
            symbols = project.file(path).names.top.symbols
            for name in sorted(words & symbols.keys()):
                if any(symbol.namespace == (prefix.name,) for symbol in symbols[name]):
                    return f"{path.name} declares `{prefix.name}::{name}`"
    return None
