from __future__ import annotations

import re
from collections.abc import Iterator

from portfix.api import Edit, Example, Finding, Fix, PythonCodemod, PythonFile, cst, ensure_import
from portfix.toolkit import cuda

_ON_WINDOWS = r"""(?i)_?(is_)?windows|.*== ["'](nt|win32|windows)["']"""
_LINKING = re.compile(r"(?i)link|ld_?flags")
_COMPILING = re.compile(r"(?i)compile_(args|flags)|cflags|(cxx|nvcc)_?(args|flags)")
_SCRIPT = """import torch
from torch.utils.cpp_extension import CUDAExtension

ring = CUDAExtension("ring", ["ring.cu"], libraries=[%s])
"""


class CudaLibrary(PythonCodemod):
    """A PyTorch extension is linked with a library of NVIDIA's.

    PyTorch renames the calls on ROCm, and leaves `-lcuda` and `libraries=["cublas"]` as they are. The fix names AMD's
    library there. Among the options for compiling, `-l` does nothing, and is left alone.
    """

    name = "cuda-library"
    group = "pytorch"
    finds_cuda_only = True
    needless_with_toolkit = True
    triggers = (b"-lcu", b"-lnvrtc", b"libraries")
    diagnostics = ("cannot find -lcuda",)
    commit = """Link AMD's libraries on ROCm

    NVIDIA's build links what it did.
    """
    examples = (
        Example(_SCRIPT % '"cublas"', _SCRIPT % '"hipblas" if torch.version.hip else "cublas"'),
        Example.clean(_SCRIPT % '"m"'),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        if not file.may_have(rb"CUDAExtension|extra_ldflags"):
            return
        amd = _amd_libraries()
        for string in file.nodes(cst.SimpleString):
            name = string.raw_value.removeprefix("-l")
            if name in amd and _is_linked(string, file) and _is_for_amd(string, file):
                torch, imports = ensure_import(file, "torch", string)
                choice = f"{string.value.replace(name, amd[name])} if {torch}.version.hip else "
                fix = Fix.safe(*imports, Edit.before(file.span(string), choice), title=f"Link `{amd[name]}` on ROCm")
                yield self.finding(file.span(string), f"ROCm has no library `{name}`", fix=fix)


def _amd_libraries() -> dict[str, str]:
    """AMD's library for each of NVIDIA's that has one."""
    libraries: dict[str, str] = {}
    for family in cuda.families().values():
        libraries |= {own: hip for own, hip in family.libraries.items() if hip}
    return libraries


def _is_linked(string: cst.SimpleString, file: PythonFile) -> bool:
    """Whether it is an option `-l...` or one of the `libraries`, and is not part of a larger expression."""
    if not isinstance(file.parent(string), cst.Element | cst.Arg):
        return False
    match file.enclosing(string, cst.Arg):
        case cst.Arg(keyword=cst.Name(value="libraries")):
            return True
    return string.raw_value.startswith("-l") and not _is_for_compiling(string, file)


def _is_for_compiling(string: cst.SimpleString, file: PythonFile) -> bool:
    """A compiler that does not link ignores `-l`. The nearest name that tells what the options are for decides."""
    for outer in file.ancestors(string):
        name = _name_given_by(outer, file)
        if _LINKING.search(name):
            return False
        if _COMPILING.search(name):
            return True
    return False


def _name_given_by(node: cst.CSTNode, file: PythonFile) -> str:
    match node:
        case cst.Arg(keyword=cst.Name() as name) | cst.FunctionDef(name=name):
            return name.value
        case cst.Assign(targets=[cst.AssignTarget(target=target)]) | cst.AugAssign(target=target):
            return file.code(target)
        case cst.Call(func=cst.Attribute(value=owner, attr=cst.Name(value="append" | "extend"))):
            return file.code(owner)
    return ""


def _is_for_amd(string: cst.SimpleString, file: PythonFile) -> bool:
    if any(file.is_amd_only(other) for other in _rebindings(string, file)):
        return False
    around = {string, *file.ancestors(string)}
    tests = (item.test for item in around if isinstance(item, cst.If | cst.IfExp) and item.body in around)
    return file.is_live(string).possible and not any(re.fullmatch(_ON_WINDOWS, file.code(test)) for test in tests)


def _rebindings(string: cst.SimpleString, file: PythonFile) -> list[cst.CSTNode]:
    """The later assignments that replace the value of a variable that holds a string."""
    match file.enclosing(string, cst.Assign):
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Name() as name)]):
            later = (item for item in file.names.bindings(name) if file.order(item) > file.order(name))
            values = (file.names.assigned(item) for item in later)
            return [value for value in values if value and name.value not in file.code(value)]
    return []
