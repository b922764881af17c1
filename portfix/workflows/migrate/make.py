"""Adds `make USE_HIP=1` to a Makefile that builds CUDA code. It only includes hip.mk, which does the rest."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from portfix.core.model import Edit
from portfix.languages.buildfiles.make import MakeFile, MakeInclude, MakeRecipeLine
from portfix.toolkit.hooks import Hook, hook_in
from portfix.toolkit.scripts import FOR_MAKE
from portfix.workflows.migrate.build import EDITED_HOOK, HOW_TO_INSTALL, Build, Destination, replacing

_COMMAND = "make USE_HIP=1"
_TEST = "ifneq ($(filter 1 ON On on YES Yes yes TRUE True true,$(USE_HIP)),)"
_OLDER_TEST = "ifeq ($(USE_HIP),1)"
_OLDER_INCLUDE = f"include $(shell portfix toolkit)/source/{FOR_MAKE}"
_USES_CUDA = re.compile(r"(?i:nvcc)|\.cu\b|-l(cuda|cublas|cufft|curand|cusparse|cusolver|nvrtc)")
_ONLY_READS_SOURCES = re.compile(r"[@-]*(clang-format|astyle|cpplint|[ce]tags|doxygen|rm|tar|zip|wc)\b[^;&|]*")
_BY_CMAKE = b"CMAKE generated file"
_GENERATED = re.compile(rb"(?i)\A.{0,400}(generated (by|automatically|file)|do not edit)", re.DOTALL)
_TEMPLATE_OR_BACKUP = re.compile(r"[._-]((in|am|old|orig|original|bak|bk|bkp|backup|saved?|copy|prev|tmp)\d*|\d{6,})$")
_FOR_WINDOWS = re.compile(r"[._-](win(32|64|dows)?|msvc|vc\d*|nmake)$")
# The directives, inference rules and macros of Microsoft's nmake, and the directives of BSD's make.
_OF_ANOTHER_MAKE = re.compile(
    rb"(?im)^![ \t]*(if|include|message|error)|^\{[^}\n]*\}\.\w+|\$\*\*(?!\S)|^\.[ \t]*(if|ifdef|include|for)[ \t]"
)


def builds(files: Sequence[MakeFile], destination: Destination) -> Iterator[Build]:
    """A fragment that others include is read for them, and gets no hook."""
    files = list(filter(_is_for_gnu_make, files))
    by_path = {file.path: file for file in files}
    parts = {file: _with_includes(file, by_path) for file in files}
    fragments = {part for file, listed in parts.items() for part in listed[1:] if part is not file}
    with_a_makefile = {file.path.parent for file in files if _is_named_makefile(file)}
    for file in files:
        hook = hook_in(file.source)
        if hook:
            yield _updated(file, hook, destination)
        elif file not in fragments and _is_entry(file, with_a_makefile) and _needs_a_hook(parts[file]):
            yield _hooked(parts[file], destination)


def _is_for_gnu_make(file: MakeFile) -> bool:
    if hook_in(file.source):
        return True
    name, text = file.path.name.lower(), file.source.text
    if _TEMPLATE_OR_BACKUP.search(name) or _FOR_WINDOWS.search(name):
        return False
    return _BY_CMAKE not in text[:200] and not _OF_ANOTHER_MAKE.search(text)


def _is_named_makefile(file: MakeFile) -> bool:
    return file.path.name.lower().startswith(("makefile", "gnumakefile"))


def _is_entry(file: MakeFile, with_a_makefile: set[Path]) -> bool:
    """One with another name is given to `make -f`, if it has recipes and no Makefile is there to include it."""
    if _is_named_makefile(file):
        return True
    folder = file.path.parent
    is_alone = not any(folder.is_relative_to(other) or other.is_relative_to(folder) for other in with_a_makefile)
    return is_alone and bool(file.of_kind(MakeRecipeLine))


def _needs_a_hook(parts: list[MakeFile]) -> bool:
    if any(hook_in(part.source) for part in parts):
        return False
    lines = (part.text(line) for part in parts for line in part.lines)
    return any(_USES_CUDA.search(line) and not _ONLY_READS_SOURCES.fullmatch(line) for line in lines)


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


def _including(file: MakeFile, destination: Destination) -> list[str]:
    if destination.copies:
        return [f"include $(dir $(lastword $(MAKEFILE_LIST))){destination.way_to_the_copy(FOR_MAKE, file.path)}"]
    return [
        *destination.top_comment(file.path),
        f"include $(or $(shell command -v portfix >/dev/null && {destination.recipe.command}),\\",
        f"  $(error {HOW_TO_INSTALL}))/source/{FOR_MAKE}",
    ]


def _block(file: MakeFile, destination: Destination) -> str:
    return "\n".join([_TEST, *_including(file, destination), "endif\n"])


def _hooked(parts: list[MakeFile], destination: Destination) -> Build:
    file = parts[0]
    block = _block(file, destination)
    if _GENERATED.match(file.source.text):
        obstacle = "it is generated"
    elif any(re.search(rb"USE_HIP|\bhipcc\b", part.source.text) for part in parts):
        obstacle = "it has a HIP build of its own"
    else:
        at = _below_the_heading(file)
        return Build(file.path, _COMMAND, FOR_MAKE, (Edit(at, at, f"{block}\n"),))
    return Build(file.path, _COMMAND, FOR_MAKE, obstacle=obstacle, snippet=f"# At the top:\n{block}")


def _updated(file: MakeFile, hook: Hook, destination: Destination) -> Build:
    includes = [line for line in file.of_kind(MakeInclude) if f"/{FOR_MAKE}" in file.text(line)]
    tests = [test for line in includes for test in line.conditions[-1:] if file.text(test) == _OLDER_TEST]
    edits = [Edit.replace(test, _TEST) for test in dict.fromkeys(tests)]
    if destination.is_reached_by(hook) and _OLDER_INCLUDE not in map(file.text, includes):
        return Build(file.path, _COMMAND, FOR_MAKE, tuple(edits))
    if len(includes) != 1 or len(includes[0].paths) != 1:
        return Build(file.path, _COMMAND, FOR_MAKE, obstacle=EDITED_HOOK, snippet=_block(file, destination))
    edits += replacing(file.source, includes[0], _including(file, destination))
    return Build(file.path, _COMMAND, FOR_MAKE, tuple(edits))


def _below_the_heading(file: MakeFile) -> int:
    """After a comment that opens the file, if it stands apart from what follows or is a licence."""
    heading = re.match(rb"\s*((?:#.*\n)+)((?:[ \t\r]*\n)*)", file.source.text)
    return heading.end() if heading and (heading[2] or re.search(rb"(?i)copyright|licen[cs]e", heading[1])) else 0
