"""The files of a toolkit other than its headers, and the copy of it that serves trees without a folder."""

from collections.abc import Mapping
from pathlib import Path

from portfix.toolkit import cuda
from portfix.toolkit.nvcc.setup import cached_files

FOR_MAKE, FOR_CMAKE, FOR_PYTORCH, DRIVER = "hip.mk", "hip.cmake", "hip.py", "portfix_driver"
_OF_PYTORCH = {"c10_cuda": "c10_hip", "torch_cuda": "torch_hip"}
_FOR_GIT = {
    ".gitignore": "# A pattern further up, such as *.cmake, must not keep this out of a commit.\n!*\n__pycache__/\n",
    ".gitattributes": "* text eol=lf linguist-generated\n",
}


def scripts() -> dict[str, str]:
    """By their names in the folder."""
    sources = (path for path in sorted(Path(__file__).with_name("nvcc").iterdir()) if path.is_file())
    found = {
        path.name if path.stem == "hip" else f"{DRIVER}/{path.name}": path.read_text(encoding="utf-8")
        for path in sources
    }
    tables = (*(family.libraries for family in cuda.families().values()), _OF_PYTORCH)
    libraries = (f'{own} = "{amd}"\n' for table in tables for own, amd in table.items())
    return {**found, f"{DRIVER}/libraries.toml": "".join(libraries), **_FOR_GIT}


def installed(headers: Mapping[str, str]) -> Path:
    """The folder in the cache that holds these headers and the scripts."""
    return cached_files("sources", {**headers, **scripts()})
