import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Include,
    Node,
    Severity,
    Span,
    add_include,
    editing,
    find_uses,
    syntax,
)
from portfix.toolkit import cuda

from ..analyses.cuda_names import first_use, possible_names
from ..analyses.includes import is_probed, is_projects_own
from ..analyses.intrinsics import as_cuda, is_wrapped
from ..tables import table

_SHORT_NAMES = ("nv_bfloat16", "nv_bfloat162")
_NEEDLESS = ("cuda_pipeline.h", "cuda_pipeline_primitives.h")
_LACKING = re.compile(r"mma\.h|cuda_fp[468]\.h|cuda_awbarrier\.h|cuda/(std/)?\w+")
_READ_BY_HIPIFY = (".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".in", ".hpp")
_WITH_THE_TOOLKIT = "Give AMD other code under `#ifdef USE_ROCM`, or let `portfix migrate` build the extension as CUDA"
_EXTENSION = {"setup.py": "from torch.utils.cpp_extension import CUDAExtension\nCUDAExtension('k', ['kernel.cu'])"}


class TorchHipifyLeftover(CppCodemod):
    """PyTorch's hipify leaves something in an extension as it is, or garbles it.

    On ROCm, PyTorch compiles a renamed copy of each source that `setup.py` or a call of `load` names. That copy fails
    to build on these.

    | In the source | What happens | The fix |
    |---|---|---|
    | `nv_bfloat16` | Only `__nv_bfloat16` is renamed | Uses that spelling |
    | `__nv_bfloat16` without its header | PyTorch includes that only on NVIDIA | Includes it |
    | `std::min(...)` in a constant expression | It becomes `::min`, which is not constexpr | Puts it in parentheses |
    | `#  include "own.h"` | The header is not followed, and keeps CUDA's names | Moves the indent before the `#` |
    | `__ldg` on `at::Half` or bfloat16 | The overloads are only for NVIDIA | Reads plainly on AMD |
    | `<cuda_pipeline.h>` | It is not renamed | Keeps it for NVIDIA; `missing-intrinsic` supplies the calls |
    | `<mma.h>`, `<cuda_fp8.h>`, `<cuda/...>` | It is not renamed | None |
    | A name of CUDA's or CUB's that is not on PyTorch's list | It is not renamed | None |
    | An `.inl` beside a source in a folder with `cuda` in its name | The source is moved away from it | None |

    `portfix migrate` avoids all of these, since hipify then does not run.
    """

    name = "torch-hipify-leftover"
    group = "pytorch"
    finds_cuda_only = True
    triggers = (b"nv_bfloat16", b"min", b"max", b"include", b"__ldg", b"cu", b"CU")
    diagnostics = ("unknown type name 'nv_bfloat16'", "no matching function for call to '__ldg'")
    reports_unparsed = False
    checks_strings = False
    commit = """Write what PyTorch's hipify can follow

    Each spelling means the same to nvcc.
    """
    examples = (
        Example(
            "#include <cuda_bf16.h>\nnv_bfloat162 pair;",
            "#include <cuda_bf16.h>\n__nv_bfloat162 pair;",
            beside=_EXTENSION,
        ),
        Example("constexpr int n = std::min(2, 3);", "constexpr int n = (std::min)(2, 3);", beside=_EXTENSION),
        Example("#include <mma.h>", beside=_EXTENSION),
        Example.clean("nv_bfloat162 pair;"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not file.is_hipified_by_torch:
            return
        yield from self._bfloat16(file)
        yield from self._min_and_max(file)
        yield from self._ldg(file)
        for include in file.outline.includes:
            yield from self._include(include, file)
        yield from self._cuda_names(file)
        yield from self._cub_names(file)
        if use := next(iter(file.words("labeled_partition")), None):
            yield self.finding(use, "HIP has no `labeled_partition`", advice=_WITH_THE_TOOLKIT)

    def _bfloat16(self, file: CppFile) -> Iterator[Finding]:
        for name in _SHORT_NAMES:
            uses = list(file.words(name))
            if uses and not file.own_definitions(name):
                fix = Fix.safe(*(Edit.before(use, "__") for use in uses), title=f"Use `__{name}`")
                yield self.finding(uses[0], f"PyTorch's hipify does not rename `{name}`", fix=fix)
        first = min((use for name in _SHORT_NAMES for use in file.words(f"__{name}")), default=None)
        if first and not file.is_header and not file.is_named_near(b"_bf16.h"):
            fix = Fix.safe(add_include(file.outline, "<cuda_bf16.h>", first.start_byte), title="Include <cuda_bf16.h>")
            yield self.finding(first, f"PyTorch's headers declare `{first.text}` only on NVIDIA", fix=fix)

    def _min_and_max(self, file: CppFile) -> Iterator[Finding]:
        for use in find_uses(file, "std::min", "std::max"):
            is_renamed = file.source.text.startswith(f"std::{use.word}(".encode(), use.name.start_byte)
            if use.call and is_renamed and file.values.must_be_constant(use.call):
                fix = Fix.safe(*Edit.wrap(use.name, "(", ")"), title="Put it in parentheses")
                message = f"PyTorch's hipify turns `std::{use.word}` into `::{use.word}`, which is not constexpr"
                yield self.finding(use.name, message, fix=fix)

    def _ldg(self, file: CppFile) -> Iterator[Finding]:
        for use in find_uses(file, "__ldg"):
            if use.call and not use.overloads and not is_wrapped(use.name, file) and _may_read_a_half(use.call, file):
                yield self.finding(use.name, "ROCm has no `__ldg` for `at::Half` or for bfloat16", fix=as_cuda(use))

    def _include(self, include: Include, file: CppFile) -> Iterator[Finding]:
        head = Span(include.start_byte, include.argument.start_byte)
        header, written = file.project.graph.header(include), file.text(head)
        if header and b"cuda" in header.code and "#include " not in written and not file.outline.comment_over(head):
            indent = written.partition("#")[0] + written.partition("#")[2].partition("include")[0]
            fix = Fix.safe(Edit.replace(head, f"{indent}#include "), title="Write `#include `")
            yield self.finding(include.argument, "PyTorch's hipify does not follow this include", fix=fix)
        elif header and _is_left_behind(header.source.path, file):
            message = f"PyTorch's hipify moves this file to another folder, and leaves `{include.name}` behind"
            advice = "Give the header the suffix `.cuh`, or add its folder to `include_dirs`"
            yield self.finding(include.argument, message, advice=advice, severity=Severity.WARNING)
        elif is_probed(include, file) or is_projects_own(include, file):
            return
        elif include.name in _NEEDLESS:
            fix = Fix.safe(*editing.not_on_amd(include, file), title="Include it only on NVIDIA")
            yield self.finding(include.argument, f"ROCm has no `{include.name}`", fix=fix)
        elif _LACKING.fullmatch(include.name):
            yield self.finding(include.argument, f"ROCm has no `{include.name}`", advice=_WITH_THE_TOOLKIT)

    def _cuda_names(self, file: CppFile) -> Iterator[Finding]:
        """One that an unknown switch may keep from AMD is left alone."""
        for word in possible_names(file):
            name = cuda.lookup(word)
            if not name or name.hip == word or word in _renamed() or word in _SHORT_NAMES:
                continue
            use = first_use(word, file)
            if use and file.is_live(use):
                yield self.finding(use, f"PyTorch's hipify does not rename `{use.text}`", advice=_WITH_THE_TOOLKIT)

    def _cub_names(self, file: CppFile) -> Iterator[Finding]:
        if file.own_definitions("cub"):
            return
        seen = set(_renamed())
        for use in file.words("cub"):
            found = re.match(rb"cub::\w+", file.outline.code[use.start_byte : use.start_byte + 100])
            if not found:
                continue
            word = found[0].decode()
            if word not in seen and file.is_live(use):
                seen.add(word)
                yield self.finding(use, f"PyTorch's hipify does not rename `{word}`", advice=_WITH_THE_TOOLKIT)


@cache
def _renamed() -> frozenset[str]:
    return frozenset(table("torch_hipify")["renamed"].split())


def _is_left_behind(header: Path, file: CppFile) -> bool:
    """hipify moves a source out of a folder with `cuda` in its name, and takes along only the files that it reads."""
    folder = file.path.parent.relative_to(file.project.tree.root(file.path)).as_posix()
    return header.parent == file.path.parent and header.suffix not in _READ_BY_HIPIFY and "cuda" in folder.lower()


def _may_read_a_half(call: Node, file: CppFile) -> bool:
    """A template's parameter may be `at::Half`, as `AT_DISPATCH_*` makes it."""
    pointer = file.type_of(next(iter(syntax.arguments(call)), None))
    if pointer is None:
        return syntax.enclosing(call, "template_declaration") is not None
    return pointer.is_dependent or bool(re.search(r"Half$|bfloat16", pointer.name))
