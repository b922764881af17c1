"""Reads `compile_commands.json`. Only its options are used; the compilers that it names are never run."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from portfix.core.errors import PortfixError
from portfix.platforms.target import Vendor
from portfix.workspace.reading import read_source

NAME = "compile_commands.json"
_LAUNCHERS = ("ccache", "sccache", "distcc")
_FOR_NVIDIA = re.compile(r"-D ?__HIP_PLATFORM_(NVIDIA|NVCC)__|-x ?cuda\b|--(offload|cuda-gpu)-arch=sm_")
_FOR_AMD = re.compile(r"(^| )(-x ?hip\b|--offload-arch=|--amdgpu-target=)")


class Entry(NamedTuple):
    source: Path
    directory: Path
    arguments: tuple[str, ...]
    """Without the compiler and the source file."""
    vendor: Vendor | None
    """None for a host compiler."""

    def values(self, *options: str) -> Iterator[tuple[str, str]]:
        """Each of some options such as `-I`, with its value."""
        for word, following in pairwise((*self.arguments, "")):
            if option := next(filter(word.startswith, options), None):
                yield option, word.removeprefix(option).removeprefix("=") or following

    @property
    def defines(self) -> frozenset[str]:
        """Each as NAME=VALUE. The last `-D` or `-U` of a name counts."""
        macros = {}
        for option, text in self.values("-D", "-U"):
            name, equals, value = text.partition("=")
            macros[name] = f"{name}={value if equals else 1}" if option == "-D" else ""
        return frozenset(filter(None, macros.values()))


def find(folders: list[Path]) -> list[Path]:
    """The newest first."""
    patterns = (NAME, f"*build*/{NAME}", f"*build*/*/{NAME}", f"out/build/*/{NAME}")
    found = {path.resolve() for folder in folders for pattern in patterns for path in folder.glob(pattern)}
    return sorted(filter(Path.is_file, found), key=lambda path: (-path.stat().st_mtime, path))


def load(path: Path) -> list[Entry]:
    path = path / NAME if path.is_dir() else path
    try:
        return [entry_of(item, path.parent) for item in json.loads(path.read_bytes().decode("utf-8-sig", "replace"))]
    except OSError as error:
        raise PortfixError.from_os("read", error, path) from None
    except (json.JSONDecodeError, RecursionError) as error:
        raise PortfixError(f"invalid JSON: {error}", path) from None
    except (TypeError, KeyError, ValueError, IndexError, AttributeError):
        raise PortfixError("each entry needs `directory`, `file`, and `command` or `arguments`", path) from None


def entry_of(item: Any, base: Path) -> Entry:
    directory = Path(os.path.realpath(base / item["directory"]))
    source = Path(os.path.realpath(directory / item["file"]))
    words = item.get("arguments") or _words(item["command"])
    compiler, *rest = words[1:] if os.path.basename(words[0]) in _LAUNCHERS else words
    expanded = list(_expanded(rest, directory))
    options = (word for word in expanded if word.startswith("-") or os.path.realpath(directory / word) != str(source))
    return Entry(source, directory, tuple(options), _vendor(os.path.basename(compiler), expanded, source))


def _words(command: str) -> list[str]:
    """On Windows, a backslash parts folders, unless it stands before a quote."""
    return shlex.split(re.sub(r'\\(?!")', "/", command) if os.name == "nt" else command)


def _expanded(words: list[str], directory: Path) -> Iterator[str]:
    """CMake gives nvcc its include folders in a file."""
    rest = iter(words)
    for word in rest:
        if word in ("--options-file", "-optf") or word.startswith(("@", "--options-file=")):
            name = re.sub(r"^(@|[\w-]+=?)", "", word, count=1) or next(rest)
            yield from _words(read_source(directory / name).text.decode())
        else:
            yield word


def _vendor(compiler: str, options: list[str], source: Path) -> Vendor | None:
    """hipcc may stand for nvcc, and clang may compile CUDA."""
    line = " ".join(options)
    if "nvcc" in compiler or _FOR_NVIDIA.search(line):
        return Vendor.NVIDIA
    return Vendor.AMD if "hipcc" in compiler or source.suffix == ".hip" or _FOR_AMD.search(line) else None
