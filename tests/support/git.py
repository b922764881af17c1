"""Repositories for tests, which nothing in the machine's own git settings reaches."""

import os
import shutil
import subprocess

import pytest

from support.command import make_files


def git(*arguments, cwd, feed=None):
    if shutil.which("git") is None:
        pytest.skip("git is missing")
    done = subprocess.run(["git", *map(os.fspath, arguments)], cwd=cwd, input=feed, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode(errors="replace")


def repository(folder, files=(), **settings):
    """With one commit, of all that is in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    make_files(folder, dict(files))
    git("init", "--initial-branch=main", cwd=folder)
    for key, value in {"user.name": "Test Author", "user.email": "test@example.invalid", **settings}.items():
        git("config", key, value, cwd=folder)
    commit_all(folder)
    return folder


def commit_all(folder):
    git("add", "--all", cwd=folder)
    git("commit", "--allow-empty", "--message", "All", cwd=folder)
