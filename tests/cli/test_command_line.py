"""Help, mistakes on the command line, and outputs that cannot be written."""

import os
import subprocess
import sys

import pytest
from support.command import ALIGNAS, PROGRAM, in_this_process, make_files


@pytest.mark.parametrize("name", PROGRAM.commands)
def test_help_shows_no_python_types(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        PROGRAM([name, "--help"], prog_name="portfix")
    shown = capsys.readouterr().out
    assert shown.startswith(f"Usage: portfix {name} ")
    assert not [kind for kind in ("<list", "<str", "<int", "<float") if kind in shown]


@pytest.mark.parametrize(
    ("line", "named"),
    [("check -j0", "--jobs"), ("check --select", "--select"), ("check --output-format x", "'x'"), ("check -z", "-z")],
)
def test_a_wrong_command_line_is_refused(tmp_path, line, named):
    result = in_this_process(*line.split(), cwd=tmp_path)
    assert result.status == 2
    assert named in result.err


def test_a_file_whose_name_looks_like_an_option(tmp_path):
    assert "-a.cu:1:34" in in_this_process("check", "--", "-a.cu", cwd=make_files(tmp_path, {"-a.cu": ALIGNAS})).out


def test_a_closed_pipe_is_a_quiet_failure(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "portfix", "check"]
    done = subprocess.run(command, cwd=make_files(tmp_path, {"a.cu": ALIGNAS}), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, b"")
