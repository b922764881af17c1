"""`portfix run`, on programs that are linked against the real runtime."""

import os
import random
import re
import shutil
import sys
from pathlib import Path

import pytest
from support.command import make_files, on_a_terminal, portfix
from support.compilers import hipcc, passing, tool
from support.emulated import GPUS, LINK, RUNTIME, emulated, program
from support.seeds import SEEDS
from support.toolkit import shell, stand_in

PROGRAMS = Path(__file__).with_name("programs")
SPOKEN = "".join(f"thread {at} of a rather long text, of several words:  1.50 -1099511627776 x%\n" for at in range(2))
PROBE = '#include <hip/hip_runtime.h>\nextern "C" __global__ void probe(unsigned* out) { out[threadIdx.x] = 7; }\n'


def built(name, folder, compiler, *options, archs=GPUS):
    return program(compiler, shutil.copy(PROGRAMS / f"{name}.hip", folder), *options, archs=archs)


@pytest.mark.parametrize(
    ("compiler", "options", "quarter", "archs"),
    [
        # Without optimization, clang 19 cannot compile a barrier of the whole grid for gfx12.
        ("hipcc-6.4", ("-O0",), "0x1p-128", GPUS[:3]),
        ("hipcc-7.2", ("--offload-compress", "-fgpu-flush-denormals-to-zero"), "0x0p+0", GPUS),
    ],
)
def test_the_runtime(tmp_path, compiler, options, quarter, archs):
    path = built("runtime", tmp_path, compiler, *options, archs=archs)
    for arch in archs:
        lanes = 64 if arch.startswith("gfx9") else 32
        done = emulated(path, arch=arch)
        assert (done.stdout, done.stderr, done.returncode) == (f"{arch} {lanes}\n{quarter}\n{SPOKEN}", "", 0)


def test_libraries_of_headers_matrix_cores_and_rounding(tmp_path):
    path = built("libraries", tmp_path, "hipcc-7.2", archs=("gfx942", "gfx1100"))
    for arch in ("gfx942", "gfx1100"):
        done = emulated(path, arch=arch)
        assert (done.returncode, done.stderr) == (0, "")


def test_what_newer_gpus_have_added(tmp_path):
    path = built("newer_gpus", tmp_path, "hipcc-7.2", archs=("gfx950", "gfx1201"))
    for arch in ("gfx950", "gfx1201"):
        done = emulated(path, arch=arch)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", ""), arch


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    return built("faults", tmp_path_factory.mktemp("faults"), "hipcc-7.2", "-g", archs=("gfx942",))


def test_progress_is_shown_beside_the_programs_own_output(faults, tmp_path):
    script = f"{faults} wait > both.txt 2>&1; cat both.txt; echo done"
    shown = portfix("run", "--progress", "1e-9", "--", "sh", "-c", script, cwd=tmp_path)
    assert (shown.status, shown.out) == (0, "done\n")
    form = r"portfix run: faults after \d+ s .*: launch 1 has finished (\d+) of 20 blocks of wait_for_last\(.*\)"
    finished = [int(re.fullmatch(form, line)[1]) for line in shown.err.splitlines()]
    assert (min(finished), max(finished)) == (0, 20)
    assert portfix("run", "--progress", "0", "--", faults, "wait", cwd=tmp_path).err == ""


def test_progress_is_for_a_terminal_unless_it_is_asked_for(tmp_path):
    command = ("run", "--", "printenv", "PORTFIX_RUN_PROGRESS_NANOSECONDS")
    tool("llvm-objdump-22")
    assert portfix(*command, cwd=tmp_path).out == "0\n"
    assert on_a_terminal(*command, cwd=tmp_path).out.split()[-1] == "10000000000"


def test_each_fault_stops_the_run_and_is_placed(faults, tmp_path):
    said = {
        "overrun": [
            "offset 400 of an allocation of 400",
            "overrun(int*)",
            "block (1, 0, 0), thread (36, 0, 0)",
            "faults.hip:9",
        ],
        "host": ["in no allocation"],
        "freed": ["out of bounds"],
        "shared": ["offset 40 of 40 bytes of shared memory", "thread (10, 0, 0)"],
        "assert": ["`*out == 0' failed", "trapped", "insist"],
        "instruction": ["not emulated", "v_cubeid_f32"],
        "spin": ["no progress", "faults.hip:15"],
        "barrier": ["no progress"],
        "barriers": ["cannot meet at barriers in different branches", "barrier_in_each_arm"],
        "shuffles": ["cannot meet in shuffles in different branches", "shuffle_in_each_arm"],
        "api": ["hipMallocArray, which is not emulated"],
    }
    for fault, parts in said.items():
        done = emulated(faults, fault)
        assert (done.returncode, [part for part in parts if part not in done.stderr]) == (125, []), done.stderr
    assert emulated(faults, "wait").returncode == 3
    assert emulated(faults, "leave").returncode == 3
    assert "has no code for gfx1100; it was built for gfx942" in emulated(faults, "overrun", arch="gfx1100").stderr
    assert portfix("run", "--", faults, "none", cwd=tmp_path).status == 3
    assert portfix("run", "--", "sh", "-c", f"{faults} overrun; true", cwd=tmp_path).status == 125


def test_never_written_memory_that_reaches_the_host_is_noted(tmp_path):
    path = built("unwritten", tmp_path, "hipcc-7.2", archs=("gfx942",))
    short = portfix("run", "--", path, "short", 0, cwd=tmp_path)
    assert (short.status, "144 bytes at offset 256 of an allocation of 400" in short.err) == (0, True)
    harmless = ("whole", "pattern", "filled", "uploaded", "counted", "appended", "padded", "single")
    script = " && ".join(f"{path} {name} 0" for name in harmless)
    quiet = portfix("run", "--", "sh", "-c", script, cwd=tmp_path)
    assert (quiet.status, quiet.err) == (0, "")
    failed = portfix("run", "--", path, "counted", 1, cwd=tmp_path)
    assert (failed.status, "360 bytes at offset 40" in failed.err) == (1, True)


def test_a_math_library_may_be_linked_before_the_runtime(tmp_path):
    main = "int hipGetDeviceCount(int*), hiprandCreateGenerator(void);\n"
    main += "int main(int n, char** _) { return n > 1 ? hiprandCreateGenerator() : hipGetDeviceCount(&n) + n; }"
    make_files(tmp_path, {"main.c": main, "rand.c": "int hiprandCreateGenerator(void) { return 0; }"})
    shell("gcc -shared -fPIC rand.c -Wl,-soname,libhiprand.so.1 -o libhiprand.so", tmp_path)
    shell(f"gcc main.c -L. -lhiprand -L{RUNTIME} -Wl,-rpath,{RUNTIME} -lamdhip64 -o app", tmp_path)
    assert emulated(tmp_path / "app").returncode == 1
    assert "hiprandCreateGenerator, which is not emulated" in emulated(tmp_path / "app", "call").stderr


def test_the_stand_in_gives_kernels_their_lines(tmp_path):
    code = "__global__ void k(int* p) {\n  *p = 1;\n}\nint main() { k<<<1, 1>>>(nullptr); }\n"
    passing(stand_in(make_files(tmp_path, {"k.cu": code}), "-g", "k.cu", archs=["gfx942"]))
    assert "k.cu:2:" in emulated(tmp_path / "a.out").stderr


def test_a_shared_library_has_its_own_kernels(tmp_path):
    code = PROBE + 'extern "C" int work() { unsigned* p; hipMallocManaged(&p, 4); probe<<<1, 1>>>(p); return *p; }'
    path = make_files(tmp_path, {"k.hip": code}) / "k.hip"
    passing(hipcc("hipcc-6.4", path, "-fPIC", "-shared", *LINK, mode=("-o", tmp_path / "k.so")))
    script = "import ctypes, sys; sys.exit(ctypes.CDLL('./k.so').work())"
    assert emulated(sys.executable, "-c", script, cwd=tmp_path).returncode == 7


@pytest.mark.parametrize(
    ("call", "said"),
    [("CDLL('libhipblas.so.2').hipblasCreate(0)", "hipblasCreate"), ("CDLL('librocblas.so.4')", "binary library")],
)
def test_a_binary_library_stops_the_run(call, said):
    done = emulated(sys.executable, "-c", f"import ctypes; ctypes.{call}")
    assert (done.returncode, said in done.stderr) == (125, True)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("options", [("--no-gpu-bundle-output",), ("--offload-compress",)])
def test_a_damaged_code_object_is_refused(tmp_path, options, seed):
    path, choose = make_files(tmp_path, {"k.hip": PROBE}) / "k.hip", random.Random(seed)
    passing(hipcc("hipcc-7.2", path, *options, mode=("--cuda-device-only", "-c", "-o", tmp_path / "whole")))
    whole = (tmp_path / "whole").read_bytes()
    short = {f"short{at}": whole[: choose.randrange(len(whole) - 1)] for at in range(50)}
    places = (choose.randrange(len(whole)) for _ in range(300))
    changed = {f"changed{at}": whole[:at] + choose.randbytes(2) + whole[at + 2 :] for at in places}
    make_files(tmp_path, {**short, **changed, "foreign": Path(sys.executable).read_bytes()})
    script = """import ctypes, sys
hip = ctypes.CDLL('libamdhip64.so')
print(*(hip.hipModuleLoad(ctypes.byref(ctypes.c_void_p()), name.encode()) for name in sys.argv[1:]))"""
    done = emulated(sys.executable, "-c", script, "whole", "foreign", *short, *changed, cwd=tmp_path)
    assert done.stdout.split()[:52] == ["0", *["200"] * 51], done.stderr


def test_what_is_missing_is_named(tmp_path):
    tool("llvm-objdump-22")
    bare = {name: value for name, value in os.environ.items() if name not in ("ROCM_PATH", "HIP_PATH")}
    for arguments, variables, said in (
        (("--", "true"), {"PATH": str(tmp_path)}, "needs clang++. Install"),
        (("--arch", "gfx803", "--", "true"), {}, "gfx803 is not emulated"),
        (("--", "./absent"), {}, "cannot run `./absent`"),
    ):
        result = portfix("run", *arguments, cwd=tmp_path, env=bare | variables)
        assert (result.status, said in result.err) == (2, True), result.err
