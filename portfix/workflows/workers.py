"""Checks batches of files in several processes, which take their work themselves and only report back."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import TYPE_CHECKING

from portfix.core.errors import PortfixError
from portfix.engine.checking import Checked, Checker
from portfix.engine.registry import Registry
from portfix.languages.file_tree import Tree
from portfix.workflows.batches import Batches, new_start

if TYPE_CHECKING:
    from multiprocessing.sharedctypes import SynchronizedArray

_Result = tuple[int, Checked]
_SECONDS_BETWEEN_REPORTS = 0.25
"""Each wakes the parent, which takes a core from a worker."""


def check_in_processes(tree: Tree, registry: Registry, batches: Batches, jobs: int) -> Generator[_Result, None, None]:
    """Each result comes with the number of its batch. Closing it early stops the workers."""
    workers: dict[Connection, multiprocessing.Process] = {}
    try:
        taken = multiprocessing.Array("b", len(batches))
        for _ in range(jobs):
            reader, writer = multiprocessing.Pipe(duplex=False)
            with writer:
                worker = multiprocessing.Process(target=_work, args=(tree, registry, batches, taken, writer))
                worker.start()
            workers[reader] = worker
        yield from _received(list(workers))
    except BaseException as error:
        for worker in workers.values():
            worker.kill()
        if isinstance(error, OSError) and len(workers) < jobs:
            raise PortfixError(f"cannot start {jobs} processes: {error.strerror or error}; try --jobs 1") from None
        raise
    finally:
        for reader, worker in workers.items():
            reader.close()
            worker.join()


def _received(readers: list[Connection]) -> Iterator[_Result]:
    while readers:
        ready = wait(readers)
        for reader in [item for item in readers if item in ready]:
            try:
                report = reader.recv()
            except (EOFError, OSError):
                raise PortfixError("a worker process died, perhaps for lack of memory; try --jobs 1") from None
            if isinstance(report, Exception):
                raise report
            if report is None:
                readers.remove(reader)
            else:
                yield from report


def _work(tree: Tree, registry: Registry, batches: Batches, taken: SynchronizedArray[int], writer: Connection) -> None:
    """Sends lists of results, and then None, or what went wrong."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    ending: Exception | None = None
    try:
        checker = Checker(tree, registry)
        for report in _in_reports((number, checker.check(batches[number])) for number in _claims(batches, taken)):
            writer.send(report)
    except Exception as error:
        import traceback

        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        ending = error
    with suppress(BrokenPipeError):
        writer.send(ending)


def _claims(batches: Batches, taken: SynchronizedArray[int]) -> Iterator[int]:
    number = 0
    while True:
        with taken.get_lock():
            if number == len(batches) or taken[number]:
                if all(taken[:]):
                    return
                number = new_start(batches, taken[:])
            taken[number] = True
        yield number
        number += 1


def _in_reports(results: Iterator[_Result]) -> Iterator[list[_Result]]:
    report, last = [], time.monotonic()
    for result in results:
        report.append(result)
        if time.monotonic() - last > _SECONDS_BETWEEN_REPORTS:
            yield report
            report, last = [], time.monotonic()
    yield report


def _exit_with_parent() -> None:
    """A parent that is killed tells nobody."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
