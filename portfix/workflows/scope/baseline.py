"""`--baseline`: the findings that a project knows of. Each is told by its code, and not by its line's number."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from portfix.core.errors import PortfixError
from portfix.core.model import Finding
from portfix.core.paths import relative_name
from portfix.core.source import Located, Source
from portfix.engine.checking import Checked
from portfix.workspace.reading import read_source, repository_top
from portfix.workspace.workspace import Workspace
from portfix.workspace.writing import write_whole

_MARK, _FORMAT = "portfix-baseline", 1
_LONGEST_CODE = 200


class Known(NamedTuple):
    path: str
    rule: str
    code: str
    """The line on which the finding begins."""
    near: str
    """A digest of the lines round it. It only chooses among lines that read the same."""

    @property
    def spelling(self) -> tuple[str, str]:
        return self.rule, "".join(self.code.split())


class Baseline:
    def __init__(self, file: Path, workspace: Workspace) -> None:
        self.file = Path(os.path.abspath(file))
        self.left_out = 0
        self._workspace = workspace
        self._known: list[Known] = []

    def read(self) -> None:
        if not self.file.exists():
            raise PortfixError("there is no such baseline; `portfix check --write-baseline` makes one", self.file)
        try:
            document = json.loads(read_source(self.file).text)
            if document[_MARK] != _FORMAT:
                raise PortfixError("another release of portfix wrote this baseline; delete it to start anew", self.file)
            self._known = [Known(*(str(row[name]) for name in Known._fields)) for row in document["findings"]]
        except (json.JSONDecodeError, RecursionError) as error:
            raise PortfixError(f"it is no baseline: invalid JSON: {error}", self.file) from None
        except (TypeError, KeyError, ValueError):
            raise PortfixError("it is no baseline that `--write-baseline` has written", self.file) from None

    def write(self, items: Iterable[Located], checked: Collection[Path]) -> None:
        """What it lists for other files stays. A file that is no baseline is not written over."""
        if self.file.is_file() and self.file.stat().st_size:
            self.read()
        names = set(map(self._name, checked))
        kept = [known for known in self._known if known.path not in names and self._still_exists(known)]
        rows = sorted([*kept, *(self._described(*item) for item in items)])
        lines = ",".join(f"\n  {json.dumps(row._asdict())}" for row in rows)
        write_whole(self.file, f'{{"{_MARK}": {_FORMAT}, "findings": [{lines}\n]}}\n'.encode())

    def narrow(self, checked: Checked) -> Checked:
        """Each entry stands for one finding, so a further copy of a known line is new."""
        new = {
            (path, id(finding)): self._described(self._workspace.read(path), finding)
            for path, findings in checked.findings.items()
            for finding in findings
        }
        total = len(new)
        unused = _pair_off(self._known, new, lambda item: (item.path, item.spelling, item.near))
        unused = _pair_off(unused, new, lambda item: (item.path, item.spelling))
        of_renamed_files = [known for known in unused if not self._still_exists(known)]
        _pair_off(of_renamed_files, new, lambda item: (item.spelling, item.near))
        self.left_out = total - len(new)
        return checked.only(lambda path, finding: (path, id(finding)) in new)

    def _described(self, source: Source, finding: Finding) -> Known:
        start, end = source.line_at(finding.start_byte)
        code = " ".join(source.text[start:end].decode(errors="replace").split())
        near = sha256(b"\n".join(_lines_round(source, start, end))).hexdigest()[:8]
        return Known(self._name(source.path), finding.rule, code[:_LONGEST_CODE], near)

    def _name(self, path: Path) -> str:
        return relative_name(path, self._top(path.parent))

    def _top(self, folder: Path) -> Path:
        """What names are relative to, so that they are the same in every checkout."""
        holders = (top for top in (self.file.parent.resolve(), Path.cwd()) if folder.is_relative_to(top))
        return repository_top(folder) or next(holders, self._workspace.root(folder / "any"))

    def _still_exists(self, known: Known) -> bool:
        return any(os.path.exists(self._top(folder) / known.path) for folder in self._workspace.given_folders)


def _pair_off(
    known: Iterable[Known], new: dict[tuple[Path, int], Known], key: Callable[[Known], Hashable]
) -> list[Known]:
    """Takes from `new` one finding for each entry with its key. Gives the entries that found none."""
    waiting = defaultdict(list)
    for entry in known:
        waiting[key(entry)].append(entry)
    for identity, finding in list(new.items()):
        if entries := waiting.get(key(finding)):
            entries.pop()
            del new[identity]
    return [entry for entries in waiting.values() for entry in entries]


def _lines_round(source: Source, start: int, end: int) -> Iterator[bytes]:
    """The nearest on each side that is not blank, without its spaces."""
    before = source.text[max(0, start - 1000) : start].rstrip().splitlines()[-1:]
    after = source.text[end : end + 1000].lstrip().splitlines()[:1]
    return (b"".join(line.split()) for line in (*before, *after))
