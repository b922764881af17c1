"""Writes a change set so that each file is wholly old or wholly new, whenever the process dies."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.source import COMPAT_FOLDER, Source
from portfix.engine.changes import ChangeSet, FileChange

_TEMPORARY = re.compile(r"\.\d+\.(\d{1,9})\.portfix-tmp")
_INCLUDED_NAME = re.compile(rb'(?m)^#\s*include "(?:[^"\n]*/)?([^"\n]+)"')


def write(changes: ChangeSet) -> tuple[set[Path], list[PortfixError]]:
    """Gives the files that were written. All are prepared beside their targets before the first is swapped in."""
    staged: dict[Path, Path] = {}
    errors: dict[Path, PortfixError] = {}
    written: set[Path] = set()
    try:
        for folder in {path.parent for path in changes.files}:
            _remove_leftovers(folder)
        for path, change in changes.files.items():
            staged[path] = _temporary(path, len(staged))
            with _reporting(path, errors):
                _stage(path, change, staged[path])
        for path in changes.without(errors):
            with _reporting(path, errors):
                _refuse_if_changed(path, changes.files[path])
        allowed = changes.without(errors)
        for path in _included_first([changes.files[path].after for path in sorted(allowed)]):
            if path in allowed:
                with _reporting(path, errors):
                    os.replace(staged[path], path)
                    written.add(path)
                if path not in written:
                    allowed = changes.without(errors)
    finally:
        for temporary in staged.values():
            with contextlib.suppress(OSError):
                temporary.unlink()
    for path in set(changes.files) - written - set(errors) - set(changes.helpers):
        errors[path] = PortfixError("not written, since its fix needs a file that could not be written", path)
    if not errors:
        for path in changes.removed:
            with _reporting(path, errors):
                path.unlink()
                _remove_emptied_folders(path)
    return written, list(errors.values())


def _remove_emptied_folders(removed: Path) -> None:
    """Those of a copy of the toolkit, in which Python may have left its bytecode."""
    with contextlib.suppress(OSError):
        for folder in removed.parents:
            if COMPAT_FOLDER not in folder.parts:
                return
            if os.listdir(folder) == ["__pycache__"]:
                shutil.rmtree(folder / "__pycache__")
            folder.rmdir()


def write_whole(path: Path, content: bytes) -> None:
    """For output whose place the user has named."""
    target = Path(os.path.realpath(path))
    temporary = _temporary(target, 0)
    try:
        if path.exists() and not path.is_file():  # A device or a pipe.
            path.write_bytes(content)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary.write_bytes(content)
        os.replace(temporary, target)
    except OSError as error:
        raise PortfixError.from_os("write", error, path) from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def _temporary(path: Path, number: int) -> Path:
    return path.parent / f".{number}.{os.getpid()}.portfix-tmp"


def _remove_leftovers(folder: Path) -> None:
    """Those of a run that was killed."""
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            if (found := _TEMPORARY.fullmatch(name)) and not _is_running(int(found[1])):
                (folder / name).unlink()


def _is_running(process: int) -> bool:
    try:
        return process != os.getpid() and (os.name != "posix" or os.getpgid(process) >= 0)
    except ProcessLookupError:
        return False


def _included_first(sources: list[Source]) -> Iterator[Path]:
    """So that no file ever includes one that is not there yet. Only our own files can be new."""
    waiting = {source.path: source for source in sources if source.is_generated}
    needs = {path: set(map(bytes.decode, _INCLUDED_NAME.findall(source.text))) for path, source in waiting.items()}
    while waiting:
        names = Counter(path.name for path in waiting)
        ready = [path for path in waiting if not any(names[name] > (name == path.name) for name in needs[path])]
        for path in ready or list(waiting):
            yield waiting.pop(path).path
    yield from (source.path for source in sources if not source.is_generated)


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
        if Path(os.path.realpath(path)) != path:
            raise PortfixError("cannot write: it is reached through a symbolic link", path)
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
