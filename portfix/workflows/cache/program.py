"""A digest of the code that makes findings: portfix, its plug-ins, the installed packages, and Python."""

from __future__ import annotations

import os
import sys
from functools import cache
from pathlib import Path

import portfix
from portfix.core.code_digest import digest_of
from portfix.engine.registry import Registry


def identity_of(registry: Registry) -> object:
    """Raises `OSError`."""
    rules = [(rule.name, rule.__module__, rule.__qualname__) for rule in registry.rules]
    code = sorted({Path(portfix.__file__).parent, *registry.code})
    return _versions(), list(map(digest_of, code)), rules, sorted(registry.promoted)


@cache
def _versions() -> list[str]:
    """An installer names a folder after each package and its version. Reading their metadata takes far longer."""
    folders = filter(os.path.isdir, sys.path)
    packages = [name for folder in folders for name in sorted(os.listdir(folder)) if name.endswith("-info")]
    return [sys.version, *packages]
