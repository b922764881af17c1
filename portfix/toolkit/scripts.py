"""The files of a toolkit other than its headers, and the copy of it that serves trees without a folder."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from portfix.core.code_digest import digest_of
from portfix.core.tables import load_table
from portfix.toolkit import cuda
from portfix.toolkit.nvcc.cache import cache_folder, cached_files, is_whole, place_for
from portfix.toolkit.nvcc.fixes import RULES
from portfix.toolkit.nvcc.nvcc_options import TABLE, TABLE_AS_LITERAL
from portfix.toolkit.recipe import Recipe, headers_of

FOR_MAKE, FOR_CMAKE, FOR_PYTORCH = "hip.mk", "hip.cmake", "hip.py"
DRIVER = "portfix_driver"
"""What a toolkit calls its copy of `nvcc/`."""
NEEDED_ONLY_WITH = {
    FOR_MAKE: FOR_MAKE,
    FOR_CMAKE: FOR_CMAKE,
    FOR_PYTORCH: FOR_PYTORCH,
    f"{DRIVER}/pytorch.py": FOR_PYTORCH,
    f"{DRIVER}/nvrtc.py": "portfix/run_time_compiler.h",
}
"""The scripts that a copy may go without, each with the file of the toolkit whose use calls for it."""

_RUN_THE_RULES = (
    "import site, sys; site.addsitedir(sys.argv[1]); "
    "from portfix.workflows.overlay.service import main; main(sys.argv[2])"
)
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


def installed(recipe: Recipe | None = None) -> Path:
    """The folder in the cache that holds every header and the scripts. By default, it compiles as CUDA."""
    recipe = recipe or Recipe()
    way_to_the_rules = _way_to_the_rules(recipe)
    # The folder is named after its texts, which take a third of a second to put together. Each build asks for it.
    shortcut = place_for("shortcuts", (way_to_the_rules, digest_of(Path(__file__).parents[1])))
    with suppress(OSError, ValueError):
        folder = cache_folder() / "sources" / shortcut.read_text()
        if is_whole(folder):
            return folder
    folder = cached_files("sources", headers_of(recipe) | scripts() | {f"{DRIVER}/{RULES}": way_to_the_rules})
    with suppress(OSError):  # The cache may be read-only.
        shortcut.parent.mkdir(exist_ok=True)
        shortcut.write_text(folder.name)
    return folder


def _way_to_the_rules(recipe: Recipe) -> str:
    """A build may have an environment of its own for Python, as pip's has, so that is ignored."""
    python, usual = Path(sys.executable), Path(sys.executable).with_name("python3")
    if usual.exists() and usual.samefile(python):  # Each of its names would get a toolkit of its own.
        python = usual
    command = [str(python), "-EP", "-c", _RUN_THE_RULES, str(Path(__file__).parents[2])]
    return json.dumps({"command": command, "recipe": [recipe.mode.value, *recipe.extras]})
