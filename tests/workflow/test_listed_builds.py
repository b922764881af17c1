"""A compilation database, or the record of a build, decides what AMD compiles. It never hides AMD's code."""

import json
import os

import pytest
from support.command import ALIGNAS, findings, make_files, portfix
from support.compilers import tool

BRANCHES = f"#ifdef USE_TENSOR_CORES\n{ALIGNAS}#endif\n#if LEVEL == 2\n{ALIGNAS}#endif\n"


def listed(folder, commands, name="build/compile_commands.json"):
    entries = [{"directory": str(folder), "file": line.split()[-1], "command": line} for line in commands]
    make_files(folder, {name: json.dumps(entries)})


def places(folder, *options):
    rows = json.loads(portfix("check", "--output-format", "json", *options, cwd=folder).out)
    return {(row["path"], row["line"]) for row in rows}


def test_each_unit_has_its_own_definitions(tmp_path):
    make_files(tmp_path, {"a.cu": BRANCHES, "b.cu": BRANCHES, "unlisted.cu": ALIGNAS})
    listed(tmp_path, ["hipcc -DLEVEL=2 -c a.cu", "amdclang++ -x hip -D USE_TENSOR_CORES -DLEVEL=1 -c b.cu"], "db.json")
    assert places(tmp_path, "--compile-commands", "db.json") == {("a.cu", 5), ("b.cu", 2)}
    portfix("apply", "--compile-commands", "db.json", cwd=tmp_path)
    assert (tmp_path / "unlisted.cu").read_text() == ALIGNAS


@pytest.mark.parametrize(
    "command",
    ["nvcc", "hipcc -D__HIP_PLATFORM_NVIDIA__", "clang++ -x cuda --offload-arch=sm_80", "/home/hipcc/g++ -I hip"],
)
def test_nvidias_database_hides_nothing(tmp_path, command):
    make_files(tmp_path, {"a.cu": BRANCHES, "b.cu": ALIGNAS})
    listed(tmp_path, [f"{command} -DLEVEL=1 -c a.cu"])
    assert len(findings(tmp_path)) == 3


def test_a_partial_database_hides_nothing_that_is_meant_for_amd(tmp_path):
    files = {"b.hip": ALIGNAS, "rocm/c.cu": ALIGNAS, "d.cu": f'{ALIGNAS}#include "shim.h"\n', "part.cu": ALIGNAS}
    make_files(tmp_path, {**files, "a.cu": '#include "part.cu"\n', "shim.h": "#include <hip/hip_runtime.h>\n"})
    listed(tmp_path, ["hipcc -c a.cu"])
    assert places(tmp_path) == {(name, 1) for name in files}


def test_a_database_that_is_older_than_the_build_files_hides_nothing(tmp_path):
    make_files(tmp_path, {"a.cu": BRANCHES, "b.cu": ALIGNAS, "Makefile": "all:\n"})
    listed(tmp_path, ["hipcc -DLEVEL=1 -c a.cu"])
    assert places(tmp_path) == set()
    os.utime(tmp_path / "Makefile", (2**32, 2**32))
    assert len(places(tmp_path)) == 3


def test_build_records_a_projects_own_hip_build(tmp_path):
    recipe = f"{tool('hipcc-7.2')} -Werror -nogpuinc --offload-arch=gfx942 -DLEVEL=1 -c a.cu"
    make_files(tmp_path, {"a.cu": BRANCHES, "b.cu": ALIGNAS, "Makefile": f"a.o:\n\t{recipe}\n"})
    assert len(places(tmp_path)) == 3
    result = portfix("build", "--", "make", cwd=tmp_path)
    assert (result.status, "Recorded 1 source" in result.err) == (0, True), result.err
    assert places(tmp_path) == set()
    result = portfix("verify", "--compiler", tool("hipcc-7.2"), "--arch", "gfx942", cwd=tmp_path)
    assert (result.status, "Compiled 1 unit: 1 unaffected." in result.out) == (0, True), result.out
