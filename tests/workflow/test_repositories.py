"""Repositories as people really have them."""

import os
import subprocess

import pytest
from support.command import findings, make_files, portfix
from support.compilers import tool
from support.windows import need_linux

SHUFFLE = "__device__ inline float f(float v) { return __shfl_xor_sync(0xffffffff, v, 1); }\n"


@pytest.fixture(autouse=True)
def _author(monkeypatch):
    for name in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
        monkeypatch.setenv(f"GIT_{name}", "a@example.invalid")


def shell(command, folder):
    need_linux("a POSIX shell")
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def committed(folder, files):
    shell("git init -q && git add -A && git commit -qm first", make_files(folder, files))
    return folder


def test_a_submodule_is_left_out_unless_it_is_named(tmp_path):
    committed(tmp_path / "library", {"l.cu": SHUFFLE})
    top = committed(tmp_path / "project", {"a.cu": SHUFFLE})
    shell("git -c protocol.file.allow=always submodule add -q ../library inner && git commit -qm second", top)
    assert "left out unless they are named: inner" in portfix("patches", "-o", "../series", cwd=top).err
    shell("git am ../series/*.patch", top)
    assert findings(top) == []
    assert portfix("apply", "inner", cwd=top).status == 0
    assert "PORTFIX_SHFL" in (top / "inner" / "l.cu").read_text()


@pytest.mark.parametrize("ends", ["lf", "crlf"])
def test_git_takes_the_series_for_a_file_that_it_encodes(tmp_path, ends):
    top = make_files(tmp_path / "a", {".gitattributes": f"*.cu text eol={ends} working-tree-encoding=UTF-16LE-BOM\n"})
    (top / "a.cu").write_bytes(SHUFFLE.replace("\n", "\r\n" if ends == "crlf" else "\n").encode("utf-16"))
    assert portfix("patches", "-o", "../series", cwd=committed(top, {})).status == 0
    shell("git am ../series/*.patch", top)
    assert "PORTFIX_SHFL" in (top / "a.cu").read_text(encoding="utf-16")


def test_a_helper_that_git_ignores_is_named(tmp_path):
    committed(tmp_path, {".gitignore": "*.h\n", "a.cu": SHUFFLE})
    assert "git ignores portfix_warp.h" in portfix("apply", cwd=tmp_path).err


def test_git_says_which_files_count_in_a_linked_worktree(tmp_path):
    top = committed(tmp_path / "a", {"tracked.cu": SHUFFLE})
    make_files(top, {".git/info/exclude": "*.cu\n"})
    shell("git worktree add -q ../b", top)
    assert [item["path"] for item in findings(make_files(tmp_path / "b", {"scratch.cu": SHUFFLE}))] == ["tracked.cu"]


def test_a_pattern_with_many_stars_matches_nothing(tmp_path):
    make_files(committed(tmp_path, {"a.txt": ""}), {".gitignore": "*a" * 40 + "b\n", f"{'a' * 60}.cu": SHUFFLE})
    assert len(findings(tmp_path)) == 1


def test_the_flags_survive_the_shell_in_a_path_with_a_space(tmp_path):
    top = make_files(tmp_path / "my project", {"k.cu": "\n"})
    portfix("migrate", "--vendor", cwd=top)
    (option,) = portfix("flags", cwd=top).out.split()
    said = subprocess.run([tool("hipcc-7.2"), option, "-###", "-E", os.devnull], capture_output=True, text=True).stderr
    assert f"{top}/portfix_compat/portfix/implicit.h" in said
