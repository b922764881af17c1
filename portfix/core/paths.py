"""Paths as strings, where `pathlib` is too slow, and as others are to read them."""

import os
from pathlib import Path


def folder_of(path: Path) -> str:
    return str(path).rpartition(os.sep)[0] or os.sep


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative_name(path: Path, base: Path) -> str:
    """With forward slashes, and `..` where needed."""
    return Path(os.path.relpath(path, base)).as_posix()


def name_below(path: Path, top: Path) -> str:
    """With forward slashes. It stays absolute if it lies elsewhere."""
    return (path.relative_to(top) if path.is_relative_to(top) else path).as_posix()
