"""A quick survey of one project's files: which of them hold, include or define some name."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from portfix.core import reads
from portfix.core.language import Language, language_of
from portfix.core.source import Source
from portfix.core.words import needles, words_in
from portfix.languages.cpp.preprocessing.definitions import may_define_function
from portfix.languages.cpp.preprocessing.outline import MOST_SOURCES_SHARED, outline_of
from portfix.languages.file_tree import Tree, readable
from portfix.languages.source_file import Memo

SURVEYS = frozenset({reads.HOLDING, reads.INCLUDING, reads.DEFINING, reads.DEFINING_FUNCTION, reads.ALIASING})
"""Whether one of them finds a file depends on that file's text alone."""
# These need no lexing, and so also match in some comments. They only narrow a search, or widen a group.
_GAP = rb"(?>(?:[ \t\f\v]++|\\[ \t]*+(?:\r\n?|\n)|/\*(?>(?:[^*]|\*(?!/)){0,500})\*/)*)"
_INCLUDE = re.compile(rb'#(?<!//#)(?<!// #)%binclude%b(["<])([^">\r\n]+)' % (_GAP, _GAP))
_DEFINE = re.compile(rb"#%bdefine\b%b(\w+)" % (_GAP, _GAP))
_ALIAS = re.compile(rb"using\s+\w+(?=\s*[=/\[])|typedef\b[^;]*")


class RootIndex(Memo):
    """Each part is built when it is first needed."""

    def __init__(self, tree: Tree, root: Path, only: Sequence[Path] | None = None) -> None:
        super().__init__()
        self._tree = tree
        self.root = root
        self._only = only
        self._found: dict[tuple[str, str], list[Path]] = {}
        self._endings: dict[str, tuple[str, list[Path]]] = {}

    def _files(self) -> Sequence[Path]:
        return self._tree.files(self.root) if self._only is None else self._only

    @property
    def sources(self) -> list[Source]:
        def read() -> list[Source]:
            paths = (path for path in self._files() if language_of(path) is Language.CPP)
            return [source for path in paths if (source := readable(self._tree, path))]

        return self.memo("sources", read)

    # By the names of files

    def named(self, name: str) -> list[Path]:
        reads.note(reads.NAMESAKES, self.root, name)
        return self._by_name.get(name, [])

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in reads.unnoted(self._files):
            found[path.name].append(path)
        return found

    def ending_in(self, name: str) -> tuple[str, list[Path]]:
        """What an included name makes sure of a path's end, and the files whose paths end so."""
        if name not in self._endings:
            tail = os.sep + os.path.normpath(name).lstrip("./\\")
            namesakes = self._by_name.get(os.path.basename(tail), [])
            self._endings[name] = tail, [path for path in namesakes if str(path).endswith(tail)]
        return self._endings[name]

    def respelled(self, name: str) -> str | None:
        """An included name in the letter case of the project's files, where only a compiler on Windows finds one."""
        tail = "/" + name.lstrip("./")
        paths = (path.as_posix() for path in self._by_small_name.get(tail.rpartition("/")[2].lower(), ()))
        spellings = {path[-len(tail) :] for path in paths if path.lower().endswith(tail.lower())}
        if len(spellings) != 1 or tail in spellings:
            return None
        return name.removesuffix(tail[1:]) + spellings.pop()[1:]

    @cached_property
    def _by_small_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = defaultdict(list)
        for name, paths in self._by_name.items():
            found[name.lower()] += paths
        return found

    # By what they hold

    def holding(self, text: bytes) -> list[Path]:
        return self.survey(reads.HOLDING, text.decode())

    def including(self, file_name: str) -> list[Path]:
        """In any letter case."""
        return self.survey(reads.INCLUDING, file_name)

    def defining(self, macro: str) -> list[Path]:
        return self.survey(reads.DEFINING, macro)

    def defining_function(self, name: str) -> list[Path]:
        """At least those that do."""
        return self.survey(reads.DEFINING_FUNCTION, name)

    def may_be_an_alias(self, word: str) -> bool:
        """True at least for the words that some file declares as another name for a type, or as a macro."""
        return bool(self.defining(word) or self.survey(reads.ALIASING, word))

    def survey(self, kind: str, name: str) -> list[Path]:
        reads.note(kind, self.root, name)
        if (kind, name) not in self._found:
            self._found[kind, name] = reads.unnoted(lambda: self._search(kind, name))
        return self._found[kind, name]

    def _search(self, kind: str, name: str) -> list[Path]:
        match kind:
            case reads.HOLDING:
                is_in = needles(name.encode()).any_in
                return [source.path for source in self.sources if is_in(source.text)]
            case reads.INCLUDING:
                return self._inverted(_included_files).get(name.lower().encode(errors="replace"), [])
            case reads.DEFINING:
                return self._inverted(_defined_macros).get(name.encode(), [])
            case reads.ALIASING:
                return self._inverted(_words_of_aliases).get(name.encode(), [])
        outlines = (outline_of(self._tree.read(path)) for path in self.holding(name.encode()))
        return [outline.source.path for outline in outlines if may_define_function(outline, name)]

    def _inverted(self, names_in: Callable[[Source], Iterable[bytes]]) -> dict[bytes, list[Path]]:
        def invert() -> dict[bytes, list[Path]]:
            found = defaultdict(list)
            for source in self.sources:
                for name in names_in(source):
                    found[name].append(source.path)
            return found

        return self.memo(names_in, invert)


def _included_files(source: Source) -> set[bytes]:
    return {name.rpartition("/")[2].lower().encode() for name, _ in included_names(source)}


def _defined_macros(source: Source) -> set[bytes]:
    return set(_DEFINE.findall(source.text))


def _words_of_aliases(source: Source) -> set[bytes]:
    return words_in(b" ".join(_ALIAS.findall(source.text)))


@lru_cache(maxsize=MOST_SOURCES_SHARED)
def included_names(source: Source) -> list[tuple[str, bool]]:
    return [(name.decode().replace("\\", "/"), mark == b"<") for mark, name in _INCLUDE.findall(source.text)]
