"""Finds what a tree uses of CUDA."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from portfix.core.source import Source
from portfix.core.words import words_in
from portfix.languages.cpp.preprocessing.includes import IncludeGraph
from portfix.languages.cpp.preprocessing.outline import Include, Outline, outline_of
from portfix.languages.file_tree import Tree
from portfix.toolkit import cuda
from portfix.toolkit.dialect import is_wrapped
from portfix.toolkit.headers import Usage

_QUALIFIED = re.compile(cuda.QUALIFIED_WORD.encode())
# hipify renames each of these, and nearly every program has one.
_CORE_OF_CUDA = re.compile(rb"\bcuda(?:Malloc\w*|Memcpy\w*|Free|DeviceSynchronize|Stream_t|Error_t)\b")
_CORE_OF_HIP = re.compile(_CORE_OF_CUDA.pattern.replace(b"cuda", b"hip"))


def add_sources(usage: Usage, tree: Tree, sources: Iterable[Source]) -> None:
    words = set[bytes]()
    for source in sources:
        outline = outline_of(source)
        words.update(words_in(outline.code))
        if b"::" in outline.code:
            words.update(_QUALIFIED.findall(outline.code))
        usage.headers.update(item.name for item in outline.includes if "Eigen/" in item.name or not _is_own(item, tree))
    usage.words.update(word.decode().replace("::system", "") for word in words)
    usage.words.update(own for hip, own in cuda.hipified_forms().items() if hip in usage.words)


def _is_own(include: Include, tree: Tree) -> bool:
    """Only where that is sure. A forwarding header too many does no harm, since it is searched for last."""
    includer = include.outline.source.path
    folders = list(tree.settings(includer).include_paths)
    if not include.angled:
        folders.append(includer.parent)
    return any(tree.locate(os.path.normpath(folder / include.name)) for folder in folders)


def has_gpu_code(sources: Iterable[Source], usage: Usage) -> bool:
    if any(source.path.suffix.lower() in (".cu", ".cuh", ".hip") for source in sources):
        return True
    if any(cuda.family_of_header(name) or is_wrapped(name) for name in usage.headers - Usage().headers):
        return True
    return any(word in ("__global__", "__device__") or cuda.may_be_a_name(word) for word in usage.words)


def has_no_cuda_left(tree: Tree, sources: Iterable[Source]) -> bool:
    """Whether it was all turned into HIP: nothing calls CUDA's runtime, and each `.cu` file has HIP's in sight."""
    outlines = [outline_of(source) for source in sources]
    if any(_uses_of_a_runtime(outline, _CORE_OF_CUDA, "cuda_runtime") for outline in outlines):
        return False
    graph = IncludeGraph(tree)
    in_hip = {outline.source.path for outline in outlines if _is_plainly_hip(outline)}
    units = [outline.source.path for outline in outlines if outline.source.path.suffix == ".cu"]
    return bool(in_hip) and all(in_hip & {unit, *graph.included_by([unit])} for unit in units)


def _is_plainly_hip(outline: Outline) -> bool:
    """A branch that the build may leave off says nothing."""
    if outline.source.path.suffix == ".hip":
        return True
    uses = _uses_of_a_runtime(outline, _CORE_OF_HIP, "hip/hip_runtime")
    return any(outline.branch_at(use) in (None, outline.guard) for use in uses)


def _uses_of_a_runtime(outline: Outline, names: re.Pattern[bytes], header: str) -> list[int]:
    includes = [include.start_byte for include in outline.includes if include.name.startswith(header)]
    return [*includes, *(name.start() for name in names.finditer(outline.code))]
