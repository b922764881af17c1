"""The stand-in precompiles HIP's headers and the toolkit's. That changes no result."""

import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import toolkit
from support.command import make_files
from support.compilers import passing

from portfix.toolkit import scripts
from portfix.toolkit.nvcc import precompiled, setup

ONE_GPU = ["gfx942"]
ASSERTS = "__global__ void k(int* p) { assert(*p == SIZE_OF_A_ROW); }\n"


def compiled(folder, *options):
    passing(toolkit.stand_in(folder, "-c", "k.cu", *options, archs=ONE_GPU))
    return (folder / "k.o").read_bytes()


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """The stand-in of a copied toolkit that has a cache of its own, and the folder of its precompiled headers."""
    source = shutil.copytree(scripts.installed(), tmp_path / "source")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    environment = os.environ | toolkit.variables(archs=ONE_GPU)
    nvcc = setup.set_up(source, environment) / "bin" / "nvcc"

    def run(*arguments):
        subprocess.run([nvcc, "-ptx", *arguments], cwd=tmp_path, env=environment, check=True)

    return run, tmp_path / "cache" / "portfix" / "precompiled"


def test_a_definition_that_the_headers_read_still_counts(tmp_path):
    make_files(tmp_path, {"k.cu": ASSERTS})
    assert b"*p == SIZE_OF_A_ROW" in compiled(tmp_path, "-DSIZE_OF_A_ROW=1")
    assert b"*p == SIZE_OF_A_ROW" not in compiled(tmp_path, "-DSIZE_OF_A_ROW=1", "-DNDEBUG")


def test_a_folder_that_holds_one_of_the_headers_still_comes_first(tmp_path):
    own = "#include_next <climits>\n#define FROM_THE_PROJECT 1\n"
    make_files(tmp_path, {"k.cu": "static_assert(FROM_THE_PROJECT);\n", "include/climits": own})
    passing(toolkit.stand_in(tmp_path, "-ptx", "k.cu", "-Iinclude", archs=ONE_GPU))


def test_dependency_files_list_the_precompiled_headers_and_the_projects(tmp_path):
    make_files(tmp_path, {"k.cu": '#include "own.h"\n', "own.h": "", "first.h": ""})
    compiled(tmp_path, "-MD", "-MF", "k.d", "-include", "first.h")
    listed = {os.path.basename(word) for word in (tmp_path / "k.d").read_text().split()}
    assert {"k.o:", "k.cu", "own.h", "first.h", "implicit.h", "hip_runtime.h"} <= listed
    assert "headers.pch" not in listed


def test_units_share_one_header_which_is_made_again_after_an_edit_or_damage(tmp_path, own_cache):
    nvcc, cache = own_cache
    make_files(tmp_path, {"k.cu": "static_assert(SIZE_OF_A_ROW);\n", "a/own.h": "", "b/own.h": ""})
    jobs = [("k.cu", f"-DSIZE_OF_A_ROW={size}", f"-I{folder}", "-o", size) for size, folder in ("1a", "2b")]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda arguments: nvcc(*arguments), jobs))
    (header,) = cache.glob("*/headers.pch")

    with open(tmp_path / "source" / "portfix" / "language.h", "a") as edited:
        edited.write("#define ADDED_BY_THE_USER 1\n")
    make_files(tmp_path, {"k.cu": "static_assert(ADDED_BY_THE_USER);\n"})
    nvcc("k.cu")
    header.write_bytes(b"damaged")
    nvcc("k.cu")
    assert header.stat().st_size > 1_000_000


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, own_cache):
    nvcc, cache = own_cache
    cache.write_text("a file in the place of the folder")
    make_files(tmp_path, {"k.cu": "__global__ void k() { __syncwarp(); }\n"})
    nvcc("k.cu")
    assert (tmp_path / "k.ptx").stat().st_size


def test_the_cache_does_not_grow_without_end(tmp_path, own_cache):
    nvcc, cache = own_cache
    for age in range(1, precompiled.MOST_KEPT + 3):
        (cache / str(age)).mkdir(parents=True)
        os.utime(cache / str(age), (0, time.time() - 60 * age))
    make_files(tmp_path, {"k.cu": ""})
    nvcc("k.cu")
    kept = {folder.name for folder in cache.iterdir()}
    assert len(kept) == precompiled.MOST_KEPT
    assert "1" in kept
    assert str(precompiled.MOST_KEPT) not in kept
