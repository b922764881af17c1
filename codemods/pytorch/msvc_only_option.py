from __future__ import annotations

import re
from collections.abc import Iterator

from portfix.api import Edit, Example, Finding, Fix, PythonCodemod, PythonFile, cst, ensure_import

_OF_MSVC = re.compile(r"/(w[de]\d+|W[0-4X]|O[12dx]|MP\d*|EHsc|bigobj|openmp|std:\S+|Zc:\S+|permissive-)")
_LOADERS = ("torch.utils.cpp_extension.load", "torch.utils.cpp_extension.load_inline")


class MsvcOnlyOption(PythonCodemod):
    """`load` or `load_inline` is given options of Microsoft's compiler on every system.

    On ROCm, PyTorch hands `extra_cflags` to hipcc too, which takes `/wd4624` for a file that is missing. The fix
    keeps such options to Windows. There is no finding where the call, or the list, stands under a condition.
    """

    name = "msvc-only-option"
    group = "pytorch"
    triggers = (b"extra_cflags",)
    diagnostics = ("no such file or directory: '/wd4624'",)
    commit = """Give MSVC's options only on Windows

    Windows gets the list that it had. Other compilers take such an option for the name of a file.
    """
    examples = (
        Example(
            """
            import os
            from torch.utils.cpp_extension import load

            wkv = load("wkv", ["wkv.cu"], extra_cflags=["/wd4624"])
            """,
            """
            import os
            from torch.utils.cpp_extension import load

            wkv = load("wkv", ["wkv.cu"], extra_cflags=["/wd4624"] if os.name == "nt" else [])
            """,
        ),
        Example.clean(
            """
            import sys
            from torch.utils.cpp_extension import load

            if sys.platform == "win32":
                wkv = load("wkv", ["wkv.cu"], extra_cflags=["/wd4624"])
            """
        ),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        for call in file.nodes(cst.Call):
            options = file.argument(call, "extra_cflags")
            if not isinstance(options, cst.List) or not file.refers_to(call.func, *_LOADERS):
                continue
            items = [element.value for element in options.elements]
            of_msvc = [item for item in items if _OF_MSVC.fullmatch(file.names.string(item) or "")]
            if of_msvc and not file.enclosing(call, cst.If):
                names = ", ".join(f"`{file.names.string(item)}`" for item in of_msvc)
                fix = _fix(file, options, of_msvc)
                yield self.finding(file.span(of_msvc[0]), f"hipcc does not take MSVC's {names}", fix=fix)


def _fix(file: PythonFile, options: cst.List, of_msvc: list[cst.BaseExpression]) -> Fix:
    module, edits = ensure_import(file, "os", options)
    quote = "'" if file.code(of_msvc[0]).endswith("'") else '"'
    choice = f" if {module}.name == {quote}nt{quote} else []"
    if len(of_msvc) == len(options.elements):
        edits.append(Edit.after(file.span(options), choice))
    else:
        edits += [edit for item in of_msvc for edit in Edit.wrap(file.span(item), "*([", f"]{choice})")]
    return Fix.safe(*edits, title="Keep the options to Windows")
