from __future__ import annotations

import re
from collections.abc import Iterator

from portfix.api import CppFile, Example, Finding, Fix, PythonCodemod, PythonFile, Severity, Token, lexer

from ..analyses.pytorch.option_flow import macros_of, options_on_amd
from ..analyses.pytorch.option_lists import Form, Item, OptionList, replace_item

_DEFINE = re.compile(r"-D(\w*CUDA\w*)(?:=.*)?", re.DOTALL)
# PyTorch's hipify renames the first two in the sources as well, PyTorch defines the third, and the rest are NVIDIA's.
_PROVIDED_FOR = re.compile(r"USE_CUDA|CUDA_VERSION|CUDA_HAS_FP16|__CUDA\w*|CUDA_API_PER_THREAD_DEFAULT_STREAM")
_NOT_FOR_HIPCC = (".c", ".cc", ".cpp", ".cxx")
_SETUP = """
from torch.utils.cpp_extension import CUDAExtension

nms = CUDAExtension("nms", ["nms.cu"], extra_compile_args={"nvcc": [%s]})
"""


class RenamedCudaDefine(PythonCodemod):
    """PyTorch renames a `-D` option on AMD, while the sources still use the old name.

    On ROCm, `BuildExtension` turns the first `CUDA` of each option under the key `nvcc` into `HIP`. `-DWITH_CUDA`
    becomes `-DWITH_HIP`, and what stands under `#ifdef WITH_CUDA` is left out without a word. Nothing is reported if
    the sources know the new name too, or if `define_macros` has the old one.

    The fix passes `-D` and the name as two arguments, which both compilers take and PyTorch leaves alone. It is
    unsafe, as the code under the macro may be meant for NVIDIA alone.
    """

    name = "renamed-cuda-define"
    group = "pytorch"
    needless_with_toolkit = True
    severity = Severity.WARNING
    triggers = (b"CUDAExtension",)
    commit = """Keep PyTorch from renaming a -D option

    Both compilers take `-D` and the name as two arguments, so NVIDIA gets the same definition.
    """
    examples = (
        Example(
            _SETUP % '"-DWITH_CUDA"', _SETUP % '"-D", "WITH_CUDA"', beside={"nms.cu": "#ifdef WITH_CUDA\n#endif\n"}
        ),
        Example(
            _SETUP % '"-DWITH_CUDA"',
            is_clean=True,
            beside={"nms.cu": "#if defined(WITH_CUDA) || defined(WITH_HIP)\n#endif\n"},
        ),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        for item, (options, old) in _renamed_defines(file).items():
            new = old.replace("CUDA", "HIP", 1)
            if any(_uses(file, new)):
                continue
            if use := _first_use_on_amd(file, old):
                source, token = use
                place = f"{source.path.name}:{source.source.line_number(token.start_byte)}"
                fix = _fix(file, options, item)
                advice = "" if fix else f"Move it to `define_macros`, or let the sources use `{new}` too"
                message = f"On AMD, PyTorch renames `-D{old}` to `-D{new}`, but {place} uses `{old}`"
                yield self.finding(item.span, message, fix=fix, advice=advice)


def _renamed_defines(file: PythonFile) -> dict[Item, tuple[OptionList, str]]:
    """Each `-D` whose macro is then defined nowhere, with its list and the macro's name."""
    renamed = {}
    for given in options_on_amd(file):
        if not given.are_renamed:
            continue
        for item, options in given.items:
            found = _DEFINE.fullmatch(item.text)
            if not found or _PROVIDED_FOR.fullmatch(found[1]) or item.text in given.removed:
                continue
            if found[1] not in macros_of(file, given.call):
                renamed[item] = options, found[1]
    return renamed


def _uses(file: PythonFile, name: str) -> Iterator[tuple[CppFile, Token]]:
    for source in file.sources_containing(name):
        for token in lexer.find_word(source.outline.code, name, 0, None):
            yield source, token


def _first_use_on_amd(file: PythonFile, name: str) -> tuple[CppFile, Token] | None:
    for source, token in _uses(file, name):
        if source.path.suffix not in _NOT_FOR_HIPCC and source.is_live(token).possible:
            return source, token
    return None


def _fix(file: PythonFile, options: OptionList, item: Item) -> Fix | None:
    found = re.fullmatch(r"""(\w*["'])?-D(.*)""", file.text(item.span), re.DOTALL)
    if not found:
        return None
    option = "-D" if options.form is Form.WORDS else options.quoted("-D")
    edits = replace_item(file, options, item, [option, (found[1] or "") + found[2]])
    because = "the code under the macro may be meant for NVIDIA alone"
    return Fix.unsafe(*edits, title="Pass the name as an argument of its own", because=because) if edits else None
