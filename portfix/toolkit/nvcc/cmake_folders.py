"""Moves a build folder of CMake's to another toolkit, as after a change of the GPUs, and keeps its cache.

CMake deletes the cache of a folder whose compiler has changed. So the new toolkit is written wherever the old one was
stored. The commands of the build then differ, and everything is compiled again.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from . import finding, setup

_CACHE = "CMakeCache.txt"
_TOOLKIT = re.compile(rb"""/[^\s"';:=,]*/toolkits/[0-9a-f]{16}\b""")
_OF_THE_HOOK = b"\nPORTFIX_TOOLKIT_IN_USE:"
_PART_OF_A_COMMAND = re.compile(r"""(?:-B)?([^\s;&|()<>="']+)""")


def prepare(command: Sequence[str], toolkit: Path, environment: Mapping[str, str]) -> None:
    """For the folders that a command is about to use. Each keeps the settings that the environment does not give."""
    for folder in _folders_of(command):
        cache = (folder / _CACHE).read_bytes()
        in_use = _TOOLKIT.search(cache)
        if in_use is None or in_use[0] == bytes(toolkit):
            continue
        old = Path(os.fsdecode(in_use[0]))
        given = {**finding.settings_in(environment), **_settings_of(toolkit)}
        new = setup.set_up(toolkit / "source", {**environment, **_settings_of(old), **given})
        if new == old:
            continue
        if _OF_THE_HOOK in cache:
            (folder / _CACHE).touch()  # CMake then runs the hook, which also knows CMake's variables.
        else:
            follow(folder, new)


def _folders_of(command: Sequence[str]) -> Iterator[Path]:
    """The one that it runs in, and those that it names, also in a line for a shell."""
    here = Path.cwd()
    yield from [folder for folder in (here, *here.parents) if os.path.isfile(folder / _CACHE)][:1]
    names = [*command, *_PART_OF_A_COMMAND.findall(" ".join(command))]
    yield from (Path(name) for name in dict.fromkeys(names) if os.path.isfile(os.path.join(name, _CACHE)))


def _settings_of(toolkit: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return dict(json.loads((toolkit / "settings.json").read_text()))
    return {}


def follow(top: Path, toolkit: Path) -> None:
    """With the folders of the external projects in it."""
    for cache in top.rglob(_CACHE):
        if not _TOOLKIT.search(cache.read_bytes()):
            continue
        _replace_toolkit(cache, toolkit)
        for compiler in cache.parent.glob("CMakeFiles/*/CMake*Compiler.cmake"):
            if compiler.name == "CMakeCUDACompiler.cmake":
                compiler.unlink()  # Its version may be another, so CMake has to look at it again.
            else:
                _replace_toolkit(compiler, toolkit)


def _replace_toolkit(path: Path, toolkit: Path) -> None:
    lines = []
    for line in path.read_bytes().splitlines(keepends=True):
        # By these, FindCUDA notices the change and looks again.
        is_last_seen = b"_DIR_INTERNAL:" in line
        lines.append(line if is_last_seen else _TOOLKIT.sub(bytes(toolkit), line))
    draft = path.with_suffix(".portfix")
    draft.write_bytes(b"".join(lines))
    draft.replace(path)
