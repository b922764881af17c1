"""The stand-in compiles fixed copies of the files that need a safe fix, and leaves the files themselves alone."""

import os
import shutil
import subprocess

import pytest
from support.command import CASES, make_files, portfix, snapshot
from support.compilers import nvcc, passing
from support.toolkit import printed, toolkit_for_any_gpu, variables

from portfix.core.errors import PortfixError
from portfix.toolkit.nvcc import fixes
from portfix.toolkit.nvcc.inputs import Inputs
from portfix.toolkit.nvcc.machine import Toolkit
from portfix.toolkit.nvcc.record import Unit
from portfix.toolkit.recipe import Recipe
from portfix.workflows.overlay import service

pytestmark = pytest.mark.usefixtures("overlay")

PROGRAM = """\
#include <cstdio>
#define _Float16 __half
#include <tiles/bits.h>
#include <tiles/hopper.h>
__global__ void read(unsigned* words, long more) {
  cudaGridDependencySynchronize();
  tiles::Tile<2>::read(words), words[0] = tiles::from_the_left(words[0]);
  asm("add.u32 %0, %0, %1;" : "+r"(words[1]) : "r"((unsigned)more));
  asm volatile("ld.mmio.relaxed.sys.u32 %0, [%1];" : "=r"(words[0]) : "l"(words) : "memory");
  asm volatile("st.mmio.relaxed.sys.global.u32 [%0], %1;" ::"l"(words), "r"(words[0] + 4) : "memory");
#ifdef HOPPER
  words[0] = tiles::finish(words[0]);
#endif
}
int next() { static int count; return ++count; }
int tens_and_ones(int tens, int ones) { return 10 * tens + ones; }
int main() {
  unsigned* words;
  cudaMallocManaged(&words, 8);
  words[0] = 0x1230, words[1] = 0x4000;
  cudaLaunchAttribute overlap;
  tiles::allow_overlap(overlap);
  cudaLaunchConfig_t how = {dim3(1), dim3(1), 0, 0, &overlap, 1};
  cudaError_t cudaError = cudaLaunchKernelEx(&how, read, words, 5);
  cudaError_t waited = cudaDeviceSynchronize();
  printf("%d %d %u %u ", cudaError, waited, words[0], words[1]);
  printf("%d %d %d\\n", tiles::line_after_a_skipped_fix, __LINE__, tens_and_ones(next(), next()));
}
"""
MAKEFILE = """\
app: app.cu
\tnvcc -arch=sm_80 -I../library '-DTILES_FIELD="4, 4"' $(FLAGS) -MMD -MF app.d -MT app -c app.cu && nvcc app.o -o app
-include app.d
"""
ASSEMBLY = 'inline __device__ int low(int x) { asm("bfe.u32 %0, %0, 0, " WIDTH ";" : "+r"(x)); return x; }\n'


@pytest.fixture
def tree(tmp_path):
    shutil.copytree(CASES / "tiles", tmp_path / "library")
    return make_files(tmp_path / "tree", {"app.cu": PROGRAM, "Makefile": MAKEFILE})


def build(tree, *arguments, **environment):
    return portfix("build", *arguments, cwd=tree, env=os.environ | variables(archs=["gfx942"]) | environment)


def test_a_library_and_its_user_are_built_with_no_edit(tree):
    passing(nvcc(tree / "app.cu", f"-I{tree.parent}/library", "-arch=sm_80"))
    assert build(tree, "--", "make", PORTFIX_OVERLAY="0").status == 1
    before = snapshot(tree.parent)
    result = build(tree, "--", "make")
    assert (result.status, "succeeded" in result.err, "finding" in result.err) == (0, True, False), result.err
    assert printed(tree / "app", ["gfx942"]) == "0 0 7 6 23 27 21"  # g++ evaluates the last argument first.
    assert {name: text for name, text in snapshot(tree.parent).items() if name in before} == before
    dependencies = (tree / "app.d").read_text().replace("\\\n", " ").split()[1:]
    assert "../library/tiles/bits.h" in dependencies
    assert [name for name in dependencies if not (tree / name).is_file()] == []
    assert "up to date" in build(tree, "--", "make").out


def test_an_instruction_that_amd_lacks_is_an_error_where_a_kernel_reaches_it(tree):
    result = build(tree, "--", "make", "FLAGS=-DHOPPER")
    assert result.status == 1
    assert "library/tiles/hopper.h:12: error: the PTX instruction `wgmma.wait_group.sync.aligned`" in result.err
    chain = ["the kernel read reaches it", "  through tiles::finish", "  through tiles::wait_for"]
    assert "".join(f"note: {line}\n" for line in chain) in result.err


def test_the_toolkits_folder_among_a_builds_own_is_not_analysed(tree):
    """CMake projects add CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES."""
    make_files(tree, {"toolkit/portfix_settings.h": "", "own/a.h": ""})
    unit = Unit(str(tree / "app.cu"), str(tree), ["-Itoolkit", "-isystem", "own"], "", 80, [], {}, [], True)
    assert unit.own_folders == [tree.resolve() / "own"]


@pytest.mark.parametrize("is_boost", [True, False], ids=["Boost", "a folder of that name"])
def test_boost_is_not_analysed(tree, is_boost):
    header = tree.resolve() / "include/boost/config.hpp"
    make_files(header.parent, {header.name: "#define BOOST_GPU_ENABLED __host__ __device__\n"})
    if is_boost:
        header.with_name("version.hpp").touch()
    unit = Unit(str(tree / "app.cu"), str(tree), [], "", 80, [], {}, [], True)
    inputs = Inputs(unit, [["-isystem", str(tree / "include")]], Toolkit(toolkit_for_any_gpu("hipcc-7.2")))
    inputs.add([unit.source, str(header)])
    assert (str(header) not in inputs.unit.files) == is_boost


def test_fix_writes_only_the_users_own_files(tree):
    library = snapshot(tree.parent / "library")
    result = build(tree, "--fix", "--", "make")
    assert (result.status, "succeeded" in result.err) == (0, True), result.err
    assert "portfix::ptx::add_" in (tree / "app.cu").read_text()
    assert snapshot(tree.parent / "library") == library
    assert printed(tree / "app", ["gfx942"]).startswith("0 0 7 6 23 ")


def test_a_copied_toolkit_says_that_the_library_needs_the_installed_one(tree):
    portfix("migrate", "--vendor", cwd=tree)
    environment = os.environ | variables(archs=["gfx942"])
    done = subprocess.run(["make", "USE_HIP=1"], cwd=tree, env=environment, capture_output=True, text=True)
    assert done.returncode
    assert "library/tiles/bits.h is not the tree's own" in done.stderr
    assert "`portfix migrate --external`" in done.stderr


def test_migrate_calls_no_file_blocked_for_ptx_that_nothing_need_reach(tree):
    shutil.move(tree.parent / "library" / "tiles", tree)
    summary = portfix("migrate", "--dry-run", cwd=tree).err
    assert "only if a kernel reaches it" in summary
    assert "blocked" not in summary


def copy_of_header(folder, text, settings):
    make_files(folder, {"low.cuh": text, "portfix.toml": settings})
    header = str(folder / "low.cuh")
    unit = Unit(header, str(folder), ['-DWIDTH="3"'], str(folder / "toolkit"), 80, [], {header: ""}, [], True)
    return service.answer_for(unit, Recipe()).copies.get(header)


@pytest.mark.parametrize("limit", ["max-file-seconds", "max-file-megabytes"])
def test_a_file_that_is_large_or_takes_long_to_check_still_gets_its_fixes(tmp_path, limit):
    slow = "".join(f"inline int f{number}(int v) {{ return f0(v) * f0(v); }}\n" for number in range(300))
    assert "bfe_" in copy_of_header(tmp_path, slow + ASSEMBLY, f"{limit} = 0.001\n")


def test_the_rules_can_work_out_a_macro_of_the_command_line(tmp_path):
    kernel = """__global__ void hand_over(int* box) {
  if (threadIdx.x < PRODUCERS) { *box = SCALED; __syncthreads(); } else { __syncthreads(); box[threadIdx.x] = *box; }
}
"""
    source = str(make_files(tmp_path, {"k.cu": kernel}) / "k.cu")

    def copy_with(producers):
        options = [f"-DPRODUCERS={producers}", "-DSCALED=max(PRODUCERS, box[1])"]
        unit = Unit(source, str(tmp_path), options, str(tmp_path / "toolkit"), 80, [], {source: ""}, [], True)
        return service.answer_for(unit, Recipe()).copies.get(source, "")

    assert "NEEDS_INDEPENDENT_WARPS" in copy_with("(2 * 16)")
    assert copy_with("(2 * 32)") == ""


def test_a_file_that_cannot_be_checked_is_compiled_only_if_it_is_excluded(tmp_path):
    nested = f"int deep = {'(' * 20}1{')' * 20};\n{ASSEMBLY}"
    with pytest.raises(PortfixError, match=r"low\.cuh.*nested more than 10 deep"):
        copy_of_header(tmp_path, nested, "max-nesting = 10\n")
    assert copy_of_header(tmp_path, nested, 'max-nesting = 10\nexclude = ["low.cuh"]\n') is None


def test_copies_are_kept_by_what_decides_them(tmp_path, monkeypatch):
    toolkit, header = Toolkit(toolkit_for_any_gpu("hipcc-7.2")), tmp_path / "low.h"
    make_files(tmp_path, {"low.h": b"\xef\xbb\xbf" + ASSEMBLY.replace("\n", "\r\n").encode()})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    asked = []

    def ask(unit, toolkit):
        asked.append(unit)
        return service.answer_for(unit, Recipe())

    monkeypatch.setattr(fixes, "_ask_the_rules", ask)

    def copy_with(width):
        options, files = [f'-DWIDTH="{width}"'], {str(header): ""}
        unit = Unit(str(header), str(tmp_path), options, str(toolkit.headers), 80, [], files, [], uses_cuda=True)
        return fixes.copies_for(unit, toolkit).get(str(header))

    first = copy_with(3)
    assert (copy_with(3), len(asked)) == (first, 1)
    assert first != copy_with(5)
    for entry in (tmp_path / "cache" / "portfix" / "fixes").iterdir():
        entry.write_bytes(entry.read_bytes()[:-9])
    assert (copy_with(3), len(asked)) == (first, 3)
    header.write_text(ASSEMBLY.replace("low", "lowest"))
    assert "lowest" in copy_with(3)
    (tmp_path / "portfix.toml").write_text('ignore = ["ptx-inline-asm"]\n')
    assert copy_with(3) is None
