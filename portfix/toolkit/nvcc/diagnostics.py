"""Reads clang's errors, each with its notes."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

_COLOR = re.compile(r"\x1b\[[\d;]*m")
_MESSAGE = re.compile(r"(?m)^(?! +\d* \| )(.+?):(\d+):(\d+): (error|fatal error|warning|note): (.*)")
_IN_A_MACRO = "expanded from "


class Place(NamedTuple):
    path: str
    line: int
    column: int


@dataclass
class Diagnostic:
    message: str
    places: list[Place]
    """Where the code is written, and then in each macro that it comes from, the innermost last."""
    notes: list[Diagnostic] = field(default_factory=list)
    is_fatal: bool = False

    @property
    def is_in_a_macro(self) -> bool:
        return len(self.places) > 1

    @property
    def is_in_an_instance(self) -> bool:
        """Whether it arose with some arguments of a template, and may not with others."""
        return bool(self.notes_with("in instantiation of "))

    def notes_with(self, *phrases: str) -> list[Diagnostic]:
        return [note for note in self.notes if any(phrase in note.message for phrase in phrases)]


def plain_text(messages: bytes) -> str:
    return _COLOR.sub("", os.fsdecode(messages))


def errors_in(messages: bytes) -> list[Diagnostic]:
    errors = []
    parent = latest = Diagnostic("", [])
    for path, line, column, level, message in _MESSAGE.findall(plain_text(messages)):
        place = Place(path, int(line), int(column))
        if level == "note" and message.startswith(_IN_A_MACRO):
            if os.path.isfile(path):  # A pasted word lies in no file.
                latest.places.append(place)
            continue
        latest = Diagnostic(message, [place], is_fatal=level == "fatal error")
        if level == "note":
            parent.notes.append(latest)
            continue
        parent = latest
        if level != "warning":
            errors.append(latest)
    return errors


def is_of_hip(path: str) -> bool:
    """Whether it is one of the headers that give a source HIP's language."""
    return "/include/hip/" in path or "/__clang_hip_" in path


def is_of_the_standard_library(path: str) -> bool:
    """That of C++, or one of the headers in which clang wraps it."""
    return "/include/c++/" in path or "/cuda_wrappers/" in path
