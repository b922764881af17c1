"""Small entries and texts in the user's cache. One that is lost or damaged is only worked out again."""

from __future__ import annotations

import json
import os
import tempfile
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from .cache import cache_folder

_SECONDS_IN_A_DAY = 24 * 60 * 60
_DAYS_KEPT = 30
"""Since its last use."""
_LAST_PRUNED = "pruned"


def keep(facts: object, entry: dict[str, Any]) -> None:
    _write(_digest(repr(facts).encode()), json.dumps(entry).encode())
    with suppress(OSError):
        _prune()


def find(facts: object) -> dict[str, Any]:
    """Raises `LookupError` if there is none."""
    return dict(json.loads(_read(_digest(repr(facts).encode()))))


def keep_text(text: str) -> str:
    """Gives its name. Units that need the same text share it."""
    content = text.encode("latin-1")
    name = _digest(content)
    _write(name, content)
    return name


def text_named(name: str) -> str:
    """Raises `LookupError` if there is none."""
    return _read(name).decode("latin-1")


def _folder() -> Path:
    return cache_folder() / "fixes"


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


def _write(name: str, content: bytes) -> None:
    """In one step, since parallel jobs may be reading it."""
    with suppress(OSError):
        _folder().mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=_folder(), delete=False) as draft:
            draft.write(_digest(content).encode() + b"\n" + content)
        os.replace(draft.name, _folder() / name)


def _read(name: str) -> bytes:
    path = _folder() / name
    try:
        digest, _, content = path.read_bytes().partition(b"\n")
        os.utime(path)
    except OSError:
        raise LookupError(name) from None
    if digest != _digest(content).encode():
        raise LookupError(name)
    return content


def _prune() -> None:
    """Once a day."""
    mark, now = _folder() / _LAST_PRUNED, time.time()
    if mark.exists() and now - mark.stat().st_mtime < _SECONDS_IN_A_DAY:
        return
    mark.touch()
    for path in _folder().iterdir():
        if now - path.stat().st_mtime > _DAYS_KEPT * _SECONDS_IN_A_DAY:
            path.unlink()
