"""The cache mends itself, and is kept elsewhere if builds could not use the usual place."""

import os
import shutil
import subprocess
import tempfile

import pytest
from support.command import make_files, portfix, snapshot
from support.compilers import tool
from support.windows import need_linux

from portfix.toolkit import scripts
from portfix.toolkit.nvcc import cache, setup
from portfix.toolkit.recipe import Recipe

FILES = {"a.h": "first", "deep/b.h": "second"}


@pytest.fixture(autouse=True)
def spare(tmp_path, monkeypatch):
    need_linux("the stand-in for nvcc")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"portfix-{os.getuid()}"


def in_place_of(path, make):
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    make(path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "a.h").unlink(),
        lambda folder: (folder / "a.h").write_text("FIRST"),
        lambda folder: (folder / ".contents.json").write_text("[1]"),
        lambda folder: in_place_of(folder / "deep", lambda path: path.touch()),
        lambda folder: in_place_of(folder / "a.h", lambda path: path.mkdir()),
        lambda folder: in_place_of(folder, lambda path: path.touch()),
    ],
    ids=["deleted", "changed", "the list", "a file for a folder", "a folder for a file", "a file for all"],
)
def test_a_damaged_folder_is_mended_once(damage):
    folder = cache.cached_files("kind", FILES)
    whole = snapshot(folder)
    damage(folder)
    assert snapshot(cache.cached_files("kind", FILES)) == whole
    assert cache.cached("kind", sorted(FILES.items()), lambda *_: pytest.fail("it was made again")) == folder


def test_the_headers_are_put_together_again_only_for_another_recipe_or_other_code(monkeypatch):
    asked = []
    monkeypatch.setattr(scripts, "headers_of", lambda recipe: asked.append(recipe) or {"a.h": str(len(asked))})
    first = scripts.installed()
    assert (scripts.installed(), len(asked)) == (first, 1)
    assert (scripts.installed(Recipe(extras=("rare.h",))) / "a.h").read_text() == "2"
    monkeypatch.setattr(scripts, "digest_of", lambda _: "that of another release")
    assert (scripts.installed() / "a.h").read_text() == "3"


def test_the_stand_in_works_after_every_file_was_cut_short(tmp_path):
    tool("g++")
    nvcc = setup.set_up(scripts.installed(), os.environ) / "bin" / "nvcc"
    subprocess.run([nvcc, "-V"], check=True)
    for path in (tmp_path / "cache").rglob("*"):
        if path.is_file() and not path.is_symlink() and path.resolve().is_relative_to(tmp_path):
            os.truncate(path, path.stat().st_size // 2)
    setup.set_up(scripts.installed(), os.environ)
    subprocess.run([nvcc, "-c", "main.cpp"], cwd=make_files(tmp_path, {"main.cpp": "int main() {}\n"}), check=True)
    assert (tmp_path / "main.o").exists()


@pytest.mark.parametrize("place", ["a b", "a:b", "a,b", "file/cache"])
def test_a_place_that_builds_cannot_use_is_not_used(tmp_path, monkeypatch, spare, place):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / place))
    assert cache.cached_files("kind", FILES).is_relative_to(spare)


def test_a_spare_folder_that_others_may_write_is_not_used(tmp_path, monkeypatch, spare):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a b"))
    spare.mkdir()
    spare.chmod(0o777)
    assert cache.cache_folder() != spare


def test_a_cache_that_cannot_be_filled_gets_one_line(tmp_path):
    make_files(tmp_path, {"cache/portfix/sources": "a file in the way"})
    result = portfix("toolkit", cwd=tmp_path)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "XDG_CACHE_HOME" in result.err
