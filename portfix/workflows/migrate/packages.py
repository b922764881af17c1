"""Has an sdist and a wheel take the files that a migration has added. setuptools takes only what it is told to."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.model import Edit
from portfix.core.paths import relative_name
from portfix.core.source import COMPAT_FOLDER, Source
from portfix.engine.changes import ChangeSet, FileChange
from portfix.languages.file_tree import Overlay, Tree
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile
from portfix.project.index import Project
from portfix.toolkit.folder import Compat

_FOR_THE_COPY = f"graft {COMPAT_FOLDER}"
_HELPERS = "portfix_*.h"
_FOR_HELPERS = f"global-include {_HELPERS}"


def update(changes: ChangeSet, tree: Tree, paths: Sequence[Path], scripts: Sequence[Path], copy: Path | None) -> None:
    """`scripts` build an extension, and `copy` is the tree's copy of the toolkit, if their hooks lead to one."""
    helpers = {path for path in (*paths, *changes.files) if path.match(_HELPERS) and not Compat.is_part(path)}
    projects = {_project_of(script, tree) for script in scripts if tree.may_edit(script)}
    for project in sorted(filter(None, projects)):
        own = sorted(helper for helper in helpers if helper.is_relative_to(project))
        _update_manifest(changes, tree, project / "MANIFEST.in", bool(own), copy == project / COMPAT_FOLDER)
        if own and tree.may_edit(project / "setup.py"):
            with suppress(PortfixError):  # The rules have reported a file that cannot be parsed.
                _update_package_data(changes, tree, project / "setup.py", own, paths)


def _project_of(script: Path, tree: Tree) -> Path | None:
    """The nearest folder that setuptools makes a package of."""
    for folder in script.parents:
        if not folder.is_relative_to(tree.root(script)):
            break
        if tree.locate(str(folder / "setup.py")):
            return folder
        settings = tree.locate(str(folder / "pyproject.toml"))
        with suppress(PortfixError):
            if settings and tree.read(settings).holds(b"setuptools"):
                return folder
    return None


def _update_package_data(
    changes: ChangeSet, tree: Tree, script: Path, helpers: Collection[Path], paths: Sequence[Path]
) -> None:
    """For a package that compiles when it is imported: where the wheel has its sources, it gets their helpers."""
    file = Project(Overlay(tree, changes.sources)).file(script)
    if not isinstance(file, PythonFile):
        return
    sources = [path for path in paths if path.suffix in (".cu", ".cuh")]
    edits = []
    for patterns in _lists_of_package_data(file):
        missing = sorted({name for helper in helpers for name in _missing_patterns(helper, patterns, sources)})
        if missing:
            edits.append(Edit.before(file.span(patterns[0]), "".join(f'"{name}", ' for name in missing)))
    if edits:
        changes.files[script], _ = changes.state_of(script, tree).edited(edits)


def _lists_of_package_data(file: PythonFile) -> Iterator[list[cst.SimpleString]]:
    given = [item.value for item in file.nodes(cst.Arg) if item.keyword and item.keyword.value == "package_data"]
    given += [item.value for item in file.nodes(cst.Assign) if file.code(item.targets[0].target) == "package_data"]
    for value in given:
        for entry in value.elements if isinstance(value, cst.Dict) else ():
            if isinstance(entry.value, cst.List | cst.Tuple):
                yield [item.value for item in entry.value.elements if isinstance(item.value, cst.SimpleString)]


def _missing_patterns(helper: Path, patterns: list[cst.SimpleString], sources: Sequence[Path]) -> Iterator[str]:
    def is_taken(path: Path, package: Path) -> bool:
        name = relative_name(path, package)
        return path.is_relative_to(package) and any(_matches(name, pattern.raw_value) for pattern in patterns)

    for package in helper.parents:
        if any(is_taken(source, package) for source in sources):
            name = relative_name(helper.with_name(_HELPERS), package)
            if not is_taken(helper, package) and re.fullmatch(r"[\w./*+ -]+", name):
                yield name
            return


def _matches(name: str, pattern: str) -> bool:
    if "**" in pattern:
        return fnmatchcase(name, pattern.replace("**/", "*"))
    return fnmatchcase(name, pattern) and name.count("/") == pattern.count("/")


def _update_manifest(changes: ChangeSet, tree: Tree, path: Path, has_helpers: bool, has_copy: bool) -> None:
    if tree.locate(str(path)) not in (None, path):
        return  # It is a link.
    wanted = []
    if has_copy:
        wanted.append(_FOR_THE_COPY)
    if has_helpers:
        wanted.append(_FOR_HELPERS)
    if tree.locate(str(path)):
        _edit_manifest(changes, tree.read(path), wanted)
    elif wanted:
        changes.files[path] = FileChange(None, Source(path, "".join(f"{line}\n" for line in wanted).encode()))


def _edit_manifest(changes: ChangeSet, old: Source, wanted: list[str]) -> None:
    path, text = old.path, old.text
    addition = "".join(f"{line}\n" for line in wanted if not _find(line, text))
    edits = []
    needless = None if _FOR_THE_COPY in wanted else _find(_FOR_THE_COPY, text)
    if needless:
        edits.append(Edit(needless.start(), needless.end(), ""))
    if addition:
        line_end = "\n" if text and not text.endswith(b"\n") else ""
        edits.append(Edit(len(text), len(text), line_end + addition))
    if needless and needless[0] == text and not addition:
        changes.removed[path] = old
    elif edits:
        changes.files[path], _ = FileChange.none_yet(old).edited(edits)


def _find(line: str, text: bytes) -> re.Match[bytes] | None:
    return re.search(rb"(?m)^%b\r?$\n?" % re.escape(line.encode()), text)
