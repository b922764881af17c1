"""The probes of `portfix doctor` name the faults that really give wrong results with each compiler."""

import os

import pytest
from support.command import REPOSITORY, make_files, portfix
from support.compilers import passing, tool
from support.toolkit import printed, stand_in, variables

from portfix.toolkit import compiler_faults

PROGRAMS = REPOSITORY / "tests" / "recorded" / "programs"
ONE_GPU = ["gfx942"]
CARRY = r"""
#include <cstdio>
#include "%s"
int main() {
  unsigned* words;
  cudaMallocManaged(&words, 16);
  words[0] = ~0u, words[1] = words[2] = 0;
  probe<<<1, 1>>>(words);
  cudaDeviceSynchronize();
  printf("carry %%u", words[3]);
}
"""


@pytest.mark.parametrize(
    ("compiler", "faults"),
    [
        ("hipcc-6.4", ["vectorized-loop-skips-stores", "captures-differ"]),
        ("hipcc-clang20", ["vectorized-loop-skips-stores", "captures-differ"]),
        ("hipcc-7.2", ["carry-of-a-sum", "switch-loses-a-value"]),
    ],
)
def test_each_compiler_has_its_faults(compiler, faults):
    present, untried = compiler_faults.verdict_on([tool(compiler)])
    assert ([fault.name for fault in present], untried) == (faults, [])


def test_the_faults_that_cannot_be_avoided_are_real(tmp_path):
    make_files(tmp_path, {"carry.cu": CARRY % compiler_faults.known_faults()[0].probe})
    passing(stand_in(tmp_path, "carry.cu", "-o", "carry", archs=ONE_GPU))
    assert printed(tmp_path / "carry", ONE_GPU) == "carry 1"  # Adding 0 has none.
    passing(stand_in(tmp_path, PROGRAMS / "switch-loses-increment.cu", "-o", "switch", archs=ONE_GPU))
    assert printed(tmp_path / "switch", ONE_GPU) != "depth 1, value 42"


def test_captures_that_differ_are_refused_until_they_are_named(tmp_path):
    source = (PROGRAMS / "capture-differs-by-pass.cu").read_text()
    make_files(tmp_path, {"default.cu": source, "named.cu": source.replace("[=]", "[out, cap, step]")})
    refused = stand_in(tmp_path, "-c", "default.cu", compiler="hipcc-6.4", archs=ONE_GPU)
    assert "has other captures on the host than on the GPU" in refused.log
    assert not (tmp_path / "default.o").exists()
    passing(stand_in(tmp_path, "named.cu", "-o", "named", compiler="hipcc-6.4", archs=ONE_GPU))
    assert printed(tmp_path / "named", ONE_GPU) == "4 10"


@pytest.mark.parametrize(("compiler", "is_repeated"), [("hipcc-6.4", False), ("hipcc-7.2", True)])
def test_doctor_names_the_faults_and_build_repeats_those_without_a_remedy(tmp_path, compiler, is_repeated):
    environment = {**os.environ, **variables(compiler)}
    make_files(tmp_path, {"k.cu": "void f() {}"})
    shown = portfix("doctor", cwd=tmp_path, env=environment).out
    assert ("switch-loses-a-value" in shown, "captures-differ" in shown) == (is_repeated, not is_repeated)
    assert ("has a known fault" in portfix("build", "--", "true", cwd=tmp_path, env=environment).err) == is_repeated


def test_the_probes_are_compiled_only_once(tmp_path):
    make_files(tmp_path, {"hipcc": f'#!/bin/sh\necho "$1" >> {tmp_path}/calls\nexec {tool("hipcc-6.4")} "$@"\n'})
    (tmp_path / "hipcc").chmod(0o755)
    first = compiler_faults.verdict_on([str(tmp_path / "hipcc")])
    (tmp_path / "calls").unlink()
    assert compiler_faults.verdict_on([str(tmp_path / "hipcc")]) == first
    assert (tmp_path / "calls").read_text() == "--version\n"
