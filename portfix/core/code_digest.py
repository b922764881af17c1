"""Tells whether the code that made something in a cache has changed since."""

import os
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path


@cache
def digest_of(place: Path) -> str:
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
