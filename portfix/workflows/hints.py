"""Writes into the sources the words that the stand-in had to add for clang, such as `template` and `this->`."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from portfix.core.model import Edit
from portfix.engine.changes import ChangeSet
from portfix.languages.file_tree import Tree
from portfix.toolkit.nvcc.processes import EDIT_SUFFIX


class Hint(NamedTuple):
    path: str
    line: int
    before: str
    """What precedes the word in its line. Each character is one byte of the file as it was saved."""
    word: str


def hints_in(logs: Path) -> set[Hint]:
    return {Hint(*json.loads(note.read_text())) for note in logs.glob(f"*{EDIT_SUFFIX}")}


def hinted_changes(hints: Iterable[Hint], tree: Tree, editable: Iterable[Path]) -> ChangeSet:
    edits: dict[Path, set[Edit]] = defaultdict(set)
    allowed = set(editable)
    for hint in hints:
        path = Path(hint.path)
        at = _offset_of(hint, tree) if path in allowed else None
        if at is not None:
            edits[path].add(Edit(at, at, hint.word))
    changes = ChangeSet()
    changes.files = {path: changes.state_of(path, tree).edited(own)[0] for path, own in edits.items()}
    return changes


def _offset_of(hint: Hint, tree: Tree) -> int | None:
    """Our text is UTF-8, so only its ASCII is sure to be as it was saved."""
    source = tree.read(Path(hint.path))
    line = source.line(hint.line)
    expected = hint.before.encode("ascii", errors="ignore")
    offsets = [at for at in range(line.start_byte, line.end_byte) if source.text[at] < 0x80]
    found = bytes(source.text[at] for at in offsets)
    return offsets[len(expected)] if found.startswith(expected) and found != expected else None
