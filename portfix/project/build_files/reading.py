"""Weighs what all of a project's build files say."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.language import UNIT_SUFFIXES, Language, language_of
from portfix.core.model import Truth
from portfix.core.source import Source
from portfix.languages.buildfiles.make import MakeFile
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.cpp.preprocessing.root_index import RootIndex
from portfix.languages.cpp.preprocessing.vendor_signs import shows_a_port
from portfix.languages.file_tree import readable
from portfix.languages.python.file import PythonFile
from portfix.languages.vendor_names import vendors_in
from portfix.platforms.target import RocmRange, Vendor
from portfix.project.build_files import make, setup_script, twins
from portfix.project.build_files.cmake import CMakeReader
from portfix.project.build_files.mentions import Mentions
from portfix.project.build_files.tops import Tops
from portfix.project.index import Project
from portfix.project.scope import Scope

_NAMES_AMD = re.compile(rb"(?i)(?<![a-z])(?:hip|rocm|hipcc|hipify)(?![a-z])")
_COMMENT = re.compile(rb"#[^\r\n]*")


@dataclass
class Reading:
    scope: Scope = field(default_factory=Scope)
    defines: list[str] = field(default_factory=list)
    undefines: list[str] = field(default_factory=list)
    rocm: RocmRange | None = None


def read(project: Project, root: Path) -> Reading:
    files = project.tree.files(root)
    scripts = [source for path in files if _is_a_script(path) and (source := readable(project.tree, path))]
    for_amd = [script for script in scripts if names_amd(script) and not script.path.name.startswith("Find")]
    if not for_amd:
        return Reading()
    tops = set(map(Tops(root, scripts).of, (script.path for script in for_amd)))
    followed = [script.path for script in _within(tops, scripts) if language_of(script.path) is Language.CMAKE]
    cmake = _read_cmake(project, root, followed)
    mentions = cmake.mentions
    for script in scripts:
        if script.path not in cmake.scripts:
            _read_other(script, project, mentions, scripts)
    reading = Reading(rocm=cmake.rocm)
    graph = project.cpp.graph
    sources = graph.index(root / "any").sources
    reading.scope.ported = _ports(tops, cmake.enabling_hip, sources)
    of_ports = _within(reading.scope.ported, sources)
    _add_counterparts(mentions, for_amd, of_ports)
    _weigh_sources(mentions, sources, graph, reading.scope)
    _weigh_macros(mentions, of_ports, graph.index(root / "any"), reading)
    return reading


def _within(folders: set[Path], files: Sequence[Source]) -> list[Source]:
    starts = tuple(os.path.join(folder, "") for folder in folders)
    return [file for file in files if str(file.path).startswith(starts)]


def _ports(tops: set[Path], enabling_hip: set[Path], sources: Sequence[Source]) -> set[Path]:
    signs = {*enabling_hip, *(source.path for source in _within(tops, sources) if shows_a_port(source))}
    return tops.intersection(folder for path in signs for folder in path.parents)


def _add_counterparts(mentions: Mentions, for_amd: list[Source], sources: list[Source]) -> None:
    """What is named for HIP is generated from CUDA's sources, or else takes their place."""
    if hipifying := next((script for script in for_amd if b"hipify" in script.text.lower()), None):
        for pattern in list(mentions.hipified):
            mentions.add_source(pattern, Truth.MAYBE, hipifying.path)
    else:
        mentions.nvidia_folders = dict.fromkeys(twins.nvidia_folders(sources), "folder names") | mentions.nvidia_folders


def names_amd(script: Source) -> bool:
    return _NAMES_AMD.search(_COMMENT.sub(b"", script.text)) is not None


def _is_a_script(path: Path) -> bool:
    language = language_of(path)
    if language is Language.PYTHON:
        return "setup" in path.name or "build" in path.name or "build" in path.parent.name
    return language in (Language.CMAKE, Language.MAKE)


def _read_cmake(project: Project, root: Path, paths: list[Path]) -> CMakeReader:
    files = project.tree.files(root)
    reader = CMakeReader(project, paths, Mentions(files))
    reader.read()
    if reader.shared_switches:  # They were taken to be off until they were found.
        reader = CMakeReader(project, paths, Mentions(files), reader.shared_switches)
        reader.read()
    if not reader.tests_for_amd and not reader.enabling_hip:
        reader.mentions = Mentions(files)  # AMD's build is another, and may share its branches for CUDA.
    return reader


def _read_other(script: Source, project: Project, mentions: Mentions, scripts: list[Source]) -> None:
    is_read = False
    if names_amd(script):
        with suppress(PortfixError, RecursionError):  # A rule reports it.
            match project.file(script.path):
                case PythonFile() as file if script.path.name.startswith("setup"):
                    is_read = setup_script.read(file, mentions)
                case MakeFile() as makefile:
                    makefiles = (item for item in scripts if language_of(item.path) is Language.MAKE)
                    is_read = make.read(makefile, mentions, (item for item in makefiles if item is not script))
    if not is_read:
        mentions.add_unread(script.text.decode(), script.path)


def _weigh_sources(mentions: Mentions, sources: list[Source], graph: IncludeGraph, scope: Scope) -> None:
    scope.compiled = {path for path, (live, _) in mentions.sources.items() if live}
    left_out = _for_nvidia_alone(mentions, sources)
    if not left_out:
        return
    # A back end for AMD may include NVIDIA's sources. So may a header that only the project's users include.
    others = (source.path for source in sources if source.path not in left_out)
    reached = graph.included_by(path for path in others if _is_a_start(path, graph))
    scope.not_compiled = {path: script for path, script in left_out.items() if path not in reached}


def _for_nvidia_alone(mentions: Mentions, sources: list[Source]) -> dict[Path, str]:
    left_out = {path: script for path, (live, script) in mentions.sources.items() if not live.possible}
    for source in sources if mentions.nvidia_folders else ():
        folder = next((item for item in source.path.parents if item in mentions.nvidia_folders), None)
        if folder and source.path not in mentions.sources:
            left_out[source.path] = mentions.nvidia_folders[folder]
    return left_out


def _is_a_start(path: Path, graph: IncludeGraph) -> bool:
    return path.suffix.lower() in UNIT_SUFFIXES or graph.is_unused_header(path)


def _weigh_macros(mentions: Mentions, sources: list[Source], index: RootIndex, reading: Reading) -> None:
    nvidias = twins.nvidia_switches(sources)
    for name, definitions in mentions.macros.items():
        possible = [definition for definition, live in definitions.items() if live.possible]
        if not possible:
            nvidias.add(name)
            continue
        nvidias.discard(name)
        if len(possible) == 1 and definitions[possible[0]]:
            reading.defines.append(possible[0])
    own = (name for name in nvidias if Vendor.AMD not in vendors_in(name) and not name.startswith("__"))
    reading.undefines = sorted(name for name in own if not index.defining(name))
