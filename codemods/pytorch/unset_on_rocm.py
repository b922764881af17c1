from __future__ import annotations

from collections.abc import Iterator

from portfix.api import Example, Finding, Fix, PythonCodemod, PythonFile, cst

from ..analyses.pytorch import unset
from ..analyses.pytorch.version_branches import skipping, version_branches

_SCRIPT = """import torch
from torch.utils.cpp_extension import CUDA_HOME

flags = ["-O3"]
if CUDA_HOME is not None:
    release = (12, 4)
if %srelease >= (11, 8):
    flags.append("-gencode=arch=compute_90,code=sm_90")
"""


class UnsetOnRocm(PythonCodemod):
    """A build script reads a variable that it sets only on NVIDIA.

    Most often that is nvcc's version, which is asked for under `if CUDA_HOME is not None`. On ROCm the script then
    stops with a `NameError`. Where the variable only decides on options that are nvcc's own, the fix skips the test.
    """

    name = "unset-on-rocm"
    group = "pytorch"
    needless_with_toolkit = True
    triggers = (b"cpp_extension",)
    commit = """Ask for nvcc's version only on NVIDIA

    NVIDIA gets the options that it had.
    """
    examples = (
        Example(_SCRIPT % "", _SCRIPT % "not torch.version.hip and "),
        Example.clean(_SCRIPT % "CUDA_HOME and "),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        if not file.may_have(rb"CUDA_HOME|version\.(cuda|hip)"):
            return
        for name in unset.unbound(file):
            message = f"`{name.value}` is set only on NVIDIA, so this raises on ROCm"
            branch = file.enclosing(name, cst.If)
            if branch and branch in version_branches(file):
                fix = Fix.safe(*skipping(file, branch), title="Skip it on ROCm")
                yield self.finding(file.span(name), message, fix=fix)
            else:
                yield self.finding(file.span(name), message, advice="Give it a value for ROCm too")
