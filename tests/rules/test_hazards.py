"""One small failing file for each kind of hazard that people report. `index.tsv` says what has to become of it."""

import csv
import shutil
from pathlib import Path

import pytest
from support.command import REPOSITORY, apply_all, findings
from support.compilers import hipcc, nvcc, passing

from portfix.engine.registry import Registry

HAZARDS = REPOSITORY / "tests" / "hazards"
ROWS = list(csv.DictReader((HAZARDS / "index.tsv").read_text().splitlines(), delimiter="\t"))
REPORT_ONLY = [row["rule"] for row in ROWS if row["action"] == "report"]
REGISTRY = Registry.installed()


def rows(action):
    return pytest.mark.parametrize(
        "row", [row for row in ROWS if row["action"] == action], ids=lambda row: row["hazard"]
    )


def reported(row, folder):
    path = Path(shutil.copy(HAZARDS / f"{row['hazard']}.cu", folder))
    assert REGISTRY.named(row["rule"]).enabled_by_default == (row["default"] == "on")
    found = [item for item in findings(folder, "--select", "ALL") if item["rule"] == row["rule"]]
    assert found
    return path, found


@rows("fix")
def test_fixed_and_then_compiles(tmp_path, row):
    path, _ = reported(row, tmp_path)
    options = [] if row["options"] == "-" else row["options"].split()
    if row["fails_on"] != "-":
        assert not hipcc(row["fails_on"], path, *options).ok
    apply_all(
        tmp_path,
        "--select",
        "ALL",
        "--ignore",
        ",".join(REPORT_ONLY),
    )
    for compiler in {"hipcc-6.4", "hipcc-7.2", row["fails_on"]} - {"-"}:
        passing(hipcc(compiler, path, *options))
    after = nvcc(path)
    assert after.ok or not nvcc(HAZARDS / path.name).ok, after.log


@rows("report")
def test_reported_with_advice(tmp_path, row):
    _, found = reported(row, tmp_path)
    assert all(item["advice"] or item["fix"] for item in found)
