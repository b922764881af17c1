"""The files of a toolkit other than its headers, and the copy of it that serves trees without a folder."""

from pathlib import Path

from portfix.core.tables import load_table
from portfix.toolkit import cuda
from portfix.toolkit.folder import Mode
from portfix.toolkit.headers import Usage, headers_for
from portfix.toolkit.nvcc.cache import cached_files
from portfix.toolkit.nvcc.nvcc_options import TABLE, TABLE_AS_LITERAL

FOR_MAKE, FOR_CMAKE, FOR_PYTORCH = "hip.mk", "hip.cmake", "hip.py"
DRIVER = "portfix_driver"
"""What a toolkit calls its copy of `nvcc/`."""

_LIBRARIES_OF_PYTORCH = {"c10_cuda": "c10_hip", "torch_cuda": "torch_hip"}
_FOR_GIT = {
    ".gitignore": "# A pattern further up, such as *.cmake, must not keep this out of a commit.\n!*\n__pycache__/\n",
    ".gitattributes": "* text eol=lf linguist-generated\n",
}


def scripts() -> dict[str, str]:
    """By their names in the folder."""
    found = {f"{DRIVER}/libraries.toml": _library_table(), **_FOR_GIT}
    for path in sorted(Path(__file__).with_name("nvcc").iterdir()):
        if path == TABLE:
            found[f"{DRIVER}/{TABLE_AS_LITERAL.name}"] = f"{load_table(TABLE)!r}\n"
        elif path.is_file():
            is_hook = path.name in (FOR_MAKE, FOR_CMAKE, FOR_PYTORCH)
            found[path.name if is_hook else f"{DRIVER}/{path.name}"] = path.read_text(encoding="utf-8")
    return found


def _library_table() -> str:
    libraries: dict[str, str] = {}
    for family in cuda.families().values():
        libraries.update(family.libraries)
    libraries.update(_LIBRARIES_OF_PYTORCH)
    return "".join(f'{own} = "{amd}"\n' for own, amd in libraries.items())


def installed() -> Path:
    """The folder in the cache that holds every header and the scripts. It compiles as CUDA."""
    usage = Usage()
    usage.add_every_header()
    headers = {name: header.text for name, header in headers_for(usage, Mode.CUDA).items()}
    return cached_files("sources", headers | scripts())
