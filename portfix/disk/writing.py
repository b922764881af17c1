"""Writes a change set so that each file is wholly old or wholly new, whenever the process dies."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from portfix.engine.changes import ChangeSet, FileChange
from portfix.errors import PortfixError


def write(changes: ChangeSet) -> tuple[set[Path], list[PortfixError]]:
    """Gives the files that were written. All are prepared beside their targets before the first is swapped in."""
    staged: dict[Path, Path] = {}
    errors: dict[Path, PortfixError] = {}
    written: set[Path] = set()
    try:
        for path, change in changes.files.items():
            staged[path] = path.with_name(f".{path.name[:100]}.{os.getpid()}.portfix-tmp")
            with _reporting(path, errors):
                _stage(path, change, staged[path])
        for path in changes.without(errors):
            with _reporting(path, errors):
                _refuse_if_changed(path, changes.files[path])
        allowed = changes.without(errors)
        # Our own files go first, so that no file ever includes one that is not there.
        for path in sorted(allowed, key=lambda item: (not changes.files[item].after.is_generated, item)):
            if path in allowed:
                with _reporting(path, errors):
                    os.replace(staged[path], path)
                    written.add(path)
                allowed = allowed if path in written else changes.without(errors)
    finally:
        for temporary in staged.values():
            with contextlib.suppress(OSError):
                temporary.unlink()
    for path in set(changes.files) - written - set(errors) - set(changes.helpers):
        errors[path] = PortfixError("not written, since its fix needs a file that could not be written", path)
    return written, list(errors.values())


def write_whole(path: Path, content: bytes) -> None:
    """For output whose place the user has named."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise PortfixError.from_os("write", error, path) from None


@contextlib.contextmanager
def _reporting(path: Path, errors: dict[Path, PortfixError]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        errors[path] = PortfixError.from_os("write", error, path)
    except PortfixError as error:
        errors[path] = error


def _stage(path: Path, change: FileChange, temporary: Path) -> None:
    if change.before is None:
        path.parent.mkdir(parents=True, exist_ok=True)
    elif path.exists() and not os.access(path, os.W_OK):
        raise PortfixError("cannot write: the file is read-only", path)
    with open(temporary, "xb") as stream:
        stream.write(change.after.saved)
        stream.flush()
        os.fsync(stream.fileno())
    if change.before is not None:
        status = os.stat(path)
        if hasattr(os, "chown"):
            with contextlib.suppress(PermissionError):
                os.chown(temporary, status.st_uid, status.st_gid)
        shutil.copymode(path, temporary)


def _refuse_if_changed(path: Path, change: FileChange) -> None:
    if os.path.lexists(path) if change.before is None else path.read_bytes() != change.before.saved:
        raise PortfixError("not written: it changed while portfix was running; run again", path)
