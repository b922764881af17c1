"""Several processes give what one gives, and none is left behind when a run goes wrong."""

import multiprocessing
import subprocess
import sys

import pytest
from support.command import ALIGNAS, make_files, portfix
from support.windows import need_linux

from portfix.cli.options import Common

PROGRAM = """
import multiprocessing, os, resource, signal, time
from portfix.cli import main
from portfix.engine.checking import Checker
multiprocessing.set_start_method({method!r})
parent, both_at_work = os.getpid(), multiprocessing.Barrier(2)
def check(*_):
    if both_at_work.wait() == 0:
        {in_worker}
    time.sleep(300)
{before}
main()
"""
CHECK = ("check", "--output-format", "concise")


@pytest.fixture
def tree(tmp_path):
    return make_files(tmp_path, {f"{number % 7}/{number}.cu": ALIGNAS for number in range(200)})


def run(tree, jobs=2, method="fork", before="", in_worker=""):
    """The output ends only when every process has, so a worker that lingers makes this time out."""
    need_linux("forks, signals and limits on resources")
    before = "Checker.check = check" if in_worker else before
    program = PROGRAM.format(method=method, before=before, in_worker=in_worker or "pass")
    command = [sys.executable, "-c", program, *CHECK, f"--jobs={jobs}"]
    return subprocess.run(command, cwd=tree, capture_output=True, text=True, timeout=120, start_new_session=True)


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_each_way_to_start_processes_gives_the_same_findings(tree, method):
    done = run(tree, jobs=3, method=method)
    assert (done.stdout, done.stderr) == (portfix(*CHECK, "-j1", cwd=tree).out, "")
    assert done.stdout.count("shared-alignas") == 200


@pytest.mark.parametrize(
    ("stop", "status"),
    [
        ("os.kill(parent, signal.SIGKILL)", -9),
        ("os.kill(parent, signal.SIGINT)", 130),
        ("os.killpg(parent, signal.SIGINT)", 130),
    ],
)
def test_the_workers_end_quietly_with_a_run_that_is_stopped(tree, stop, status):
    done = run(tree, in_worker=stop)
    assert (done.returncode, done.stdout, done.stderr) == (status, "", "")


@pytest.mark.parametrize(
    ("fault", "message"), [("raise MemoryError", "out of memory"), ("os._exit(0)", "a worker process died")]
)
def test_one_worker_that_fails_ends_the_run_with_a_message(tree, fault, message):
    done = run(tree, in_worker=fault)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert message in done.stderr


def test_processes_that_cannot_be_started_get_a_message(tree):
    done = run(tree, jobs=8, before="resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "cannot start 8 processes: Too many open files; try --jobs 1" in done.stderr


def test_progress_counts_each_file_once(tree):
    runner, counts = Common([str(tree)], jobs=2).runner(), []
    runner.on_progress = lambda done, total: counts.append(done)
    assert len(runner.check().findings) == counts[-1] == 200


def test_a_caller_that_gives_up_leaves_no_process(tree):
    runner = Common([str(tree)], jobs=2).runner()
    runner.on_progress = lambda done, total: done and sys.exit()
    with pytest.raises(SystemExit) as kept:
        runner.check()
    assert kept.traceback
    assert not multiprocessing.active_children()
