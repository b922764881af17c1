"""Tells whether files have changed on disk since some work on them began."""

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

_LAG_OF_FILE_TIMES_NS = 50_000_000
"""Files are dated by a clock that moves in steps: of up to 10 ms on Linux, and 16 on Windows."""


class _Stamp(NamedTuple):
    size: int
    modified: int
    touched: int
    """A rename, or a copy that keeps the time, sets this one."""


class Watch:
    def __init__(self) -> None:
        self._began = time.time_ns() - _LAG_OF_FILE_TIMES_NS
        self._stamps: dict[str, _Stamp | None] = {}

    def sees_a_change(self, paths: Iterable[str]) -> bool:
        """The paths may be more each time, as the work reads on."""
        return any(map(self._has_changed, set(paths)))

    def _has_changed(self, path: str) -> bool:
        stamp = _stamp_of(path)
        if path in self._stamps:
            return stamp != self._stamps[path]
        self._stamps[path] = stamp
        # A time in the future is that of another machine's clock, and would count as a change for ever.
        return stamp is not None and self._began <= max(stamp.modified, stamp.touched) <= time.time_ns()


def _stamp_of(path: str) -> _Stamp | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return _Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
