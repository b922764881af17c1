"""What all build files share."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar

from tree_sitter import Node

from portfix.core.language import Language, language_of
from portfix.core.model import Span
from portfix.languages.file_tree import Tree
from portfix.languages.source_file import SourceFile

T = TypeVar("T")
_COMMENT = re.compile(rb"(?:^[ \t]*(?://)|(?<![^\s])#)[^\r\n]*", re.MULTILINE)


class Neighbours(Protocol):
    """The rest of the project, as far as a build file's rules need it."""

    tree: Tree

    def file(self, path: Path) -> SourceFile: ...
    def paths(self, language: Language, near: Path) -> list[Path]: ...
    def memo(self, key: Hashable, compute: Callable[[], T]) -> T: ...


class BuildFile(SourceFile):
    """On its own it serves the files that are only read line by line: Dockerfiles and CI files."""

    def __init__(self, project: Neighbours, path: Path) -> None:
        super().__init__(project.tree.read(path), project.tree.settings(path))
        self.project = project
        self.language = language_of(path)

    @cached_property
    def comments(self) -> Sequence[Span]:
        return [Span(*found.span()) for found in _COMMENT.finditer(self.source.text)]


def descendants(root: Node) -> Iterator[Node]:
    """A node and all below it, in the order in which they stand."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(node.children)
