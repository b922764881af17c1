"""Finds what a tree uses of CUDA, and whether it knows HIP already."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from portfix.core.model import StandIn
from portfix.core.source import Source
from portfix.core.words import words_in
from portfix.languages.cpp.preprocessing.outline import Include, outline_of
from portfix.languages.file_tree import Tree
from portfix.toolkit import cuda, dialect
from portfix.toolkit.headers import Usage

_QUALIFIED = re.compile(cuda.QUALIFIED_WORD.encode())
_OF_HIP_CODE = re.compile(
    rb"\b(?:hip(?:Malloc|Memcpy|DeviceSynchronize|GetDeviceProperties|Stream_t)\b|__AMDGCN_WAVE|__GFX9__)"
)
_HIP_TEST = re.compile(rb"__HIP|USE_(?:HIP|ROCM)")
_WIDE_WARP = re.compile(rb"(?i)(?:warp|wave|lane)\w*[\s=({]+64\b|\b(?:0xf{16}|~0ull)")


def add_sources(usage: Usage, tree: Tree, sources: Iterable[Source]) -> None:
    words = set[bytes]()
    for source in sources:
        outline = outline_of(source)
        words.update(words_in(outline.code), _QUALIFIED.findall(outline.code) if b"::" in outline.code else ())
        usage.headers.update(item.name for item in outline.includes if "Eigen/" in item.name or not _is_own(item, tree))
    usage.words.update(word.decode().replace("::system", "") for word in words)
    usage.words.update(own for hip, own in cuda.hipified_forms().items() if hip in usage.words)


def add_every_header(usage: Usage, stand_ins: Iterable[StandIn]) -> None:
    usage.headers.update(header for item in stand_ins for header in item.headers)
    usage.headers.update(header for family in cuda.families().values() for header in family.headers)
    usage.headers.update(dialect.well_known_headers(), dialect.GROUP_HEADERS)


def is_written_for_hip(source: Source, has_extension: bool) -> bool:
    """Such code may count on HIP's macros and on 64 lanes, so it must not be compiled as CUDA."""
    if source.is_generated:
        return False
    code = outline_of(source).code
    if has_extension and b"USE_ROCM" in code:  # It counts on PyTorch's hipify.
        return True
    return source.path.suffix == ".hip" or bool(
        _OF_HIP_CODE.search(code) or (_HIP_TEST.search(code) and _WIDE_WARP.search(code))
    )


def _is_own(include: Include, tree: Tree) -> bool:
    """Only where that is sure. A forwarding header too many does no harm, since it is searched for last."""
    includer = include.outline.source.path
    folders = [*([] if include.angled else [includer.parent]), *tree.settings(includer).include_paths]
    return any(tree.locate(os.path.normpath(folder / include.name)) for folder in folders)
