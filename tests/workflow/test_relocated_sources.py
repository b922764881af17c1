"""A source that PyTorch compiles away from its folder still builds for both vendors after a fix that needs a helper."""

import subprocess

import pytest
from support.command import apply_all, findings, make_files
from support.compilers import hipcc, nvcc, passing, tool

NARROW = """#include <cuda_bf16.h>
__global__ void narrow(const float* in, __nv_bfloat16* out) { *out = __float2bfloat16_rz(*in); }
"""
SUM = "#include <cuda_runtime.h>\n__global__ void sum(float* p) { *p += __shfl_down_sync(0xffffffff, *p, 1); }\n"
VOTE = "#include <cuda_runtime.h>\n__global__ void vote(unsigned* p) { *p = __ballot_sync(0xffffffff, *p); }\n"
LOAD = "from torch.utils.cpp_extension import load\nload('ext', sources={})\n"
LOAD_INLINE = """from pathlib import Path
from torch.utils.cpp_extension import load_inline
load_inline("ext", "", cuda_sources=[path.read_text() for path in {}])
"""


def builds_alone(folder, text):
    """As one file in PyTorch's build folder, with nvcc, and with hipcc after PyTorch's hipify."""
    make_files(folder, {"ext.cu": text})
    passing(nvcc(folder / "ext.cu"))
    done = subprocess.run([tool("torch-hipify"), "ext.cu"], cwd=folder, capture_output=True, text=True, check=True)
    passing(hipcc("hipcc-7.2", folder / done.stdout.strip()))


@pytest.mark.parametrize(
    ("source", "script"),
    [
        ("tree/cuda/narrow.cu", LOAD.format("['cuda/narrow.cu']")),
        ("tree-cuda/narrow.cu", LOAD.format("glob('*.cu')")),
        ("tree/narrow.cuh", LOAD_INLINE.format("[Path('narrow.cuh')]")),
    ],
)
def test_a_source_that_is_compiled_elsewhere_holds_its_helpers(tmp_path, source, script):
    tree = tmp_path / source.partition("/")[0]
    make_files(tmp_path, {source: NARROW + SUM, f"{tree.name}/ext.py": script})
    apply_all(tree)
    assert not list(tree.rglob("portfix_*"))
    builds_alone(tmp_path / "build", (tmp_path / source).read_text())


def test_texts_that_are_joined_build_also_when_one_is_added_later(tmp_path):
    tree = make_files(tmp_path / "tree", {"a.cu": SUM, "ext.py": LOAD_INLINE.format("Path().glob('*.cu')")})
    apply_all(tree)
    make_files(tree, {"b.cu": VOTE})
    apply_all(tree)
    assert findings(tree) == []
    builds_alone(tmp_path / "build", (tree / "a.cu").read_text() + (tree / "b.cu").read_text())


def test_a_pasted_helper_keeps_up_with_the_header_that_shares_its_guard(tmp_path):
    tree = make_files(tmp_path / "tree", {"sum.cuh": SUM, "ext.py": LOAD_INLINE.format("[Path('sum.cuh')]")})
    apply_all(tree)
    make_files(tree, {"vote.cuh": VOTE, "main.cu": '#include "sum.cuh"\n#include "vote.cuh"\n'})
    apply_all(tree)
    assert (tree / "portfix_warp.h").exists()
    passing(nvcc(tree / "main.cu"))


@pytest.mark.parametrize(
    "files",
    [
        {"csrc/sum.cu": SUM, "ext.py": LOAD.format("['csrc/sum.cu']")},
        {"cuda/sum.cu": f'#include "own.h"\n{SUM}', "cuda/own.h": "", "ext.py": LOAD.format("['cuda/sum.cu']")},
        {"sum.cu": SUM, "other.cuh": "", "ext.py": LOAD_INLINE.format("[Path('other.cuh')]")},
    ],
)
def test_a_source_that_finds_its_neighbours_includes_the_helper(tmp_path, files):
    tree = make_files(tmp_path / "tree", files)
    apply_all(tree)
    assert len(list(tree.rglob("portfix_warp.h"))) == 1
