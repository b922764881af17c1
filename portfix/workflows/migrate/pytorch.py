"""Has a PyTorch extension built with the toolkit on ROCm. The block only runs hip.py, which does the rest."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from portfix.core.errors import PortfixError
from portfix.core.model import Edit
from portfix.core.source import Source
from portfix.languages.file_tree import Tree
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile
from portfix.project.index import Project
from portfix.toolkit.hooks import Hook, hook_in
from portfix.toolkit.scripts import FOR_PYTORCH
from portfix.workflows.migrate.build import EDITED_HOOK, HOW_TO_INSTALL, Build, Destination

HEADERS = (
    *("cuda.h", "cuda_fp16.h", "cuda_bf16.h", "cublas_v2.h", "cublasLt.h", "cusolverDn.h", "cusparse.h"),
    *("c10/macros/Macros.h", "hipcub/hipcub.hpp", "thrust/complex.h", "thrust/pair.h", "thrust/tuple.h"),
)
"""PyTorch's own headers bring these to an extension."""
COMMAND = "pip install --no-build-isolation ."
_BUILDERS = re.compile(rb"\b(CUDAExtension|BuildExtension|CUDA_HOME|load|load_inline)\b")
_MARK, _SCRIPT = "portfix_caller", "portfix_hook"
_IMPORT = "from torch.version import hip as on_rocm"
_NAMES_IN_A_HOOK = {
    *("on_rocm", _SCRIPT, "__import__", "__file__", "globals", "runpy", "run_path", "removesuffix", "path", "exists"),
    *("which", "getoutput", "check_output", "split", "strip", "text", "True", "SystemExit", "RuntimeError"),
}


def may_build_kernels(source: Source) -> bool:
    return b"cpp_extension" in source.text and bool(_BUILDERS.search(source.text))


def has_hook(source: Source) -> bool:
    return _MARK.encode() in source.text


def inline_sources(tree: Tree, scripts: Iterable[Source]) -> Iterator[Source]:
    """What the scripts give to `load_inline`."""
    for script in (item for item in scripts if b"load_inline" in item.text):
        with suppress(PortfixError):
            yield from [kernel.code.source for kernel in Project(tree).kernels(script.path)]


def builds(files: Iterable[PythonFile], destination: Destination) -> Iterator[Build]:
    for file in files:
        hook = hook_in(file.source)
        with suppress(PortfixError):  # The rules have reported a file that cannot be parsed.
            if hook and has_hook(file.source):
                yield _updated(file, hook, destination)
            elif may_build_kernels(file.source) and (lines := _first_imports(file)):
                edits = tuple(_block_before(line, file, destination) for line in lines)
                yield Build(file.path, COMMAND, FOR_PYTORCH, edits)


def _first_imports(file: PythonFile) -> list[cst.SimpleStatementLine]:
    """The statements that import `cpp_extension`, but for those that come after one which is sure to have run."""
    found: list[cst.SimpleStatementLine] = []
    for statement in sorted((*file.nodes(cst.Import), *file.nodes(cst.ImportFrom)), key=file.order):
        line = file.enclosing(statement, cst.SimpleStatementLine)
        is_ours = re.search(r"(?s)\btorch\.utils\b.*\bcpp_extension\b", file.code(statement))
        if line and is_ours and {*map(file.parent, found)}.isdisjoint(file.ancestors(line)):
            found.append(line)
    return found


def _updated(file: PythonFile, hook: Hook, destination: Destination) -> Build:
    if destination.is_reached_by(hook) and _SCRIPT in file.source.text.decode():
        return Build(file.path, COMMAND, FOR_PYTORCH)
    blocks = [node for node in file.nodes(cst.If) if file.code(node.test) == "on_rocm" and _MARK in file.code(node)]
    if not blocks or not all(_is_as_written(block, file) for block in blocks):
        if destination.is_reached_by(hook):
            return Build(file.path, COMMAND, FOR_PYTORCH)
        snippet = "\n".join([_IMPORT, *_block(file, destination)])
        return Build(file.path, COMMAND, FOR_PYTORCH, obstacle=EDITED_HOOK, snippet=snippet)
    edits = []
    for block in blocks:
        old = file.span(block)
        edits.append(Edit.replace(old, f"\n{file.source.indent_at(old.start_byte)}".join(_block(file, destination))))
    return Build(file.path, COMMAND, FOR_PYTORCH, tuple(edits))


def _is_as_written(block: cst.If, file: PythonFile) -> bool:
    """A formatter may have been over it."""
    names = {name.value for name in file.nodes(cst.Name) if block in file.ancestors(name)}
    return not block.orelse and names <= _NAMES_IN_A_HOOK


def _block_before(line: cst.SimpleStatementLine, file: PythonFile, destination: Destination) -> Edit:
    start = file.span(line).start_byte
    indent = file.source.indent_at(start)
    return Edit(start, start, "".join(f"{text}\n{indent}" for text in (_IMPORT, *_block(file, destination))))


def _block(file: PythonFile, destination: Destination) -> list[str]:
    """It binds no name that the file is likely to use, since in a function that would hide a global one."""
    step = file.module.default_indent
    error = "SystemExit" if file.path.name == "setup.py" else "RuntimeError"
    command = f'__import__("subprocess").check_output("{destination.recipe.command}".split(), text=True)'
    finding = [
        'if not __import__("shutil").which("portfix"):',
        f'{step}raise {error}("{HOW_TO_INSTALL}")',
        f'{_SCRIPT} = {command}.strip() + "/source/{FOR_PYTORCH}"',
    ]
    if destination.copies:
        own = json.dumps(file.path.name, ensure_ascii=False)
        finding = [
            f'{_SCRIPT} = __file__.removesuffix({own}) + "{destination.way_to_the_copy(FOR_PYTORCH, file.path)}"',
            f'if not __import__("os").path.exists({_SCRIPT}):  # A wheel has no copy of the toolkit.',
            *(step + line for line in finding),
        ]
    running = f'__import__("runpy").run_path({_SCRIPT}, {{"{_MARK}": globals()}})'
    body = [*destination.top_comment(file.path), *finding, running]
    return ["if on_rocm:  # There, the sources are compiled as CUDA.", *(step + line for line in body)]
