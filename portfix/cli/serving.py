"""`portfix server`."""

import io
import os
import signal
import sys
from pathlib import Path
from typing import BinaryIO

from portfix.cli.options import Common, Config, Isolated, Plugins, load_registry
from portfix.core.errors import PortfixError


def server(config: Config = None, isolated: Isolated = False, plugin: Plugins = None) -> None:
    """Serve an editor, by the Language Server Protocol on stdin and stdout."""
    for name in plugin or ():
        if not Path(name).is_absolute():
            raise PortfixError(f"--plugin {name}: give its absolute path, or any project that you open could supply it")
    requests, answers = _take_standard_streams()
    from portfix.server.protocol import Server  # No other command is to wait for pygls.

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python would wait for the thread that reads stdin.
    registry, common = load_registry(plugin), Common(config=config, isolated=isolated)
    was_shut_down = Server(registry, lambda: common.settings_finder(registry)).serve(requests, answers)
    sys.exit(0 if was_shut_down else 1)


class _Answers(io.BufferedWriter):
    def close(self) -> None:
        """A check may end after pygls has closed this. pygls would then report its failure to report, without end."""


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """So that no plug-in or child process reads or writes among the messages."""
    requests, answers = os.fdopen(os.dup(0), "rb"), _Answers(io.FileIO(os.dup(1), "wb"))
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return requests, answers
