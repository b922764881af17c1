"""Has the tests write on Windows what they write on Linux, and skips those of what only Linux has."""

import errno
import os
import sys
import traceback
from contextlib import contextmanager
from functools import partialmethod
from pathlib import Path

import pytest

ON_WINDOWS = sys.platform == "win32"
_MAY_BE_RUN = 0o111
_chmod = Path.chmod


def need_linux(what):
    if ON_WINDOWS:
        pytest.skip(f"Windows lacks {what}")


@pytest.fixture(scope="session", autouse=ON_WINDOWS)
def files_as_on_linux():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "write_text", partialmethod(Path.write_text, encoding="utf-8", newline="\n"))
        patch.setattr(Path, "symlink_to", _skip_at_a_link)
        patch.setattr(Path, "chmod", _skip_at_a_script)
        patch.setattr(os, "mkfifo", lambda *_: need_linux("named pipes among its files"), raising=False)
        yield


def _skip_at_a_link(link, *_, **__):
    """Windows lets few users make one, and Wine only pretends to."""
    if not link.name.endswith("current"):  # pytest links to its latest folder, and can do without.
        need_linux("symbolic links")


def _skip_at_a_script(path, mode, **options):
    if mode & _MAY_BE_RUN and path.is_file():
        need_linux("executable scripts")
    _chmod(path, mode, **options)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    with _skipping_what_windows_lacks():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    with _skipping_what_windows_lacks():
        return (yield)


@contextmanager
def _skipping_what_windows_lacks():
    """For a test's own steps only: portfix answers such errors with a message."""
    try:
        yield
    except OSError as error:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        if error.errno == errno.ENOENT and frame.f_globals["__name__"] == "subprocess":
            need_linux("a program that the test starts")
        if error.errno == errno.EINVAL and error.filename:
            need_linux("some characters in the names of files")
        raise
