"""Finds the sources that are compiled away from their folder, where an `#include` of a neighbour leads nowhere."""

from __future__ import annotations

import os
import re
from pathlib import Path

from portfix.core.language import UNIT_SUFFIXES, Language
from portfix.core.source import Source
from portfix.project.index import Project

_COMPILES_TEXT = re.compile(rb"load_inline|_compile_kernel|RawKernel|RawModule|compile_using_nvrtc|rtcCreateProgram")
_READS_A_FILE = re.compile(rb"\bread\w*\(")
_LOADS_FILES = re.compile(rb"(?s)cpp_extension\b.*\bload\b")
_RENAMED_BY_HIPIFY = re.compile("cuda|CUDA|THC")


def is_compiled_elsewhere(path: Path, project: Project) -> bool:
    """It errs towards yes, since a source that holds all it needs builds in either case."""
    if _includes_a_neighbour(path, project):
        return False  # Its build finds such headers, wherever it runs.
    scripts = [script for script in _scripts(project, path) if _may_name(script, path)]
    if any(_COMPILES_TEXT.search(script.text) and _READS_A_FILE.search(script.text) for script in scripts):
        return True
    return _is_moved_by_hipify(path, project) and any(_LOADS_FILES.search(script.text) for script in scripts)


def _scripts(project: Project, near: Path) -> list[Source]:
    """The Python files that compile GPU code as they run."""

    def search() -> list[Source]:
        sources = filter(None, map(project.cpp.graph.source, project.paths(Language.PYTHON, near)))
        return [item for item in sources if _COMPILES_TEXT.search(item.text) or b"cpp_extension" in item.text]

    return project.memo((_scripts, project.tree.root(near)), search)


def _may_name(script: Source, path: Path) -> bool:
    """By its name, or from a folder above it by its suffix, as in `*.cu` and `f"{name}.cu"`."""
    name, suffix = re.escape(os.fsencode(path.name)), re.escape(os.fsencode(path.suffix))
    if re.search(rb"""["'/]%b["']""" % name, script.text):
        return True
    is_below = path.is_relative_to(script.path.parent)
    return is_below and bool(re.search(rb"""[*}"']%b["']""" % suffix, script.text))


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
