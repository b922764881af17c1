"""The translation of nvcc's arguments, and its table against the real compilers."""

import os
import tomllib

import pytest
from support.compilers import hipcc, nvcc, passing

from portfix.toolkit.nvcc.nvcc_options import TABLE, UNKNOWN, hip_arguments, translate

ENTRIES = tomllib.loads(TABLE.read_text())["option"]
BARE = ("-nogpuinc", "-nogpulib", "-c", "-o", os.devnull)


def spelled(entry, name, value=None):
    return [name, value or entry["value"]] if "value" in entry else [name]


@pytest.fixture
def empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept").mkdir()
    (tmp_path / "empty.cu").write_text("")
    return tmp_path / "empty.cu"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["-O3", "-DX=a b", "-std=c++17", "-Werror", "-Wall"], ["-O3", "-DX=a b", "-std=c++17", "-Werror", "-Wall"]),
        (["--threads", "4", "-t4", "-t", "2", "--threads=8", "-traditional"], ["-traditional"]),
        (["-gencode", UNKNOWN, f"-arch=sm_{UNKNOWN}", UNKNOWN, f"-t{UNKNOWN}"], [UNKNOWN]),
        (["-Xptxas", "-O3", "-Xptxas -v", "--ptxas-options=-v", "-O2"], ["-O2"]),
        (
            ["-Xcompiler", "-fPIC,-Wall", "-Xcompiler=-g", "--compiler-options", "'-a -b'"],
            ["-Xarch_host", "-fPIC", "-Wall", "-Xarch_host", "-g", "-a", "-b"],
        ),
        (["-Xcompiler", r"-Wl\,-z"], ["-Wl,-z"]),
        ([f"-Xcompiler=-B{UNKNOWN}"], [f"-B{UNKNOWN}"]),
        (["-O3 -lineinfo --fmad false"], ["-O3", "-gline-tables-only", "-ffp-contract=off"]),
        (["-std", "c++17", "-Werror", "all-warnings", "-rdc=false"], ["-std=c++17", "-Werror"]),
        (["-Xcompiler", "/openmp", "-Xcompiler=/Zc:preprocessor,-DX"], ["-DX"]),
        (["-arch", "arm64", "-arch", "sm_80"], ["-arch", "arm64"]),
        (["-Xlinker", "-G", "", "-"], ["-Xlinker", "-G", "", "-"]),
    ],
)
def test_translation(given, expected):
    groups = translate(given)
    assert hip_arguments(groups) == expected
    assert [argument for group in groups for argument in given[group.start : group.end]] == given


@pytest.mark.parametrize("given", [["-gencode"], [f"--ftz={UNKNOWN}"], ["-rdc", UNKNOWN], ["-O3 --threads"]])
def test_what_cannot_be_told_says_why(given):
    (group,) = translate(given)
    assert group.hip is None
    assert group.note


def test_an_unknown_list_for_the_host_compiler_is_doubtful():
    assert translate(["-Xcompiler", UNKNOWN])[0].doubt


def test_hipcc_rejects_or_tolerates_each_name_as_the_table_says(empty):
    for entry in ENTRIES:
        for name in entry["names"]:
            arguments = spelled(entry, name)
            (group,) = translate(arguments)
            compiled = hipcc("hipcc-6.4", empty, "--cuda-host-only", *arguments, mode=BARE)
            assert compiled.ok == group.is_tolerated, arguments
            assert compiled.log, arguments


@pytest.mark.parametrize("compiler", ["hipcc-6.4", "hipcc-7.2"])
def test_hipcc_takes_each_replacement_without_a_warning(empty, compiler):
    given = [spelled(entry, entry["names"][0], value) for entry in ENTRIES for value in entry.get("by_value", [None])]
    for replacement in {tuple(hip_arguments(translate(arguments))) for arguments in given}:
        mode = ("-###", "-nogpulib") if "-Wl," in "".join(replacement) else BARE
        assert "warning:" not in passing(hipcc(compiler, empty, "-Werror", *replacement, mode=mode)).log


def test_nvcc_knows_each_name(empty):
    assert "Unknown option" in nvcc(empty, "--no-such-option", "--dryrun").log
    for entry in ENTRIES:
        for name in entry["names"]:
            log = nvcc(empty, *spelled(entry, name), "--dryrun").log
            assert "Unknown option" not in log
            assert "argument expected" not in log
