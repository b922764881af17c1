"""Diffs for the eye, `--interactive` and `--diff-base`."""

import pytest
from support.command import ALIGNAS, ALIGNAS_FIXED, NEEDS_HELPER, findings, make_files, on_a_terminal, portfix, snapshot
from support.git import commit_all, git, repository


def test_the_diff_is_coloured_only_on_a_terminal(tmp_path):
    make_files(tmp_path, {"k.cu": ALIGNAS})
    assert f"\x1b[1;32m+{ALIGNAS_FIXED.strip()}\x1b[0m" in on_a_terminal("apply", "--dry-run", cwd=tmp_path).out
    assert "\x1b" not in portfix("apply", "--dry-run", cwd=tmp_path, env={"FORCE_COLOR": "1"}).out


@pytest.mark.parametrize(
    ("typed", "fixed"),
    [
        ("y\nn\ny\n", "ac"),
        ("n\na\n", "bc"),
        ("y\nd\n", "a"),
        ("what\ny\nq\n", "a"),
        ("n\ny\n\x04", "b"),
        ("a\n", "abc"),
    ],
)
def test_each_fix_is_accepted_or_skipped(tmp_path, typed, fixed):
    make_files(tmp_path, {f"{name}.cu": ALIGNAS for name in "abc"})
    result = on_a_terminal("apply", "--interactive", cwd=tmp_path, typed=typed)
    assert f"+{ALIGNAS_FIXED.strip()}" in result.out
    assert result.status == (fixed != "abc")
    assert snapshot(tmp_path) == {f"{n}.cu": (ALIGNAS_FIXED if n in fixed else ALIGNAS).encode() for n in "abc"}


def test_a_skipped_fix_brings_no_helper_and_is_asked_about_once(tmp_path):
    make_files(tmp_path, {"k.cu": NEEDS_HELPER + ALIGNAS})
    result = on_a_terminal("apply", "--interactive", cwd=tmp_path, typed="n\ny\n")
    assert result.out.count("Make this fix") == 2
    assert snapshot(tmp_path) == {"k.cu": (NEEDS_HELPER + ALIGNAS_FIXED).encode()}


def kernel(name):
    return ALIGNAS.replace("k()", f"{name}()")


def places(top, *arguments):
    return {(item["path"], item["line"]) for item in findings(top, *arguments)}


def test_only_lines_since_the_base_count(tmp_path):
    top = repository(tmp_path, {"old.cu": ALIGNAS, "src/k ä.cu": kernel("a"), "moved.cu": kernel("m") * 3})
    git("checkout", "-b", "work", cwd=top)
    make_files(top, {"src/k ä.cu": kernel("committed") + kernel("a")})
    git("mv", "moved.cu", "renamed.cu", cwd=top)
    commit_all(top)
    make_files(top, {"src/k ä.cu": kernel("committed") + kernel("a") + kernel("unstaged"), "src/new.cu": ALIGNAS})
    assert places(top, "--diff-base", "main") == {("src/k ä.cu", 1), ("src/k ä.cu", 3), ("src/new.cu", 1)}
    assert places(top / "src", "--diff-base", "HEAD") == {("k ä.cu", 3), ("new.cu", 1)}

    assert portfix("apply", "--diff-base", "main", cwd=top).status == 0
    assert places(top, "src", "old.cu") == {("src/k ä.cu", 2), ("old.cu", 1)}


def test_what_the_base_has_changed_since_does_not_count(tmp_path):
    top = repository(tmp_path, {"k.cu": ALIGNAS})
    git("branch", "work", cwd=top)
    commit_all(make_files(top, {"k.cu": ALIGNAS_FIXED}))
    git("checkout", "work", cwd=top)
    assert places(top, "--diff-base", "main") == set()


def test_a_base_that_cannot_be_found(tmp_path):
    assert "needs a git repository" in portfix("check", "--diff-base", "main", cwd=tmp_path).err
    result = portfix("check", "--diff-base=--output=x", cwd=repository(tmp_path, {"k.cu": ALIGNAS}))
    assert (result.status, set(snapshot(tmp_path))) == (2, {"k.cu"})
    assert "git knows no commit" in result.err
