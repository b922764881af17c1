"""What one file may cost. Past a limit it is skipped with a message, and the run goes on."""

from __future__ import annotations

import re
import signal
import sys
import threading
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, islice
from pathlib import Path

from portfix.core.errors import PortfixError

_BRACKETS = b"([{)]}"
_STEPS = bytes.maketrans(_BRACKETS, b"\x01\x01\x01\xff\xff\xff")
_UNMARKED = bytes(set(range(256)).difference(_BRACKETS, b"<>;"))
_ALL_BUT_ANGLES = bytes(set(range(256)).difference(b"<>;{}"))
_FRAMES_PER_LEVEL, _MOST_FRAMES = 12, 8000
_TOKEN = re.compile(rb"\w+|\S")
_PYTHON_TOKENS_PER_MEGABYTE = 40_000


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

    def check_python_tokens(self, code: bytes, path: Path) -> None:
        """libcst's tree takes about a kilobyte for each token."""
        most = int(min(self.megabytes * _PYTHON_TOKENS_PER_MEGABYTE, len(code)))
        if next(islice(_TOKEN.finditer(code), most, None), None):
            raise _skipped(f"it has more than {most:,} tokens of Python", "max-file-megabytes", path)

    def check_brackets(self, code: bytes, path: Path) -> None:
        if self._has_deep_brackets(code):
            raise self.too_deep("brackets", path)

    def _has_deep_brackets(self, code: bytes) -> bool:
        marks = code.translate(None, _UNMARKED)
        if len(marks) <= self.nesting:
            return False
        steps = marks.translate(_STEPS, b"<>;")
        # Taking out the innermost pairs lowers the depth by one at most, and leaves far fewer to count.
        outer = steps.replace(b"\x01\xff", b"").replace(b"\x01\xff", b"")
        if outer.count(1) + 2 > self.nesting and max(accumulate(array("b", steps)), default=0) > self.nesting:
            return True
        # Each may open a template, and the parser keeps both readings. Comparisons get some room.
        run = b"<" * int(self.nesting * 4)
        if run not in marks.translate(None, b"()[]"):
            return False
        return run in code.replace(b"<<", b"").translate(None, _ALL_BUT_ANGLES)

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
