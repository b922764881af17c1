"""What a project that supports ROCm says of its build: which files AMD compiles, with which options, for which ROCm."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.language import UNIT_SUFFIXES
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.project import build_files
from portfix.project.index import Project
from portfix.project.scope import Scope
from portfix.workflows.scope.listed import Listed
from portfix.workflows.verify import listings
from portfix.workspace.workspace import Workspace


def follow(workspace: Workspace) -> Scope:
    """Gives the workspace the build's settings, and returns the state of its files."""
    project, scope = Project(workspace), Scope()
    following = [path for path in workspace.paths if workspace.settings(path).follow_build]
    for root in dict.fromkeys(map(workspace.root, following)):
        read = Scope()
        with suppress(PortfixError):  # A rule, or `verify`, reports a file that cannot be parsed.
            read = read if project.cpp.compat(root / "any") else _by_scripts(project, workspace, root)
        scope.merge(_by_listing(read, project, workspace, root))
    workspace.learn_of_ports(scope.ported)
    left_out = scope.not_compiled | _headers_of_only(scope.not_compiled, project.cpp.graph)
    scope.named = {*filter(workspace.is_named, workspace.paths), *_in_named_folders(left_out, workspace)}
    scope.compiled |= scope.named
    others = (path for path in workspace.paths if path not in scope.compiled)
    scope.not_compiled = {path: left_out[path] for path in others if path in left_out}
    return scope


def _in_named_folders(left_out: dict[Path, str], workspace: Workspace) -> Iterator[Path]:
    """Whoever names a folder of which AMD compiles nothing wants to know what porting it takes."""
    for folder in filter(workspace.is_named, workspace.given_folders if left_out else ()):
        inside = [path for path in workspace.paths if path.is_relative_to(folder)]
        units = [path for path in inside if path.suffix.lower() in UNIT_SUFFIXES]
        if units and folder != workspace.root(units[0]) and all(path in left_out for path in units):
            yield from inside


def _headers_of_only(units: dict[Path, str], graph: IncludeGraph) -> dict[Path, str]:
    """The headers that some units include, and no others do."""
    included = {path: why for unit, why in units.items() for path in graph.included_by([unit])}
    headers = {}
    for header, why in included.items():
        users = (path for path in graph.dependents(header) if path.suffix.lower() in UNIT_SUFFIXES)
        if header.suffix.lower() not in UNIT_SUFFIXES and all(path in units for path in users):
            headers[header] = why
    return headers


def _by_listing(read: Scope, project: Project, workspace: Workspace, root: Path) -> Scope:
    """The newest for AMD decides. A build through the toolkit says nothing of a project's own for HIP."""
    is_migrated = project.cpp.compat(root / "any") is not None
    for listing in listings.of_project(workspace, root):
        fits = listing.is_of_toolkit if is_migrated else not (listing.is_of_toolkit and read.ported)
        if listing.is_for_amd and fits:
            return Listed(listing, workspace, root, project.cpp.graph).follow(read)
    return read


def _by_scripts(project: Project, workspace: Workspace, root: Path) -> Scope:
    reading = build_files.read(project, root)
    workspace.learn(root, defines=reading.defines, undefines=reading.undefines, rocm=reading.rocm)
    return reading.scope
