"""Trouble with the cache's files costs only time."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import ALIGNAS, NEEDS_HELPER, findings, make_files
from support.git import git

from portfix.workflows.cache import folder


@pytest.fixture
def top(tmp_path, findings_cache):
    return make_files(tmp_path / "top", {"a.cu": ALIGNAS, "b.cu": NEEDS_HELPER})


def records(cache):
    return [path for path in cache.iterdir() if path.name not in (".gitignore", "CACHEDIR.TAG")]


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def make_a_folder(path):
    path.unlink()
    path.mkdir()


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "one bit": flip_a_bit,
    "a folder in its place": make_a_folder,
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_record_is_passed_over(top, findings_cache, damage):
    expected = findings(top)
    (record,) = records(findings_cache)
    damage(record)
    assert findings(top) == findings(top) == expected


def test_a_file_in_the_place_of_the_folder(top, findings_cache):
    make_files(findings_cache.parent, {findings_cache.name: ""})
    assert findings(top) == findings(top, "--no-cache")


def test_a_cache_that_cannot_be_written_is_still_read(top, findings_cache, checked_anew, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    findings(top)
    stored = records(findings_cache)
    # Permissions would not stop root.
    for owner, name in ((os, "utime"), (os, "replace"), (os, "unlink"), (Path, "write_bytes")):
        original = getattr(owner, name)

        def guarded(path, *rest, original=original, **options):
            return (refuse if str(findings_cache) in str(path) else original)(path, *rest, **options)

        monkeypatch.setattr(owner, name, guarded)
    make_files(top, {"a.cu": "int a;\n"})
    checked_anew.clear()
    assert (len(findings(top)), checked_anew, records(findings_cache)) == (1, ["a.cu"], stored)


def test_runs_at_the_same_time(top, findings_cache):
    command = [sys.executable, "-m", "portfix", "check"]
    runs = [subprocess.Popen(command, cwd=top, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(2)]
    first, second = (run.communicate()[0] for run in runs)
    assert (first, [run.returncode for run in runs]) == (second, [1, 1])
    stored = records(findings_cache)
    third = subprocess.run(command, cwd=top, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert (third.stdout, records(findings_cache)) == (first, stored)
    assert stored


def test_only_the_latest_versions_of_a_tree_are_kept(top, findings_cache):
    for number in range(6):
        make_files(top, {"a.cu": f"int a{number};\n"})
        findings(top)
    assert len(records(findings_cache)) == 3


@pytest.mark.parametrize(("bound", "value"), [("MOST_BYTES", 350), ("MOST_FILES", 3)])
def test_the_records_that_were_not_used_for_longest_go(findings_cache, monkeypatch, bound, value):
    monkeypatch.setattr(folder, bound, value)
    cache = folder.CacheFolder()
    for number, prefix in enumerate("abc"):
        cache.write(prefix, b"x" * 100)
        os.utime(findings_cache / cache.names(prefix)[0], (number, number))
    cache.note_use(cache.names("a")[0])
    cache.write("d", b"x" * 100)
    assert sorted(name[0] for name in cache.names("")) == ["a", "c", "d"]


def test_a_cache_inside_a_repository_stays_out_of_git(top, monkeypatch):
    git("init", cwd=top)
    monkeypatch.setenv("XDG_CACHE_HOME", str(top / "cache"))
    findings(top)
    assert records(top / "cache/portfix/findings")
    assert "cache" not in git("status", "--porcelain", cwd=top)
