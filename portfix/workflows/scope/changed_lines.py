"""`--diff-base`: only what stands on lines that were changed since a revision."""

from __future__ import annotations

import re
from bisect import bisect_right
from pathlib import Path

from portfix.core.model import Finding
from portfix.engine.checking import Checked
from portfix.workspace.git import Git
from portfix.workspace.workspace import Workspace

_EVERY_LINE = [range(1, 2**62)]


class ChangedLines:
    def __init__(self, workspace: Workspace, revision: str) -> None:
        self._workspace = workspace
        self._lines: dict[Path, list[range]] = {}
        self._line_feeds: dict[Path, list[int]] = {}
        for top in {Git.around(folder, "--diff-base").folder for folder in workspace.given_folders}:
            self._lines |= Git(top).changed_lines(revision) | dict.fromkeys(Git(top).untracked(), _EVERY_LINE)
        self.paths = [path for path in workspace.paths if path in self._lines]

    def narrow(self, checked: Checked) -> Checked:
        return checked.only(self._is_new)

    def _is_new(self, path: Path, finding: Finding) -> bool:
        if path not in self._line_feeds:  # For git, no other character ends a line.
            self._line_feeds[path] = [found.end() for found in re.finditer(b"\n", self._workspace.read(path).text)]
        ends = (finding.start_byte, max(finding.start_byte, finding.end_byte - 1))
        first, last = (bisect_right(self._line_feeds[path], offset) + 1 for offset in ends)
        hunks = self._lines[path]
        following = bisect_right(hunks, first, key=lambda hunk: hunk.stop)
        return following < len(hunks) and hunks[following].start <= last
