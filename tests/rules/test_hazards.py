"""One small failing file for each kind of hazard that people report. `index.tsv` says what has to become of it.

Its column `shown_by` says how the hazard shows itself before any fix:

- `error`: the compiler in `fails_on` rejects the file.
- `result`: that compiler takes it, and the program computes wrongly. `RUNS` has the launch and the right answer.
- `finding`: only portfix's report is tested. No hazard that has a fix may be of this kind.
"""

import csv
import shutil
from pathlib import Path

import pytest
from support.command import REPOSITORY, apply_all, findings, make_files
from support.compilers import hipcc, nvcc, passing
from support.emulated import emulated, program

from portfix.engine.registry import Registry

HAZARDS = REPOSITORY / "tests" / "hazards"
ROWS = list(csv.DictReader((HAZARDS / "index.tsv").read_text().splitlines(), delimiter="\t"))
REPORT_ONLY = [row["rule"] for row in ROWS if row["action"] == "report"]
REGISTRY = Registry.installed()

# The statements that launch the kernel, the number to print afterwards, and what the code means that to be.
RUNS = {
    "hip-platform-hcc-macro": ("vendor<<<1, 1>>>(ints);", "ints[0]", 1111),
    "hip-version-major-minor": ("feature<<<1, 1>>>(ints);", "ints[0]", 1111),
    "cuda-arch-guard": ("mark<<<1, 1>>>(ints);", "ints[0]", 1111),
    "shuffle-assumes-32-lanes": ("floats[32] = 100; spread<<<1, 64>>>(floats);", "floats[33]", 101),
    "ballot-truncated": ("floats[1] = floats[40] = 1; count_positive<<<1, 64>>>(floats, ints);", "ints[0]", 2),
    "half2-member-access": ("ints[0] = 0x4200; low_part<<<1, 1>>>((__half2*)ints, floats);", "floats[0]", 3),
    "vector-scalar-cast": ("last<<<1, 1>>>(floats);", "floats[0]", 7),
    "readfirstlane-truncates-64bit": ("longs[0] = 1ull << 40; uniform<<<1, 1>>>(longs, longs + 1);", "longs[1]", 2**40),
}
MAIN = """#include <hip/hip_runtime.h>
#include <cstdio>
#include "{hazard}.cu"
template <class T> T* zeroed() {{
  T* memory = nullptr;
  (void)hipMallocManaged(&memory, 64 * sizeof(T));
  (void)hipMemset(memory, 0, 64 * sizeof(T));
  return memory;
}}
int main() {{
  auto ints = zeroed<int>();
  auto floats = zeroed<float>();
  auto longs = zeroed<unsigned long long>();
  {launch}
  (void)hipDeviceSynchronize();
  printf("%f", double({number}));
}}
"""


def rows(**wanted):
    chosen = [row for row in ROWS if wanted.items() <= row.items()]
    return pytest.mark.parametrize("row", chosen, ids=lambda row: row["hazard"])


def reported(row, folder):
    path = Path(shutil.copy(HAZARDS / f"{row['hazard']}.cu", folder))
    assert REGISTRY.named(row["rule"]).enabled_by_default == (row["default"] == "on")
    found = [item for item in findings(folder, "--select", "ALL") if item["rule"] == row["rule"]]
    assert found
    return path, found


def options_of(row):
    return [] if row["options"] == "-" else row["options"].split()


def assert_is_rejected(row, path):
    compiled = hipcc(row["fails_on"], path, *options_of(row))
    assert not compiled.ok
    assert compiled.lines_named(path), compiled.log


def fix(folder):
    apply_all(folder, "--select", "ALL", "--ignore", ",".join(REPORT_ONLY))


def assert_compiles(row, path):
    for compiler in sorted({"hipcc-6.4", "hipcc-7.2", row["fails_on"]}):
        passing(hipcc(compiler, path, *options_of(row)))
    after = nvcc(path)
    assert after.ok or not nvcc(HAZARDS / path.name).ok, after.log


def computes_rightly(row, folder):
    """On a GPU whose waves have 64 lanes."""
    launch, number, meant = RUNS[row["hazard"]]
    make_files(folder, {"main.txt": MAIN.format(hazard=row["hazard"], launch=launch, number=number)})
    done = emulated(program(row["fails_on"], folder / "main.txt", archs=("gfx90a",)), arch="gfx90a")
    assert done.returncode == 0, done.stderr
    return float(done.stdout) == meant


@rows(action="fix", shown_by="error")
def test_rejected_before_the_fix_and_compiled_after_it(tmp_path, row):
    path, _ = reported(row, tmp_path)
    assert_is_rejected(row, path)
    fix(tmp_path)
    assert_compiles(row, path)


@rows(action="fix", shown_by="result")
def test_wrong_before_the_fix_and_right_after_it(tmp_path, row):
    path, _ = reported(row, tmp_path)
    assert not computes_rightly(row, tmp_path)
    fix(tmp_path)
    assert computes_rightly(row, tmp_path)
    assert_compiles(row, path)


@rows(action="report")
def test_reported_with_advice(tmp_path, row):
    _, found = reported(row, tmp_path)
    assert all(item["advice"] or item["fix"] for item in found)


@rows(action="report", shown_by="error")
def test_what_is_only_reported_is_rejected(row):
    assert_is_rejected(row, HAZARDS / f"{row['hazard']}.cu")


def test_every_file_has_a_row_that_some_test_takes():
    assert {row["hazard"] for row in ROWS} == {path.stem for path in HAZARDS.glob("*.cu")}
    kinds = {(row["action"], row["shown_by"]) for row in ROWS}
    assert kinds <= {("fix", "error"), ("fix", "result"), ("report", "error"), ("report", "finding")}
    assert all((row["fails_on"] == "-") == (row["shown_by"] == "finding") for row in ROWS)
