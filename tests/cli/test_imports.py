"""What the commands must be able to do without."""

import subprocess
import sys

from support.command import NEEDS_HELPER, make_files

PROGRAM = """
import sys
of_the_server = ["pygls", "lsprotocol"]
not_on_windows = ["fcntl", "grp", "pty", "pwd", "resource", "termios"]
sys.modules.update(dict.fromkeys(of_the_server + not_on_windows))
from portfix.cli import main
main()
"""


def test_a_command_imports_neither_the_servers_packages_nor_what_windows_lacks(tmp_path):
    make_files(tmp_path, {"a.cu": NEEDS_HELPER})
    done = subprocess.run([sys.executable, "-c", PROGRAM, "apply"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "portfix_clamp.h").exists()
