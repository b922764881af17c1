"""Reads one file, with a clear message when that fails."""

import os
import stat
from pathlib import Path

from portfix.errors import PortfixError
from portfix.limits import Limits
from portfix.source import Source


def read_source(path: Path, limits: Limits | None = None) -> Source:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise PortfixError("cannot read: it is no regular file", path)
        if limits:
            limits.check_size(status.st_size, path)
        with open(path, "rb", buffering=0) as stream:
            return Source.decode(path, stream.readall())
    except OSError as error:
        raise PortfixError.from_os("read", error, path) from None


def repository_top(folder: Path) -> Path | None:
    name = str(folder)
    while not os.path.lexists(os.path.join(name, ".git")):
        if name == (name := os.path.dirname(name)):
            return None
    return Path(name)
