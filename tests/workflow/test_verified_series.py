"""`--verify` compiles what scripts load, and the description says what was not checked."""

import shlex

import pytest
from support.command import ALIGNAS, NEEDS_HELPER, make_files, portfix

from portfix.engine.registry import Registry
from portfix.platforms.target import Vendor
from portfix.workflows.verify.loading import loaded_by
from portfix.workspace.settings_files import SettingsFinder
from portfix.workspace.workspace import Workspace

SCRIPT = """import os, torch
from pathlib import Path
from torch.utils import cpp_extension as ext

SIZE, VERSION = 64, 2
if torch.version.hip is not None:
    own = ["-DAMD"]
else:
    own = ["-Xptxas -O3", "-D$(id)"]
own.append(f"-DN={SIZE}")
ext.load("a", [os.path.join("cuda", "v" + str(VERSION) + ".cu")], extra_cuda_cflags=[*own, unknown()])

def later():
    ext.load_inline("b", "", (Path(__file__).parent / "b.cuh").read_text() + "int c;", no_implicit_headers=True)
"""


def compiler(folder, name, body):
    path = make_files(folder, {name: f'#!/bin/sh\nfor last; do :; done\n[ "$1" = --version ] && exit\n{body}\n'}) / name
    path.chmod(0o755)
    return ["--compiler", shlex.quote(str(path)), "--arch", "gfx942"]


@pytest.mark.parametrize(("vendor", "options"), [(Vendor.AMD, ("-DAMD",)), (Vendor.NVIDIA, ("-Xptxas", "-O3"))])
def test_the_sources_and_options_of_a_script_are_read(tmp_path, vendor, options):
    make_files(tmp_path, {"ext.py": SCRIPT, "cuda/v1.cu": "", "cuda/v2.cu": "", "b.cuh": "int b;\n"})
    tree = Workspace([tmp_path], SettingsFinder(Registry.installed().schema, {}, None, True))
    file, text = loaded_by(tmp_path / "ext.py", tree, vendor)
    assert (file.path, file.options) == (tmp_path / "cuda/v2.cu", (*options, "-DN=64"))
    assert (text.path, text.text.endswith("int b;\nint c;")) == (tmp_path / "b.cuh", True)


def test_a_fix_of_a_scripts_options_is_verified(tmp_path):
    script = 'import torch.utils.cpp_extension as e\ne.load("k", ["k.cu"], extra_cuda_cflags=["-lineinfo"])\n'
    tree = make_files(tmp_path / "tree", {"ext.py": script, "k.cu": "__global__ void k() {}\n"})
    picky = compiler(tmp_path, "hipcc", 'case "$*" in *-lineinfo*) exit 1;; esac')
    result = portfix("verify", *picky, cwd=tree)
    assert (result.status, "Compiled 1 unit: 1 fixed." in result.out) == (0, True), result.out + result.err


def test_a_unit_that_never_compiled_is_unverified(tmp_path):
    tree = make_files(tmp_path / "tree", {"k.cu": ALIGNAS})
    result = portfix("patches", "--verify", "-o", tmp_path / "out", *compiler(tmp_path, "hipcc", "exit 1"), cwd=tree)
    assert (result.status, "1 unverified" in result.out) == (1, True)
    description = (tmp_path / "out/pull-request.md").read_text()
    assert "Unverified for AMD, as they compiled neither before nor after: `k.cu`." in description
    assert "Nothing was compiled for NVIDIA." in description


def test_a_fix_that_gives_nvcc_another_error_is_not_kept(tmp_path):
    tree = make_files(tmp_path / "tree", {"k.cu": NEEDS_HELPER})
    body = 'echo "k.cu(1): error: old"; grep -q portfix $last && echo "k.cu(2): error: new"; exit 1'
    result = portfix("apply", "--verify", *compiler(tmp_path, "nvcc", body), cwd=tree)
    assert "no longer compiles on nvcc" in result.out
    assert (tree / "k.cu").read_text() == NEEDS_HELPER
