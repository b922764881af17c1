"""`apply` is stopped at each of its steps, and is given trees in which a write could land on the wrong file."""

import os
import re
import signal

import pytest
from support.command import (
    ALIGNAS,
    ALIGNAS_FIXED,
    NEEDS_HELPER,
    after_a_prelude,
    in_a_fresh_process,
    make_files,
    portfix,
    snapshot,
)

resource = pytest.importorskip("resource", reason="Windows lacks limits on resources")

FILES = {
    "a.cu": NEEDS_HELPER,
    "sum.cuh": "__device__ int sum(int v) { return v + __shfl_xor_sync(0xffffffff, v, warpSize / 2); }\n",
    "z/user.cu": '#include "../sum.cuh"\n__global__ void k(int* p) { *p = sum(threadIdx.x % warpSize); }\n',
}
# The program gets a signal just before one of its calls that change the disk.
STOPPED = """
import os
signal, left = {signal}, {step}
def counted(function):
    def call(*arguments):
        global left
        if (left := left - 1) == -1:
            os.kill(os.getpid(), signal)
        return function(*arguments)
    return call
os.fsync, os.replace = counted(os.fsync), counted(os.replace)
"""


def assert_is_sound(folder, before, after):
    now = {name: text for name, text in snapshot(folder).items() if not name.endswith(".portfix-tmp")}
    for name, text in now.items():
        assert text in (before.get(name), after.get(name))
        for header in re.findall(r'(?m)^\s*#include "(.*)"', text.decode()):
            assert (folder / name).parent.joinpath(header).exists(), f"{name} lacks {header}"
    assert now.keys() >= before.keys()


@pytest.mark.parametrize(
    ("command", "stop", "stride"),
    [("apply", signal.SIGKILL, 1), ("apply", signal.SIGINT, 3), ("migrate --vendor", signal.SIGKILL, 23)],
)
def test_a_stop_at_any_step_leaves_whole_files_and_the_next_run_finishes(tmp_path, command, stop, stride):
    before = snapshot(make_files(tmp_path / "whole", FILES))
    assert portfix(*command.split(), cwd=tmp_path / "whole").status == 0
    after = snapshot(tmp_path / "whole")
    steps = 2 * sum(before.get(name) != text for name, text in after.items())
    for step in range(0, steps, stride):
        folder = make_files(tmp_path / str(step), FILES)
        done = after_a_prelude(STOPPED.format(signal=stop.value, step=step), *command.split(), cwd=folder)
        assert (done.status, done.err) == (130 if stop is signal.SIGINT else -stop, "")
        assert_is_sound(folder, before, after)
        assert stop is signal.SIGKILL or not list(folder.rglob("*.portfix-tmp"))
        assert portfix(*command.split(), cwd=folder).status == 0
        assert snapshot(folder) == after, f"after a stop at step {step}"


def test_a_disk_with_no_room_for_the_helper(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))

    before = snapshot(make_files(tmp_path, {"a.cu": NEEDS_HELPER, "b.cu": ALIGNAS}))
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    result = in_a_fresh_process("apply", cwd=tmp_path, preexec_fn=little_room, env=environment)
    assert "portfix_clamp.h: cannot write: file too large" in result.err
    assert (result.status, snapshot(tmp_path)) == (2, before | {"b.cu": ALIGNAS_FIXED.encode()})
    assert portfix("apply", cwd=tmp_path).status == 0
    assert "portfix::clamp" in (tmp_path / "a.cu").read_text()


def test_modes_and_links_are_kept(tmp_path):
    make_files(tmp_path, {"real/a.cu": ALIGNAS})
    (tmp_path / "real/a.cu").chmod(0o751)
    (tmp_path / "link.cu").symlink_to("real/a.cu")
    assert portfix("apply", cwd=tmp_path).status == 0
    assert (tmp_path / "link.cu").is_symlink()
    assert ((tmp_path / "real/a.cu").stat().st_mode & 0o777, (tmp_path / "link.cu").read_text()) == (
        0o751,
        ALIGNAS_FIXED,
    )


@pytest.mark.parametrize(
    ("command", "link", "target"),
    [
        ("apply", "link.cu", "../outside/a.cu"),
        ("apply", "folder", "../outside"),
        ("apply", "portfix_clamp.h", "../outside/new.h"),
        ("migrate --vendor", "portfix_compat", "../outside"),
    ],
)
def test_nothing_is_written_through_a_link_that_leaves_the_tree(tmp_path, command, link, target):
    make_files(tmp_path, {"tree/b.cu": NEEDS_HELPER, "outside/a.cu": ALIGNAS})
    (tmp_path / "tree" / link).symlink_to(target)
    assert "Wrote " not in portfix(*command.split(), cwd=tmp_path / "tree").out or command == "apply"
    assert snapshot(tmp_path / "outside") == {"a.cu": ALIGNAS.encode()}
    assert os.readlink(tmp_path / "tree" / link) == target


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("apply", "portfix_clamp.h"),
        ("migrate --vendor", "portfix_compat/cuda_runtime.h"),
        ("migrate --vendor", "portfix_compat/hip.mk"),
    ],
)
def test_a_file_of_the_users_is_never_replaced_by_a_generated_one(tmp_path, command, name):
    make_files(tmp_path, {"a.cu": NEEDS_HELPER, name: "mine\n"})
    portfix(*command.split(), cwd=tmp_path)
    assert (tmp_path / name).read_text() == "mine\n"
    assert "portfix::clamp" in (tmp_path / "a.cu").read_text()
