"""What a project that supports ROCm says of its build: which files AMD compiles, with which options, for which ROCm."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.language import UNIT_SUFFIXES
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.platforms.target import Vendor
from portfix.project import build_files
from portfix.project.index import Project
from portfix.project.scope import Scope
from portfix.workflows.verify import database
from portfix.workspace.workspace import Workspace

_KERNEL_SUFFIXES = (".cu", ".hip")


def follow(workspace: Workspace) -> Scope:
    """Gives the workspace the build's settings, and returns the state of its files."""
    project, scope = Project(workspace), Scope()
    for root in dict.fromkeys(map(workspace.root, workspace.paths)):
        if not workspace.settings(root / "any").follow_build or project.cpp.compat(root / "any"):
            continue
        with suppress(PortfixError):  # A rule, or `verify`, reports a file that cannot be parsed.
            scope.merge(_by_database(workspace, root) or _by_scripts(project, workspace, root))
    left_out = scope.not_compiled | _headers_of_only(scope.not_compiled, project.cpp.graph)
    scope.compiled.update(filter(workspace.is_named, workspace.paths))
    others = (path for path in workspace.paths if path not in scope.compiled)
    scope.not_compiled = {path: left_out[path] for path in others if path in left_out}
    return scope


def _headers_of_only(units: dict[Path, str], graph: IncludeGraph) -> dict[Path, str]:
    """The headers that some units include, and no others do."""
    included = {path: why for unit, why in units.items() for path in graph.included_by([unit])}
    headers = {}
    for header, why in included.items():
        users = (path for path in graph.dependents(header) if path.suffix.lower() in UNIT_SUFFIXES)
        if header.suffix.lower() not in UNIT_SUFFIXES and all(path in units for path in users):
            headers[header] = why
    return headers


def _by_database(workspace: Workspace, root: Path) -> Scope | None:
    path = database.find([root])
    if path is None:
        return None
    entries = {source: item for source, item in database.load(path).items() if item.vendor is Vendor.AMD}
    if not entries:
        return None
    _learn_options(workspace, root, list(entries.values()))
    # A source that is newer than the list may be missing from it only for that reason.
    others = (item for item in workspace.files(root) if item.suffix in _KERNEL_SUFFIXES and item not in entries)
    absent = [item for item in others if item.exists() and item.stat().st_mtime <= path.stat().st_mtime]
    return Scope(compiled=set(entries), not_compiled=dict.fromkeys(absent, path.name), ported={root})


def _learn_options(workspace: Workspace, root: Path, entries: list[database.Entry]) -> None:
    """The macros that all commands define, and the project's own folders that any searches."""
    defines = set.intersection(*(set(_values(entry.arguments, "-D")) for entry in entries))
    folders = (entry.directory / name for entry in entries for name in _values(entry.arguments, "-I"))
    own = (folder for folder in map(Path.resolve, folders) if folder.is_relative_to(root))
    workspace.learn(root, defines=sorted(defines), include_paths=list(dict.fromkeys(own)))


def _values(arguments: Sequence[str], option: str) -> Iterator[str]:
    pairs = pairwise((*arguments, ""))
    return (word.removeprefix(option) or following for word, following in pairs if word.startswith(option))


def _by_scripts(project: Project, workspace: Workspace, root: Path) -> Scope:
    reading = build_files.read(project, root)
    workspace.learn(root, defines=reading.defines, undefines=reading.undefines, rocm=reading.rocm)
    return reading.scope
