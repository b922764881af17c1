"""Tells the user of a copied toolkit that an error lies in a library, which only portfix's own toolkit can fix."""

from __future__ import annotations

import os
from pathlib import Path

from . import diagnostics, recording
from .machine import Toolkit

_OF_ANOTHER_TREE = (".git", "CMakeCache.txt")


def note_on(messages: bytes, source: str, toolkit: Toolkit) -> bytes:
    """Empty if the first error lies in the tree's own files."""
    top, never = toolkit.headers.resolve().parent, recording.folders_of_cuda(toolkit)
    for error in diagnostics.errors_in(messages)[:1]:
        for place in error.places:
            path = Path(os.path.realpath(place.path))
            is_a_header = path.is_file() and not path.samefile(source)
            if is_a_header and not str(path).startswith(never) and _is_foreign(path, top):
                return os.fsencode(
                    f"note: {path} is not the tree's own, so `portfix migrate` has not fixed it, and a copy of the "
                    "toolkit has no rules. portfix's own toolkit fixes libraries as it compiles them; "
                    "`portfix migrate --external` switches to it\n"
                )
    return b""


def _is_foreign(path: Path, top: Path) -> bool:
    """Outside the tree, in a submodule, or fetched into a build folder."""
    between = [folder for folder in path.parents if folder.is_relative_to(top) and folder != top]
    is_nested = any((folder / name).exists() for folder in between for name in _OF_ANOTHER_TREE)
    return is_nested or not path.is_relative_to(top)
