"""`--rocm`, `--arch` and `doctor`."""

import os

import pytest
from support.command import ALIGNAS, NEEDS_HELPER, findings, make_files, portfix

from portfix.core.errors import PortfixError
from portfix.platforms.target import RocmRange

HIP_HEADER = "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 3\n#define HIP_VERSION_PATCH 42134\n"
ROCM_HEADER = "#define ROCM_VERSION_MAJOR   6\n#define ROCM_VERSION_MINOR   3\n#define ROCM_VERSION_PATCH   4\n"
CODE = NEEDS_HELPER + "__device__ unsigned g() { int a[warpSize]; return __ballot(1); }\n"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("6.4.3", "6.4"),
        ("6", "6.0 to 6.x"),
        ("6.2-7.0", "6.2 to 7.0"),
        (">6.4", "6.5 and later"),
        (">=6.2, <7", "6.2 to 6.x"),
    ],
)
def test_ranges(text, shown):
    assert str(RocmRange.parse(text)) == shown


@pytest.mark.parametrize("text", ["", "7.2-6.4", "6.x", "rocm6"])
def test_bad_ranges(text):
    with pytest.raises(PortfixError):
        RocmRange.parse(text)


@pytest.mark.parametrize(
    ("arguments", "rules"),
    [
        ([], {"device-clamp", "warpsize-constant-expr", "ballot-truncated"}),
        (["--rocm", "6.4"], {"device-clamp", "ballot-truncated"}),
        (["--rocm", "7.2"], {"warpsize-constant-expr", "ballot-truncated"}),
        (["--rocm", "7.2", "--arch", "gfx1100,gfx1030"], {"warpsize-constant-expr"}),
    ],
)
def test_the_target_narrows_the_findings(tmp_path, arguments, rules):
    assert {item["rule"] for item in findings(make_files(tmp_path, {"k.cu": CODE}), *arguments)} == rules


@pytest.mark.parametrize(
    ("code", "sound"),
    [
        (ALIGNAS, {"7.2"}),
        (NEEDS_HELPER, {"7.2"}),
        ("__device__ void f() { __syncwarp(); }", {"7.2"}),
        ("__device__ half f(half a) { return __hmul_rn(a, a); }", {"7.2"}),
        ("__device__ void f() { constexpr int n = warpSize; }", {"5.7", "6.1", "6.4"}),
    ],
)
def test_a_release_that_was_not_tested_is_affected_unless_both_neighbours_are_sound(tmp_path, code, sound):
    make_files(tmp_path, {"k.cu": code})
    releases = ("5.7", "6.1", "6.4", "7.0", "7.1.1", "7.2", "7.14", "10.0")
    assert {item for item in releases if not findings(tmp_path, "--rocm", item)} == sound


def test_the_default_target_has_no_upper_end(tmp_path):
    code = "#if HIP_VERSION_MAJOR >= 10\n__device__ void f() { constexpr int n = warpSize; }\n#endif\n"
    assert [item["rule"] for item in findings(make_files(tmp_path, {"k.cu": code}))] == ["warpsize-constant-expr"]


def environment(**variables):
    return {key: value for key, value in os.environ.items() if key not in ("ROCM_PATH", "HIP_PATH")} | variables


@pytest.mark.parametrize(
    ("files", "release"),
    [
        ({".info/version": "6.3.4-76\n"}, "6.3.4 (from .info/version)"),
        ({"include/rocm-core/rocm_version.h": ROCM_HEADER}, "6.3.4 (from include/rocm-core/rocm_version.h)"),
        ({}, "6.3.x (going by HIP's version)"),
    ],
)
def test_doctor_keeps_release_and_build_apart(tmp_path, files, release):
    rocm = make_files(tmp_path / "rocm", files | {"include/hip/hip_version.h": HIP_HEADER})
    result = portfix("doctor", cwd=tmp_path, env=environment(ROCM_PATH=str(rocm), PATH=""))
    assert result.status == 0
    assert f"release            {release}" in result.out
    assert "HIP build          6.3.42134 (from include/hip/hip_version.h)" in result.out


def test_doctor_asks_hipconfig_and_shows_compilers_and_settings(tmp_path):
    hipconfig = f'#!/bin/sh\n[ "$1" = --version ] && echo 7.1.25424-4179531dcd || echo {tmp_path}/rocm\n'
    make_files(tmp_path, {"bin/hipconfig": hipconfig, "bin/hipcc": "#!/bin/sh\necho HIP version: 7.1.25424\n"})
    make_files(tmp_path, {"portfix.toml": 'rocm = "6.4"\nalignment-style = "macro"'})
    for script in (tmp_path / "bin").iterdir():
        script.chmod(0o755)
    out = " ".join(portfix("doctor", cwd=tmp_path, env=environment(PATH=str(tmp_path / "bin"))).out.split())
    assert "HIP build 7.1.25424 (from hipconfig --version)" in out
    assert f"hipcc {tmp_path}/bin/hipcc: HIP version: 7.1.25424" in out
    assert "file portfix.toml rocm 6.4 (which leaves out the installed one)" in out
    assert "alignment-style macro" in out


def test_auto_takes_the_installed_release_and_only_when_asked(tmp_path):
    make_files(tmp_path, {"k.cu": NEEDS_HELPER, "rocm/.info/version": "7.2.0\n"})
    variables = environment(ROCM_PATH=str(tmp_path / "rocm"))
    assert portfix("check", cwd=tmp_path, env=variables).status == 1
    assert portfix("check", "--rocm", "auto", cwd=tmp_path, env=variables).status == 0
    result = portfix("check", "--rocm", "auto", cwd=tmp_path, env=environment(ROCM_PATH=str(tmp_path / "none")))
    assert (result.status, result.err) == (
        2,
        "error: none: ROCM_PATH names this folder, but no ROCm version file is in it\n",
    )
