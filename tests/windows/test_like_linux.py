"""`make test-windows` first runs the commands on Linux, and names the file with what they gave."""

import json
import os
from pathlib import Path

import pytest
from windows.commands import COMMANDS, outcome


@pytest.fixture(scope="module")
def on_linux():
    if "PORTFIX_ON_LINUX" not in os.environ:
        pytest.skip("only `make test-windows` has Linux's results")
    return json.loads(Path(os.environ["PORTFIX_ON_LINUX"]).read_text())


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_gives_the_same_bytes(on_linux, tmp_path, command):
    assert outcome(command, tmp_path / "tree") == on_linux[command]
