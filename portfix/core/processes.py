"""Runs a command of the user's."""

import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from portfix.core.errors import PortfixError


class Ended(NamedTuple):
    status: int
    """As a shell gives it."""
    interruption: int
    """The signal that was meant to end us, or 0. The command may have ignored it."""


Meanwhile = Callable[[Callable[[], bool]], None]
"""Work beside a command. It is given a test of whether that still runs."""


def run_attached(command: Sequence[str], environment: Mapping[str, str], meanwhile: Meanwhile | None = None) -> Ended:
    """It shares our terminal, and gets the signals that would end us. Those do end `meanwhile`."""
    try:
        process = subprocess.Popen(command, env=environment, close_fds=False)
    except OSError as error:
        raise PortfixError(f"cannot run `{command[0]}`: {error.strerror}") from None
    interruption, is_busy = 0, False

    def pass_on(number: int, _: object) -> None:
        nonlocal interruption, is_busy
        interruption = number
        process.send_signal(number)
        if is_busy:
            is_busy = False
            raise KeyboardInterrupt

    before = {number: signal.signal(number, pass_on) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    try:
        with suppress(KeyboardInterrupt):
            if meanwhile:
                is_busy = True
                meanwhile(lambda: not interruption and process.poll() is None)
                is_busy = False
        status = process.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if status == -signal.SIGINT:
        interruption = signal.SIGINT
    return Ended(status if status >= 0 else 128 - status, interruption)
