"""What a project that supports ROCm says of its build: which files AMD compiles, with which options, for which ROCm."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from portfix.core.language import Language, language_of
from portfix.languages.buildfiles.cmake import CMakeBlock, CMakeCommand, CMakeFile
from portfix.languages.file_tree import readable
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile
from portfix.platforms.target import RocmRange
from portfix.project.index import Project
from portfix.project.scope import Scope

_FOR_AMD = re.compile(r"(?i)(?<![a-z])(hip|rocm)(?![a-z])")
_FOR_NVIDIA = re.compile(r"(?i)(\w*_)?cuda(_\w*)?")
_KERNEL_SUFFIXES = (".cu", ".hip")


@dataclass
class Reading:
    scope: Scope = field(default_factory=Scope)
    defines: list[str] = field(default_factory=list)
    undefines: list[str] = field(default_factory=list)
    rocm: RocmRange | None = None


def read(project: Project, root: Path) -> Reading:
    """The sources that CMake's files and setup.py name for CUDA, and nowhere else."""
    files, reading = project.tree.files(root), Reading()
    for_cuda, elsewhere = dict[str, str](), set[str]()
    for script in filter(_is_a_build_script, files):
        for name, is_for_cuda in _read_script(script, project, reading):
            if is_for_cuda:
                for_cuda[os.path.basename(name)] = script.name
            else:
                elsewhere.add(os.path.basename(name))
    patterns = [name for name in elsewhere if "*" in name and name.endswith(".cu")]
    alone = (path for path in files if path.suffix == ".cu" and path.name in for_cuda and path.name not in elsewhere)
    reading.scope.not_compiled = {path: for_cuda[path.name] for path in alone if not any(map(path.match, patterns))}
    return reading


def _is_a_build_script(path: Path) -> bool:
    return language_of(path) is Language.CMAKE or path.name == "setup.py"


def _read_script(path: Path, project: Project, reading: Reading) -> list[tuple[str, bool]]:
    """What a script names, each with whether that is for CUDA alone."""
    source = readable(project.tree, path)
    text = source.text.decode() if source else ""
    is_worth_parsing = re.search(r"(?i)if\b.*(hip|rocm)", text) and (".cu" in text or "VERSION_LESS" in text)
    if is_worth_parsing:
        match project.file(path):
            case CMakeFile() as file:
                reading.rocm = _demanded_rocm(file) or reading.rocm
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
