"""Answers the questions of `core/reads.py` for a tree, in a form that can be stored and compared."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from portfix.config.settings import Settings
from portfix.core import reads
from portfix.core.errors import PortfixError
from portfix.core.reads import Question
from portfix.core.source import Source
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.cpp.preprocessing.root_index import SURVEYS
from portfix.languages.file_tree import Tree, scripts_in
from portfix.languages.migrations import Migrations
from portfix.project.scope import Scope

Answer = str | list[str]
OF_THE_TREE = frozenset({reads.TEXT, reads.PLACE, reads.LOCATE, reads.FILES, reads.LINKS, reads.MAY_EDIT})
_OF_INCLUDES = frozenset({reads.INCLUDES, reads.INCLUDED_FROM, reads.LOOKUP})
DERIVED = SURVEYS | _OF_INCLUDES | {reads.HOLDS, reads.NAMESAKES, reads.SCRIPTS, reads.TOOLKIT}


class WatchedTree:
    """Notes each read of a tree."""

    def __init__(self, base: Tree) -> None:
        self.base = base
        self.asked: set[Question] = set()
        """By anyone, also where a derived question stands for it."""
        self._failures: dict[Path, PortfixError] = {}
        """A file that comes back later must not be taken for what the checks have seen."""

    def _note(self, kind: str, subject: Path | str) -> None:
        name = str(subject)
        self.asked.add((kind, name, ""))
        reads.note(kind, name)

    def locate(self, path: str) -> Path | None:
        self._note(reads.LOCATE, path)
        return self.base.locate(path)

    def read(self, path: Path) -> Source:
        self._note(reads.TEXT, path)
        if self._failures and path in self._failures:
            raise self._failures[path]
        try:
            return self.base.read(path)
        except PortfixError as error:
            self._failures[path] = error
            raise

    def root(self, path: Path) -> Path:
        self._note(reads.PLACE, path)
        return self.base.root(path)

    def files(self, root: Path) -> Sequence[Path]:
        self._note(reads.FILES, root)
        return self.base.files(root)

    def links(self, path: Path) -> Sequence[Path]:
        self._note(reads.LINKS, path)
        return self.base.links(path)

    def settings(self, path: Path) -> Settings:
        self._note(reads.PLACE, path)
        return self.base.settings(path)

    def may_edit(self, path: Path) -> bool:
        self._note(reads.MAY_EDIT, path)
        return self.base.may_edit(path)


class Answers:
    def __init__(self, tree: WatchedTree, scope: Scope, graph: IncludeGraph, known: Iterable[Path] = ()) -> None:
        """`known` are paths that need not be made anew from their names, which takes longer than most answers."""
        self.tree = tree
        self.graph = graph
        self._scope = scope
        self._of_the_scope = (sorted(map(str, scope.ported)), scope.trusts_build)
        self._migrations = Migrations(tree)
        self._paths = {str(path): path for path in known}
        self._settings: dict[Settings, str] = {}
        self._given: dict[Question, Answer] = {}

    def path(self, name: str) -> Path:
        if name not in self._paths:
            self._paths[name] = Path(name)
        return self._paths[name]

    def to(self, question: Question) -> Answer:
        if question not in self._given:
            kind, subject, detail = question
            try:
                is_plain = kind in OF_THE_TREE
                answer = self._of_the_tree(kind, subject) if is_plain else self._derived(kind, subject, detail)
            except PortfixError as error:
                answer = f"error: {error.cause}"
            self._given[question] = answer
        return self._given[question]

    def _of_the_tree(self, kind: str, subject: str) -> Answer:
        if kind == reads.LOCATE:
            return str(self.tree.locate(subject) or "")
        path = self.path(subject)
        match kind:
            case reads.TEXT:
                source = self.tree.read(path)
                return f"{digest(source.text)} {source.encoding} {len(source.bom)}"
            case reads.PLACE:
                state = self._scope.state(path).name, path in self._scope.named
                return f"{self._of_settings(self.tree.settings(path))} {state} {self.tree.root(path)}"
            case reads.FILES:
                return list(map(str, self.tree.files(path)))
            case reads.LINKS:
                return list(map(str, self.tree.links(path)))
        return str(self.tree.may_edit(path))

    def _of_settings(self, settings: Settings) -> str:
        if settings not in self._settings:
            in_order = (replace(settings, arch=frozenset()), sorted(settings.arch), self._of_the_scope)
            self._settings[settings] = _described(in_order)
        return self._settings[settings]

    def _derived(self, kind: str, subject: str, detail: str) -> Answer:
        path = self.path(subject)
        match kind:
            case reads.INCLUDES:
                return _described([(name, str(found)) for name, found in self.graph.resolved_names(path)])
            case reads.INCLUDED_FROM:
                return str(self.graph.is_included_from(path, detail))
            case reads.LOOKUP:
                return str(self.graph.lookup(path, detail[1:], angled=detail[0] == "<"))
            case reads.HOLDS:
                return str(self.graph.holds_any(path, detail))
            case reads.NAMESAKES:
                return list(map(str, self.graph.index_of(path).named(detail)))
            case reads.SCRIPTS:
                return _described(list(map(str, scripts_in(self.tree, path))))
            case reads.TOOLKIT:
                return repr(self._migrations.serving(path))
        return list(map(str, self.graph.index_of(path).survey(kind, detail)))


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:24]


def _described(value: object) -> str:
    return digest(ascii(value).encode())
