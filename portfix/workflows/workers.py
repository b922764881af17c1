"""Checks batches of files in several processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.engine.checking import Checked, Checker

_MOST_JOBS_ON_WINDOWS = 61
_checker: Checker
"""A worker keeps one for all its batches, since they share headers."""


def check_in_processes(
    new_checker: Callable[[], Checker], batches: Sequence[Sequence[Path]], jobs: int
) -> Generator[tuple[int, Checked], None, None]:
    """Each result comes with the number of its batch. Closing the generator stops the workers."""
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_JOBS_ON_WINDOWS)
    try:
        with ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(new_checker,)) as pool:
            try:
                numbers = {pool.submit(_check, batch): number for number, batch in enumerate(batches)}
                yield from ((numbers[future], future.result()) for future in as_completed(numbers))
            except BaseException:
                for worker in multiprocessing.active_children():  # Or the pool would first finish its work.
                    worker.kill()
                raise
    except BrokenExecutor:
        raise PortfixError("a worker process died, perhaps for lack of memory; try --jobs 1") from None
    except OSError as error:
        raise PortfixError(f"cannot start {jobs} processes: {error.strerror or error}; try --jobs 1") from None


def _start_worker(new_checker: Callable[[], Checker]) -> None:
    global _checker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _checker = new_checker()


def _check(batch: Sequence[Path]) -> Checked:
    return _checker.check(batch)


def _exit_with_parent() -> None:
    """A parent that is killed cannot stop its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
