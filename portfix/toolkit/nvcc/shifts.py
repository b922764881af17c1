"""Refuses a shift of one constant by another that is too large. clang computes it before the IR can be mended."""

from __future__ import annotations

import os
import re

from . import arithmetic, diagnostics, processes
from .front_end import FrontEnd

_WARNING = re.compile(r"(?m)^(.*):(\d+:\d+): warning: shift count >= width")
_SILENCING = ("-w", "-Wno-shift-count-overflow", "-Wno-everything")
_CAUSE = ": error: a constant is shifted by its width or more. nvcc makes that 0, and clang any number\n"


class WideShifts:
    """clang warns of each shift by a constant that is too large. Those that are not left in the IR were computed."""

    def __init__(self) -> None:
        self._warned: set[tuple[str, str]] = set()
        """Each file, with a line and a column."""
        self._mended: set[str] = set()
        self._has_lost_one = False

    def note_pass(self, command: list[str], front_end: FrontEnd, ir: str) -> None:
        messages = front_end.messages
        if any(option in command for option in _SILENCING):
            messages = front_end.messages_with([word for word in command if word not in _SILENCING])
        warned = _WARNING.findall(diagnostics.plain_text(messages))
        if warned:
            self._warned.update(warned)
            self._mended |= arithmetic.places_of_shifts(front_end.ir_with_lines(command))
            self._has_lost_one |= arithmetic.has_a_lost_constant(ir)

    def refuse_those_of_constants(self) -> None:
        """After the last pass, since each has the code of only one side."""
        refused = [(file, at) for file, at in sorted(self._warned) if self._has_lost_one or at not in self._mended]
        if refused:
            processes.report(1, os.fsencode("".join(f"{file}:{at}{_CAUSE}" for file, at in refused)))
