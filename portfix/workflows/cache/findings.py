"""Checks only those files for which no earlier run has a result that still holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from portfix.core import reads
from portfix.engine.checking import Checked
from portfix.engine.registry import Registry
from portfix.engine.reuse.answers import Answers, WatchedTree, digest
from portfix.engine.reuse.record import Record, Result
from portfix.engine.reuse.review import Review
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.file_tree import Tree
from portfix.project.scope import Scope
from portfix.workflows.cache import program
from portfix.workflows.cache.folder import CacheFolder
from portfix.workflows.cache.format import Stored, encode

_MOST_OPENED = 24
_MOST_REVIEWED = 3


class CachedCheck:
    """One pass over some files of a tree. It is stored as one record."""

    def __init__(self, tree: Tree, paths: Sequence[Path], registry: Registry, scope: Scope) -> None:
        """Raises `OSError` if there can be no cache."""
        self._folder = CacheFolder()
        self._paths = {str(path): path for path in paths}
        watched = WatchedTree(tree)
        self._answers = Answers(watched, scope, IncludeGraph(watched), paths)
        self._of_the_project = digest(ascii((program.identity_of(registry), tree.root(paths[0]))).encode())
        self._of_these_files = f"{self._of_the_project}-{digest(ascii(list(self._paths)).encode())}"

    def run(self, check: Callable[[Sequence[Path]], Checked]) -> Checked:
        record, is_stored = self._earlier()
        missing = [path for name, path in self._paths.items() if name not in record.results]
        checked = check(missing) if missing else Checked()
        if checked.record and checked.record.results:
            record.merge(checked.record)
            is_stored = False
        if not is_stored and record.results and record.is_of_one_tree:
            self._folder.write(self._of_these_files, encode(record))
        return self._in_order(record, checked)

    def _earlier(self) -> tuple[Record, bool]:
        """The results that still hold, and whether they are stored for the tree just as it is."""
        found, is_stored = Record(), True
        for _, (name, stored) in zip(range(_MOST_REVIEWED), self._candidates(found), strict=False):
            wanted = self._unedited_in(stored, found)
            review = Review(stored.of_the_tree, self._answers)
            if not review.changed and not found.results and len(wanted) == len(self._paths):
                self._folder.note_use(name)
                return Record(stored.results), True
            true = review.still_true(stored.record(), wanted)
            if true.results:
                self._folder.note_use(name)
                is_stored = not (review.changed or found.results)
                found.merge(true)
            if len(found.results) * 2 > len(self._paths):  # An older record would hardly have the rest.
                break
        return found, is_stored

    def _candidates(self, found: Record) -> Iterator[tuple[str, Stored]]:
        """The records of just these files come first, and then those that have most of them."""
        names = self._folder.names(self._of_the_project)
        own = [name for name in names if name.startswith(self._of_these_files)]
        yield from self._useful(own, found)
        others = self._useful([name for name in names if name not in own][:_MOST_OPENED], found)
        yield from sorted(others, key=lambda item: len(self._unedited_in(item[1], found)), reverse=True)

    def _useful(self, names: list[str], found: Record) -> Iterator[tuple[str, Stored]]:
        for name in names:
            data = self._folder.read(name)
            stored = Stored(data) if data else None
            if stored and self._unedited_in(stored, found):
                yield name, stored

    def _unedited_in(self, stored: Stored, found: Record) -> list[str]:
        names = (name for name in self._paths if name in stored.texts and name not in found.results)
        return [name for name in names if stored.texts[name] == self._answers.to((reads.TEXT, name, ""))]

    def _in_order(self, record: Record, checked: Checked) -> Checked:
        """A file with an error has no result in the record, and may still have findings."""
        result = Checked(errors=checked.errors)
        for name, path in self._paths.items():
            own = record.results.get(name) or Result(checked.findings.get(path, []), checked.left_out.get(path, 0))
            if own.findings:
                result.findings[path] = own.findings
            if own.left_out:
                result.left_out[path] = own.left_out
        return result
