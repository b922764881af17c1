"""Has an sdist take the files that a migration has added. setuptools takes only the sources that setup.py names."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from portfix.core.model import Edit
from portfix.core.source import COMPAT_FOLDER, Source
from portfix.engine.changes import ChangeSet, FileChange
from portfix.languages.file_tree import Tree

_FOR_THE_COPY = f"graft {COMPAT_FOLDER}"
_FOR_HELPERS = "global-include portfix_*.h"


def update(changes: ChangeSet, tree: Tree, package: Path, helpers: Collection[Path], has_copy: bool) -> None:
    """`package` is the folder of a setup.py."""
    path = package / "MANIFEST.in"
    if tree.locate(str(path)) not in (None, path):
        return  # It is a link.
    old = tree.read(path) if tree.locate(str(path)) else None
    text = old.text if old else b""
    wanted = []
    if has_copy:
        wanted.append(_FOR_THE_COPY)
    if any(helper.is_relative_to(package) for helper in helpers):
        wanted.append(_FOR_HELPERS)
    addition = "".join(f"{line}\n" for line in wanted if not _find(line, text))
    if old is None:
        if addition:
            changes.files[path] = FileChange(None, Source(path, addition.encode()))
        return
    edits = []
    needless = None if has_copy else _find(_FOR_THE_COPY, text)
    if needless:
        edits.append(Edit(needless.start(), needless.end(), ""))
    if addition:
        line_end = "\n" if text and not text.endswith(b"\n") else ""
        edits.append(Edit(len(text), len(text), line_end + addition))
    if needless and needless[0] == text and not addition:
        changes.removed[path] = old
    elif edits:
        changes.files[path], _ = FileChange.none_yet(old).edited(edits)


def _find(line: str, text: bytes) -> re.Match[bytes] | None:
    return re.search(rb"(?m)^%b\r?$\n?" % re.escape(line.encode()), text)
