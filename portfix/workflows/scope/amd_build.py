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
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.file_tree import readable
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile
from portfix.platforms.target import RocmRange, Vendor
from portfix.project.index import Project
from portfix.workflows.verify import database
from portfix.workspace.workspace import Workspace

_FOR_AMD = re.compile(r"(?i)(?<![a-z])(hip|rocm)(?![a-z])")
_FOR_NVIDIA = re.compile(r"(?i)(\w*_)?cuda(_\w*)?")
_KERNEL_SUFFIXES = (".cu", ".hip")


def follow(workspace: Workspace) -> dict[Path, str]:
    """Gives the workspace the build's settings. Returns the files that AMD does not compile, each with who says so."""
    project, units = Project(workspace), dict[Path, str]()
    for root in dict.fromkeys(map(workspace.root, workspace.paths)):
        if not workspace.settings(root / "any").follow_build or project.cpp.compat(root / "any"):
            continue
        with suppress(PortfixError):  # A rule, or `verify`, reports a file that cannot be parsed.
            units |= _by_database(workspace, root) or _by_scripts(project, workspace, root)
    left_out = units | _headers_of_only(units, project.cpp.graph)
    return {path: left_out[path] for path in workspace.paths if path in left_out and not workspace.is_named(path)}


def _headers_of_only(units: dict[Path, str], graph: IncludeGraph) -> dict[Path, str]:
    """The headers that some units include, and no others do."""
    included = {path: why for unit, why in units.items() for path in graph.included_by([unit])}
    headers = {}
    for header, why in included.items():
        users = (path for path in graph.dependents(header) if path.suffix.lower() in UNIT_SUFFIXES)
        if header.suffix.lower() not in UNIT_SUFFIXES and all(path in units for path in users):
            headers[header] = why
    return headers


def _by_database(workspace: Workspace, root: Path) -> dict[Path, str]:
    path = database.find([root])
    if path is None:
        return {}
    entries = {source: item for source, item in database.load(path).items() if item.vendor is Vendor.AMD}
    if not entries:
        return {}
    _learn_options(workspace, root, list(entries.values()))
    # A source that is newer than the list may be missing from it only for that reason.
    others = (item for item in workspace.files(root) if item.suffix in _KERNEL_SUFFIXES and item not in entries)
    return {item: path.name for item in others if item.exists() and item.stat().st_mtime <= path.stat().st_mtime}


def _learn_options(workspace: Workspace, root: Path, entries: list[database.Entry]) -> None:
    """The macros that all commands define, and the project's own folders that any searches."""
    defines = set.intersection(*(set(_values(entry.arguments, "-D")) for entry in entries))
    folders = (entry.directory / name for entry in entries for name in _values(entry.arguments, "-I"))
    own = (folder for folder in map(Path.resolve, folders) if folder.is_relative_to(root))
    workspace.learn(root, defines=sorted(defines), include_paths=list(dict.fromkeys(own)))


def _values(arguments: Sequence[str], option: str) -> Iterator[str]:
    pairs = pairwise((*arguments, ""))
    return (word.removeprefix(option) or following for word, following in pairs if word.startswith(option))


def _by_scripts(project: Project, workspace: Workspace, root: Path) -> dict[Path, str]:
    """The sources that CMake's files and setup.py name for CUDA, and nowhere else."""
    files = workspace.files(root)
    for_cuda, elsewhere = dict[str, str](), set[str]()
    for script in filter(_is_a_build_script, files):
        for name, is_for_cuda in _read_script(script, project, workspace, root):
            if is_for_cuda:
                for_cuda[os.path.basename(name)] = script.name
            else:
                elsewhere.add(os.path.basename(name))
    patterns = [name for name in elsewhere if "*" in name and name.endswith(".cu")]
    alone = (path for path in files if path.suffix == ".cu" and path.name in for_cuda and path.name not in elsewhere)
    return {path: for_cuda[path.name] for path in alone if not any(map(path.match, patterns))}


def _is_a_build_script(path: Path) -> bool:
    return language_of(path) is Language.CMAKE or path.name == "setup.py"


def _read_script(path: Path, project: Project, workspace: Workspace, root: Path) -> list[tuple[str, bool]]:
    """What a script names, each with whether that is for CUDA alone. The workspace learns which ROCm it demands."""
    source = readable(workspace, path)
    text = source.text.decode() if source else ""
    is_worth_parsing = re.search(r"(?i)if\b.*(hip|rocm)", text) and (".cu" in text or "VERSION_LESS" in text)
    if is_worth_parsing:
        match project.file(path):
            case CMakeFile() as file:
                workspace.learn(root, rocm=_demanded_rocm(file))
                return list(_named_by_cmake(file))
            case PythonFile() as file:
                return _named_by_python(file)
    return [(word, False) for word in re.findall(r"[\w.*+-]+", text)]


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
