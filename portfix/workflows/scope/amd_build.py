"""What a project that supports ROCm says of its build: which files AMD compiles, with which options, for which ROCm."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.language import UNIT_SUFFIXES, Language, language_of
from portfix.languages.buildfiles.cmake import CMakeBlock, CMakeCommand, CMakeFile
from portfix.languages.file_tree import readable
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile
from portfix.platforms.target import RocmRange, Vendor
from portfix.project.index import Project
from portfix.toolkit.folder import Compat
from portfix.workflows.verify import database
from portfix.workspace.workspace import Workspace

_FOR_AMD = re.compile(r"(?i)(?<![a-z])(hip|rocm)(?![a-z])")
_FOR_NVIDIA = re.compile(r"(?i)(\w*_)?cuda(_\w*)?")
_KERNEL_SUFFIXES = (".cu", ".hip")


def follow(workspace: Workspace) -> dict[Path, str]:
    """Gives the workspace the build's settings. Returns the files that AMD does not compile, each with who says so."""
    project, units = Project(workspace), dict[Path, str]()
    for root in dict.fromkeys(map(workspace.root, workspace.paths)):
        if not workspace.settings(root / "any").follow_build or Compat.above(workspace, root):
            continue
        with suppress(PortfixError):  # A rule, or `verify`, reports a file that cannot be parsed.
            units |= _by_database(workspace, root) or _by_scripts(project, workspace, root)
    graph = project.cpp.graph
    headers = {path: why for unit, why in units.items() for path in graph.included_by([unit])}
    for header, why in headers.items():
        users = (path for path in graph.dependents(header) if path.suffix.lower() in UNIT_SUFFIXES)
        if header.suffix.lower() not in UNIT_SUFFIXES and all(path in units for path in users):
            units[header] = why
    return {path: units[path] for path in workspace.paths if path in units and not workspace.is_named(path)}


def _by_database(workspace: Workspace, root: Path) -> dict[Path, str]:
    path = database.find([root])
    entries = (
        {source: item for source, item in database.load(path).items() if item.vendor is Vendor.AMD} if path else {}
    )
    if not (path and entries):
        return {}
    defines = set.intersection(*({*_values(item.arguments, "-D")} for item in entries.values()))
    folders = (item.directory / name for item in entries.values() for name in _values(item.arguments, "-I"))
    own = (folder for folder in map(Path.resolve, folders) if folder.is_relative_to(root))
    workspace.learn(root, defines=sorted(defines), include_paths=list(dict.fromkeys(own)))
    # A source that is newer than the list may be missing from it only for that reason.
    others = (item for item in workspace.files(root) if item.suffix in _KERNEL_SUFFIXES and item not in entries)
    return {item: path.name for item in others if item.exists() and item.stat().st_mtime <= path.stat().st_mtime}


def _values(arguments: Sequence[str], option: str) -> Iterator[str]:
    pairs = pairwise((*arguments, ""))
    return (word.removeprefix(option) or following for word, following in pairs if word.startswith(option))


def _by_scripts(project: Project, workspace: Workspace, root: Path) -> dict[Path, str]:
    """The sources that CMake's files and setup.py name for CUDA, and nowhere else."""
    files = workspace.files(root)
    scripts = [path for path in files if language_of(path) is Language.CMAKE or path.name == "setup.py"]
    texts = {path: source.text.decode() for path in scripts if (source := readable(workspace, path))}
    for_cuda, elsewhere = dict[str, str](), set[str]()
    for path, text in texts.items():
        named = [(word, False) for word in re.findall(r"[\w.*+-]+", text)]
        if re.search(r"(?i)if\b.*(hip|rocm)", text) and (".cu" in text or "VERSION_LESS" in text):
            match project.file(path):
                case CMakeFile() as file:
                    named = list(_named_by_cmake(file))
                    workspace.learn(root, rocm=_demanded_rocm(file))
                case PythonFile() as file:
                    named = _named_by_python(file)
        for name, is_for_cuda in named:
            for_cuda |= {os.path.basename(name): path.name} if is_for_cuda else {}
            elsewhere.update([] if is_for_cuda else [os.path.basename(name)])
    patterns = [name for name in elsewhere if "*" in name and name.endswith(".cu")]
    alone = (path for path in files if path.suffix == ".cu" and path.name in for_cuda and path.name not in elsewhere)
    return {path: for_cuda[path.name] for path in alone if not any(map(path.match, patterns))}


def _named_by_cmake(file: CMakeFile) -> Iterator[tuple[str, bool]]:
    has_amd_branch = any(_is_for_amd(command) for command in file.named("if", "elseif"))
    for command in file.commands:
        is_for_cuda = has_amd_branch and any(map(_is_cuda_branch, command.blocks))
        yield from ((value, is_for_cuda) for value in command.values)


def _is_for_amd(test: CMakeCommand) -> bool:
    return any(map(_FOR_AMD.search, test.values)) and {"NOT", "AND"}.isdisjoint(test.values)


def _is_cuda_branch(block: CMakeBlock) -> bool:
    match block.opener.values if block.opener.name in ("if", "elseif") else []:
        case ["NOT", switch] if _FOR_AMD.search(switch):
            return True
        case [switch] | [_, "STREQUAL", switch] if _FOR_NVIDIA.fullmatch(switch) and not _FOR_AMD.search(switch):
            return True
    return any(_is_for_amd(earlier.opener) for earlier in block.earlier)


def _demanded_rocm(file: CMakeFile) -> RocmRange | None:
    for command in (item for item in file.named("message") if item.values[:1] == ["FATAL_ERROR"] and item.blocks):
        match command.blocks[-1].opener.values:
            case [name, "VERSION_LESS", oldest] if _FOR_AMD.search(name) and re.fullmatch(r"\d\d?\.\d\d?", oldest):
                return RocmRange.parse(f">={oldest}")
    return None


def _named_by_python(file: PythonFile) -> list[tuple[str, bool]]:
    """A script that gives AMD no kernel at all is still to be ported."""
    strings = [item for item in file.nodes(cst.SimpleString) if item.raw_value.endswith(_KERNEL_SUFFIXES)]
    named = [(item.raw_value, not file.is_live(item).possible) for item in strings]
    return named if not all(is_for_cuda for _, is_for_cuda in named) else []
