"""The record of what the stand-in has compiled and linked.

It lies in the user's cache, in folders that mirror those of the outputs. Each output has a file of its own, which is
replaced whole, so parallel jobs need no lock, and what an earlier build made stays known.
"""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from .cache import cache_folder


class Unit(NamedTuple):
    """One source as it was compiled, much like an entry of compile_commands.json."""

    source: str
    """Absolute, with the links that the build went through."""
    directory: str
    options: list[str]
    """The build's own, as a compiler spells them."""
    toolkit: str
    """The folder of the headers that took CUDA's place."""
    capability: int
    """0 for a source of the host's."""
    gpus: list[str]
    files: dict[str, str]
    """The real path of each file that it read, with its digest. Those of the system and the toolkit are left out."""
    undefined: list[str]
    """The macros that those files test, and that nothing defined."""
    uses_cuda: bool
    has_fixes: bool = False
    """Whether the compiler has read fixed copies of those files that needed a safe fix."""

    def values(self, option: str) -> list[str]:
        """Of an option such as `-I`, which may be joined to its value."""
        pairs = zip(self.options, [*self.options[1:], ""])
        return [word[len(option) :] or following for word, following in pairs if word.startswith(option)]

    def folders(self, *options: str) -> list[Path]:
        return [Path(self.directory, name).resolve() for option in options for name in self.values(option)]

    @property
    def own_folders(self) -> list[Path]:
        """Those that are searched for headers. A build may name the toolkit's too, which is left out."""
        searched = self.folders("-iquote", "-I", "-isystem")
        return [folder for folder in searched if not (folder / "portfix_settings.h").exists()]

    @property
    def defines(self) -> list[str]:
        """Each as NAME=VALUE. The last `-D` or `-U` of a name counts."""
        macros: dict[str, str] = {}
        for word, following in zip(self.options, [*self.options[1:], ""]):
            name, equals, value = (word[2:] or following).partition("=")
            if word.startswith("-D"):
                macros[name] = value if equals else "1"
            elif word.startswith("-U"):
                macros.pop(name, None)
        return [f"{name}={value}" for name, value in macros.items()]


class Product(NamedTuple):
    """An object, a library or a program."""

    path: str
    stamp: list[int]
    """Its size and time when it was made. Empty if making it failed."""
    units: list[Unit]
    """Those of its recorded inputs too."""
    other_inputs: list[str]
    """The objects and libraries in a link that the record does not know as they are."""

    @property
    def is_as_made(self) -> bool:
        return bool(self.stamp) and self.stamp == stamp_of(self.path)


def stamp_of(path: str) -> list[int]:
    try:
        status = os.stat(path)
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns]


def digest_of(path: str | Path) -> str:
    """Empty for a file that cannot be read."""
    try:
        return sha256(Path(path).read_bytes()).hexdigest()[:16]
    except OSError:
        return ""


def save(product: Product) -> None:
    write(product, _entry_for(product.path))


def forget(product: Product) -> None:
    with suppress(OSError):
        _entry_for(product.path).unlink()


def find(output: str | Path) -> Product | None:
    return read(_entry_for(os.path.realpath(output)))


def under(folder: Path) -> Iterator[Product]:
    """All that lies in a folder or below it. What has been deleted since is forgotten."""
    for place, _, names in os.walk(_mirror_of(os.path.realpath(folder))):
        for entry in sorted(Path(place, name) for name in names if name.endswith(".json")):
            product = read(entry)
            if product and os.path.isfile(product.path):
                yield product
            else:
                with suppress(OSError):
                    entry.unlink()


def prune() -> None:
    """Forgets the folders that are gone."""
    top = _mirror_of(os.sep)
    for place, folders, _ in os.walk(top):
        for name in list(folders):
            if not Path(os.sep, os.path.relpath(place, top), name).is_dir():
                folders.remove(name)
                shutil.rmtree(Path(place, name), ignore_errors=True)


def write(product: Product, entry: Path) -> None:
    fields = {**product._asdict(), "units": [unit._asdict() for unit in product.units]}
    entry.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=entry.parent, suffix=".draft", delete=False) as draft:
        json.dump(fields, draft)
    os.replace(draft.name, entry)


def read(entry: Path) -> Product | None:
    """None also for one that is damaged, or that another release wrote."""
    try:
        fields = json.loads(entry.read_text())
        return Product(**{**fields, "units": [Unit(**unit) for unit in fields["units"]]})
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _mirror_of(folder: str) -> Path:
    """Without its drive too, or this would be the folder itself, whose JSON files would be deleted as damaged."""
    return cache_folder() / "records" / os.path.splitdrive(folder)[1].lstrip(os.sep)


def _entry_for(output: str) -> Path:
    folder, name = os.path.split(output)
    return _mirror_of(folder) / f"{sha256(os.fsencode(name)).hexdigest()[:16]}.json"
