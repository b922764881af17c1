from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from portfix.api import (
    Edit,
    Example,
    Finding,
    Fix,
    PythonCodemod,
    PythonFile,
    conditions,
    cst,
    ensure_from_import,
    ensure_import,
)

from ..analyses.pytorch import environment, gates, unset

_MODULE = "torch.utils.cpp_extension"
_CUDA_HOME = f"{_MODULE}.CUDA_HOME"
_BY_HAND = "Keep what is about nvcc under `if torch.version.hip is None:`"


class CudaHomeGate(PythonCodemod):
    """An extension's build depends on `CUDA_HOME`, which is None on ROCm.

    `CUDAExtension` builds for AMD too, but PyTorch then sets `ROCM_HOME` instead. A test of `CUDA_HOME`
    leaves the kernels out without a word, or stops the build, and a path made from it raises. The same goes
    for the environment variable of that name, whose tests get `torch.version.hip` beside them.

    The fix accepts either variable, in a test and in the path of `include`. It is withheld where the code
    behind the test needs the CUDA toolkit, and unsafe in a script that already knows of ROCm, which may keep
    AMD out on purpose. A test that only guards work with nvcc, or has a branch for ROCm, is left alone.
    """

    name = "cuda-home-gate"
    group = "pytorch"
    needless_with_toolkit = True
    triggers = (b"CUDA_HOME",)
    commit = """Build the extension where ROCM_HOME is set

    Where `CUDA_HOME` is set, it decides as before.
    """
    examples = (
        Example(
            """
            from torch.utils.cpp_extension import CUDA_HOME, CUDAExtension

            modules = []
            if CUDA_HOME is not None:
                modules.append(CUDAExtension("ops", ["ops.cu"]))
            """,
            """
            from torch.utils.cpp_extension import CUDA_HOME, ROCM_HOME, CUDAExtension

            modules = []
            if (CUDA_HOME or ROCM_HOME) is not None:
                modules.append(CUDAExtension("ops", ["ops.cu"]))
            """,
        ),
        Example(
            """
            import subprocess
            from torch.utils.cpp_extension import CUDA_HOME, CUDAExtension

            release = subprocess.check_output([CUDA_HOME + "/bin/nvcc", "-V"])
            """
        ),
        Example.clean(
            """
            from torch.utils.cpp_extension import CUDA_HOME, CUDAExtension

            headers = [CUDA_HOME + "/include/cccl"] if CUDA_HOME else []
            module = CUDAExtension("ops", ["ops.cu"], include_dirs=headers)
            """
        ),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        if not all(map(file.may_have, (rb"CUDA_HOME", rb"cpp_extension", rb"CUDAExtension|\bload(_inline)?\b"))):
            return
        if not environment.is_set_by_script(file):
            yield from self._check_environment(file)
        for node in unset.reads(file, _CUDA_HOME):
            if unset.is_tested(file, node):
                yield from self._check_test(file, node)
            elif failure := unset.failure(file, node):
                is_portable = failure in file.ancestors(node) and _is_include_path(file, failure)
                fix = _fix(file, node) if is_portable else None
                message = "`CUDA_HOME` is None on ROCm, so making a path of it raises"
                yield self.finding(file.span(node), message, fix=fix, advice="" if fix else _BY_HAND)
            elif _is_formatted_command(file, node) and file.is_live(node).possible:
                message = "`CUDA_HOME` is None on ROCm, so this path begins with `None/bin`"
                yield self.finding(file.span(node), message, advice=_BY_HAND)

    def _check_test(self, file: PythonFile, node: cst.BaseExpression) -> Iterator[Finding]:
        parent = file.parent(node)
        test = parent if isinstance(parent, cst.Comparison) else node
        if isinstance(parent, cst.Arg):
            test = file.enclosing(parent, cst.Call) or node
        if isinstance(parent, cst.BooleanOperation) and file.truth(parent):  # `CUDA_HOME or "/usr/local/cuda"`
            return
        subject = "`CUDA_HOME` is None on ROCm"
        yield from self._check_gate(file, node, test, bool(file.truth(test)), subject, _fix(file, node))

    def _check_environment(self, file: PythonFile) -> Iterator[Finding]:
        subject = "the environment has no `CUDA_HOME` on ROCm"
        for test, if_unset in environment.tests(file):
            torch, imports = ensure_import(file, "torch", test)
            guard, operator = ("is None", "and") if if_unset else ("is not None", "or")
            edits = conditions.joined(file, test, f"{torch}.version.hip {guard}", operator)
            fix = Fix.safe(*imports, *edits, title="Accept ROCm too")
            yield from self._check_gate(file, test, test, if_unset, subject, fix)
        for node in environment.failing(file):
            yield self.finding(file.span(node), f"{subject}, so this raises", advice=_BY_HAND)

    def _check_gate(
        self, file: PythonFile, node: cst.CSTNode, test: cst.BaseExpression, if_unset: bool, subject: str, fix: Fix
    ) -> Iterator[Finding]:
        if not file.is_live(node).possible:
            return
        found = _gates(file, test)
        opened: list[cst.CSTNode] = []
        other_tests: list[cst.CSTNode] = []
        for item in found:
            opened += item.if_false if if_unset else item.if_true
            other_tests += item.others
        if any(item.fails_if is if_unset for item in found):
            message = f"{subject}, so the build stops"
        elif gates.builds_kernels(file, opened) and not gates.has_amd_extension(file):
            message = f"{subject}, so the GPU code is left out of the build"
        else:
            return
        if need := _toolkit_use(file, opened + other_tests):
            line = file.source.line_number(file.span(need).start_byte)
            advice = f"Line {line} needs the CUDA toolkit. {_BY_HAND}, and test `CUDA_HOME or ROCM_HOME` here"
            yield self.finding(file.span(node), message, advice=advice)
        else:
            doubt = "the script knows of ROCm, and may keep it out on purpose" if gates.knows_rocm(file) else None
            yield self.finding(file.span(node), message, fix=fix.unsafe_if(doubt))


def _gates(file: PythonFile, test: cst.BaseExpression) -> list[conditions.Decision]:
    """What a test decides for AMD, where nothing else asks for the vendor."""
    decisions = conditions.decisions(file, test)
    return [item for item in decisions if file.is_live(item.owner).possible and not gates.tells_vendors(file, item)]


def _toolkit_use(file: PythonFile, opened: Sequence[cst.CSTNode]) -> cst.CSTNode | None:
    """What would fail on AMD once the gate is open."""
    reached = gates.with_callees(file, opened)
    return next((node for node in _toolkit_uses(file) if gates.is_unguarded_in(file, node, reached)), None)


def _toolkit_uses(file: PythonFile) -> Iterator[cst.CSTNode]:
    for node in (*unset.reads(file, _CUDA_HOME), *unset.reads(file, "torch.version.cuda")):
        if not unset.is_tested(file, node) and not _is_include_path(file, file.enclosing(node, cst.Call) or node):
            yield node
    yield from (node for node in environment.lookups(file) if not unset.is_tested(file, node))
    yield from environment.subscripts(file)
    yield from (node for node in file.nodes(cst.SimpleString) if gates.runs_nvcc(file, node))


def _is_formatted_command(file: PythonFile, node: cst.CSTNode) -> bool:
    string = file.enclosing(node, cst.FormattedString)
    return string is not None and f"{{{file.code(node)}}}/bin" in file.code(string)


def _is_include_path(file: PythonFile, node: cst.CSTNode) -> bool:
    parent = file.parent(node)
    whole = parent if isinstance(parent, cst.BinaryOperation) else node
    parts = [item.raw_value for item in file.inside(whole, cst.SimpleString)]
    return len(parts) == 1 and bool(re.fullmatch(r"/?include/?", parts[0]))


def _fix(file: PythonFile, node: cst.BaseExpression) -> Fix:
    if isinstance(node, cst.Attribute):
        name, imports = f"{file.code(node.value)}.ROCM_HOME", list[Edit]()
    else:
        name, imports = ensure_from_import(file, _MODULE, "ROCM_HOME", node)
    match parent := file.parent(node):
        case cst.BooleanOperation():
            is_loose = isinstance(parent.operator, cst.Or)
        case _:
            is_loose = isinstance(parent, cst.If | cst.IfExp | cst.Assert | cst.Arg)
    either = f"{file.code(node)} or {name}"
    edit = Edit.replace(file.span(node), either if is_loose or node.lpar else f"({either})")
    return Fix.safe(*imports, edit, title="Accept `ROCM_HOME` too")
