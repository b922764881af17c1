"""What one file may cost. Past a limit it is skipped with a message, and the run goes on."""

from __future__ import annotations

import signal
import sys
import threading
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from portfix.errors import PortfixError

_BRACKETS = b"([{)]}"
_STEPS = bytes.maketrans(_BRACKETS, b"\x01\x01\x01\xff\xff\xff")
_OTHERS = bytes(set(range(256)).difference(_BRACKETS))
_ALL_BUT_ANGLES = bytes(set(range(256)).difference(b"<>;{}"))
_FRAMES_PER_LEVEL, _MOST_FRAMES = 12, 8000


class AbandonedError(PortfixError):
    """Work was stopped half done, so what it has cached is not to be trusted."""


class _OutOfTime(BaseException):
    """No `Exception`, so that a rule's own handlers let it through."""


@dataclass(frozen=True)
class Limits:
    megabytes: float = 8
    nesting: float = 256
    """Of brackets, and of `#if`. It is what clang allows, and CPython allows less."""
    seconds: float = 30
    """Of CPU time, so that a busy machine gives the same result."""

    def check_size(self, size: int, path: Path) -> None:
        if size > self.megabytes * 1e6:
            raise _skipped(f"it is larger than {self.megabytes:g} MB", "max-file-megabytes", path)

    def check_brackets(self, code: bytes, path: Path) -> None:
        steps = code.translate(_STEPS, _OTHERS)
        if len(steps) > self.nesting and max(accumulate(array("b", steps))) > self.nesting:
            raise self.too_deep("brackets", path)
        # Each may open a template, and the parser keeps both readings. Comparisons get some room.
        most = int(self.nesting * 4)
        if code.count(b"<") > most and b"<" * most in code.replace(b"<<", b"").translate(None, _ALL_BUT_ANGLES):
            raise self.too_deep("brackets", path)

    def too_deep(self, what: str, path: Path) -> PortfixError:
        return _skipped(f"{what} are nested more than {self.nesting:g} deep, or left open", "max-nesting", path)

    @contextmanager
    def guarding(self, path: Path) -> Iterator[None]:
        """Round work on one file. Raises `AbandonedError`. Only the main thread of a POSIX process has a timer."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), int(min(self.nesting * _FRAMES_PER_LEVEL, _MOST_FRAMES))))
        try:
            with _timer(self.seconds):
                yield
        except _OutOfTime:
            cause = _skipped(f"checking it took more than {self.seconds:g} s", "max-file-seconds", path).cause
            raise AbandonedError(cause, path) from None
        except RecursionError:
            raise AbandonedError(
                "skipped: it is nested too deeply, or too long, to be analysed; exclude it", path
            ) from None
        except MemoryError:
            raise AbandonedError("skipped: there is not enough memory for it; exclude it", path) from None


def _skipped(cause: str, setting: str, path: Path) -> PortfixError:
    return PortfixError(f"skipped: {cause}; exclude it, or raise the setting `{setting}`", path)


@contextmanager
def _timer(seconds: float) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread() or not _has_handler():
        yield
        return
    # It repeats, since Python drops what is raised inside a destructor.
    signal.setitimer(signal.ITIMER_VIRTUAL, min(seconds, 1e6), 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@cache
def _has_handler() -> bool:
    if hasattr(signal, "SIGVTALRM"):
        signal.signal(signal.SIGVTALRM, _interrupt)
    return hasattr(signal, "SIGVTALRM")


def _interrupt(*_: object) -> None:
    raise _OutOfTime
