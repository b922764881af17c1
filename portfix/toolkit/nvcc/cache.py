"""Folders in the user's cache, each named after the facts that it was made from."""

import os
import tempfile
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "portfix").absolute()


def place_for(kind: str, facts: object) -> Path:
    return cache_folder() / kind / sha256(repr(facts).encode()).hexdigest()[:16]


def cached(kind: str, facts: object, fill: Callable[[Path, Path], object]) -> Path:
    """A folder for these facts. `fill` gets a draft and its final place, so that no one sees it half written."""
    final = place_for(kind, facts)
    if final.is_dir():
        return final
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=final.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        fill(draft, final)
        try:
            draft.rename(final)
        except OSError:
            if not final.is_dir():  # Otherwise a parallel job was faster.
                raise
    return final


def cached_files(kind: str, files: Mapping[str, str]) -> Path:
    """A folder that holds these texts, by their names."""

    def fill(draft: Path, _: Path) -> None:
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8")

    return cached(kind, sorted(files.items()), fill)
