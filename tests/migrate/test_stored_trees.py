"""Trees that earlier releases migrated build and are right, before and after a new `migrate`."""

import shutil
import subprocess

import pytest
from support import toolkit
from support.command import REPOSITORY, portfix
from support.emulated import RUNTIME
from support.toolkit import printed, shell

STORED = REPOSITORY / "tests" / "stored"
SUMS_OF_FORMAT_2 = "528 1552"
BY_CMAKE = "cmake -B amd -DUSE_HIP=ON && cmake --build amd"


@pytest.fixture(autouse=True)
def _rocm(monkeypatch):
    for name, value in toolkit.variables().items():
        monkeypatch.setenv(name, value)


def format_2(kind, folder):
    subprocess.run(["tar", "-xf", STORED / "format-2.tar.xz", "-C", folder, kind], check=True)
    return folder / kind


def is_compiled_as_cuda(tree):
    return '#include "enter.h"' in (tree / "portfix_compat" / "portfix" / "implicit.h").read_text()


def migrate_again(tree, *options):
    result = portfix("migrate", *options, cwd=tree)
    assert result.status == 0, result.out + result.err
    assert portfix("migrate", "--dry-run", *options, cwd=tree).raw == b""
    return result


def made(tree):
    shell("make -B USE_HIP=1", tree)
    return printed(tree / "app")


@pytest.mark.parametrize("edited", ["portfix/runtime.h", "portfix/implicit.h", "hip.mk"])
def test_format_1_with_the_users_edits(tmp_path, monkeypatch, edited):
    monkeypatch.setenv("HIPFLAGS", "--rtlib=libgcc")
    monkeypatch.setenv("ROCM_PATH", str(RUNTIME.parent))
    monkeypatch.setenv("LD_RUN_PATH", str(RUNTIME))
    tree = shutil.copytree(STORED / "format-1", tmp_path / "tree")
    path = tree / "portfix_compat" / edited
    own = path.read_text() + "#define MINE 1\n"
    path.write_text(own)
    if edited.endswith("runtime.h"):
        assert made(tree) == "496 1520"
    migrate_again(tree)
    assert path.read_text().startswith(own)
    assert is_compiled_as_cuda(tree) == edited.endswith("runtime.h")
    assert made(tree) == "496 1520"


def test_format_2_with_a_copied_toolkit(tmp_path):
    tree = format_2("copied", tmp_path)
    assert made(tree) == SUMS_OF_FORMAT_2
    migrate_again(tree)
    assert is_compiled_as_cuda(tree)
    assert made(tree) == SUMS_OF_FORMAT_2


@pytest.mark.parametrize("edited", ["portfix_driver/nvcc.py", "hip.mk", "portfix/warp.h"])
def test_format_2_with_the_users_edits(tmp_path, edited):
    tree = format_2("copied", tmp_path)
    path = tree / "portfix_compat" / edited
    own = path.read_text() + "\n"
    path.write_text(own)
    assert "Your edits are kept" in migrate_again(tree).out
    assert path.read_text() == own
    assert made(tree) == SUMS_OF_FORMAT_2


def test_format_2_with_an_external_toolkit(tmp_path):
    tree = format_2("external", tmp_path)
    assert made(tree) == SUMS_OF_FORMAT_2
    migrate_again(tree)
    shell(BY_CMAKE, tree)
    assert printed(tree / "amd" / "app") == SUMS_OF_FORMAT_2
    assert not (tree / "portfix_compat").exists()


def test_format_2_as_hip_stays_so_until_it_is_moved(tmp_path):
    tree = format_2("as-hip", tmp_path)
    assert made(tree) == SUMS_OF_FORMAT_2
    assert "compiled as HIP" in migrate_again(tree).out
    assert not is_compiled_as_cuda(tree)
    shell(BY_CMAKE, tree)
    assert printed(tree / "amd" / "app") == SUMS_OF_FORMAT_2
    migrate_again(tree, "--as-cuda")
    assert is_compiled_as_cuda(tree)
    assert made(tree) == SUMS_OF_FORMAT_2
