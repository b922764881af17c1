"""Finds LLVM's programs: those of the user's ROCm, or else the newest on PATH."""

import os
import re
import shutil
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.platforms.rocm import find_rocm


def find(name: str) -> Path | None:
    rocm = find_rocm()
    own = [rocm.root / folder for folder in ("llvm/bin", "lib/llvm/bin")] if rocm else []
    if found := shutil.which(name, path=os.pathsep.join(map(str, own))):
        return Path(found)
    on_path = (path for folder in os.get_exec_path() for path in Path(folder).absolute().glob(f"{name}*"))
    versions = {path: suffix[1] for path in on_path if (suffix := re.fullmatch(r"(?:-(\d+))?", path.name[len(name) :]))}
    usable = (path for path in versions if os.access(path, os.X_OK))
    return max(usable, key=lambda path: int(versions[path] or 0), default=None)


def require(name: str, package: str) -> Path:
    if found := find(name):
        return found
    raise PortfixError(
        f"`portfix run` needs {name}. Install ROCm's `rocm-llvm` and set ROCM_PATH, "
        f"or install your system's `{package}` in version 17 or newer"
    )
