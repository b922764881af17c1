"""What the arguments of a host compiler ask for."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C")
COMPILED = re.compile(r".*\.(o|obj|a|so[.\d]*)")

_STEPS_BEFORE_AN_OBJECT = ("-E", "-S", "-M", "-MM", "-fsyntax-only", "-###")
_NAMING_NO_INPUT = ("-o", "-MF", "-MT", "-MQ", "-include", "-imacros")


class HostArguments:
    def __init__(self, arguments: list[str]) -> None:
        self.words: list[str] = []
        """With the content of each response file."""
        for word in arguments:
            if word.startswith("@") and os.path.isfile(word[1:]):
                self.words += _words_in(Path(word[1:]))
            else:
                self.words.append(word)

    @property
    def makes_code(self) -> bool:
        return not any(step in self.words for step in _STEPS_BEFORE_AN_OBJECT)

    @property
    def links(self) -> bool:
        return self.makes_code and "-c" not in self.words

    @property
    def output(self) -> str | None:
        named = None
        for word, following in zip(self.words, [*self.words[1:], ""]):
            if word.startswith("-o"):
                named = word[2:] or following
        return named

    @property
    def sources(self) -> list[str]:
        return [word for word in self._inputs() if word.endswith(SOURCE_SUFFIXES) and os.path.isfile(word)]

    @property
    def linked_files(self) -> list[str]:
        """With those that `-l` finds in the folders of `-L`."""
        pairs = zip(self.words, [*self.words[1:], ""])
        folders = [word[2:] or following for word, following in pairs if word.startswith("-L")]
        files = []
        for word in self._inputs():
            if word.startswith("-l"):
                places = [f"{folder}/lib{word[2:]}{suffix}" for folder in folders for suffix in (".so", ".a")]
                files += list(filter(os.path.isfile, places))[:1]
            elif COMPILED.fullmatch(word):
                files.append(word)
        return list(filter(os.path.isfile, files))

    def _inputs(self) -> list[str]:
        return [word for previous, word in zip(["", *self.words], self.words) if previous not in _NAMING_NO_INPUT]


def _words_in(response_file: Path) -> list[str]:
    try:
        return shlex.split(response_file.read_text(errors="surrogateescape"))
    except ValueError:
        return []  # The compiler will say what is wrong with it.
