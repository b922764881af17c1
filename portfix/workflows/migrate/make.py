"""Adds `make USE_HIP=1` to a Makefile that builds CUDA code. It only includes hip.mk, which does the rest."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from portfix.core.model import Edit
from portfix.core.paths import relative_name
from portfix.languages.buildfiles.make import MakeFile, MakeInclude
from portfix.toolkit.scripts import FOR_MAKE
from portfix.workflows.migrate.build import Build

_COMMAND = "make USE_HIP=1"
_USES_CUDA = re.compile(r"(?i:nvcc)|\.cu\b|-l(cuda|cublas|cufft|curand|cusparse|cusolver|nvrtc)")
_HOOK = re.compile(rb"(portfix_compat|portfix toolkit\)/source)/hip\.mk")
_BY_CMAKE = b"CMAKE generated file"
_GENERATED = re.compile(rb"(?i)\A.{0,400}(generated (by|automatically|file)|do not edit)", re.DOTALL)


def builds(files: Sequence[MakeFile], folder: Path | None) -> Iterator[Build]:
    """A fragment that others include is read for them, and not changed. Without a folder, portfix has the toolkit."""
    by_path = {file.path: file for file in files}
    parts = {file: _with_includes(file, by_path) for file in files}
    fragments = {part for file, listed in parts.items() for part in listed[1:] if part is not file}
    for file in (item for item in files if item not in fragments and _is_entry(item)):
        if any(_HOOK.search(part.source.text) for part in parts[file]):
            yield Build(file.path, _COMMAND)
        elif any(_USES_CUDA.search(part.text(line)) for part in parts[file] for line in part.lines):
            yield _build(parts[file], folder)


def _is_entry(file: MakeFile) -> bool:
    is_named = file.path.name.lower().startswith(("makefile", "gnumakefile")) and file.path.suffix not in (".in", ".am")
    return is_named and _BY_CMAKE not in file.source.text[:200]


def _with_includes(file: MakeFile, by_path: dict[Path, MakeFile]) -> list[MakeFile]:
    found = [file]
    for member in found:
        for word in (word for line in member.of_kind(MakeInclude) for word in line.paths):
            # What a variable holds is not known, so the rest of the path has to tell.
            tail = re.split(r"[)}]", word.text)[-1].lstrip("/")
            places = [file.path.parent] if tail == word.text else file.path.parents
            named = (by_path.get(Path(os.path.normpath(place / tail))) for place in places)
            found += [item for item in [next(filter(None, named), None)] if item and item not in found]
    return found


def _build(parts: list[MakeFile], folder: Path | None) -> Build:
    file = parts[0]
    script = f"$(shell portfix toolkit)/source/{FOR_MAKE}"
    if folder:
        script = f"$(dir $(lastword $(MAKEFILE_LIST))){relative_name(folder / FOR_MAKE, file.path.parent)}"
    block = f"ifeq ($(USE_HIP),1)\ninclude {script}\nendif\n"
    if _GENERATED.match(file.source.text):
        obstacle = "it is generated"
    elif any(re.search(rb"USE_HIP|\bhipcc\b", part.source.text) for part in parts):
        obstacle = "it has a HIP build of its own"
    else:
        at = _below_the_heading(file)
        return Build(file.path, _COMMAND, (Edit(at, at, f"{block}\n"),))
    return Build(file.path, _COMMAND, obstacle=obstacle, snippet=f"# At the top:\n{block}")


def _below_the_heading(file: MakeFile) -> int:
    """After a comment that opens the file, if it stands apart from what follows or is a licence."""
    heading = re.match(rb"\s*((?:#.*\n)+)((?:[ \t\r]*\n)*)", file.source.text)
    return heading.end() if heading and (heading[2] or re.search(rb"(?i)copyright|licen[cs]e", heading[1])) else 0
