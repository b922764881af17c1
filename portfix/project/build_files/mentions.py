"""What a project's build files say of its sources and macros, before it is weighed."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from portfix.core.language import UNIT_SUFFIXES
from portfix.core.model import Truth

ANYTHING = "**"
"""In a path, what stands for a value that is not known."""
_DEFINITION = re.compile(r"(?<![\w-])-D ?([A-Za-z_]\w*(?:=[^\s\"'>]*)?)")


def definitions_in(text: str) -> list[str]:
    """`NAME` or `NAME=VALUE`, for each `-D` option."""
    return _DEFINITION.findall(text)


@dataclass
class Mentions:
    """A source or macro that is mentioned several times has the most that any mention gives it."""

    files: Sequence[Path]
    sources: dict[Path, tuple[Truth, str]] = field(default_factory=dict)
    """Whether AMD compiles each, and the script that says so."""
    macros: dict[str, dict[str, Truth]] = field(default_factory=lambda: defaultdict(dict))
    """For each name, its definitions and whether AMD gets them."""
    nvidia_folders: dict[Path, str] = field(default_factory=dict)
    hipified: set[str] = field(default_factory=set)
    """Patterns for CUDA's sources, from which the HIP that AMD compiles may be generated."""

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in self.files:
            if path.suffix.lower() in UNIT_SUFFIXES:
                found[path.name].append(path)
        return found

    def matching(self, pattern: str) -> list[Path]:
        """A `*` stays within a folder, and `**` does not. A relative pattern matches the end of a path."""
        name = os.path.basename(pattern)
        namesakes = self._named_like(name)
        if not namesakes:
            return []
        tail = os.path.normpath(pattern).replace(os.sep, "/")
        if tail == name:
            return namesakes
        if ANYTHING in tail:
            head, _, tail = tail.partition(ANYTHING)
            namesakes = [path for path in namesakes if path.as_posix().startswith(head) or not os.path.isabs(head)]
            tail = f"*{tail}".rpartition(ANYTHING)[2].removeprefix("*/").lstrip("/") or "*"
        if os.path.isabs(tail) and "*" not in tail:  # `match` would compile a pattern for each name.
            return [path for path in namesakes if path == Path(tail)]
        return [path for path in namesakes if path.match(tail)]

    def _named_like(self, name: str) -> list[Path]:
        if "*" not in name:
            return self._by_name.get(name, [])
        return [path for own, paths in self._by_name.items() if fnmatchcase(own, name) for path in paths]

    def add_source(self, pattern: str, live: Truth, script: Path) -> None:
        if live.possible and pattern.endswith(".hip"):
            self.hipified.add(re.sub(r"\bhip\b", "cuda", pattern.removesuffix(".hip")) + ".cu")
        paths = self.matching(pattern)
        is_a_guess = len(paths) > 1 and (not os.path.isabs(pattern) or pattern.startswith(ANYTHING))
        if is_a_guess and not live.possible:
            return
        for path in paths:
            self.add_path(path, live & Truth.MAYBE if is_a_guess else live, script)

    def add_beside(self, pattern: str, live: Truth, script: Path) -> None:
        """For a path that may start at its script's folder, or anywhere else."""
        beside = os.path.join(script.parent, pattern.removeprefix(f"{ANYTHING}/").lstrip("/"))
        self.add_source(beside if self.matching(beside) else re.sub(r"^.*\./|^/", "", pattern), live, script)

    def add_path(self, path: Path, live: Truth, script: Path) -> None:
        known = self.sources.get(path)
        if known is None or known[0] | live is not known[0]:
            self.sources[path] = (live, script.name)

    def add_macro(self, definition: str, live: Truth) -> None:
        known = self.macros[definition.partition("=")[0]]
        known[definition] = known.get(definition, Truth.NO) | live

    def add_unread(self, text: str, script: Path) -> None:
        """For a script whose branches are not followed: AMD may get whatever it names."""
        for word in set(re.findall(r"[\w./*+-]+\.(?:cu|hip|cpp|cc|cxx|c)\b", text)):
            self.add_beside(word, Truth.MAYBE, script)
        for definition in definitions_in(text):
            self.add_macro(definition, Truth.MAYBE)
