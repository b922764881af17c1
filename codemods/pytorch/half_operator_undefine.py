from __future__ import annotations

from collections.abc import Iterator

from portfix.api import Example, Finding, Fix, PythonCodemod, PythonFile, Severity

from ..analyses.pytorch.option_flow import Options, options_on_amd
from ..analyses.pytorch.option_lists import Item, OptionList, add_beside

_COUNTERPARTS = {
    "-U__CUDA_NO_HALF_OPERATORS__": "-U__HIP_NO_HALF_OPERATORS__",
    "-U__CUDA_NO_HALF_CONVERSIONS__": "-U__HIP_NO_HALF_CONVERSIONS__",
    "-U__CUDA_NO_HALF2_OPERATORS__": "-U__HIP_NO_HALF_OPERATORS__",
}


class HalfOperatorUndefine(PythonCodemod):
    """`-U__CUDA_NO_HALF_*` turns the operators or conversions of `__half` back on for NVIDIA alone.

    PyTorch turns them off with `__CUDA_NO_HALF_*` on NVIDIA and `__HIP_NO_HALF_*` on AMD. `BuildExtension` renames
    the options under the key `nvcc`. It leaves a plain list as it is, and so do `load` and `load_inline`; `a + b` on
    two `__half` values then fails on AMD. The fix adds `-U__HIP_NO_HALF_*`, which means nothing to NVIDIA's headers.

    The fix is unsafe if the sources already test `USE_ROCM`, as they may count on the operators being off there.
    """

    name = "half-operator-undefine"
    group = "pytorch"
    needless_with_toolkit = True
    severity = Severity.WARNING
    triggers = (b"-U__CUDA_NO_HALF",)
    commit = """Turn the operators of __half on for AMD too

    The added options mean nothing to NVIDIA's headers.
    """
    examples = (
        Example(
            """
            from torch.utils.cpp_extension import load

            flags = ["-U__CUDA_NO_HALF_OPERATORS__"]
            add = load("add", ["add.cu"], extra_cuda_cflags=flags)
            """,
            """
            from torch.utils.cpp_extension import load

            flags = ["-U__CUDA_NO_HALF_OPERATORS__", "-U__HIP_NO_HALF_OPERATORS__"]
            add = load("add", ["add.cu"], extra_cuda_cflags=flags)
            """,
        ),
        Example.clean(
            """
            from torch.utils.cpp_extension import CUDAExtension

            add = CUDAExtension("add", ["add.cu"], extra_compile_args={"nvcc": ["-U__CUDA_NO_HALF_OPERATORS__"]})
            """
        ),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        lacking: dict[Item, OptionList] = {}
        for given in options_on_amd(file):
            if not given.are_renamed:
                lacking.update(_without_counterpart(given))
        for item, options in lacking.items():
            new = _COUNTERPARTS[item.text]
            message = f"PyTorch does not rename `-U__CUDA_NO_HALF*` here, so on AMD it still defines `{new[2:]}`"
            row = [other for other in lacking if lacking[other] == options and _go_together(file, item, other)]
            added = [_COUNTERPARTS[other.text] for other in row]
            if edits := add_beside(file, options, row[-1], *added):
                fix = Fix.safe(*edits, title=f"Add `{' '.join(added)}`").unsafe_if(_doubt(file, item))
                yield self.finding(item.span, message, fix=fix)
            else:
                advice = f"Add `{new}`. There is no fix, as the option stands in no plain list"
                yield self.finding(item.span, message, advice=advice)


def _without_counterpart(given: Options) -> Iterator[tuple[Item, OptionList]]:
    present = {item.text for item, _ in given.items}
    for old, new in _COUNTERPARTS.items():
        if old in present and old not in given.removed and new not in present:
            yield from ((item, options) for item, options in given.items if item.text == old)
            present.add(new)


def _go_together(file: PythonFile, item: Item, other: Item) -> bool:
    """Options that share a line get counterparts that do, unless only one of the fixes is safe."""
    line, other_line = (file.source.line_at(one.span.start_byte) for one in (item, other))
    return line == other_line and _doubt(file, item) == _doubt(file, other)


def _doubt(file: PythonFile, item: Item) -> str | None:
    if "HALF2" in item.text:
        return "HIP has one macro for both, so the operators of `__half` come back too"
    if any(file.sources_containing("USE_ROCM")):
        return "the sources already provide for AMD, and may count on the macro there"
    return None
