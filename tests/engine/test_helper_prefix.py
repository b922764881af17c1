"""`helper-prefix` changes the helpers' names, and nothing else."""

import re

import pytest
from support.command import NEEDS_HELPER, REPOSITORY, apply_all, findings, make_files, portfix
from support.compilers import hipcc, nvcc, passing

from portfix.core.generated import stamped
from portfix.engine.registry import Registry
from portfix.testing import run

RULES = [rule for rule in Registry.installed().rules if rule.enabled_by_default]
ACME = {"helper-prefix": "ACME_"}
INPUTS = {path.stem: path.read_text() for path in sorted((REPOSITORY / "tests").glob("hazards/*.cu"))}
INPUTS |= {
    f"kernel-{path.stem}": path.read_text() for path in sorted((REPOSITORY / "tests").glob("recorded/kernels/*.cu"))
}
SHUFFLE = (
    "#include <hip/hip_runtime.h>\n__device__ int f(int x) { return __shfl_xor_sync(0xffffffff, x, warpSize / 2); }\n"
)


def without_comments(files):
    return {name: re.sub(r"//.*", "", text) for name, text in files.items()}


def as_acme(text):
    return text.replace("PORTFIX", "ACME").replace("portfix", "acme")


@pytest.mark.parametrize("name", INPUTS)
def test_the_fixes_differ_only_in_the_name_and_are_recognised_afterwards(name):
    usual, own = run(RULES, INPUTS[name]), run(RULES, INPUTS[name], ACME)
    assert without_comments(own.files) == without_comments(
        {as_acme(key): as_acme(text) for key, text in usual.files.items()}
    )
    again = run(RULES, own.files, ACME)
    assert again.files == own.files
    assert [item.rule for item in again.findings] == [item.rule for item in usual.left]


def test_a_later_run_adds_to_the_header_and_both_vendors_compile_it(tmp_path):
    make_files(tmp_path, {"portfix.toml": 'helper-prefix = "acme"', "a.cu": SHUFFLE.partition("\n")[2]})
    apply_all(tmp_path)
    header = tmp_path / "acme_warp.h"
    assert "ACME_BALLOT_SYNC" not in header.read_text()
    with (tmp_path / "a.cu").open("a") as source:
        source.write("__device__ unsigned g(int x) { return __ballot_sync(0xffffffff, x); }\n")
    apply_all(tmp_path)
    assert findings(tmp_path) == []
    passing(hipcc("hipcc-7.2", tmp_path / "a.cu"))
    passing(nvcc(tmp_path / "a.cu"))


def test_a_helper_is_pasted_into_a_string_under_the_name():
    files = {"k.py": f'import cupy\nk = cupy.RawKernel(r"""\n{SHUFFLE}""", "f")\n'}
    fixed = run(RULES, files, ACME).files
    assert "namespace acme" in fixed["k.py"]
    assert "PORTFIX" not in fixed["k.py"]
    assert run(RULES, fixed, ACME).findings == []


@pytest.mark.parametrize(
    ("own", "code", "reason"),
    [
        ("#define ACME_WARP_SIZE 64", SHUFFLE, "other.h defines `ACME_WARP_SIZE`"),
        ("namespace acme { int clamp(int, int, int); }", NEEDS_HELPER, "other.h declares `acme::clamp`"),
    ],
)
def test_a_name_that_the_project_has_withholds_the_fix(own, code, reason):
    files = {"main.cu": code, "other.h": own}
    outcome = run(RULES, files, ACME)
    assert outcome.files == files
    assert reason in outcome.left[0].advice


@pytest.mark.parametrize("name", ["", "2d", "a-b", "std"])
def test_a_bad_name_is_refused(tmp_path, name):
    make_files(tmp_path, {"portfix.toml": f'helper-prefix = "{name}"', "a.cu": ""})
    done = portfix("check", cwd=tmp_path)
    assert (done.status, "`helper-prefix`" in done.err) == (2, True)


def test_an_outdated_header_is_updated_under_the_name():
    files = run(RULES, SHUFFLE, ACME).files
    old = stamped(files["acme_warp.h"].partition("\n")[2].replace("#pragma unroll\n", "").encode()).decode()
    assert run(RULES, {**files, "acme_warp.h": old}, ACME).files == files
