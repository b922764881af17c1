"""The marker `no_compiler`, on a small suite of its own."""

import os
import subprocess
import sys

from support import compilers
from support.command import REPOSITORY, make_files
from support.compiler_marker import reaches_a_compiler
from support.compilers import nvcc

SUITE = """
import subprocess
import pytest
from support import compilers

@pytest.fixture
def compiler():
    return compilers.tool("cc")

def test_plain(): pass
def test_with_a_fixture(compiler): pass
def test_hidden_call(): getattr(compilers, "tool")("cc")
def test_started_by_a_shell(): subprocess.run("cc --version", shell=True)
"""


def through_a_module():
    return [compilers.hipcc(name, "k.cu") for name in "ab"]


def test_calls_are_followed():
    assert all(map(reaches_a_compiler, (lambda: nvcc("k.cu"), lambda: through_a_module(), {"judge": nvcc})))
    assert not any(map(reaches_a_compiler, (lambda: compilers.ROCM, make_files)))


def test_a_marked_test_that_reaches_for_a_compiler_fails(tmp_path):
    make_files(tmp_path, {"test_it.py": SUITE, "bin/cc": "#!/bin/sh\n"})
    (tmp_path / "bin/cc").chmod(0o755)
    path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PYTHONPATH": str(REPOSITORY / "tests"), "PATH": path}
    command = [sys.executable, "-m", "pytest", "-p", "support.compiler_marker", "-m", "no_compiler", "-rfE"]
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert "FAILED test_it.py::test_hidden_call" in output
    assert "ERROR test_it.py::test_started_by_a_shell" in output
    assert "1 failed, 2 passed, 1 deselected" in output
