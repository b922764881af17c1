"""What a script has PyTorch compile as it runs, through `load` and `load_inline`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from portfix.core.language import Language, language_of
from portfix.languages.file_tree import Tree, readable
from portfix.platforms.target import Vendor
from portfix.workflows.verify.script_values import Call, Script, find

_LOAD, _LOAD_INLINE = "torch.utils.cpp_extension.load", "torch.utils.cpp_extension.load_inline"
_OPTIONS = ("extra_cflags", "extra_cuda_cflags")
_PARAMETERS = {
    _LOAD: ("name", "sources", *_OPTIONS),
    _LOAD_INLINE: ("name", "cpp_sources", "cuda_sources", "sycl_sources", "functions", *_OPTIONS),
}
_IMPLICIT_HEADERS = "#include <torch/types.h>\n#include <cuda.h>\n#include <cuda_runtime.h>\n"
# nvcc hands its options to a shell, and some options of a compiler name a program to run.
_PLAIN_OPTION = re.compile(r"(?!.*(plugin|wrapper|specs))[\w=+,.:/ -]+")


class Loaded(NamedTuple):
    """One unit of one call."""

    script: Path
    number: int
    """Which of the script's calls it is."""
    path: Path
    """For `load_inline`, the first file that its text was read from, or else the script."""
    options: tuple[str, ...]
    text: str | None = None
    """What `load_inline` writes into its build folder."""

    @property
    def files_read(self) -> list[Path]:
        return _files_in(self.text or "")


def loaded_in(tree: Tree, root: Path, vendor: Vendor) -> Iterator[Loaded]:
    for path in tree.files(root):
        source = readable(tree, path) if language_of(path) is Language.PYTHON else None
        if source and b"cpp_extension" in source.text:
            yield from loaded_by(path, tree, vendor)


def loaded_by(script: Path, tree: Tree, vendor: Vendor) -> Iterator[Loaded]:
    for number, call in enumerate(Script(script, tree, vendor, tuple(_PARAMETERS)).calls()):
        given = _arguments(call)
        names = _strings(given.get("extra_include_paths"))
        folders = [f"-I{os.path.normpath(script.parent / name)}" for name in names]
        for_host, for_gpu = ((*folders, *_words(given.get(name))) for name in _OPTIONS)
        if vendor is Vendor.AMD:  # PyTorch gives hipcc the host's options too.
            for_gpu = (*for_host, *for_gpu[len(folders) :])
        for name in _strings(given.get("sources")):
            if path := find(name, script, tree):
                yield Loaded(script, number, path, for_gpu if path.suffix in (".cu", ".hip") else for_host)
        if text := _inline_text(given):
            yield Loaded(script, number, next(iter(_files_in(text)), script), for_gpu, text)


def _arguments(call: Call) -> dict[str, Any]:
    return dict(zip(_PARAMETERS[call.function], call.positional, strict=False)) | call.keywords


def _strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [str(item) for item in values if isinstance(item, str | Path)]


def _words(options: object) -> list[str]:
    """PyTorch joins them with spaces, for a shell."""
    return " ".join(filter(_PLAIN_OPTION.fullmatch, _strings(options))).split()


def _inline_text(given: dict[str, Any]) -> str | None:
    """None unless all of it is known."""
    sources = given.get("cuda_sources")
    parts = sources if isinstance(sources, list) else [sources]
    if not parts or not all(isinstance(part, str) for part in parts):
        return None
    return ("" if given.get("no_implicit_headers") is True else _IMPLICIT_HEADERS) + "\n".join(_strings(parts))


def _files_in(text: str) -> list[Path]:
    return [Path(name) for name in re.findall(r'(?m)^#line 1 "(.+)"$', text) if os.path.isabs(name)]
