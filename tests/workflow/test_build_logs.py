"""`--from-log`, on logs that real compilers write under real build tools."""

import random
import shutil
import subprocess

import pytest
from support.command import ALIGNAS, ALIGNAS_FIXED, REPOSITORY, findings, make_files, portfix, snapshot
from support.compilers import hipcc, hiprtc, passing, tool

from portfix.workflows import logs

RULES = {
    "gather_rows": "shared-alignas",
    "quantize": "device-clamp",
    "tile_flags": "scalar-asm-operand",
    "row_sums": "logical-warp",
}
NOT_BUILT = {"src/unbuilt.cu": ALIGNAS}
ERROR = "error: 'alignas' attribute cannot be applied to types"


def project(folder):
    sources = {f"src/{path.name}": path.read_bytes() for path in (REPOSITORY / "examples").glob("*.[ch]*")}
    return make_files(folder, sources | NOT_BUILT)


def output_of(*command, cwd):
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode
    return done.stdout


def compile_command():
    return f"{tool('hipcc-6.4-gcc14')} -std=c++17 -O2 --offload-arch=gfx90a -fcolor-diagnostics -c"


def make_log(top):
    objects = " ".join(f"{name}.o" for name in RULES)
    make_files(top, {"src/Makefile": f"all: {objects}\n%.o: %.cu\n\t{compile_command()} $< -o $@\n"})
    # Left to chance, jobs tear each other's lines now and then. Other tests mix them, the same way on every run.
    return output_of(tool("make"), "-C", "src", "--keep-going", "--jobs=4", "--output-sync", cwd=top)


def ninja_log(top):
    steps = "".join(f"build {name}.o: hip ../src/{name}.cu\n" for name in RULES)
    make_files(top, {"build/build.ninja": f"rule hip\n  command = {compile_command()} $in -o $out\n{steps}"})
    return output_of(tool("ninja"), "-C", "build", "-k", "0", cwd=top)


@pytest.mark.parametrize("build", [make_log, ninja_log])
def test_a_log_from_another_machine_leads_to_the_fixes(tmp_path, build):
    log = build(project(tmp_path / "theirs"))
    shutil.rmtree(tmp_path / "theirs")
    top = project(tmp_path / "ours")
    stamped = b"".join(b"2026-01-05T10:11:12.1234567Z " + line + b"\r\n" for line in log.splitlines())
    in_pip = b"".join(b"      " + line + b"\n" for line in log.splitlines())
    for form in (log, stamped, in_pip, log.decode().encode("utf-16")):
        make_files(tmp_path, {"build.log": form})
        found = {(item["path"], item["rule"]) for item in findings(top, "--from-log", "../build.log")}
        assert found == {(f"src/{name}.cu", rule) for name, rule in RULES.items()}

    result = portfix("apply", "--from-log", "-", cwd=top, input=log)
    assert result.status == 0, result.out
    assert (top / "src" / "unbuilt.cu").read_text() == ALIGNAS
    for name in RULES if build is make_log else ():
        passing(hipcc("hipcc-6.4-gcc14", top / "src" / f"{name}.cu"))


@pytest.fixture(scope="module")
def job_logs(tmp_path_factory):
    """The lines that the compiler writes for each source."""
    folder = project(tmp_path_factory.mktemp("theirs")) / "src"
    return {name: output_of(*compile_command().split(), f"{name}.cu", cwd=folder).splitlines(True) for name in RULES}


def interleaved(jobs, seed):
    turns = [lines for job in jobs for lines in [iter(job)] * len(job)]
    random.Random(seed).shuffle(turns)
    return b"".join(map(next, turns))


def dry_run(top, log):
    return portfix("apply", "--dry-run", "--from-log", "-", cwd=top, input=log)


def test_jobs_that_take_turns_line_by_line_lead_to_the_same_fixes(tmp_path, job_logs):
    top = project(tmp_path)
    in_order = dry_run(top, b"".join(line for job in job_logs.values() for line in job))
    assert all(f"+++ b/src/{name}.cu" in in_order.out for name in RULES)
    for seed in range(20):
        assert dry_run(top, interleaved(job_logs.values(), seed)) == in_order, seed


def test_the_notes_of_a_later_job_do_not_explain_an_error_of_an_earlier_one(tmp_path, job_logs):
    ours = b"".join(job_logs["quantize"])
    log = b"error: subprocess-exited-with-error\n" + ours.replace(b"quantize.cu", b"/vendor/other.cu") + ours
    result = portfix("apply", "--from-log", "-", cwd=project(tmp_path), input=log)
    assert result.status == 1
    assert "finds nothing at the place, of 1 error" in result.out


def test_an_excerpt_that_may_be_of_either_of_two_files_is_not_used():
    first, second = f"a.cu:3:4: {ERROR}\n", f"b.cu:3:4: {ERROR}\n"
    assert logs.read(f"{first}{second} 3 | of a\n 3 | of b\n").excerpts == {}
    assert list(logs.read(f"{first} 3 | of a\n{second} 3 | of b\n").excerpts.values()) == ["of a", "of b"]


def test_an_error_lost_in_the_line_of_another_job_is_reported(tmp_path, job_logs):
    first, excerpt, *rest = job_logs["row_sums"]
    log = b"".join([first, excerpt[:30], *job_logs["gather_rows"], excerpt[30:], *rest])
    result = portfix("apply", "--from-log", "-", cwd=project(tmp_path), input=log)
    assert result.status == 1
    assert "`make --output-sync`" in result.out
    assert "finds nothing" not in result.out


@pytest.mark.parametrize(
    ("rest", "is_lost"),
    [
        ("1 warning and 1 error generated when compiling for gfx90a.", False),
        ("1 warning and 2 errors generated when compiling for gfx90a.", True),
        (f"    3 | int xb.cu:1:2: {ERROR}", True),
        ("    3 | int xb.cu:1:2: warning: unused", False),
    ],
)
def test_the_signs_of_a_lost_error(rest, is_lost):
    assert logs.read(f"a.cu:3:4: {ERROR}\n{rest}\n").has_lost_errors is is_lost


def test_a_build_that_the_compiler_gave_up_on_has_lost_no_error(tmp_path):
    source = "#warning first\n" + "".join(ALIGNAS.replace("k()", f"k{number}()") for number in range(30))
    log = output_of(*compile_command().split(), "k.cu", cwd=make_files(tmp_path, {"k.cu": source}))
    assert b"too many errors" in log
    assert portfix("apply", "--from-log", "-", cwd=tmp_path, input=log).status == 0


def test_a_log_of_the_run_time_compiler_leads_into_the_string(tmp_path):
    kernel = 'extern "C" __global__ void k(float* p) {\n  __shared__ alignas(16) float s[4];\n}\n'
    log = hiprtc(make_files(tmp_path, {"k.cu": kernel}) / "k.cu")
    assert not log.ok
    top = make_files(tmp_path / "top", {"run.py": f'import cupy\n\nk = cupy.RawKernel(r"""\n{kernel}""", "k")\n'})
    assert portfix("apply", "--from-log", "-", cwd=top, input=(log.log + log.output).encode()).status == 0
    assert "alignas(16) __shared__" in (top / "run.py").read_text()


def test_the_copy_that_pytorch_compiles_leads_back_to_the_source(tmp_path):
    source = f"#include <cuda_runtime.h>\n{ALIGNAS}#ifdef LATER\n{ALIGNAS.replace('k()', 'other()')}#endif\n"
    top = make_files(tmp_path, {"csrc/cuda/k.cu": source})
    copy = subprocess.check_output([tool("torch-hipify"), "csrc/cuda/k.cu"], cwd=top, text=True).strip()
    before = snapshot(top)
    result = portfix("apply", "--from-log", "-", cwd=top, input=hipcc("hipcc-6.4", copy).log.encode())
    assert result.status == 0
    assert snapshot(top) == before | {"csrc/cuda/k.cu": source.replace(ALIGNAS, ALIGNAS_FIXED).encode()}
    assert "1 more finding" in result.out


def test_errors_that_no_rule_knows_are_listed(tmp_path):
    make_files(tmp_path, {"k.cu": f"{ALIGNAS}int x = y;\n"})
    log = f"/ci/k.cu:1:34: {ERROR}\n/ci/k.cu:2:9: error: use of undeclared identifier 'y'\nld.lld: error: no main\n"
    result = portfix("apply", "--from-log", "-", cwd=tmp_path, input=log.encode())
    assert result.status == 1
    assert "No rule knows 2 errors of the log:\n  k.cu:2: use of undeclared identifier 'y'\n  no main\n" in result.out
    assert (tmp_path / "k.cu").read_text().startswith(ALIGNAS_FIXED)


def test_of_two_files_with_one_name_the_one_in_the_log_is_fixed(tmp_path):
    make_files(tmp_path, {"a/k.cu": ALIGNAS, "b/k.cu": ALIGNAS})
    portfix("apply", "--from-log", "-", cwd=tmp_path, input=f"C:\\ci\\b\\k.cu:1:34: {ERROR}\n".encode())
    assert snapshot(tmp_path) == {"a/k.cu": ALIGNAS.encode(), "b/k.cu": ALIGNAS_FIXED.encode()}


def test_a_line_that_has_moved_is_found_by_its_text(tmp_path):
    make_files(tmp_path, {"k.cu": ALIGNAS.replace("k()", "added()") + ALIGNAS})
    portfix("apply", "--from-log", "-", cwd=tmp_path, input=f"k.cu:1:34: {ERROR}\n    1 | {ALIGNAS}".encode())
    assert (tmp_path / "k.cu").read_text() == ALIGNAS.replace("k()", "added()") + ALIGNAS_FIXED


@pytest.mark.parametrize(
    "prefix", ["", "#12 3.456 ", "[build] ", "[12:00:01] ", "  │ ", "1>", "\x1b[1m", "2026-01-05 10:11:12,345 INFO "]
)
def test_what_build_tools_put_before_a_line(prefix):
    (error,) = logs.read(f"{prefix}/a b/k.cu:3:4: {ERROR}\n").errors
    assert error.places == [logs.Place("/a b/k.cu", 3, 4)]


def test_a_log_without_errors_and_a_missing_one(tmp_path):
    make_files(tmp_path, {"k.cu": ALIGNAS, "empty.log": ""})
    assert "no error" in portfix("apply", "--from-log", "empty.log", cwd=tmp_path).out
    assert (tmp_path / "k.cu").read_text() == ALIGNAS
    result = portfix("check", "--from-log", "gone.log", cwd=tmp_path)
    assert (result.status, result.err) == (2, "error: gone.log: cannot read: no such file or directory\n")


@pytest.mark.parametrize("path", ["/ci/src/k.cu", "src/k.cu"])
def test_a_second_run_does_not_move_on_to_a_namesake(tmp_path, path):
    shown = "  __shared__ alignas(16) float s[4];\n"
    make_files(tmp_path, dict.fromkeys(("src/k.cu", "src/sub/k.cu"), f"__global__ void k() {{\n{shown}}}\n"))
    for _ in range(2):
        portfix("apply", "--from-log", "-", cwd=tmp_path, input=f"{path}:2:14: {ERROR}\n    2 | {shown}".encode())
    assert [shown.encode() in text for _, text in sorted(snapshot(tmp_path).items())] == [False, True]


def test_a_system_header_is_not_taken_for_a_namesake(tmp_path):
    before = snapshot(make_files(tmp_path, {"src/gpu.h": ALIGNAS}))
    portfix("apply", "--from-log", "-", cwd=tmp_path, input=f"/opt/rocm/include/hip/gpu.h:1:34: {ERROR}\n".encode())
    assert snapshot(tmp_path) == before


def test_a_missing_cuda_header_leads_to_migrate(tmp_path):
    log = hipcc("hipcc-7.2", make_files(tmp_path, {"k.cu": "#include <cuda_runtime.h>\n"}) / "k.cu").log
    assert "`portfix migrate`" in portfix("check", "--from-log", "-", cwd=tmp_path, input=log.encode()).out
    assert "`portfix migrate`" in portfix("explain", log.splitlines()[0], cwd=tmp_path).out


def test_a_pull_request_says_that_only_the_log_was_looked_at(tmp_path):
    make_files(tmp_path, {"k.cu": ALIGNAS, "other.cu": ALIGNAS})
    portfix("patches", "-o", "out", "--from-log", "-", cwd=tmp_path, input=f"k.cu:1:34: {ERROR}\n".encode())
    assert "In the places that the log of a failed build names," in (tmp_path / "out/pull-request.md").read_text()
