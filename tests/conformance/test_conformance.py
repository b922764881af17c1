"""CUDA's device functions, PTX, tensor cores and textures compute what they did on an NVIDIA H100."""

import re
import struct

import pytest
from support.command import REPOSITORY, make_files
from support.compilers import tool
from support.toolkit import stand_in

from . import declared, on_amd, recording, suite
from .case import Case

FAMILIES = sorted(path.stem for path in (suite.HERE / "recorded").glob("*.tsv"))
# Where lanes work together. gfx1030 has no matrix instructions.
ARCHS = {
    **dict.fromkeys(("cooperative_groups", "cub", "libcu_", "ptx_memory_and_control", "wmma"), ("gfx942", "gfx1100")),
    "ptx_textures": ("gfx942", "gfx1100"),
    "ptx_tensor_cores": ("gfx942", "gfx1100", "gfx1201", "gfx1030"),
}


@pytest.mark.parametrize("name", FAMILIES)
def test_each_case_matches_nvidia(tmp_path, name):
    ((family, cases),) = (item for item in suite.families(tool("nvcc")).items() if suite.file_name(item[0]) == name)
    results = on_amd.with_toolkit(tmp_path, family, cases, "hipcc-7.2", ARCHS.get(name, ("gfx942",)))
    verdicts = {arch: recording.verdicts(family, cases, found) for arch, found in results.items()}
    assert {
        (arch, case): text for arch in verdicts for case, text in verdicts[arch].items() if text not in recording.RIGHT
    } == {}


def test_every_declared_function_has_a_recorded_case_or_a_reason():
    families = suite.families(tool("nvcc"))
    assert sorted(map(suite.file_name, families)) == FAMILIES
    for family, cases in families.items():
        assert [case.name for case in cases] == list(recording.read(family)), family
    covered = {case.name for cases in families.values() for case in cases}
    functions = declared.functions(tool("nvcc"))
    assert len(functions) > 1600
    assert [str(item) for item in functions if str(item) not in covered and not suite.reason_to_leave_out(item)] == []


def test_what_is_listed_as_refused_does_not_compile(tmp_path):
    refused = [item for item in declared.functions(tool("nvcc")) if suite.is_refused(item)]
    uses = (
        f"__device__ void use{at}() {{ {item.name}({', '.join('{}' for _ in item.parameters)}); }}\n"
        for at, item in enumerate(refused)
    )
    make_files(tmp_path, {"k.cu": "#include <cuda_fp8.h>\n" + "".join(uses)})
    compiled = stand_in(tmp_path, "-ptx", "k.cu", "-Xclang", "-ferror-limit", "-Xclang", "0", archs=["gfx942"])
    assert [str(item) for at, item in enumerate(refused) if at + 2 not in compiled.lines_named("k.cu")] == []


def test_the_page_counts_every_case():
    page = (REPOSITORY / "docs" / "conformance.md").read_text()
    counted = {suite.file_name(name): int(count) for name, count in re.findall(r"(?m)^\| ([^|]+) \| (\d+) \|", page)}
    assert counted == {name: len(recording.read(name)) for name in FAMILIES}


@pytest.mark.parametrize(
    ("name", "kind", "value", "verdict"),
    [
        ("sinf(float)", "f", 1.0, "exact"),
        ("sinf(float)", "f", 1 + 2**-22, "within the bound"),
        ("sinf(float)", "f", 1 + 2**-21, "gives"),
        ("sinf(float)", "I", 1.0, "has the types"),
        ("sqrtf(float)", "f", 1 + 2**-23, "differs"),
    ],
)
def test_the_comparison_tells_results_apart(tmp_path, monkeypatch, name, kind, value, verdict):
    def results(kind, value):
        return [suite.Result(kind, [struct.unpack("I", struct.pack("f", value)) * suite.THREADS])]

    monkeypatch.setattr(recording, "HERE", make_files(tmp_path, {"recorded/one.tsv": ""}))
    recording.write("one", [Case(name, "")], results("f", 1.0))
    assert recording.verdicts("one", [Case(name, "")], results(kind, value))[name].startswith(verdict)
