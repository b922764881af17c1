from __future__ import annotations

from collections.abc import Iterator

from portfix.api import Example, Finding, Fix, PythonCodemod, PythonFile, conditions, cst

from ..analyses.pytorch import unset
from ..analyses.pytorch.version_branches import version_branches


class TorchVersionCuda(PythonCodemod):
    """`torch.version.cuda` is used as a string where it may be None.

    It is None in PyTorch's builds for ROCm, although `torch.cuda.is_available()` is true there. Splitting,
    parsing, slicing or ordering it raises, most often in `setup.py` or on import. Code behind a test of the
    vendor or of the value, or in a `try` that handles the error, is left alone.

    Where the use is part of a comparison, the fix tests for None first, so that AMD fails the comparison, or
    passes it if failing would raise. It is safe where the comparison only turns an old CUDA away, or adds options
    that are nvcc's own. Elsewhere it is unsafe, as the feature that the version stands for may exist on ROCm too.
    `torch.version.hip` is no substitute: its numbers are unrelated to CUDA's.
    """

    name = "torch-version-cuda"
    group = "pytorch"
    triggers = (b"version.cuda", b"torch.version", b"import version as")
    diagnostics = ("'NoneType' object has no attribute 'split'",)
    commit = """Allow for torch.version.cuda being None

    On NVIDIA the value is a string, and the comparison gives what it gave.
    """
    examples = (
        Example(
            """
            import torch

            if int(torch.version.cuda.split(".")[0]) < 12:
                raise RuntimeError("CUDA 12 is needed")
            """,
            """
            import torch

            if torch.version.cuda is not None and int(torch.version.cuda.split(".")[0]) < 12:
                raise RuntimeError("CUDA 12 is needed")
            """,
        ),
        Example(
            """
            import torch

            version = torch.version.cuda
            wheel_tag = "cu" + version.replace(".", "")
            """
        ),
        Example.clean(
            """
            import torch

            wheel_tag = "rocm" if torch.version.hip else "cu" + torch.version.cuda.replace(".", "")
            """
        ),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        for node in unset.reads(file, "torch.version.cuda"):
            if failure := unset.failure(file, node):
                line = file.source.line_number(file.span(failure).start_byte)
                where = "this" if failure in file.ancestors(node) else f"line {line}"
                fix = _fix(file, node)
                advice = "" if fix else "Test `torch.version.cuda is not None` first, and say what ROCm gets instead"
                message = f"`torch.version.cuda` is None on ROCm, so {where} raises"
                yield self.finding(file.span(node), message, fix=fix, advice=advice)


def _fix(file: PythonFile, node: cst.BaseExpression) -> Fix | None:
    test = _comparison(file, node)
    if test is None:
        return None
    decisions = conditions.decisions(file, test)
    failing = {decision.fails_if for decision in decisions}
    if failing >= {True, False}:
        return None
    holds = False in failing
    guard, operator = ("is None", "or") if holds else ("is not None", "and")
    fix = Fix.safe(*conditions.joined(file, test, f"{file.code(node)} {guard}", operator), title="Test for None first")
    is_sure = decisions and all(_is_about_cuda_alone(file, test, item) for item in decisions)
    return fix.unsafe_if(None if is_sure else f"it takes the comparison to be {str(holds).lower()} on ROCm")


def _is_about_cuda_alone(file: PythonFile, test: cst.BaseExpression, decision: conditions.Decision) -> bool:
    """A variable that holds the comparison may have other readers, so that does not count."""
    owner = decision.owner
    is_demand = decision.fails_if is not None and not (isinstance(owner, cst.If) and owner.orelse)
    return owner in file.ancestors(test) and (is_demand or owner in version_branches(file))


def _comparison(file: PythonFile, node: cst.BaseExpression) -> cst.BaseExpression | None:
    for parent in file.ancestors(node):
        match parent:
            case cst.Comparison() | cst.Call(func=cst.Attribute(attr=cst.Name(value="startswith" | "endswith"))):
                return parent
            case cst.BaseSmallStatement() | cst.BaseStatement() | cst.Lambda() | cst.IfExp() | cst.BooleanOperation():
                break
    return None
