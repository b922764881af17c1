"""Runs each command in a fork of a process that has loaded portfix, which saves the second that it takes to start.

A command has its own folder, environment, memory and standard streams, and its children inherit them as usual.
"""

import atexit
import contextlib
import gc
import os
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path

from portfix.cli import main
from portfix.toolkit.recipe import Recipe, headers_of

TESTS = Path(__file__).parents[1]
STREAMS = 3


class ForkServer:
    """The tests' side. The server starts with the first command, and ends with this process."""

    def __init__(self):
        self._environment = dict(os.environ)
        self._one_at_a_time = threading.Lock()
        self._process = None
        atexit.register(self._stop)

    def suits(self, environment):
        """Python reads some variables only when it starts."""
        return _read_at_start(environment) == _read_at_start(self._environment)

    def run(self, arguments, cwd, environment, feed, prelude=""):
        with self._one_at_a_time, ThreadPoolExecutor(STREAMS) as threads:
            if self._process is None:
                self._start()
            stdin, stdout, stderr = self._send_streams()
            threads.submit(_write_all, stdin, feed)
            out, err = threads.submit(_read_all, stdout), threads.submit(_read_all, stderr)
            try:
                self._messages.send((arguments, os.path.abspath(cwd), dict(environment), prelude))
                status = self._messages.recv()
            except BaseException:  # The next command must not get this one's status.
                self._stop()
                raise
            return subprocess.CompletedProcess(arguments, status, out.result(), err.result())

    def _start(self):
        self._socket, theirs = socket.socketpair()
        self._messages = Connection(os.dup(self._socket.fileno()))
        with theirs:
            command = [sys.executable, "-P", __file__, str(theirs.fileno())]
            self._process = subprocess.Popen(command, env=self._environment, pass_fds=[theirs.fileno()])

    def _stop(self):
        if self._process is not None:
            self._socket.close()
            self._messages.close()
            self._process.wait()
            self._process = None

    def _send_streams(self):
        """Returns our ends of the pipes."""
        their_in, our_in = os.pipe()
        our_out, their_out = os.pipe()
        our_err, their_err = os.pipe()
        theirs = [their_in, their_out, their_err]
        socket.send_fds(self._socket, [b"."], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        return our_in, our_out, our_err


def _read_at_start(environment):
    prefixes = ("PYTHON", "LC_", "LANG", "LD_")
    return {name: value for name, value in environment.items() if name.startswith(prefixes)}


def _write_all(descriptor, data):
    with contextlib.suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
        pipe.write(data)


def _read_all(descriptor):
    with open(descriptor, "rb") as pipe:
        return pipe.read()


def _warm_up():
    """A run imports the rules, reads their tables and compiles their queries. `migrate` needs the toolkit's headers."""
    sys.argv = ["portfix", "check", "--isolated", "--select=ALL", "--jobs=1", str(TESTS / "hazards")]
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere), contextlib.suppress(SystemExit):
        main()
    headers_of(Recipe())
    tempfile.tempdir = None  # Each command looks at its own TMPDIR.
    gc.freeze()  # Or each fork would copy all memory, only to look for garbage in it.


def _serve(channel):
    """Returns only in a fork, with the command that it is to run."""
    with channel, Connection(os.dup(channel.fileno())) as messages:
        while streams := socket.recv_fds(channel, 1, STREAMS)[1]:
            command = messages.recv()
            child = os.fork()
            if child == 0:
                return streams, *command
            for descriptor in streams:
                os.close(descriptor)
            messages.send(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(0)


def _become(streams, arguments, cwd, environment, prelude):
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    # The old objects remember what kind of file they had.
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update({name: os.fspath(value) for name, value in environment.items()})
    sys.argv = ["portfix", *arguments]
    exec(prelude, {})


if __name__ == "__main__":
    channel = socket.socket(fileno=int(sys.argv[1]))
    _warm_up()
    _become(*_serve(channel))
    main()
