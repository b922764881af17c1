"""Precompiles what HIP compiles begin with, which is three quarters of the work on a small file.

A header stands in only for text that the compiler would have read first anyway, under the same options. So it hides
no missing include, no order of includes and no macro that is defined before one.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

# The workers of one run share the folder. Without it, nothing is precompiled.
FOLDER_VARIABLE = "PORTFIX_TEST_HEADERS"
# Clang puts its own headers, with <cmath> and others, before even an empty file.
OPENINGS = {"clang": "", "runtime": "#include <hip/hip_runtime.h>\n"}
OPENS_WITH_THE_RUNTIME = re.compile(
    rb"""
    (?: \s | //[^\n\\]*\n )*
    (?: \#ifdef\ __HIP(?:CC)?__\n | \#if\ defined\(__HIP(?:CC)?__\)\n )?
    \#include\ [<"]hip/hip_runtime\.h[>"]
    """,
    re.VERBOSE,
)
# Neither these nor warnings change how the opening is read.
HARMLESS = ("-c", "-S", "-fsyntax-only", "--cuda-device-only", "--cuda-host-only", "-Werror", "-Wall", "-Wextra")
FOR_THE_LINKER = ("-L", "-l", "-Wl,", "--rtlib=")


def pytest_configure(config):
    if FOLDER_VARIABLE not in os.environ:
        folder = tempfile.TemporaryDirectory(prefix="portfix-headers-")
        config.add_cleanup(folder.cleanup)
        patch = pytest.MonkeyPatch()
        config.add_cleanup(patch.undo)
        patch.setenv(FOLDER_VARIABLE, folder.name)


def options_for(command, options, source):
    """What lets `command` skip the opening of the source; nothing, if one of its further options may matter there."""
    if FOLDER_VARIABLE not in os.environ or not _are_harmless(options):
        return []
    opening = "runtime" if OPENS_WITH_THE_RUNTIME.match(Path(source).read_bytes()) else "clang"
    added = []
    for side, other in (("device", "host"), ("host", "device")):
        if f"--cuda-{other}-only" not in options:
            added += [f"-Xarch_{side}", f"-Wp,-include-pch,{_header(command, side, opening)}"]
    return added


def _are_harmless(options):
    words = [str(option) for option in options]
    if "-o" in words:
        del words[words.index("-o") : words.index("-o") + 2]
    return all(word in HARMLESS or word.startswith(FOR_THE_LINKER) for word in words)


def _header(command, side, opening):
    telling = [word for word in command[1:] if side == "device" or not word.startswith("--offload-arch")]
    name = re.sub(r"[^\w.+-]", "_", " ".join([Path(command[0]).name, *telling, side, opening]))
    header = Path(os.environ[FOLDER_VARIABLE], f"{name}.pch")
    if not header.exists():
        # Two workers may get here at once. Each uses its own names, and clang looks at the source again later.
        source, unfinished = (header.with_name(f"{name}.{os.getpid()}.{suffix}") for suffix in ("h", "part"))
        source.write_text(OPENINGS[opening])
        emit = (f"--cuda-{side}-only", "-S", "-Xclang", "-emit-pch", "-o", unfinished)
        subprocess.run([*command, *emit, source], check=True)
        unfinished.replace(header)
    return header
