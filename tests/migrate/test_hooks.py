"""What `migrate` writes into a tree, and how the other commands know that tree again."""

import os
import shutil
import subprocess

import pytest
from support import toolkit
from support.command import REPOSITORY, findings, in_this_process, make_files, snapshot
from support.compilers import tool

from portfix.toolkit.folder import Mode
from portfix.toolkit.headers import Usage, extras_for, headers_for
from portfix.toolkit.recipe import Recipe, headers_of

KERNEL = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"
MAKEFILE = "app: k.cu\n\tnvcc k.cu -o app\n"
STANDALONE = "cmake_minimum_required(VERSION 3.21)\n"
LISTS = STANDALONE + "project(p CUDA)\nadd_executable(app k.cu)\n"
OPTIONALLY_CUDA = "project(p CXX)\nif(WITH_GPU)\n  enable_language(CUDA)\nendif()\n"
SETUP = 'from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension("k", ["k.cu"])\n'
TREE = {"k.cu": KERNEL, "Makefile": MAKEFILE, "CMakeLists.txt": LISTS}
# The toolkit serves the first line as it is, and only a migrated tree is told of the second.
TELLS_THE_TOOLKIT = "__device__ int f(int v) { return __shfl_xor_sync(~0u, v, 16); }\ncudaGraphConditionalHandle h;\n"
IMPORTING = "import sys; sys.path.append(sys.argv[1]); list(map(__import__, sys.argv[2:]))"
HOW_TO_INSTALL = "needs portfix on PATH: pip install its wheel"


def migrate(folder, *options):
    return in_this_process("migrate", *options, cwd=folder)


def changed_by_migrate(folder, files, *options):
    before = snapshot(make_files(folder, files))
    migrate(folder, *options)
    assert migrate(folder, "--dry-run").raw == b""
    return {name for name, text in snapshot(folder).items() if text != before.get(name)}


def rules_in(folder):
    return [(item["rule"], item["path"]) for item in findings(folder)]


def without_portfix(folder, *command):
    path = os.pathsep.join(place for place in os.get_exec_path() if not shutil.which("portfix", path=place))
    return subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True)


def test_only_the_hooks_are_written_and_they_say_how_to_get_portfix(tmp_path):
    assert changed_by_migrate(tmp_path, TREE) == {"Makefile", "CMakeLists.txt"}
    for value in ("1", "ON", "on", "yes", "true"):
        (line,) = without_portfix(tmp_path, "make", "-n", f"USE_HIP={value}").stderr.splitlines()
        assert HOW_TO_INSTALL in line
    for value in ("0", "OFF", "no", ""):
        assert without_portfix(tmp_path, "make", "-n", f"USE_HIP={value}").stdout == "nvcc k.cu -o app\n"
    assert HOW_TO_INSTALL in without_portfix(tmp_path, tool("cmake"), "-B", "amd", "-DUSE_HIP=ON").stderr


@pytest.mark.parametrize("mode", ["--as-cuda", "--as-hip"])
@pytest.mark.parametrize(
    "builds", [{"src/Makefile": MAKEFILE}, {"src/CMakeLists.txt": LISTS}, {}], ids=["make", "cmake", "none"]
)
def test_check_knows_a_tree_without_a_copy_as_it_knows_one_with_a_copy(tmp_path, builds, mode):
    sources = {"src/k.cu": KERNEL, "include/f.cuh": TELLS_THE_TOOLKIT}
    make_files(tmp_path / "beside", sources)
    for place in ("external", "vendor"):
        migrate(make_files(tmp_path / place, sources | builds), mode, f"--{place}", "--select", "stale-compat")
    as_with_a_copy = rules_in(tmp_path / "vendor")
    assert rules_in(tmp_path / "external") == as_with_a_copy != rules_in(tmp_path / "beside")
    assert {rule for rule, path in rules_in(tmp_path) if path.startswith("beside/")} == {
        rule for rule, _ in rules_in(tmp_path / "beside")
    }
    assert ("compiled as HIP" in migrate(tmp_path / "external").out) == (mode == "--as-hip")


def test_a_hook_above_the_folder_that_is_checked_counts(tmp_path):
    migrate(make_files(tmp_path, {"Makefile": MAKEFILE, "src/k.cu": TELLS_THE_TOOLKIT}))
    assert rules_in(tmp_path / "src") == [("no-hip-equivalent", "k.cu")]
    assert "part of a migrated tree" in migrate(tmp_path / "src").err


def test_the_note_goes_when_a_hook_comes(tmp_path):
    assert changed_by_migrate(tmp_path, {"k.cu": KERNEL}, "--as-hip") == {".portfix-migrated"}
    migrate(make_files(tmp_path, {"Makefile": MAKEFILE}))
    assert snapshot(tmp_path).keys() == {"k.cu", "Makefile"}
    assert "portfix toolkit --as-hip" in (tmp_path / "Makefile").read_text()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_switching_either_way_gives_what_a_first_run_gives(tmp_path, newline):
    files = {**TREE, "setup.py": SETUP, "sub/Makefile": MAKEFILE, "sub/CMakeLists.txt": LISTS, "sub/ops.py": SETUP}
    files = {name: text.replace("\n", newline).encode() for name, text in files.items()}
    moved = make_files(tmp_path / "moved", files)
    migrate(moved)
    external = snapshot(moved)
    migrate(make_files(tmp_path / "copied", files), "--vendor")
    migrate(moved, "--vendor")
    assert snapshot(moved) == snapshot(tmp_path / "copied")
    assert "Nothing to change" in migrate(moved).out
    migrate(moved, "--external")
    assert snapshot(moved) == external
    assert not (moved / "portfix_compat").exists()
    shutil.rmtree(tmp_path / "copied" / "portfix_compat")
    migrate(tmp_path / "copied", "--external")
    assert snapshot(tmp_path / "copied") == external


def test_giving_up_the_copy_keeps_what_the_user_wrote(tmp_path):
    migrate(make_files(tmp_path, TREE), "--vendor")
    entry = "portfix_compat/portfix/implicit.h"
    own = {entry: (tmp_path / entry).read_bytes() + b"// Mine.\n", "portfix_compat/notes.txt": b"\xff\0"}
    make_files(tmp_path, own)
    assert "which the build no longer reads" in migrate(tmp_path, "--external").out
    assert {name: text for name, text in snapshot(tmp_path).items() if name not in TREE} == own
    assert (findings(tmp_path), migrate(tmp_path, "--dry-run").raw) == ([], b"")


@pytest.mark.parametrize(("options", "cause"), [((), "edited its hook"), (("--exclude", "CMakeLists.txt"), "needs")])
def test_the_copy_stays_while_a_hook_needs_it(tmp_path, options, cause):
    migrate(make_files(tmp_path, TREE), "--vendor")
    lists = tmp_path / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("include(", "set(mine "))
    before = snapshot(tmp_path)
    result = migrate(tmp_path, "--external", *options)
    assert (result.status, snapshot(tmp_path)) == (2, before)
    assert cause in result.err


def test_a_copy_has_only_the_scripts_in_use(tmp_path):
    optional = {"hip.mk", "hip.cmake", "hip.py", "pytorch.py", "nvrtc.py"}
    written = changed_by_migrate(tmp_path, {"k.cu": KERNEL, "Makefile": MAKEFILE}, "--vendor")
    assert optional.intersection(map(os.path.basename, written)) == {"hip.mk"}
    written = changed_by_migrate(tmp_path, {"run.cpp": "#include <nvrtc.h>\n", "CMakeLists.txt": LISTS})
    assert optional.intersection(map(os.path.basename, written)) == {"hip.cmake", "nvrtc.py"}


def test_a_rare_header_is_named_in_the_hook(tmp_path):
    migrate(make_files(tmp_path, TREE))
    make_files(tmp_path, {"new.cu": "#include <cufft.h>\n#include <cub/agent/agent_rare.cuh>\n"})
    assert ["agent_rare" in item["message"] for item in findings(tmp_path)] == [True]
    migrate(tmp_path)
    assert findings(tmp_path) == []
    assert "portfix toolkit --with cub/agent/agent_rare.cuh)" in (tmp_path / "Makefile").read_text()


@pytest.mark.parametrize("mode", Mode)
def test_a_recipe_stands_for_all_that_a_tree_uses(mode):
    words = {"thrust::cuda", "hipEventCreate", "CUBLAS_OP_N", "cudaMalloc", "own"}
    usage = Usage(words, {"hipblas/hipblas.h", "cub/agent/rare.cuh", "thrust/detail/rare.h", "vector"})
    recipe = Recipe(mode, tuple(extras_for(usage, mode)))
    usage.add_every_header()
    assert headers_of(recipe) == {name: header.text for name, header in headers_for(usage, mode).items()}


def test_only_the_makefiles_that_build_cuda_are_hooked(tmp_path):
    hooked = ["Makefile", "Makefile.gpu", "a/GNUmakefile"]
    others = ["Makefile.old", "Makefile_bak2", "Makefile.20190401", "Makefile.in", "Makefile.win", "a/rules.mk"]
    files = dict.fromkeys([*hooked, *others], MAKEFILE)
    files["nmake/Makefile"] = '!IF "$(D)" == "1"\r\nF=-G\r\n!ENDIF\r\n' + MAKEFILE
    files["style/Makefile"] = "format:\n\tclang-format -i ../*.cu\n"
    assert changed_by_migrate(tmp_path / "a", {**files, "k.cu": KERNEL}) == set(hooked)
    assert changed_by_migrate(tmp_path / "b", {"gpu.mk": MAKEFILE, "k.cu": KERNEL}) == {"gpu.mk"}


@pytest.mark.parametrize(
    ("top", "inner", "hooked"),
    [
        ("project(top CXX)\n", LISTS, {"tool/CMakeLists.txt"}),
        ("project(top CUDA)\n", LISTS, {"CMakeLists.txt", "tool/CMakeLists.txt"}),
        ("project(top CXX)\nadd_subdirectory(tool)\n", LISTS, {"CMakeLists.txt", "tool/CMakeLists.txt"}),
        ("project(top CXX)\nadd_subdirectory(${part})\n", "project(p CUDA)\n", {"CMakeLists.txt"}),
        ("project(top CUDA)\n", STANDALONE + "project(p CXX)\n", {"CMakeLists.txt"}),
        ("project(top CUDA)\nadd_subdirectory(tool)\n", STANDALONE + OPTIONALLY_CUDA, {"CMakeLists.txt"}),
    ],
)
def test_each_cmake_project_that_builds_cuda_is_hooked(tmp_path, top, inner, hooked):
    files = {"CMakeLists.txt": STANDALONE + top, "tool/CMakeLists.txt": inner, "tool/k.cu": KERNEL}
    assert changed_by_migrate(tmp_path, files) == hooked


def test_a_nested_project_asks_for_the_toolkit_only_when_it_is_built_alone(tmp_path):
    inner = STANDALONE + "project(p NONE)\nreturn()\nenable_language(CUDA)\n"
    top = STANDALONE + "project(top NONE)\nadd_subdirectory(tool)\n"
    tree = make_files(tmp_path / "tree", {"CMakeLists.txt": top, "tool/CMakeLists.txt": inner, "tool/k.cu": KERNEL})
    migrate(tree)
    mock = {"portfix": f"#!/bin/sh\necho asked >&2; echo {tmp_path}\n", "source/hip.cmake": ""}
    (make_files(tmp_path, mock) / "portfix").chmod(0o755)
    for source in (".", "tool"):
        command = f"PATH={tmp_path}:$PATH {tool('cmake')} -S {source} -B {source}/amd -DUSE_HIP=ON 2>&1"
        assert toolkit.shell(command, tree).count("asked") == 1


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "no CUDA or HIP source"),
        ({"k.cuf": "module k\n", "Makefile": "a:\n\tnvcc k.cuf\n"}, "no CUDA or HIP source"),
        ({"main.cpp": "int main() {}\n", "Makefile": "a:\n\tg++ main.cpp\n"}, "no CUDA or HIP source"),
        ({"k.cu": bytes(range(256)), "Makefile": MAKEFILE}, "k.cu: cannot read"),
    ],
)
@pytest.mark.parametrize("place", ["--external", "--vendor"])
def test_a_tree_with_nothing_to_read_gets_nothing(tmp_path, files, cause, place):
    before = snapshot(make_files(tmp_path, files))
    result = migrate(tmp_path, place)
    assert (result.status, result.out, snapshot(tmp_path)) == (2, "", before)
    assert cause in result.err


def test_a_copy_builds_on_the_oldest_python_without_portfix(tmp_path, monkeypatch):
    tree = make_files(tmp_path / "tree", {"k.cu": "#include <nvrtc.h>\n" + KERNEL, "Makefile": MAKEFILE})
    migrate(tree, "--vendor")
    for name, value in toolkit.variables(archs=["gfx942"]).items():
        monkeypatch.setenv(name, value)
    (tmp_path / "python3").symlink_to(tool("oldest-python"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    done = without_portfix(tree, "make", "USE_HIP=1")
    assert done.returncode == 0, done.stderr
    assert b"amdhsa--gfx942" in (tree / "app").read_bytes()
    modules = [f"nvcc.{path.stem}" for path in (REPOSITORY / "portfix/toolkit/nvcc").glob("[a-z]*.py")]
    subprocess.run(["python3", "-IB", "-c", IMPORTING, REPOSITORY / "portfix/toolkit", *modules], check=True)


def test_a_cmake_file_that_does_without_project_is_hooked(tmp_path):
    lists = "CMAKE_MINIMUM_REQUIRED(VERSION 3.5)\nFIND_PACKAGE(CUDA)\nCUDA_ADD_LIBRARY(k k.cu)\n"
    make_files(tmp_path, {"CMakeLists.txt": lists, "k.cu": "__global__ void k() {}\n"})
    migrate(tmp_path)
    hooked = (tmp_path / "CMakeLists.txt").read_text()
    assert "if(USE_HIP AND CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)" in hooked
    assert hooked.index("CMAKE_MINIMUM_REQUIRED") < hooked.index("hip.cmake") < hooked.index("FIND_PACKAGE")
