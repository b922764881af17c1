"""Finds the build files of a tree, and gives them their hooks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from portfix.core.language import Language, language_of
from portfix.core.model import Finding
from portfix.engine.changes import FileChange
from portfix.engine.fixing import Fixed
from portfix.languages.buildfiles.cmake import CMakeFile
from portfix.languages.buildfiles.make import MakeFile
from portfix.languages.file_tree import Tree, readable
from portfix.languages.python.file import PythonFile
from portfix.project.index import Project
from portfix.toolkit.folder import Mode
from portfix.toolkit.hooks import hook_in
from portfix.workflows.migrate import cmake, make, pytorch
from portfix.workflows.migrate.build import Build, Destination

F = TypeVar("F")


def builds(tree: Tree, paths: Sequence[Path], destination: Destination) -> list[Build]:
    lists = _files(tree, paths, Language.CMAKE, CMakeFile)
    found = [
        *cmake.builds([file for file in lists if tree.may_edit(file.path)], destination),
        *make.builds(_files(tree, paths, Language.MAKE, MakeFile), destination),
    ]
    if destination.recipe.mode is Mode.CUDA:
        found += pytorch.builds(_files(tree, paths, Language.PYTHON, PythonFile), destination)
    return sorted((build for build in found if tree.may_edit(build.path)), key=lambda build: build.path)


def _files(tree: Tree, paths: Sequence[Path], language: Language, kind: type[F]) -> list[F]:
    project = Project(tree)
    files = [project.file(path) for path in paths if language_of(path) is language and readable(tree, path)]
    return [file for file in files if isinstance(file, kind)]


def make_edits(fixed: Fixed, hooked: Sequence[Build], tree: Tree) -> None:
    """The findings that are left in a build file move with its text."""
    changes, left = fixed.changes, fixed.left.findings
    for build in hooked:
        if not build.edits:
            continue
        before = changes.state_of(build.path, tree)
        changes.files[build.path], _ = before.edited(build.edits)
        if build.path in left:
            hooking, _ = before.restarted().edited(build.edits)
            left[build.path] = [_moved(finding, hooking) for finding in left[build.path]]


def _moved(finding: Finding, change: FileChange) -> Finding:
    runs = [run for run in change.kept if run.old_start <= finding.start_byte]
    shift = runs[-1].new_start - runs[-1].old_start if runs else 0
    return replace(finding, start_byte=finding.start_byte + shift, end_byte=finding.end_byte + shift)


def left_with_a_copy(tree: Tree, paths: Sequence[Path]) -> Iterator[Path]:
    """The build files whose hooks lead to a copy of the toolkit."""
    for path in paths:
        source = readable(tree, path) if language_of(path) in (Language.MAKE, Language.CMAKE) else None
        hook = source and hook_in(source)
        if hook and hook.recipe is None:
            yield path
