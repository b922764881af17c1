"""What a Python script's text shows of the sources that it compiles as it runs. Parsing each would take too long."""

import os
import re
from pathlib import Path

from portfix.core.source import Source

_LOADS_FILES = re.compile(rb"(?s)cpp_extension\b.*\bload\b")


def loads_files(script: Source) -> bool:
    """Whether it may call PyTorch's `load`."""
    return b"cpp_extension" in script.text and _LOADS_FILES.search(script.text) is not None


def may_name(script: Source, path: Path) -> bool:
    """By its name, or from a folder above it by its suffix, as in `*.cu` and `f"{name}.cu"`."""
    name, suffix = re.escape(os.fsencode(path.name)), re.escape(os.fsencode(path.suffix))
    if re.search(rb"""["'/]%b["']""" % name, script.text):
        return True
    is_below = path.is_relative_to(script.path.parent)
    return is_below and bool(re.search(rb"""[*}"']%b["']""" % suffix, script.text))
