"""The values that CMake's variables may hold in a build for AMD."""

from __future__ import annotations

import os
import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from portfix.core.model import Truth
from portfix.languages.buildfiles.cmake import CMakeCommand
from portfix.project.build_files.cmake_functions import Function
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
    """All scripts share one table, over which each call of a function lays its own.

    A value for NVIDIA stays in it, so that its sources are known to be NVIDIA's.
    """

    def __init__(self) -> None:
        self._values: ChainMap[str, list[Value]] = ChainMap()
        self._stored: dict[tuple[str, Path], Value] = {}
        self._used: set[tuple[str, Path]] = set()
        self._here = Value("", Truth.YES, Path(), Path())

    def enter(self, script: Path, folder: Path) -> None:
        self._here = Value("", Truth.YES, script, folder)

    @contextmanager
    def calling(self, function: Function, words: Sequence[str], live: Truth) -> Iterator[None]:
        """Gives a function its arguments. What a macro sets stays set."""
        arguments = [self._expanded([word], live) for word in words]
        bound = dict(zip(function.parameters, arguments, strict=False))
        bound |= {f"ARGV{place}": values for place, values in enumerate(arguments)}
        bound["ARGV"] = list(chain(*arguments))
        bound["ARGN"] = list(chain(*arguments[len(function.parameters) :]))
        if any(len(values) != 1 for values in arguments[: len(function.parameters)]):
            bound["ARGN"] = bound["ARGV"]  # A list fills several parameters, and may run over.
        self._values = self._values.new_child()
        for name, values in bound.items():
            self._store(name, values)
        yield
        own, self._values = self._values.maps[0], self._values.parents
        if function.is_a_macro:
            self._values.update((name, values) for name, values in own.items() if name not in bound)

    def expand(self, word: str) -> list[Value]:
        """Each element of the list that an argument comes to."""
        if whole := _REFERENCE.fullmatch(word):
            return self._held(whole[1])
        while _REFERENCE.search(word):
            word = self._substituted(word)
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
            case "set", [name, *words, "PARENT_SCOPE"]:
                self._set(name, words, live, outward=1)
            case "set", [name, *words] if "CACHE" in words:
                self._set(name, words[: words.index("CACHE")], live, outward=len(self._values.maps))
            case "set", [name, *words]:
                self._set(name, words, live)
            case "cmake_parse_arguments", ["PARSE_ARGV", _, prefix, *keywords]:
                self._parse_arguments(prefix, keywords, self._held("ARGN"))
            case "cmake_parse_arguments", [prefix, options, singles, lists, *words]:
                self._parse_arguments(prefix, (options, singles, lists), self._expanded(words, Truth.YES))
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

    def _set(self, name: str, words: Sequence[str], live: Truth, outward: int = 0) -> None:
        """`outward` is the number of callers that get the value too."""
        old = self._values.get(name, [])
        if f"${{{name}}}" not in words or live:
            old = [] if live else [replace(value, live=value.live & ~live) for value in old]
        self._store(name, [*old, *self._expanded(words, live)])
        for table in self._values.maps[1 : outward + 1]:
            table[name] = self._values[name]

    def _parse_arguments(self, prefix: str, keywords: Sequence[str], arguments: list[Value]) -> None:
        options, *others = ([value.text for value in self.expand(word)] for word in keywords or [""])
        taken: dict[str, list[Value]] = {name: [] for name in chain(["UNPARSED_ARGUMENTS"], *others)}
        current = "UNPARSED_ARGUMENTS"
        for value in arguments:
            if value.text in taken or value.text in options:
                current = value.text if value.text in taken else "UNPARSED_ARGUMENTS"
                continue
            taken[current].append(value)
            if others and current in others[0]:
                current = "UNPARSED_ARGUMENTS"
        for name, values in taken.items():
            self._store(f"{self._substituted(prefix)}_{name}", values)

    def _substituted(self, word: str) -> str:
        return _REFERENCE.sub(lambda found: self._only_text(found[1]), word)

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
