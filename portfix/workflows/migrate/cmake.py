"""Adds `-DUSE_HIP=ON` to each CMake project that builds CUDA code. It only includes hip.cmake, which does the rest."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.model import Edit, Span
from portfix.languages.buildfiles.cmake import CMakeCommand, CMakeFile
from portfix.toolkit.hooks import Hook, hook_in
from portfix.toolkit.scripts import FOR_CMAKE
from portfix.workflows.migrate.build import EDITED_HOOK, HOW_TO_INSTALL, Build, Destination, replacing

_COMMAND = "cmake -DUSE_HIP=ON"
_ASK_FOR_A_VENDOR = ("project", "enable_language", "find_package", "check_language")
_OLDER_HOOK = ["execute_process", "include"]
_HOOKS = (["include"], _OLDER_HOOK, ["execute_process", "if", "message", "endif", "include"])
"""The commands of each form that it has had."""
_OWN_FOLDER = re.compile(r"^\$\{CMAKE_CURRENT_(SOURCE|LIST)_DIR\}/")
_OWN_HIP_BUILD = "it has a HIP build of its own"
_MAY_OBSTRUCT = re.compile(rb"(?i)hip|rocm")
_PLAIN_HIP_SOURCE = re.compile(r"[\w./-]+\.hip")
_FOLDER_OF_OTHERS = re.compile(r"(?i)(third|3rd)[-_]?party|extern(als?)?|vendor|deps")
_CUDA, _HIP = re.compile(r"CUDA(Toolkit)?"), re.compile(r"(?i)hip|rocm")


def builds(files: Sequence[CMakeFile], destination: Destination) -> Iterator[Build]:
    for file in files:
        hook = hook_in(file.source)
        if hook:
            yield _updated(file, hook, destination)
    lists = {file.path.parent: file for file in files if file.path.name == "CMakeLists.txt"}
    for place, top in lists.items():
        if lists.keys().isdisjoint(place.parents):
            yield from _of_a_project(top, _below(top, files), destination)


def _below(lists: CMakeFile, files: Sequence[CMakeFile]) -> list[CMakeFile]:
    return [file for file in files if file.path.is_relative_to(lists.path.parent)]


def _of_a_project(top: CMakeFile, below: list[CMakeFile], destination: Destination) -> Iterator[Build]:
    """With those of the projects inside it, which can be configured by themselves."""
    members, parts = below, []
    for inner in sorted(below, key=lambda file: len(file.path.parts)):
        if inner is top or not _is_project(inner) or inner not in members:
            continue
        inside = _below(inner, members)
        outside = [file for file in members if not file.path.is_relative_to(inner.path.parent)]
        if not any(_may_add(file, inner.path.parent) for file in outside):
            members = outside
            yield from _of_a_project(inner, inside, destination)
        elif _is_a_whole_cuda_project(inner) and not _is_borrowed(inner, top):
            parts.append(inner)
    own = _hooked(top, members, destination, is_part=False)
    if own:
        yield own
        if own.obstacle == _OWN_HIP_BUILD:
            return
    yield from _of_its_parts(parts, members, destination)


def _of_its_parts(parts: list[CMakeFile], members: list[CMakeFile], destination: Destination) -> Iterator[Build]:
    for inner in parts:
        build = _hooked(inner, _below(inner, members), destination, is_part=True)
        if build and not build.obstacle:
            yield build


def _is_borrowed(part: CMakeFile, top: CMakeFile) -> bool:
    """A copy of someone else's project. It is built through the hook of the project that adds it."""
    return any(map(_FOLDER_OF_OTHERS.fullmatch, part.path.relative_to(top.path.parent).parts))


def _is_project(file: CMakeFile) -> bool:
    with suppress(PortfixError):
        return file.path.name == "CMakeLists.txt" and bool(file.named("project"))
    return False


def _is_a_whole_cuda_project(file: CMakeFile) -> bool:
    """A library that only has CUDA as an option, as pybind11 does, is not built alone for that."""
    always_asks = any(_asks_for(_CUDA, command) and not command.blocks for command in file.commands)
    return always_asks and bool(file.named("cmake_minimum_required"))


def _may_add(file: CMakeFile, folder: Path) -> bool:
    """Whether a file may make a folder a part of its build. A path that a variable holds may be any."""
    try:
        commands = file.commands
    except PortfixError:
        return True
    for command in commands:
        for path in _added_folders(command):
            path = _OWN_FOLDER.sub("", path)
            if "$" in path or folder == Path(os.path.normpath(file.path.parent / path)):
                return True
    return False


def _added_folders(command: CMakeCommand) -> list[str]:
    values = command.values
    if command.name == "add_subdirectory":
        return values[:1]
    if command.name == "subdirs":
        return values
    if command.name == "fetchcontent_declare" and "SOURCE_DIR" in values:
        return values[values.index("SOURCE_DIR") + 1 :][:1]
    return []


def _hooked(top: CMakeFile, members: list[CMakeFile], destination: Destination, is_part: bool) -> Build | None:
    naming_cuda = [file for file in members if b"CUDA" in file.source.text]
    if hook_in(top.source) or not naming_cuda:
        return None
    # A file with no project() may be part of a project outside this tree.
    block = _block(top, destination, is_part or not _is_project(top))
    with_cuda = [top, *naming_cuda]
    try:
        obstacle = _obstacle(top, with_cuda, members)
        asks_for_cuda = any(_asks_for(_CUDA, item) or _lists_cuda(item) for file in with_cuda for item in file.commands)
    except PortfixError as error:
        obstacle = f"{error.path.name if error.path else ''} is {error.cause}"
    if obstacle:
        return Build(top.path, _COMMAND, FOR_CMAKE, obstacle=obstacle, snippet=f"# Before project():\n{block}")
    if not asks_for_cuda:
        return None
    start = _start_of_the_project(top)
    at = _above_its_comment(top, start.blocks[0].opener if start.blocks else start)
    return Build(top.path, _COMMAND, FOR_CMAKE, (Edit(at, at, f"{block}\n"),))


def _start_of_the_project(top: CMakeFile) -> CMakeCommand:
    """CMake does without project(), and then enables only C and C++."""
    if top.named("project"):
        return top.named("project")[0]
    return next(command for command in top.commands if command.name != "cmake_minimum_required")


def _updated(file: CMakeFile, hook: Hook, destination: Destination) -> Build:
    commands = _commands_of_the_hook(file)
    names = [command.name for command in commands]
    if destination.is_reached_by(hook) and names != _OLDER_HOOK:
        return Build(file.path, _COMMAND, FOR_CMAKE)
    if names not in _HOOKS:
        return Build(file.path, _COMMAND, FOR_CMAKE, obstacle=EDITED_HOOK, snippet=_block(file, destination, False))
    old = Span(commands[0].start_byte, commands[-1].end_byte)
    return Build(file.path, _COMMAND, FOR_CMAKE, tuple(replacing(file.source, old, _including(file, destination))))


def _commands_of_the_hook(file: CMakeFile) -> list[CMakeCommand]:
    """From the first that is ours to the last."""
    try:
        commands = list(file.commands)
    except PortfixError:
        return []
    ours = [at for at, item in enumerate(commands) if re.search(rf"portfix toolkit|/{FOR_CMAKE}", file.text(item))]
    return commands[ours[0] : ours[-1] + 1] if ours else []


def _block(file: CMakeFile, destination: Destination, is_part: bool) -> str:
    """A part of another project leaves the toolkit to that one."""
    test = "USE_HIP AND CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR" if is_part else "USE_HIP"
    body = "".join(f"  {line}\n" for line in _including(file, destination))
    return f'option(USE_HIP "Build for AMD GPUs" OFF)\nif({test})\n{body}endif()\n'


def _including(file: CMakeFile, destination: Destination) -> list[str]:
    if destination.copies:
        return [f'include("${{CMAKE_CURRENT_LIST_DIR}}/{destination.way_to_the_copy(FOR_CMAKE, file.path)}")']
    asking = f"COMMAND {destination.recipe.command} OUTPUT_VARIABLE PORTFIX_TOOLKIT OUTPUT_STRIP_TRAILING_WHITESPACE"
    return [
        *destination.top_comment(file.path),
        f"execute_process({asking})",
        "if(NOT PORTFIX_TOOLKIT)",
        f'  message(FATAL_ERROR " {HOW_TO_INSTALL}")',  # After a space, CMake does not wrap it.
        "endif()",
        f'include("${{PORTFIX_TOOLKIT}}/source/{FOR_CMAKE}")',
    ]


def _asks_for(vendor: re.Pattern[str], command: CMakeCommand) -> bool:
    values = command.values[1:] if command.name == "project" else command.values
    return command.name in _ASK_FOR_A_VENDOR and any(map(vendor.fullmatch, values))


def _lists_cuda(command: CMakeCommand) -> bool:
    """As for `project(name LANGUAGES ${languages})`."""
    return command.name in ("set", "list") and "CUDA" in command.values[1:]


def _has_own_hip_build(top: CMakeFile, files: list[CMakeFile], members: list[CMakeFile]) -> bool:
    doubtful = [file for file in files if file is top or _MAY_OBSTRUCT.search(file.source.text)]
    commands = [command for file in doubtful for command in file.commands]
    if any("USE_HIP" in item.values for item in commands):
        return True
    asks_for_hip = any(_asks_for(_HIP, item) for item in commands)
    return asks_for_hip and not any(_has_lost_its_sources(file, top) for file in members)


def _obstacle(top: CMakeFile, with_cuda: list[CMakeFile], members: list[CMakeFile]) -> str:
    if _has_own_hip_build(top, [file for file in with_cuda if not hook_in(file.source)], members):
        return _OWN_HIP_BUILD
    if not top.named("project") and (not top.named("cmake_minimum_required") or len(top.commands) == 1):
        return "it has no project(), so it may be part of a project outside this tree"
    return "its blocks are not balanced" if top.count_errors(()) else ""


def _has_lost_its_sources(file: CMakeFile, top: CMakeFile) -> bool:
    """Whether it is a build for HIP that was left behind: it names `.hip` files, and none of them is there."""
    if b".hip" not in file.source.text:
        return False
    targets = [item for item in file.commands if item.name in ("add_library", "add_executable")]
    sources = [value for target in targets for value in target.values if _PLAIN_HIP_SOURCE.fullmatch(value)]
    folders = [folder for folder in file.path.parents if folder.is_relative_to(top.path.parent)]
    return bool(sources) and not any((folder / source).exists() for folder in folders for source in sources)


def _above_its_comment(file: CMakeFile, command: CMakeCommand) -> int:
    source = file.source
    at = source.line_at(command.start_byte).start_byte
    line_comments = {source.line_at(item.start_byte) for item in file.comments if "\n" not in file.text(item)}
    top = at
    while top and (above := source.line_at(top - 1)) in line_comments and file.text(above).lstrip().startswith("#"):
        top = above.start_byte
    return top or at  # A comment at the very top is the file's, and stays there.
