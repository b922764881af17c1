"""Folders in the user's cache, each named after the facts that it was made from."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

_CONTENTS = ".contents.json"
# make, PATH, `-Wl,` and the dynamic linker each split a path at some other character.
_PLAIN_PATH = re.compile(r"[\w/.+@~-]+")


class CacheError(OSError):
    """Its message is one line that the user can act on."""

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(f"cannot keep portfix's cache in {folder}: {cause}. Name another folder in XDG_CACHE_HOME")


def cache_folder() -> Path:
    """The user's own, or a temporary one if builds could not use that."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "portfix").absolute()
    if os.name != "posix" or (_PLAIN_PATH.fullmatch(str(usual)) and _can_write(usual)):
        return usual
    for parent in (tempfile.gettempdir(), "/tmp"):
        spare = Path(parent, f"portfix-{os.getuid()}")
        if _PLAIN_PATH.fullmatch(str(spare)) and _is_private(spare):
            return spare
    raise CacheError(usual, "it has to be writable, with no space or colon in its path")


def _can_write(folder: Path) -> bool:
    nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)


def _is_private(folder: Path) -> bool:
    """Programs in it are run, so no other user may have put them there."""
    with suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        return not folder.is_symlink() and status.st_uid == os.getuid() and not status.st_mode & 0o022
    return False


def place_for(kind: str, facts: object) -> Path:
    return cache_folder() / kind / sha256(repr(facts).encode()).hexdigest()[:16]


def cached(kind: str, facts: object, fill: Callable[[Path, Path], object]) -> Path:
    """A folder for these facts, which is mended if it is damaged.

    `fill` gets a draft and its final place, so that no one sees it half written.
    """
    final = place_for(kind, facts)
    if is_whole(final):
        return final
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=final.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            fill(draft, final)
            contents = {name: _fingerprint(draft / name) for name in _entries(draft)}
            (draft / _CONTENTS).write_text(json.dumps(contents))
            _put_in_place(draft, final)
    except OSError as error:
        raise CacheError(final.parents[1], str(error.strerror or error).lower()) from None
    return final


def _entries(folder: Path) -> Iterator[str]:
    """A folder comes before what it holds. Links are not followed."""
    for place, folders, files in os.walk(folder):
        for name in (*folders, *files):
            yield os.path.relpath(os.path.join(place, name), folder)


def _fingerprint(path: Path) -> str:
    if path.is_symlink():
        return f"link to {os.readlink(path)}"
    if path.is_dir():
        return "folder"
    try:
        digest = sha256(path.read_bytes()).hexdigest()[:16]
    except OSError:
        return "missing"
    return f"program {digest}" if os.access(path, os.X_OK) else digest


def is_whole(folder: Path) -> bool:
    try:
        contents = dict(json.loads((folder / _CONTENTS).read_text()))
    except (OSError, ValueError, TypeError):
        return False
    return all(_fingerprint(folder / name) == fingerprint for name, fingerprint in contents.items())


def _put_in_place(draft: Path, final: Path) -> None:
    with suppress(OSError):
        draft.rename(final)
        return
    # It is damaged, or a parallel job was faster. Builds may be using it, so each entry is replaced in one step.
    _make_folder(final)
    for name in list(_entries(draft)):
        wanted, present = _fingerprint(draft / name), _fingerprint(final / name)
        if wanted == present:
            continue
        if wanted == "folder":
            _make_folder(final / name)
            continue
        if present == "folder":
            shutil.rmtree(final / name)
        os.replace(draft / name, final / name)


def _make_folder(path: Path) -> None:
    if path.is_symlink() or path.is_file():
        path.unlink()
    path.mkdir(exist_ok=True)


def cached_files(kind: str, files: Mapping[str, str]) -> Path:
    """A folder that holds these texts, by their names."""

    def fill(draft: Path, _: Path) -> None:
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8")

    return cached(kind, sorted(files.items()), fill)
