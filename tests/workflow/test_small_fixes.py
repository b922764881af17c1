"""Fixes are as small as they can be, and look like the code round them."""

import os
import shutil
import subprocess
import sys

import pytest
from support.command import apply_all, findings, make_files, portfix

LONG_SHUFFLE = """__global__ void sum(float *values, float scale) {
  *values += scale * scale * 1000 * __shfl_down_sync(0xffffffff, *values, 1);
}
"""
PATH = os.pathsep.join((os.path.dirname(sys.executable), os.environ["PATH"]))


def test_a_helper_grows_with_the_commits(tmp_path):
    make_files(tmp_path, {"k.cu": LONG_SHUFFLE + "__global__ void wait() { __syncwarp(); }\n"})
    portfix("patches", "-o", "out", cwd=tmp_path)
    first, second = (path.read_text() for path in sorted(tmp_path.glob("out/*.patch")))
    assert "PORTFIX_SYNCWARP" not in first
    assert "warpSize" not in first.partition("\n---\n")[0]
    assert "+#define PORTFIX_SYNCWARP" in second


def test_units_share_the_helper_of_a_header(tmp_path):
    make_files(tmp_path, {"src/sum.cuh": LONG_SHUFFLE, "main.cu": LONG_SHUFFLE})
    apply_all(tmp_path)
    assert list(tmp_path.rglob("portfix_*")) == [tmp_path / "src/portfix_warp.h"]


def test_a_line_is_wrapped_at_the_files_width(tmp_path):
    make_files(tmp_path, {"k.cu": f"// {'x' * 75}\n" * 3 + LONG_SHUFFLE})
    apply_all(tmp_path)
    text = (tmp_path / "k.cu").read_text()
    assert "PORTFIX_SHFL_DOWN_SYNC" in text
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.skipif(not shutil.which("clang-format", path=PATH), reason="clang-format is missing")
def test_a_formatted_project_stays_formatted(tmp_path):
    make_files(
        tmp_path,
        {
            ".clang-format": "BasedOnStyle: LLVM\n",
            "k.cu": f"#include <cuda.h>\n{LONG_SHUFFLE}",
            "old.cu": f"int  a;{LONG_SHUFFLE}",
        },
    )
    portfix("apply", cwd=tmp_path, env={**os.environ, "PATH": PATH})
    command = [shutil.which("clang-format", path=PATH), "--dry-run", "-Werror", "k.cu", "portfix_warp.h"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert "int  a;" in (tmp_path / "old.cu").read_text()
    assert findings(tmp_path) == []


def test_a_list_of_options_on_one_line_stays_on_one_line(tmp_path):
    call = 'load("k", ["k.cu"], extra_cuda_cflags=[{}, f"-DN={{N}}"])\n'
    options = '"-res-usage", "--use_fast_math", "-O3", "--extra-device-vectorization"'
    make_files(tmp_path, {"ext.py": "from torch.utils.cpp_extension import load\n" + call.format(options) * 2})
    apply_all(tmp_path)
    text = (tmp_path / "ext.py").read_text()
    assert f"vendor_flags = [{options}]" in text
    assert text.endswith(call.format("*vendor_flags") * 2)


def test_a_sum_of_differences_needs_no_helper(tmp_path):
    ptx = 'asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;" : "=r"(a) : "r"(a), "r"(b), "r"(c));'
    make_files(tmp_path, {"k.cu": f"__device__ void f(unsigned& a, unsigned b, unsigned c) {{\n  {ptx}\n}}\n"})
    apply_all(tmp_path)
    assert "a = __builtin_amdgcn_sad_u8(a, b, c);" in (tmp_path / "k.cu").read_text()
    assert not list(tmp_path.glob("portfix_*"))


def test_a_list_that_is_replaced_whole_is_passed_by_its_name(tmp_path):
    call = 'load("k", ["k.cu"], extra_cuda_cflags={})\n'
    options = '["--use_fast_math", "--extra-device-vectorization"]'
    make_files(tmp_path, {"ext.py": "from torch.utils.cpp_extension import load\n" + call.format(options)})
    apply_all(tmp_path)
    assert (tmp_path / "ext.py").read_text().endswith(call.format("vendor_flags"))


def test_options_that_share_a_line_get_counterparts_that_do(tmp_path):
    row = '    "-U__{0}_NO_HALF_OPERATORS__", "-U__{0}_NO_HALF_CONVERSIONS__",\n'
    script = 'from torch.utils.cpp_extension import load\nload("k", ["k.cu"], extra_cuda_cflags=[\n{}])\n'
    make_files(tmp_path, {"ext.py": script.format(row.format("CUDA"))})
    apply_all(tmp_path)
    assert (tmp_path / "ext.py").read_text() == script.format(row.format("CUDA") + row.format("HIP"))


def test_a_commit_names_each_option_once(tmp_path):
    lists = ('"-res-usage", "-lineinfo"', '"-lineinfo", "--expt-relaxed-constexpr"')
    calls = "".join(f'load("k", ["k.cu"], extra_cuda_cflags=[{options}])\n' for options in lists)
    make_files(tmp_path, {"ext.py": f"from torch.utils.cpp_extension import load\n{calls}"})
    portfix("patches", "-o", "series", cwd=tmp_path)
    (patch,) = (tmp_path / "series").glob("*.patch")
    message = " ".join(patch.read_text().partition("\n---\n")[0].split())
    assert "hipcc does not take nvcc's `-res-usage`, `-lineinfo`, `--expt-relaxed-constexpr`." in message
    assert message.count("hipcc does not take") == 1
