"""Refuses a shift of one constant by another that is too large. clang computes it before the IR can be mended."""

from __future__ import annotations

import os
import re

from . import arithmetic, diagnostics, processes
from .front_end import FrontEnd

_WARNING = re.compile(r"(?m)^(.*): warning: shift count >= width")
_SILENCING = ("-w", "-Wno-shift-count-overflow", "-Wno-everything")
_CAUSE = ": error: a constant is shifted by its width or more. nvcc makes that 0, and clang any number\n"


class WideShifts:
    """clang warns of each shift by a constant that is too large. Those that are not left in the IR were computed."""

    def __init__(self) -> None:
        self._places: dict[str, None] = {}
        self._mended = 0
        self._has_lost_one = False

    def note_pass(self, command: list[str], front_end: FrontEnd, ir: str) -> None:
        messages = front_end.messages
        if any(option in command for option in _SILENCING):
            messages = front_end.messages_with([word for word in command if word not in _SILENCING])
        self._places.update(dict.fromkeys(_WARNING.findall(diagnostics.plain_text(messages))))
        if self._places:
            self._mended += arithmetic.count_of_wide_shifts(ir)
            self._has_lost_one |= arithmetic.has_a_lost_constant(ir)

    def refuse_those_of_constants(self) -> None:
        """After the last pass, since each has the code of only one side."""
        if self._has_lost_one or len(self._places) > self._mended:
            processes.report(1, os.fsencode("".join(place + _CAUSE for place in self._places)))
