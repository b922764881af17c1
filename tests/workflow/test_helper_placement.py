"""A helper header is found wherever its user is compiled, and is kept up to date."""

import shutil

import pytest
from support.command import apply_all, findings, in_this_process, make_files, snapshot
from support.compilers import nvcc, passing

from portfix.core.generated import stamped

SHUFFLE = "__device__ inline float f(float v) { return __shfl_xor_sync(0xffffffff, v, 1); }\n"


@pytest.mark.parametrize(
    ("library", "helpers"),
    [
        ({"warp.cuh": SHUFFLE}, ["portfix_warp.h"]),
        ({"warp.cuh": '#include "detail/a.cuh"\n', "detail/a.cuh": SHUFFLE}, ["detail/portfix_warp.h"]),
        (
            {
                "warp.cuh": "#include <mylib/a/a.cuh>\n",
                "a/a.cuh": f"#include <mylib/config.h>\n{SHUFFLE}",
                "b/b.cuh": f'#include "../config.h"\n{SHUFFLE}',
                "config.h": "",
            },
            ["portfix_warp.h"],
        ),
    ],
)
def test_a_header_library_can_still_be_installed_alone(tmp_path, library, helpers):
    files = {f"mylib/{name}": text for name, text in library.items()}
    project = make_files(tmp_path / "project", files | {"tests/t.cu": SHUFFLE, "tests/common.cuh": SHUFFLE})
    apply_all(project)
    installed = shutil.copytree(project / "mylib", tmp_path / "prefix" / "mylib")
    assert [name for name in snapshot(installed) if "portfix" in name] == helpers
    passing(nvcc(make_files(tmp_path, {"use.cu": "#include <mylib/warp.cuh>"}) / "use.cu", f"-I{installed.parent}"))


def test_a_source_can_still_be_compiled_through_a_link(tmp_path):
    make_files(tmp_path, {"src/a.cu": SHUFFLE, "b.cu": SHUFFLE, "other/deep/notes.txt": ""})
    (tmp_path / "other/deep/a.cu").symlink_to("../../src/a.cu")
    apply_all(tmp_path)
    assert "PORTFIX_SHFL" in (tmp_path / "other/deep/a.cu").read_text()
    passing(nvcc(tmp_path / "other/deep/a.cu"))
    passing(nvcc(tmp_path / "src/a.cu"))


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("commands", [["apply"], ["apply", "migrate"]])
def test_apply_updates_an_untouched_helper_with_nothing_else_to_fix(tmp_path, commands, newline):
    make_files(tmp_path, {"k.cu": "__device__ half2 f(half2 a) { return __hmax2(a, a); }\n"})
    for command in commands:
        in_this_process(command, cwd=tmp_path)
    header = tmp_path / "portfix_half.h"
    current = header.read_bytes()
    older = stamped(current.partition(b"\n")[2] + b"// older\n").replace(b"\n", newline)
    header.write_bytes(older + b"// mine")
    assert findings(tmp_path) == []
    header.write_bytes(older)
    assert [item["rule"] for item in findings(tmp_path)] == ["outdated-helper"]
    assert in_this_process("apply", cwd=tmp_path).status == 0
    assert header.read_bytes() == current.replace(b"\n", newline)
