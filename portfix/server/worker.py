"""Does the session's work in the main thread, where a time limit can stop it, while another thread reads messages."""

from __future__ import annotations

import gc
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

from pygls.exceptions import JsonRpcContentModified

from portfix.server.session import Session

T = TypeVar("T")
_PAUSE_IN_TYPING = 0.5
_SECONDS_BETWEEN_LOOKS = 2
_SHARE_OF_LOOKING = 0.01
"""Of one core, for a project that is so large that looking at its files takes long."""


class _Superseded(BaseException):
    """No `Exception`, so that it is not taken for a rule's fault."""


class Worker:
    """Only `run` and `may_go_on` belong to the main thread."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._edits_queued = 0
        self._edits_made = 0
        self._is_stopped = False
        self._last_look = 0.0

    def tell(self, job: Callable[[], None]) -> None:
        self._jobs.put(job)

    def tell_of_edit(self, job: Callable[[], None]) -> None:
        """What is being worked out for the older text is given up."""

        def make() -> None:
            self._edits_made += 1
            job()

        self._edits_queued += 1
        self.tell(make)

    def ask(self, question: Callable[[], T]) -> Future[T]:
        """There is no answer if the user has typed meanwhile, since its places would be wrong."""
        answer: Future[T] = Future()

        def work() -> None:
            if not answer.set_running_or_notify_cancel():
                return
            try:
                result = question()
                self.may_go_on()
            except _Superseded:
                answer.set_exception(JsonRpcContentModified("portfix: the text has changed meanwhile"))
            except Exception as error:
                answer.set_exception(error)
            else:
                answer.set_result(result)

        self.tell(work)
        return answer

    def stop(self) -> None:
        self._is_stopped = True
        self.tell_of_edit(lambda: None)

    def may_go_on(self) -> None:
        if self._edits_made < self._edits_queued:
            raise _Superseded

    def run(self, session: Session) -> None:
        while not self._is_stopped:
            try:
                self._next_job(session)()
            except _Superseded:
                continue
            except Exception:  # Into the editor's log. The other files are still to be served.
                traceback.print_exc()

    def _next_job(self, session: Session) -> Callable[[], object]:
        """The editor's messages come first. Each other job is for when none has come for a while."""
        job: Callable[[], object]
        if unchecked := session.unchecked:
            patience, job = 0.0, partial(session.report, unchecked[-1])
        elif session.has_fresh_edits:
            patience, job = _PAUSE_IN_TYPING, partial(self._tidy_up, session)
        else:
            patience = max(_SECONDS_BETWEEN_LOOKS, self._last_look / _SHARE_OF_LOOKING)
            job = partial(self._look_at_disk, session)
        try:
            return self._jobs.get(timeout=patience)
        except Empty:
            return job

    def _tidy_up(self, session: Session) -> None:
        session.take_in_edits()
        gc.collect()  # A check's analyses refer to each other, and hold trees that Python does not count.

    def _look_at_disk(self, session: Session) -> None:
        """Not every editor watches files, and none knows which ones were read."""
        began = time.process_time()
        session.look_at_disk()
        self._last_look = time.process_time() - began
