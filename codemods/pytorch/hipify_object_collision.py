import re
from collections.abc import Iterator
from pathlib import Path

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, PythonFile, Span, cst, ensure_import

from ..analyses.pytorch.vendor_choice import CannotRewriteError, vendor_test

_SCRIPT = """from torch.utils.cpp_extension import CUDAExtension

CUDAExtension("scan", [%s])
"""
_SOURCES = {"scan.cpp": "#include <cuda.h>"}
_KERNEL = "__global__ void scan() {}"


class HipifyObjectCollision(CppCodemod):
    """PyTorch's hipify gives two sources of an extension one name.

    It makes `x_hip.hip` of `x_cuda.cu`, and `x_hip.cpp` of an `x.cpp` that includes a header of CUDA's. Both are then
    compiled to `x_hip.o`. The fix has `setup.py` build a copy of the first under another name, on ROCm only. Renaming
    the file in the repository does as well.
    """

    name = "hipify-object-collision"
    group = "pytorch"
    needless_with_toolkit = True
    triggers = (b"__global__", b"<<<", b"include")
    diagnostics = ("multiple rules generate",)
    reports_unparsed = False
    checks_strings = False
    commit = """Keep two objects apart on ROCm

    On ROCm the kernels are built from a copy with another name. NVIDIA builds the file itself.
    """
    examples = (
        Example(_KERNEL, file="scan_cuda.cu", beside={"setup.py": _SCRIPT % '*glob("*.c*")', **_SOURCES}),
        Example(_KERNEL, is_clean=True, file="scan_cuda.cu", beside={"setup.py": _SCRIPT % '"scan_cuda.cu"'}),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if not file.path.name.endswith("_cuda.cu"):
            return
        script = file.project.torch_script(file.path)
        if not script:
            return
        twin = file.path.with_name(file.path.name.replace("_cuda.cu", ".cpp"))
        if _is_renamed(twin, file) and _other_name(file.path.name).encode() not in script.text:
            message = f"PyTorch's hipify gives `{file.path.name}` and `{twin.name}` one name, so their objects collide"
            is_free = not file.project.tree.locate(str(file.path.with_name(_other_name(file.path.name))))
            fix = _fix(file.path, PythonFile(script, file.settings)) if is_free else None
            advice = "" if fix else "Rename this file so that it does not end in `_cuda`"
            yield self.finding(Span(0, 0), message, fix=fix, advice=advice)


def _is_renamed(twin: Path, file: CppFile) -> bool:
    project = file.project
    source = project.graph.source(twin) if project.tree.locate(str(twin)) and project.torch_script(twin) else None
    return bool(source and re.search(rb"include\s*[<\"](ATen/|c10/)?cuda", source.text))


def _other_name(name: str) -> str:
    return name.replace("_cuda.cu", "_rocm.cu")


def _fix(path: Path, script: PythonFile) -> Fix | None:
    """Only for a script that names the file once, by its whole path, in a list."""
    name = path.relative_to(script.path.parent).as_posix()
    strings = [node for node in script.nodes(cst.SimpleString) if path.name in node.raw_value]
    if [node.raw_value for node in strings] != [name] or not isinstance(script.parent(strings[0]), cst.Element):
        return None
    try:
        test = vendor_test(script, strings[0])
    except CannotRewriteError:
        return None
    shutil, imports = ensure_import(script, "shutil", strings[0])
    span, old = script.span(strings[0]), script.code(strings[0])
    begins_line = script.text(script.source.line_at(span.start_byte)).lstrip().startswith(old)
    gap = f"\n{script.source.indent_at(span.start_byte)}" if begins_line else " "
    edit = Edit.replace(span, f"{shutil}.copy2({old}, {_other_name(old)}){gap}if {test.code} else {old}")
    edits = (item.in_file(script.path) for item in (*test.edits, *imports, edit))
    return Fix.safe(*edits, title="Build a copy with another name on ROCm").unsafe_if(test.doubt)
