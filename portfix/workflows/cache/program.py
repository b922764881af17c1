"""A digest of the code that makes findings: portfix, its plug-ins, the installed packages, and Python."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

import portfix
from portfix.engine.registry import Registry


def identity_of(registry: Registry) -> object:
    """Raises `OSError`."""
    rules = [(rule.name, rule.__module__, rule.__qualname__) for rule in registry.rules]
    code = sorted({Path(portfix.__file__).parent, *registry.code})
    return _versions(), list(map(_digest_of, code)), rules, sorted(registry.promoted)


@cache
def _versions() -> list[str]:
    """An installer names a folder after each package and its version. Reading their metadata takes far longer."""
    folders = filter(os.path.isdir, sys.path)
    packages = [name for folder in folders for name in sorted(os.listdir(folder)) if name.endswith("-info")]
    return [sys.version, *packages]


@cache
def _digest_of(place: Path) -> str:
    """Once for each process, which goes on running the code that it has loaded."""
    digest = sha256()
    for name in _files_in(place):
        with open(name, "rb", buffering=0) as file:
            digest.update(os.fsencode(name) + sha256(file.read()).digest())
    return digest.hexdigest()


def _files_in(place: Path) -> Iterator[str]:
    if not place.is_dir():
        yield str(place)
    for folder, inner, names in os.walk(place):
        inner[:] = sorted(name for name in inner if name != "__pycache__" and not name.startswith("."))
        yield from (os.path.join(folder, name) for name in sorted(names) if not name.startswith("."))
