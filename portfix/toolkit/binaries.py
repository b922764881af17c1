"""Tells whose device code an object, a library or a program holds."""

import mmap
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_ELF, _ARCHIVE = b"\x7fELF\x02\x01", b"!<arch>\n"
_MEMBER_HEADER = 60
_SECTIONS_OF_NVIDIA = (b".nv_fatbin\0", b"__nv_relfatbin\0")
_SECTIONS_OF_AMD = (b".hip_fatbin\0", b"__CLANG_OFFLOAD_BUNDLE__hip")
_GPU = re.compile(rb"amdgcn-amd-amdhsa--(gfx[0-9a-f]+)")
_SOURCE_OF_NVCC = re.compile(rb"tmpxft_[0-9a-f]+_[0-9a-f]+-\d+_([^\0.]+)[^\0]{0,200}\.cudafe1\.cpp\0")

Content = bytes | mmap.mmap


def is_nvidias(path: Path) -> bool:
    """Whether nvcc has made it, or a member of it, and it has no code for AMD in that place."""
    with _content_of(path) as content, suppress(struct.error, ValueError):  # It may be cut short.
        for names in _section_names(content):
            if any(name in names for name in _SECTIONS_OF_NVIDIA):
                return not any(name in names for name in _SECTIONS_OF_AMD)
    return False


def gpus_in(path: Path) -> set[str]:
    """Empty also if its device code is compressed."""
    with _content_of(path) as content:
        return set(map(bytes.decode, _GPU.findall(content)))


def stems_of_nvcc(path: Path) -> set[str]:
    """The names, up to their first dot, of the sources that nvcc has compiled into it. Stripping loses them."""
    with _content_of(path) as content:
        return {stem.decode(errors="replace") for stem in _SOURCE_OF_NVCC.findall(content)}


def member_names(path: Path) -> set[str]:
    """Those of the objects in an archive. A long one stands in a member of its own, named `//`."""
    names = set()
    with _content_of(path) as content, suppress(ValueError):
        for start, size in _members(content):
            name = content[start - _MEMBER_HEADER : start][:16].strip()
            names.update(content[start : start + size].splitlines() if name == b"//" else [name])
    return {os.fsdecode(name.removesuffix(b"/")) for name in names if not name.startswith(b"/")}


def is_by_the_stand_in(path: Path) -> bool:
    with _content_of(path) as content:
        return content.find(b"portfix_note_kernel") >= 0


def calls_hip(path: Path) -> bool:
    with _content_of(path) as content:
        return re.search(rb"\0_*hip[A-Za-z]", content) is not None


@contextmanager
def _content_of(path: Path) -> Iterator[Content]:
    """Empty for what cannot be read, and for what no compiler has made."""
    mapped = None
    with suppress(OSError):
        if path.is_file():
            with open(path, "rb") as file:
                if file.read(8).startswith((_ELF, _ARCHIVE)):
                    mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if mapped is None:
        yield b""
    else:
        with mapped:
            yield mapped


def _section_names(content: Content) -> Iterator[bytes]:
    """The table of them, for a file or for each member of an archive."""
    for start, _ in [(0, len(content)), *_members(content)]:
        if content[start : start + len(_ELF)] == _ELF:
            (headers,) = struct.unpack_from("<Q", content, start + 0x28)
            header_size, _, index = struct.unpack_from("<HHH", content, start + 0x3A)
            offset, size = struct.unpack_from("<QQ", content, start + headers + index * header_size + 0x18)
            yield content[start + offset : start + offset + size]


def _members(content: Content) -> Iterator[tuple[int, int]]:
    """The start and the size of each, if it is an archive."""
    at = len(_ARCHIVE)
    while content[: len(_ARCHIVE)] == _ARCHIVE and at < len(content):
        size = abs(int(content[at + 48 : at + 58]))
        yield at + _MEMBER_HEADER, size
        at += _MEMBER_HEADER + size + size % 2
