"""Paths as strings, where `pathlib` is too slow, and as others are to read them."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from portfix.core.errors import PortfixError

if sys.platform == "win32":
    # There, `sorted` and `min` would put `build.sh` before `Makefile`. Rules, plug-ins and the engine all sort paths,
    # and the order decides which fix comes first, where a helper goes, and how a patch reads.
    Path.__lt__ = lambda one, other: one.parts < other.parts
    Path.__gt__ = lambda one, other: one.parts > other.parts


def folder_of(path: Path) -> str:
    folder = str(path).rpartition(os.sep)[0]
    return folder if os.sep in folder else os.path.dirname(path)  # The top of a drive keeps its separator.


def common_folder(paths: Sequence[Path]) -> Path:
    try:
        return Path(os.path.commonpath(paths))
    except ValueError:
        raise PortfixError("the files lie on different drives, so one patch cannot hold them") from None


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative_name(path: Path, base: Path) -> str:
    """With forward slashes, and `..` where needed."""
    try:
        return Path(os.path.relpath(path, base)).as_posix()
    except ValueError:
        raise PortfixError(f"it lies on another drive than {base}, so no relative path leads to it", path) from None


def name_below(path: Path, top: Path) -> str:
    """With forward slashes. It stays absolute if it lies elsewhere."""
    return (path.relative_to(top) if path.is_relative_to(top) else path).as_posix()


def by_parts(path: Path) -> tuple[str, ...]:
    """A key that sorts paths in their usual order, far sooner than comparing them does."""
    return path.parts
