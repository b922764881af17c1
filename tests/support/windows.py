"""Skips, on Windows, the tests of what only Linux has."""

import sys

import pytest

ON_WINDOWS = sys.platform == "win32"


def need_linux(what):
    if ON_WINDOWS:
        pytest.skip(f"Windows lacks {what}")
