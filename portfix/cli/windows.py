"""What the program does otherwise on Windows, so that it gives there what it gives on Linux."""

import errno
import glob
import io
import os
import sys

from portfix.core.errors import PortfixError


def prepare() -> None:
    if sys.platform == "win32":
        import colorama

        colorama.just_fix_windows_console()
        # The current folder is known as it was typed: perhaps in another case, by a short name, or through a junction.
        os.chdir(os.path.realpath("."))
        os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112 (or a tree's own git.exe would be run)
        encoding = None if "PYTHONIOENCODING" in os.environ else "utf-8"
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=encoding, newline="\n")


def refuse(what: str) -> None:
    if sys.platform == "win32":
        raise PortfixError(f"`{what}` needs Linux or WSL")


def is_a_closed_pipe(error: OSError) -> bool:
    return sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None


def expanded(path: str) -> list[str]:
    """Windows' shells leave wildcards to the program."""
    if sys.platform == "win32" and not os.path.lexists(path):
        return sorted(glob.glob(os.path.expanduser(path), recursive=True)) or [path]
    return [path]
