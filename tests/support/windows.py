"""Skips, on Windows, the tests of what only Linux has."""

import os
import sys
from pathlib import Path

import pytest

ON_WINDOWS = sys.platform == "win32"


def need_linux(what):
    if ON_WINDOWS:
        pytest.skip(f"Windows lacks {what}")


def _skip_at_a_link(link, *_, **__):
    if not link.name.endswith("current"):  # pytest links to its latest folder, and can do without.
        need_linux("symbolic links")


@pytest.fixture(scope="session", autouse=ON_WINDOWS)
def skip_at_special_files():
    """Windows lets few users make a symbolic link, and Wine only pretends to."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "symlink_to", _skip_at_a_link)
        patch.setattr(os, "mkfifo", lambda *_: need_linux("named pipes among its files"), raising=False)
        yield
