"""Findings as SARIF 2.1.0. Applying all the fixes in it gives what `apply` gives."""

from __future__ import annotations

import inspect
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from portfix import __version__
from portfix.core.errors import PortfixError
from portfix.core.model import Spanned
from portfix.core.source import Located, Source
from portfix.engine.changes import ChangeSet
from portfix.engine.journal import Made
from portfix.engine.weave import Replacement, Weave
from portfix.report import catalogue
from portfix.rules.codemod import Codemod

Json = dict[str, object]
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROOT = "SRCROOT"


def document(
    items: Sequence[Located],
    rules: Iterable[type[Codemod]],
    pending: ChangeSet,
    errors: Sequence[PortfixError],
    top: Path,
) -> str:
    used = {item.finding.rule for item in items}
    described = [rule for rule in rules if rule.name in used]
    numbers = {rule.name: number for number, rule in enumerate(described)}
    fixes = _fixes(pending, items, top)
    notifications = [{"level": "error", "message": _message(str(error))} for error in errors]
    run = {
        "tool": {"driver": {"name": "portfix", "version": __version__, "rules": list(map(_rule, described))}},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_ROOT: {"uri": top.as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": [
            _result(item, numbers[item.finding.rule], top) | ({"fixes": [fixes[at]]} if at in fixes else {})
            for at, item in enumerate(items)
        ],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: type[Codemod]) -> Json:
    text = inspect.cleandoc(rule.__doc__ or rule.name)
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary() or rule.name},
        "fullDescription": {"text": " ".join(" ".join(text.split("\n\n")[:2]).split())},
        "help": {"text": text, "markdown": catalogue.page(rule)},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": [rule.group]},
    }


def _result(item: Located, rule_number: int, top: Path) -> Json:
    source, finding = item
    parts = (finding.message, finding.fix.title if finding.fix else "", finding.advice)
    place = {"artifactLocation": _artifact(source.path, top), "region": _region(source, finding)}
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_number,
        "level": finding.severity,
        "message": _message(". ".join(filter(None, parts))),
        "locations": [{"physicalLocation": place}],
        "properties": {"fixSafety": finding.fix and finding.fix.safety},
    }


def _message(text: str) -> Json:
    """In SARIF even plain text has links and placeholders, and `a[0](1)` or `{0}` is C++."""
    text = re.sub(r"[][\\]", r"\\\g<0>", text) if "](" in text else text
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _artifact(path: Path, top: Path) -> Json:
    if not path.is_relative_to(top):
        return {"uri": path.as_uri()}
    return {"uri": quote(os.fsencode(path.relative_to(top).as_posix())), "uriBaseId": _ROOT}


def _region(source: Source, where: Spanned) -> Json:
    (line, column), (end_line, end_column) = source.position(where.start_byte), source.position(where.end_byte)
    return {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column}


def _first_results(fixes: Sequence[Made], items: Sequence[Located]) -> dict[Made, int]:
    """For each fix that cures some results, the number of the first."""
    numbers = {(source.path, item.rule, item.start_byte): at for at, (source, item) in enumerate(items)}
    first = {}
    for made in fixes:
        keys = ((source.path, item.rule, item.start_byte) for source, item in made.findings)
        if found := [numbers[key] for key in keys if key in numbers]:
            first[made] = min(found)
    return first


def _join_followers(fixes: Sequence[Made], with_results: Mapping[Made, int], groups: _Groups) -> None:
    """A fix that has no result of its own goes with the earlier one that has brought it to light."""
    latest: dict[Path, Made] = {}
    for made in fixes:
        path = made.findings[0].source.path
        if made in with_results:
            latest[path] = made
        elif latest:
            groups.join([latest.get(path) or next(iter(latest.values())), made])


def _fixes(pending: ChangeSet, items: Sequence[Located], top: Path) -> dict[int, Json]:
    """By the number of the result. Fixes that share text or a helper become one, which the first of them carries."""
    replacements, groups = list(Weave(pending).replacements()), _Groups()
    for replacement in replacements:
        groups.join(replacement.fixes)
    own = _first_results(pending.journal.made, items)
    _join_followers(pending.journal.made, own, groups)
    carriers: dict[Made, Made] = {}
    for made in sorted(own, key=own.__getitem__):
        carriers.setdefault(groups.leader(made), made)
    by_carrier: dict[Made, dict[Path, list[Replacement]]] = defaultdict(lambda: defaultdict(list))
    for replacement in replacements:
        if carrier := carriers.get(groups.leader(replacement.fixes[0])):
            by_carrier[carrier][replacement.path].append(replacement)
    return {
        own[carrier]: {
            "description": _message(carrier.fix.title),
            "artifactChanges": [_change(pending.files[path].before, some, top) for path, some in files.items()],
        }
        for carrier, files in by_carrier.items()
    }


def _change(before: Source | None, replacements: list[Replacement], top: Path) -> Json:
    source = before or Source(replacements[0].path, b"")
    return {
        "artifactLocation": _artifact(source.path, top),
        "replacements": [
            {"deletedRegion": _region(source, item.old), "insertedContent": {"text": item.new.decode()}}
            for item in replacements
        ],
    }


class _Groups:
    def __init__(self) -> None:
        self._above: dict[Made, Made] = {}

    def leader(self, made: Made) -> Made:
        while (above := self._above.get(made, made)) is not made:
            self._above[made] = made = self._above.get(above, above)
        return made

    def join(self, fixes: Sequence[Made]) -> None:
        for other in fixes[1:]:
            self._above[self.leader(other)] = self.leader(fixes[0])
