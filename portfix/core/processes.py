"""Runs a command of the user's."""

import signal
import subprocess
from collections.abc import Mapping, Sequence

from portfix.core.errors import PortfixError


def run_attached(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """It shares our terminal, and gets the signals that would end us. The status is as a shell gives it."""
    try:
        process = subprocess.Popen(command, env=environment, close_fds=False)
    except OSError as error:
        raise PortfixError(f"cannot run `{command[0]}`: {error.strerror}") from None
    passed_on = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = {number: signal.signal(number, lambda number, _: process.send_signal(number)) for number in passed_on}
    try:
        status = process.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    return status if status >= 0 else 128 - status
