"""Reads `compile_commands.json`. Only its options are used; the compilers that it names are never run."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from portfix.core.errors import PortfixError
from portfix.platforms.target import Vendor
from portfix.workspace.reading import read_source

NAME = "compile_commands.json"
_LAUNCHERS = ("ccache", "sccache", "distcc")


class Entry(NamedTuple):
    directory: Path
    arguments: tuple[str, ...]
    """Without the compiler and the source file."""
    vendor: Vendor | None
    """None for a host compiler."""


def find(folders: list[Path]) -> Path | None:
    for folder in folders:
        for pattern in (NAME, f"*build*/{NAME}"):
            if found := sorted(folder.glob(pattern)):
                return found[0]
    return None


def load(path: Path) -> dict[Path, Entry]:
    path = path / NAME if path.is_dir() else path
    entries: dict[Path, Entry] = {}
    try:
        for item in json.loads(read_source(path).text):
            directory = Path(os.path.realpath(path.parent / item["directory"]))
            source = Path(os.path.realpath(directory / item["file"]))
            words = item.get("arguments") or shlex.split(item["command"])
            compiler, *rest = words[1:] if os.path.basename(words[0]) in _LAUNCHERS else words
            options = (word for word in _expanded(rest, directory) if os.path.realpath(directory / word) != str(source))
            entries.setdefault(source, Entry(directory, tuple(options), _vendor(compiler, rest)))
    except (json.JSONDecodeError, RecursionError) as error:
        raise PortfixError(f"invalid JSON: {error}", path) from None
    except (TypeError, KeyError, ValueError, IndexError, AttributeError):
        raise PortfixError("each entry needs `directory`, `file`, and `command` or `arguments`", path) from None
    return entries


def _expanded(words: list[str], directory: Path) -> Iterator[str]:
    """CMake gives nvcc its include folders in a file."""
    rest = iter(words)
    for word in rest:
        if word in ("--options-file", "-optf") or word.startswith(("@", "--options-file=")):
            name = re.sub(r"^(@|[\w-]+=?)", "", word, count=1) or next(rest)
            yield from shlex.split(read_source(directory / name).text.decode())
        else:
            yield word


def _vendor(compiler: str, options: list[str]) -> Vendor | None:
    if "nvcc" in os.path.basename(compiler):
        return Vendor.NVIDIA
    is_hip = "hipcc" in compiler or "hip" in options or any(word.startswith("--offload-arch") for word in options)
    return Vendor.AMD if is_hip else None
