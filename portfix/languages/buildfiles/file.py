"""What all build files share."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from portfix.core.language import language_of
from portfix.core.model import Span
from portfix.languages.source_file import SourceFile

if TYPE_CHECKING:
    from tree_sitter import Node

    from portfix.project.index import Project

_COMMENT = re.compile(rb"(?:^[ \t]*(?://)|(?<![^\s])#)[^\r\n]*", re.MULTILINE)


class BuildFile(SourceFile):
    """On its own it serves the files that are only read line by line: Dockerfiles and CI files."""

    def __init__(self, project: Project, path: Path) -> None:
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
        yield (node := waiting.pop())
        waiting += reversed(node.children)
