"""Finds the sources that are compiled away from their folder, where an `#include` of a neighbour leads nowhere."""

from __future__ import annotations

import os
import re
from pathlib import Path

from portfix.core.language import UNIT_SUFFIXES, Language
from portfix.core.source import Source
from portfix.languages.cpp.preprocessing.loaders import loads_files, may_name
from portfix.project.index import Project

_COMPILES_TEXT = re.compile(rb"load_inline|_compile_kernel|RawKernel|RawModule|compile_using_nvrtc|rtcCreateProgram")
_READS_A_FILE = re.compile(rb"\bread\w*\(")
_RENAMED_BY_HIPIFY = re.compile("cuda|CUDA|THC")


def is_compiled_elsewhere(path: Path, project: Project) -> bool:
    """It errs towards yes, since a source that holds all it needs builds in either case."""
    if _includes_a_neighbour(path, project):
        return False  # Its build finds such headers, wherever it runs.
    scripts = [script for script in _scripts(project, path) if may_name(script, path)]
    if any(_COMPILES_TEXT.search(script.text) and _READS_A_FILE.search(script.text) for script in scripts):
        return True
    return _is_moved_by_hipify(path, project) and any(map(loads_files, scripts))


def _scripts(project: Project, near: Path) -> list[Source]:
    """The Python files that compile GPU code as they run."""

    def search() -> list[Source]:
        sources = filter(None, map(project.cpp.graph.source, project.paths(Language.PYTHON, near)))
        return [item for item in sources if _COMPILES_TEXT.search(item.text) or b"cpp_extension" in item.text]

    return project.memo((_scripts, project.tree.root(near)), search)


def _includes_a_neighbour(path: Path, project: Project) -> bool:
    graph = project.cpp.graph
    outline = graph.outline(path)
    if outline is None:
        return False
    quoted = (include for include in outline.includes if not include.angled)
    return any(project.tree.locate(os.path.normpath(path.parent / include.name)) for include in quoted)


def _is_moved_by_hipify(path: Path, project: Project) -> bool:
    """PyTorch's `load` compiles a copy, in a folder that has `hip` wherever the source's has `cuda`."""
    compat = project.cpp.compat(path)
    if path.suffix.lower() not in UNIT_SUFFIXES or (compat and compat.has_dialect):
        return False
    folder = path.parent.relative_to(project.tree.root(path).parent)
    return bool(_RENAMED_BY_HIPIFY.search(str(folder)))
