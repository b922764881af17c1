"""`nvcc -E`, by which ccache decides whether it has an object already."""

from __future__ import annotations

import os
import re
import sys
from hashlib import sha256
from pathlib import Path

from . import processes
from .fixes import Copies
from .machine import Toolkit

_PASS = re.compile(rb"(?ms)^// __CLANG_OFFLOAD_BUNDLE____START__ hip[^\n]*\n(.*?)^// __CLANG_OFFLOAD_BUNDLE____END__")


def preprocess(command: list[str], source: str, output: str, copies: Copies, toolkit: Toolkit, scratch: Path) -> None:
    """Writes the device pass, as nvcc does, and a digest of what else decides the object."""
    bundle = scratch / "passes.ii"
    processes.run([*command, "-E", "-x", "hip", source, "-o", str(bundle)])
    passes = bundle.read_bytes()
    device_pass = _PASS.search(passes)
    compiler = os.fsencode(f"{toolkit.folder} {toolkit.hip_compiler()}")
    digest = sha256(passes + compiler + repr(sorted(copies.values())).encode()).hexdigest()
    ending = f'# 1 "{toolkit.headers}/portfix_driver/for_ccache.h"\n#pragma portfix {digest}\n'
    text = (device_pass[1] if device_pass else passes) + os.fsencode(ending)
    if output == "-":
        sys.stdout.buffer.write(text)
    else:
        Path(output).write_bytes(text)
