"""Has a PyTorch extension built with the toolkit on ROCm. The block only runs hip.py, which does the rest."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.model import Edit
from portfix.core.paths import relative_name
from portfix.core.source import Source
from portfix.languages.file_tree import Tree
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile
from portfix.project.index import Project
from portfix.toolkit.scripts import FOR_PYTORCH
from portfix.workflows.migrate.build import Build

HEADERS = (
    *("cuda.h", "cuda_fp16.h", "cuda_bf16.h", "cublas_v2.h", "cublasLt.h", "cusolverDn.h", "cusparse.h"),
    *("c10/macros/Macros.h", "hipcub/hipcub.hpp", "thrust/complex.h", "thrust/pair.h", "thrust/tuple.h"),
)
"""PyTorch's own headers bring these to an extension."""
_COMMAND = "pip install --no-build-isolation ."
_BUILDERS = re.compile(rb"\b(CUDAExtension|BuildExtension|CUDA_HOME|load|load_inline)\b")
_MARK = "portfix_caller"


def may_build_kernels(source: Source) -> bool:
    return b"cpp_extension" in source.text and bool(_BUILDERS.search(source.text))


def has_hook(source: Source) -> bool:
    return _MARK.encode() in source.text


def inline_sources(tree: Tree, scripts: Iterable[Source]) -> Iterator[Source]:
    """What the scripts give to `load_inline`."""
    for script in (item for item in scripts if b"load_inline" in item.text):
        with suppress(PortfixError):
            yield from [kernel.code.source for kernel in Project(tree).kernels(script.path)]


def builds(files: Iterable[PythonFile], folder: Path | None) -> Iterator[Build]:
    for file in (item for item in files if may_build_kernels(item.source)):
        with suppress(PortfixError):  # The rules have reported a file that cannot be parsed.
            if has_hook(file.source):
                yield Build(file.path, _COMMAND)
            elif lines := _first_imports(file):
                yield Build(file.path, _COMMAND, tuple(_block_before(line, file, folder) for line in lines))


def _first_imports(file: PythonFile) -> list[cst.SimpleStatementLine]:
    """The statements that import `cpp_extension`, but for those that come after one which is sure to have run."""
    found: list[cst.SimpleStatementLine] = []
    for statement in sorted((*file.nodes(cst.Import), *file.nodes(cst.ImportFrom)), key=file.order):
        line = file.enclosing(statement, cst.SimpleStatementLine)
        is_ours = re.search(r"(?s)\btorch\.utils\b.*\bcpp_extension\b", file.code(statement))
        if line and is_ours and {*map(file.parent, found)}.isdisjoint(file.ancestors(line)):
            found.append(line)
    return found


def _block_before(line: cst.SimpleStatementLine, file: PythonFile, folder: Path | None) -> Edit:
    """It binds no name that the file is likely to use, since in a function that would hide a global one."""
    start = file.span(line).start_byte
    indent = file.source.indent_at(start)
    script = f'__import__("subprocess").getoutput("portfix toolkit") + "/source/{FOR_PYTORCH}"'
    if folder:
        own, wanted = (
            json.dumps(name, ensure_ascii=False)
            for name in (file.path.name, relative_name(folder / FOR_PYTORCH, file.path.parent))
        )
        script = f"__file__.removesuffix({own}) + {wanted}"
    step = file.module.default_indent
    lines = (
        "from torch.version import hip as on_rocm",
        "if on_rocm:  # There, the sources are compiled as CUDA.",
        f"{step}from runpy import run_path",
        f'{step}run_path({script}, {{"{_MARK}": globals()}})',
    )
    return Edit(start, start, "".join(f"{text}\n{indent}" for text in lines))
