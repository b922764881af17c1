"""Adds `-DUSE_HIP=ON` to a CMake project. Only its top file changes; hip.cmake does the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.model import Edit
from portfix.core.paths import relative_name
from portfix.languages.buildfiles.cmake import CMakeCommand, CMakeFile
from portfix.toolkit.scripts import FOR_CMAKE
from portfix.workflows.migrate.build import Build

_COMMAND = "cmake -DUSE_HIP=ON"
_ASK_FOR_A_VENDOR = ("project", "enable_language", "find_package", "check_language")
_HOOK = re.compile(rb"(portfix_compat|PORTFIX_TOOLKIT}/source)/hip\.cmake")
_ASK_PORTFIX = """\
  execute_process(COMMAND portfix toolkit OUTPUT_VARIABLE PORTFIX_TOOLKIT OUTPUT_STRIP_TRAILING_WHITESPACE)
  include("${PORTFIX_TOOLKIT}/source/hip.cmake")
"""
_MAY_OBSTRUCT = re.compile(rb"(?i)hip|rocm")
_CUDA, _HIP = re.compile(r"CUDA(Toolkit)?"), re.compile(r"(?i)hip|rocm")


def builds(files: Sequence[CMakeFile], folder: Path | None) -> Iterator[Build]:
    lists = {file.path.parent: file for file in files if file.path.name == "CMakeLists.txt"}
    for place, top in lists.items():
        if lists.keys().isdisjoint(place.parents):
            members = [file for file in files if file.path.is_relative_to(place)]
            if any(b"CUDA" in file.source.text for file in members) and (build := _build(top, members, folder)):
                yield build


def _build(top: CMakeFile, members: list[CMakeFile], folder: Path | None) -> Build | None:
    if _HOOK.search(top.source.text):
        return Build(top.path, _COMMAND)
    lines = _hook(top, folder)
    with_cuda = [top, *(file for file in members if b"CUDA" in file.source.text)]
    try:
        obstacle = _obstacle(top, with_cuda)
        asks_for_cuda = any(_asks_for(_CUDA, item) or _lists_cuda(item) for file in with_cuda for item in file.commands)
    except PortfixError as error:
        obstacle = f"{error.path.name if error.path else ''} is {error.cause}"
    if obstacle:
        return Build(top.path, _COMMAND, obstacle=obstacle, snippet=f"# Before project():\n{lines}")
    if not asks_for_cuda:
        return None
    project = top.named("project")[0]
    at = _above_its_comment(top, project.blocks[0].opener if project.blocks else project)
    return Build(top.path, _COMMAND, (Edit(at, at, f"{lines}\n"),))


def _hook(top: CMakeFile, folder: Path | None) -> str:
    include = _ASK_PORTFIX
    if folder:
        include = f'  include("${{CMAKE_CURRENT_LIST_DIR}}/{relative_name(folder / FOR_CMAKE, top.path.parent)}")\n'
    return f'option(USE_HIP "Build for AMD GPUs" OFF)\nif(USE_HIP)\n{include}endif()\n'


def _asks_for(vendor: re.Pattern[str], command: CMakeCommand) -> bool:
    values = command.values[1:] if command.name == "project" else command.values
    return command.name in _ASK_FOR_A_VENDOR and any(map(vendor.fullmatch, values))


def _lists_cuda(command: CMakeCommand) -> bool:
    """As for `project(name LANGUAGES ${languages})`."""
    return command.name in ("set", "list") and "CUDA" in command.values[1:]


def _obstacle(top: CMakeFile, files: list[CMakeFile]) -> str:
    doubtful = [file for file in files if file is top or _MAY_OBSTRUCT.search(file.source.text)]
    commands = [command for file in doubtful for command in file.commands]
    if any(_asks_for(_HIP, item) or "USE_HIP" in item.values for item in commands):
        return "it has a HIP build of its own"
    if not top.named("project"):
        return "it has no project(), so it may be part of a project outside this tree"
    return "its blocks are not balanced" if top.count_errors(()) else ""


def _above_its_comment(file: CMakeFile, command: CMakeCommand) -> int:
    source = file.source
    at = source.line_at(command.start_byte).start_byte
    line_comments = {source.line_at(item.start_byte) for item in file.comments if "\n" not in file.text(item)}
    top = at
    while top and (above := source.line_at(top - 1)) in line_comments and file.text(above).lstrip().startswith("#"):
        top = above.start_byte
    return top or at  # A comment at the very top is the file's, and stays there.
