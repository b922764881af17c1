"""Reads one file, with a clear message when that fails."""

import os
import stat
from pathlib import Path

from portfix.errors import PortfixError
from portfix.source import Source


def read_source(path: Path) -> Source:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise PortfixError("cannot read: it is no regular file", path)
        return Source.decode(path, path.read_bytes())
    except OSError as error:
        raise PortfixError.from_os("read", error, path) from None


def repository_top(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if os.path.lexists(parent / ".git")), None)
