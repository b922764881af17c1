"""A record as bytes: JSON, compressed in sections, so that a run reads only as much as it needs."""

from __future__ import annotations

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from portfix.core import reads
from portfix.core.model import Edit, Finding, Fix, Helper, Safety, Severity
from portfix.core.prefix import Prefix
from portfix.core.reads import Question
from portfix.engine.reuse.answers import Answer
from portfix.engine.reuse.record import Grounds, Record, Result

_LENGTH = 8
"""How many bytes give the length of a section."""
_FASTEST = 1


def encode(record: Record) -> bytes:
    texts = {name: record.of_the_tree[reads.TEXT, name, ""] for name in record.results}
    of_the_tree = [(kind, subject, answer) for (kind, subject, _), answer in record.of_the_tree.items()]
    sections = (texts, of_the_tree, _plain_results(record.results), _plain_grounds(record.grounds))
    packed = (zlib.compress(json.dumps(section, separators=(",", ":")).encode(), _FASTEST) for section in sections)
    return b"".join(len(section).to_bytes(_LENGTH) + section for section in packed)


class Stored:
    def __init__(self, data: bytes) -> None:
        self._texts, self._of_the_tree, self._results, self._grounds = _sections(data)

    @cached_property
    def texts(self) -> dict[str, Answer]:
        """What the files that have a result held."""
        return dict(_unpacked(self._texts))

    @cached_property
    def of_the_tree(self) -> dict[Question, Answer]:
        return {(kind, subject, ""): answer for kind, subject, answer in _unpacked(self._of_the_tree)}

    @cached_property
    def results(self) -> dict[str, Result]:
        plain_fixes, results = _unpacked(self._results)
        fixes = [_fix(*plain) for plain in plain_fixes]
        return {name: Result([_finding(fixes, *item) for item in items], left) for name, items, left in results}

    def record(self) -> Record:
        names, plain_questions, derived, rests_on = _unpacked(self._grounds)
        questions = [(kind, names[subject], detail) for kind, subject, detail in plain_questions]
        grounds = Grounds()
        for number, answer in derived:
            grounds.derived[questions[number]] = answer if isinstance(answer, str) else [names[at] for at in answer]
        for number, parts in rests_on:
            grounds.rests_on[questions[number]] = set(map(questions.__getitem__, parts))
        return Record(self.results, self.of_the_tree, grounds)


def _sections(data: bytes) -> Iterator[bytes]:
    end = 0
    while end < len(data):
        start = end + _LENGTH
        end = start + int.from_bytes(data[end:start])
        yield data[start:end]


def _unpacked(section: bytes) -> Any:
    return json.loads(zlib.decompress(section))


class _Numbers(defaultdict[Any, int]):
    """Gives each key the place that it will have in `list(self)`."""

    def __init__(self) -> None:
        super().__init__(count().__next__)

    def of(self, keys: Iterable[Any]) -> list[int]:
        return list(map(self.__getitem__, keys))


def _plain_grounds(grounds: Grounds) -> object:
    names, questions = _Numbers(), _Numbers()
    rests_on = [(questions[question], questions.of(parts)) for question, parts in grounds.rests_on.items()]
    derived = [
        (questions[question], answer if isinstance(answer, str) else names.of(answer))
        for question, answer in grounds.derived.items()
    ]
    plain_questions = [(kind, names[subject], detail) for kind, subject, detail in questions]
    return list(names), plain_questions, derived, rests_on


def _plain_results(results: dict[str, Result]) -> object:
    """Thousands of findings may share one large fix, which is slow to hash."""
    distinct = {id(item.fix): item.fix for result in results.values() for item in result.findings if item.fix}
    fixes = _Numbers()
    places = {identity: fixes[fix] for identity, fix in distinct.items()}

    def plain(item: Finding) -> object:
        own = (item.rule, item.severity, item.start_byte, item.end_byte, item.message)
        return *own, places.get(id(item.fix)), item.advice, item.lacks, item.is_cuda_only

    by_file = [(name, list(map(plain, findings)), left_out) for name, (findings, left_out) in results.items()]
    return list(map(_plain_fix, fixes)), by_file


def _finding(
    fixes: list[Fix], rule: str, severity: str, start: int, end: int, message: str, fix: int | None, *rest: Any
) -> Finding:
    return Finding(rule, Severity(severity), start, end, message, None if fix is None else fixes[fix], *rest)


def _plain_fix(fix: Fix) -> object:
    edits = [(edit.start_byte, edit.end_byte, edit.text, edit.path and str(edit.path)) for edit in fix.edits]
    return edits, fix.safety, fix.title, fix.assumption, list(map(_plain_helper, fix.needs)), fix.commit


def _fix(edits: list[Any], safety: str, title: str, assumption: str, needs: list[Any], commit: str) -> Fix:
    paths = {name: Path(name) for name in {name for *_, name in edits} if name}
    made = tuple(Edit(start, end, text, paths.get(name)) for start, end, text, name in edits)
    return Fix(made, Safety(safety), title, assumption, tuple(_helper(*plain) for plain in needs), commit)


def _plain_helper(helper: Helper) -> object:
    requires = list(map(_plain_helper, helper.requires))
    return str(helper.template), helper.symbols, requires, helper.is_pasted, helper.prefix.name


def _helper(template: str, symbols: list[str], requires: list[Any], is_pasted: bool, prefix: str) -> Helper:
    required = tuple(_helper(*plain) for plain in requires)
    return Helper(Path(template), tuple(symbols), required, is_pasted, Prefix(prefix))
