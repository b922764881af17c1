"""What a tree uses of CUDA."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from portfix.core.model import StandIn
from portfix.core.source import Source
from portfix.core.words import words_in
from portfix.languages.cpp.preprocessing.outline import Include, outline_of
from portfix.languages.file_tree import Tree
from portfix.platforms.compat import cuda
from portfix.platforms.compat.folder import Compat

_QUALIFIED = re.compile(cuda.QUALIFIED_WORD.encode())
_PASTED_STEM = re.compile(rb"\b((?:cu|CU)\w{2,})\s*##")
_ALWAYS = ("cuda_runtime.h",)


@dataclass
class Usage:
    words: set[str] = field(default_factory=set)
    headers: set[str] = field(default_factory=lambda: set(_ALWAYS))

    def add_sources(self, tree: Tree, sources: Iterable[Source]) -> None:
        words, stems = set[bytes](), set[bytes]()
        for source in sources:
            outline = outline_of(source)
            words.update(words_in(outline.code), _QUALIFIED.findall(outline.code) if b"::" in outline.code else ())
            stems.update(_PASTED_STEM.findall(outline.code) if b"##" in outline.code else ())
            self.headers.update(item.name for item in outline.includes if not _is_own(item, tree))
        self.words.update(word.decode().replace("::system", "") for word in words)
        self.words.update(own for hip, own in cuda.hipified_forms().items() if hip in self.words)
        pasted = tuple(stem.decode() for stem in stems)
        self.words.update(name for name in cuda.names() if name.startswith(pasted))

    def add_folder(self, compat: Compat) -> None:
        """What is there stays, for it may serve code from outside the tree."""
        defined = re.findall(r"(?m)^#define (\w+)", "".join(compat.texts.values()))
        self.words.update(defined, (word for word in cuda.adapted() if word in compat.words))

    def add_everything(self, stand_ins: Iterable[StandIn]) -> None:
        self.words.update(cuda.names())
        for item in stand_ins:
            self.words.update(item.words)
            self.headers.update(item.headers)
        self.headers.update(header for family in cuda.families().values() for header in family.headers)
        self.headers.update(("cub/cub.cuh", "thrust/system/cuda/execution_policy.h"))


def _is_own(include: Include, tree: Tree) -> bool:
    """Only where that is sure. A forwarding header too many does no harm, since it is searched for last."""
    includer = include.outline.source.path
    folders = [*([] if include.angled else [includer.parent]), *tree.settings(includer).include_paths]
    return any(tree.locate(os.path.normpath(folder / include.name)) for folder in folders)
