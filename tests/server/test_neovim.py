"""A real editor, set up as the docs say."""

import os
import re
import subprocess
from pathlib import Path

from support.command import ALIGNAS, NEEDS_HELPER, REPOSITORY, in_this_process, make_files, snapshot
from support.compilers import tool

SAVED = "\ufeff// größe\n" + NEEDS_HELPER
TYPED = f"/* 😀 共享 */ {ALIGNAS}"
TO_SUPPRESS = "float third(float4 v) { return v.data[2]; }\n"
SUPPRESSION = "// portfix: ignore[vector-data-member]\n"


def on_windows(text):
    return text.replace("\n", "\r\n")


def test_neovim_ends_with_what_apply_gives(tmp_path):
    set_up = re.search(r"(?s)```lua\n(.*?)```", (REPOSITORY / "docs" / "editors.md").read_text())[1]
    home = make_files(tmp_path / "home", {"nvim/init.lua": set_up})
    edited = make_files(tmp_path / "edited", {"portfix.toml": "", "src/größe 1.cu": on_windows(SAVED)})
    whole = on_windows(SAVED + TYPED + SUPPRESSION + TO_SUPPRESS)
    applied = make_files(tmp_path / "applied", {"portfix.toml": "", "src/größe 1.cu": whole})

    script = Path(__file__).with_name("in_neovim.lua")
    command = [tool("nvim"), "--headless", "-u", home / "nvim/init.lua", "src/größe 1.cu", "-l", script]
    folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"), str(home))
    environment = {**os.environ, **folders, "TYPED": TYPED + TO_SUPPRESS}
    done = subprocess.run(command, cwd=edited, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()

    assert in_this_process("apply", cwd=applied).status == 0
    ours, theirs = snapshot(edited), snapshot(applied)
    (helper,) = (name for name in theirs if name.endswith(".h"))
    theirs[helper] = theirs[helper].replace(b"\r\n", b"\n")  # Neovim gives a new file its own line ends.
    assert ours == theirs
