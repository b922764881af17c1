"""What makes the tests cheap must not change what they see; and a run says what it left out."""

import os
import subprocess
import sys

import pytest
from support.command import ALIGNAS, REPOSITORY, in_a_fresh_process, make_files, portfix
from support.compilers import amd_assembly, hipcc, tool
from support.precompiled import FOLDER_VARIABLE, OPENS_WITH_THE_RUNTIME
from support.windows import need_linux

KERNEL = "__global__ void k(float* p) { p[threadIdx.x] = sqrtf(__shfl_xor(*p, 1)); }\n"
SUITE = """
import pytest
from support.compilers import tool

@pytest.mark.parametrize("name", ["hipcc-7.2", "nvcc", "hipcc-7.2"])
def test_with_a_compiler(name): tool(name)
def test_for_another_reason(): pytest.skip("it is Sunday")
def test_plain(): pass
"""


@pytest.mark.parametrize("line", ["check", "apply --dry-run", "check gone.cu", "apply --from-log - --dry-run"])
def test_a_fork_answers_as_a_fresh_process_does(tmp_path, line):
    make_files(tmp_path, {"größe.cu": ALIGNAS})
    log = "größe.cu:1:34: error: 'alignas' attribute cannot be applied to types\n".encode()
    assert portfix(*line.split(), cwd=tmp_path, input=log) == in_a_fresh_process(*line.split(), cwd=tmp_path, input=log)


def test_the_children_of_a_fork_share_its_streams_and_environment(tmp_path):
    tool("llvm-objdump-22")
    script = 'cat; echo "$WORD" >&2; exit 3'
    result = portfix("run", "--", "sh", "-c", script, cwd=tmp_path, env={**os.environ, "WORD": "word"}, input=b"fed")
    assert (result.status, result.out, result.err.splitlines()[-1]) == (3, "fed", "word")


@pytest.mark.parametrize("compiler", ["hipcc-6.4", "hipcc-7.2"])
def test_a_precompiled_header_changes_no_instruction_and_hides_no_missing_include(tmp_path, monkeypatch, compiler):
    def instructions():
        assembly = amd_assembly(compiler, tmp_path / "whole.cu")
        return [line for line in assembly.splitlines() if "__hip_cuid" not in line]  # That is a hash of the options.

    make_files(tmp_path, {"whole.cu": f"#include <hip/hip_runtime.h>\n{KERNEL}", "bare.cu": KERNEL})
    with_header = instructions()
    assert "undeclared identifier 'threadIdx'" in hipcc(compiler, tmp_path / "bare.cu").log
    monkeypatch.delenv(FOLDER_VARIABLE)
    assert instructions() == with_header


@pytest.mark.parametrize("before", ["#define A\n", '#include "a.h"\n', "#ifdef A\n", "int a;\n", "// \\\n", "/*\n"])
def test_the_runtime_is_precompiled_only_where_it_comes_first(before):
    include = "#include <hip/hip_runtime.h>\n"
    assert OPENS_WITH_THE_RUNTIME.match(f"// A comment.\n#ifdef __HIP__\n{include}".encode())
    assert not OPENS_WITH_THE_RUNTIME.match(f"{before}{include}".encode())


def run_without_compilers(folder, *options, **variables):
    need_linux("the compilers")
    make_files(folder, {"test_it.py": SUITE})
    environment = {"PYTHONPATH": str(REPOSITORY / "tests"), "PATH": "", "PORTFIX_TOOLCHAINS": str(folder), **variables}
    command = [sys.executable, "-m", "pytest", "-p", "support.skips", *options]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_a_run_without_compilers_ends_by_saying_what_it_skipped(tmp_path):
    done = run_without_compilers(tmp_path, "--numprocesses=1")
    *_, other, missing, remedy, totals = done.stdout.splitlines()
    assert other == "Skipped 1 test: it is Sunday"
    assert missing == "Skipped 3 tests for want of a compiler or tool: hipcc-7.2 (2), nvcc (1)."
    assert "tools/install-toolchains" in remedy
    assert (done.returncode, "1 passed, 4 skipped" in totals) == (0, True)


def test_in_ci_a_skipped_test_fails(tmp_path):
    done = run_without_compilers(tmp_path, PORTFIX_FORBID_SKIPS="1")
    assert (done.returncode, "4 failed, 1 passed" in done.stdout) == (1, True)
