"""One line of progress on a terminal, and nothing in a pipe."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_WIDTH = 24


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function that is told how much is done, and of how much."""
    is_shown = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"

    def show(done: int, total: int) -> None:
        if is_shown and total:
            bar = ("#" * (_WIDTH * done // total)).ljust(_WIDTH, ".")
            print(f"\r\x1b[K{label} [{bar}] {done}/{total}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
