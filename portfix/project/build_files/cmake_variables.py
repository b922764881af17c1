"""The values that CMake's variables may hold in a build for AMD."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from portfix.core.model import Truth
from portfix.languages.buildfiles.cmake import CMakeCommand
from portfix.project.build_files.mentions import ANYTHING

_REFERENCE = re.compile(r"\$(?:ENV)?\{([^${}]*)\}")
_PART_OF_AN_EXPRESSION = re.compile(r"(?:[A-Za-z]:(?=[/\\]))?[^$<>:;,]+")  # It may begin with a drive.
_MOST_VALUES = 5000
_LONGEST_VALUE = 1000


@dataclass(frozen=True)
class Value:
    text: str
    live: Truth
    """Whether a build for AMD has it."""
    script: Path
    folder: Path
    is_a_glob: bool = False


class Variables:
    """All scripts share one table. A value for NVIDIA stays in it, so that its sources are known to be NVIDIA's."""

    def __init__(self) -> None:
        self._values: dict[str, list[Value]] = {}
        self._stored: dict[tuple[str, Path], Value] = {}
        self._used: set[tuple[str, Path]] = set()
        self._here = Value("", Truth.YES, Path(), Path())

    def enter(self, script: Path, folder: Path) -> None:
        self._here = Value("", Truth.YES, script, folder)

    def expand(self, word: str) -> list[Value]:
        """Each element of the list that an argument comes to."""
        if whole := _REFERENCE.fullmatch(word):
            return self._held(whole[1])
        while _REFERENCE.search(word):
            word = _REFERENCE.sub(lambda found: self._only_text(found[1]), word)
        if "$<" in word:  # A generator expression, which may drop what it holds.
            return [replace(self._here, text=part, live=Truth.MAYBE) for part in _PART_OF_AN_EXPRESSION.findall(word)]
        return [replace(self._here, text=part) for part in word.split(";")]

    def use(self, word: str) -> list[Value]:
        values = self.expand(word)
        self._used.update((value.text, value.folder) for value in values)
        return values

    def unused(self) -> Iterator[Value]:
        """Those that no command was seen to take. A function may have taken them by their variable's name."""
        return (value for key, value in self._stored.items() if key not in self._used)

    def follow(self, command: CMakeCommand, live: Truth) -> bool:
        """False for a command that sets no variable."""
        match command.name, command.values:
            case "set", [name, *words]:
                values = self._expanded(words[: words.index("CACHE")] if "CACHE" in words else words, live)
                kept = [replace(value, live=value.live & ~live) for value in self._values.get(name, ())]
                is_extended = f"${{{name}}}" in words and not live
                self._store(name, [*(self._values.get(name, ()) if is_extended else [] if live else kept), *values])
            case "list", ["APPEND" | "PREPEND" | "INSERT", name, *words]:
                self._store(name, [*self._values.get(name, ()), *self._expanded(words, live)])
            case "list", ["REMOVE_ITEM" | "FILTER" as action, name, *words]:
                self._remove(name, words if action == "REMOVE_ITEM" else None, live)
            case "file", ["GLOB" | "GLOB_RECURSE" as action, name, *words]:
                found = [_as_glob(value, action == "GLOB_RECURSE") for value in self._expanded(words, live)]
                self._store(name, found if live else [*self._values.get(name, ()), *found])
            case _:
                return False
        return True

    def _expanded(self, words: Sequence[str], live: Truth) -> list[Value]:
        return [replace(value, live=value.live & live) for word in words for value in self.expand(word)]

    def _store(self, name: str, values: list[Value]) -> None:
        self._values[name] = list(dict.fromkeys(values))[:_MOST_VALUES]
        for value in self._values[name]:
            known = self._stored.get((value.text, value.folder))
            if known is None or not known.live.possible:
                self._stored[value.text, value.folder] = value

    def _remove(self, name: str, words: Sequence[str] | None, live: Truth) -> None:
        """What a filter takes out, or what is taken out of a glob, is not followed: all the rest becomes doubtful."""
        removed = {value.text for word in words or () for value in self.expand(word)}
        values = []
        for value in self._values.get(name, ()):
            if value.text in removed:
                values.append(replace(value, live=value.live & ~live))
            elif live.possible and (words is None or value.is_a_glob):
                values.append(replace(value, live=value.live & Truth.MAYBE))
            else:
                values.append(value)
        self._values[name] = values

    def _held(self, name: str) -> list[Value]:
        folders = {"CMAKE_CURRENT_SOURCE_DIR": self._here.folder, "CMAKE_CURRENT_LIST_DIR": self._here.script.parent}
        if name in folders:
            return [replace(self._here, text=str(folders[name]))]
        return self._values.get(name, [replace(self._here, text=ANYTHING)])

    def _only_text(self, name: str) -> str:
        texts = {value.text for value in self._held(name) if value.live.possible}
        text = texts.pop() if len(texts) == 1 else ANYTHING
        return text if len(text) <= _LONGEST_VALUE else ANYTHING


def _as_glob(value: Value, is_recursive: bool) -> Value:
    folder, name = os.path.split(value.text if value.text.startswith(ANYTHING) else value.folder / value.text)
    text = os.path.join(folder, ANYTHING, name) if is_recursive else os.path.join(folder, name)
    return replace(value, text=text, is_a_glob=True)
