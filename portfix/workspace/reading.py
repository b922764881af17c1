"""Reads one file, with a clear message when that fails."""

import os
import stat
from pathlib import Path

from portfix.config.limits import Limits
from portfix.core.errors import PortfixError
from portfix.core.source import Source


def read_source(path: Path, limits: Limits | None = None) -> Source:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise PortfixError("cannot read: it is no regular file", path)
        if limits:
            limits.check_size(status.st_size, path)
        return Source.decode(path, _contents(path, status.st_size))
    except OSError as error:
        raise PortfixError.from_os("read", error, path) from None


def _contents(path: Path, size: int) -> bytes:
    """With half the system calls of `open`."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        saved = os.read(descriptor, size + 1)
        return saved if len(saved) == size else saved + b"".join(iter(lambda: os.read(descriptor, 1 << 20), b""))
    finally:
        os.close(descriptor)


def is_there(path: str) -> bool:
    """`os.path.lexists`, without the cost of an exception for each of the many that are not."""
    if os.access in os.supports_follow_symlinks and "\0" not in path:
        return os.access(path, os.F_OK, follow_symlinks=False)
    return os.path.lexists(path)


def repository_top(folder: Path) -> Path | None:
    name = str(folder)
    while not is_there(f"{name.rstrip(os.sep)}{os.sep}.git"):
        if name == (name := os.path.dirname(name)):
            return None
    return Path(name)
