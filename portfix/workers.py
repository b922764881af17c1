"""Checks batches of files in several processes."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing.sharedctypes import SynchronizedArray

from portfix.batches import Batches, new_start
from portfix.engine.checking import Checked, Checker
from portfix.errors import PortfixError
from portfix.registry import Registry
from portfix.tree import Tree


class _Worker:
    def __init__(self, checker: Checker, batches: Batches, taken: SynchronizedArray[int]) -> None:
        self._checker = checker
        self._batches = batches
        self._taken = taken
        self._next = 0

    def check_next(self) -> tuple[int, Checked]:
        with self._taken.get_lock():
            is_free = self._next < len(self._batches) and not self._taken[self._next]
            number = self._next if is_free else new_start(self._batches, self._taken[:])
            self._taken[number] = True
        self._next = number + 1
        return number, self._checker.check(self._batches[number])


_worker: _Worker


def check_in_processes(tree: Tree, registry: Registry, batches: Batches, jobs: int) -> Iterator[tuple[int, Checked]]:
    """Each result comes with the number of its batch."""
    taken = multiprocessing.Array("b", len(batches))
    pool = ProcessPoolExecutor(jobs, initializer=_start, initargs=(tree, registry, batches, taken))
    try:
        yield from (future.result() for future in as_completed([pool.submit(_check_next) for _ in batches]))
    except BrokenProcessPool:
        raise PortfixError("a worker process died, perhaps for lack of memory; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(tree: Tree, registry: Registry, batches: Batches, taken: SynchronizedArray[int]) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _worker = _Worker(Checker(tree, registry), batches, taken)


def _exit_with_parent() -> None:
    """A parent that is killed tells nobody."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _check_next() -> tuple[int, Checked]:
    return _worker.check_next()
