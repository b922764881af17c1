import json
import os
import sys

from support.command import ALIGNAS, make_files, portfix, snapshot
from support.compilers import tool
from support.windows import need_linux

HIP = "#ifdef __HIP__\n#include <hip/hip_runtime.h>\n#endif\n"
SHUFFLE = "__global__ void s(int* p) { *p = __shfl_xor_sync(0xffffffff, *p, 1); }\n"
CLAMP = "#include <algorithm>\n__device__ int f(int* p) { return std::clamp(*p++, 0, 9); }\n"
# Helpers bring a namespace of this name.
HOSTILE = "int portfix;\n"


def compilers(*names):
    return ["--arch", "gfx90a", *(word for name in names for word in ("--compiler", tool(name)))]


def verified(folder, *arguments, status=0):
    result = portfix("verify", "--output-format", "json", *arguments, cwd=folder)
    assert result.status == status, result.out + result.err
    return {(row["path"], row["compiler"]): row for row in json.loads(result.out)}


def test_each_kind_of_result(tmp_path):
    files = {
        "include/sums.cuh": HIP + SHUFFLE,
        "src/fixed.cu": '#include "sums.cuh"\n',
        "same.cu": HIP,
        "ptx.cu": HIP + '__global__ void k(int* p) { asm volatile("mov.u32 %0, %%nsmid;" : "=r"(*p)); }\n',
        "library.cu": "#include <not_installed.h>\n",
        "broken.cu": HIP + HOSTILE + CLAMP,
        "cuda.cu": "#include <cuda_runtime.h>\n",
    }
    before = snapshot(make_files(tmp_path, files))
    result = portfix("verify", *compilers("hipcc-6.4", "nvcc"), cwd=tmp_path)
    assert (result.status, snapshot(tmp_path)) == (1, before)
    for expected in (
        "fixed          src/fixed.cu",
        "unaffected     same.cu",
        "newly broken   broken.cu",
        "[ptx-inline-asm]",
        "file not found [missing library]",
        "file not found [CUDA's API: run `portfix migrate`]",
        "Compiled 6 units: 1 newly broken, 3 unverified, 1 fixed, 1 unaffected.",
        "nvcc's PTX is unchanged in 4 of 4 units.",
    ):
        assert expected in result.out


def test_changed_ptx_is_noticed(tmp_path):
    code = "#include <algorithm>\n__global__ void k(int* p) { *p = std::clamp(*p, p[1], p[2]) + __LINE__; }\n"
    make_files(tmp_path, {"k.cu": code})
    assert verified(tmp_path, *compilers("nvcc"))["k.cu", "nvcc"]["ptx_unchanged"] is False


def test_options_come_from_the_database_and_each_architecture_is_compiled(tmp_path):
    entry = {
        "directory": str(tmp_path / "build"),
        "file": "../k.cu",
        "command": "/no/such/nvcc --options-file inc.rsp -arch=sm_90 --use_fast_math -DN=4"
        f" -MD -MF {tmp_path}/k.d -c ../k.cu -o k.o",
    }
    code = '#include "x.h"\nstatic_assert(N == 4);\n#ifdef __gfx1100__\n#error not here\n#endif\n'
    files = {"k.cu": code, "a/x.h": HIP + ALIGNAS, "b/x.h": "#error\n", "build/inc.rsp": f"-I{tmp_path}/a"}
    before = snapshot(make_files(tmp_path, {**files, "build/compile_commands.json": json.dumps([entry])}))
    result = portfix(
        "verify", "--output-format", "json", *compilers("hipcc-6.4", "nvcc"), "--arch", "gfx1100", cwd=tmp_path
    )
    assert {row["arch"]: row["status"] for row in json.loads(result.out)} == {
        "gfx90a": "fixed",
        "gfx1100": "unverified",
        "sm_90": "unaffected",
    }
    assert snapshot(tmp_path) == before


def test_a_migration_can_be_tried_and_a_migrated_tree_gets_its_options(tmp_path):
    make_files(
        tmp_path, {"k.cu": "#include <cuda_runtime.h>\n" + SHUFFLE, "host.cpp": "#include <cuda.h>\nCUstream s;\n"}
    )
    assert {row["status"] for row in verified(tmp_path, "--migrate", *compilers("hipcc-7.2")).values()} == {"fixed"}
    portfix("migrate", cwd=tmp_path)
    assert [row["status"] for row in verified(tmp_path, *compilers("hipcc-7.2")).values()] == ["unaffected"] * 2


def test_apply_keeps_only_the_fixes_that_break_nothing(tmp_path):
    files = {"a.cu": HIP + HOSTILE + SHUFFLE + ALIGNAS, "b.cu": HIP + SHUFFLE}
    make_files(tmp_path, files)
    stand_in = tmp_path.parent / "picky"
    stand_in.write_text(
        '#!/bin/sh\nfor last; do :; done\n[ "$1" = --version ] || ! grep -q "^int portfix" $last ||'
        " ! grep -q PORTFIX $last\n"
    )
    stand_in.chmod(0o755)
    result = portfix("apply", "--verify", "--compiler", stand_in, cwd=tmp_path)
    assert result.status == 1
    assert "with it, a.cu no longer compiles on picky" in result.out
    assert (tmp_path / "a.cu").read_text() == files["a.cu"].replace("__shared__ alignas(16)", "alignas(16) __shared__")
    assert "PORTFIX_SHFL_XOR_SYNC" in (tmp_path / "b.cu").read_text()


def test_apply_with_a_real_compiler_withholds_what_it_rejects(tmp_path):
    code = HIP + HOSTILE + CLAMP
    make_files(tmp_path, {"a.cu": code})
    result = portfix("apply", "--verify", *compilers("hipcc-6.4"), cwd=tmp_path)
    assert "no longer compiles on hipcc-6.4 gfx90a" in result.out
    assert snapshot(tmp_path) == {"a.cu": code.encode()}


def test_a_compiler_that_hangs_is_stopped(tmp_path):
    make_files(tmp_path, {"k.cu": HIP, "slow": '#!/bin/sh\n[ "$1" = --version ] || sleep 600\n'})
    (tmp_path / "slow").chmod(0o755)
    [row] = verified(tmp_path, "--compiler", "./slow", "--arch", "gfx942", "--timeout", "0.3", status=1).values()
    assert (row["status"], row["timed_out"]) == ("unverified", True)


def test_what_is_missing_is_named(tmp_path):
    need_linux("`portfix verify`")
    make_files(tmp_path, {"k.cu": HIP, "bad.json": '[{"file": 1}]'})
    bare = {"PATH": os.path.dirname(sys.executable)}
    for arguments, environment, message in (
        ((), bare, "no compiler was found"),
        (("--compiler", "no-such-cc"), None, "`no-such-cc` was not found"),
        (("--compiler", "true", "--compile-commands", "bad.json"), None, "bad.json: each entry needs"),
    ):
        result = portfix("verify", *arguments, cwd=tmp_path, env=environment)
        assert (result.status, message in result.err) == (2, True), result.err


def test_one_file_of_a_migration_that_needs_separate_compilation(tmp_path):
    user = "#include <cuda_runtime.h>\n__device__ int other();\n__global__ void k(int* p) { *p = other(); }\n"
    make_files(tmp_path, {"src/user.cu": user, "other.cu": "__device__ int other() { return 1; }\n"})
    rows = verified(tmp_path, "--migrate", "src/user.cu", *compilers("hipcc-7.2"))
    assert [(path, row["status"]) for (path, _), row in rows.items()] == [("src/user.cu", "fixed")]
