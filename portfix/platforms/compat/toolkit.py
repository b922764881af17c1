"""The files of a toolkit other than its headers, and the copy of it that serves trees without a folder."""

import shutil
import tempfile
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from portfix.platforms.compat import cuda
from portfix.platforms.compat.driver.setup import cache_folder

FOR_MAKE, FOR_CMAKE, DRIVER = "hip.mk", "hip.cmake", "portfix_driver"
_FOR_GIT = {
    ".gitignore": "# A pattern further up, such as *.cmake, must not keep this out of a commit.\n!*\n__pycache__/\n",
    ".gitattributes": "* text eol=lf linguist-generated\n",
}


def scripts() -> dict[str, str]:
    """By their names in the folder. In each, `#` begins a comment."""
    sources = (path for path in sorted(Path(__file__).with_name("driver").iterdir()) if path.is_file())
    found = {
        path.name if path.name in (FOR_MAKE, FOR_CMAKE) else f"{DRIVER}/{path.name}": path.read_text(encoding="utf-8")
        for path in sources
    }
    libraries = (f'{own} = "{amd}"\n' for family in cuda.families().values() for own, amd in family.libraries.items())
    return {**found, f"{DRIVER}/libraries.toml": "".join(libraries), **_FOR_GIT}


def installed(headers: Mapping[str, str]) -> Path:
    """The folder in the cache that holds these headers and the scripts."""
    files = {**headers, **scripts()}
    final = cache_folder() / "sources" / sha256(repr(sorted(files.items())).encode()).hexdigest()[:16]
    if not final.is_dir():
        final.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=final.parent) as scratch:
            for name, text in files.items():
                (path := Path(scratch, "draft", name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
            if not final.is_dir():
                shutil.move(Path(scratch, "draft"), final)
    return final
