from __future__ import annotations

from collections.abc import Iterator

from portfix.api import Example, Finding, PythonCodemod, PythonFile, Severity, cst

from ..analyses.triton.warp_counts import is_config

_PRECISION_ADVICE = 'Pass "ieee" on AMD, or leave the argument out: the default is "tf32" on NVIDIA and "ieee" on AMD'


class TritonNvidiaOption(PythonCodemod):
    """Triton is asked for something that its back end for AMD refuses.

    | In the source | On AMD |
    |---|---|
    | `tl.dot(..., input_precision="tf32")` | It compiles for gfx942 alone |
    | `input_precision="tf32x3"` | It compiles for no GPU |
    | `maxnreg=` in a launch or a `triton.Config` | The launch raises `KeyError` |

    There is no fix, as the precision is the author's choice. Under a condition that portfix cannot decide, nothing is
    reported. Without `--arch`, "tf32" is a warning.
    """

    name = "triton-nvidia-option"
    group = "triton"
    triggers = (b"tf32", b"maxnreg")
    in_sight = ("triton", "maxnreg")
    diagnostics = ("input_precision must be one of", "Keyword argument maxnreg was specified but unrecognised")
    examples = (
        Example(
            """
            import triton.language as tl


            @triton.jit
            def square(tile):
                return tl.dot(tile, tile, input_precision="tf32")
            """
        ),
        Example.clean(
            """
            import triton.language as tl


            @triton.jit
            def square(tile):
                return tl.dot(tile, tile, allow_tf32=True)
            """
        ),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        for call in file.calls("dot"):
            precision = file.argument(call, "input_precision", 3)
            if precision and file.refers_to(call.func, "triton.language.dot") and _is_sure(file, call):
                yield from self._check_precision(file, precision)
        for call in file.nodes(cst.Call):
            limit = file.argument(call, "maxnreg")
            is_number = limit is not None and isinstance(file.names.value(limit), cst.Integer)
            is_for_triton = is_number and (isinstance(call.func, cst.Subscript) or is_config(file, call))
            if limit and is_for_triton and _is_sure(file, call):
                advice = "Pass it only where `torch.version.hip` is None"
                yield self.finding(file.span(limit), "Triton has no `maxnreg` on AMD", advice=advice)

    def _check_precision(self, file: PythonFile, precision: cst.BaseExpression) -> Iterator[Finding]:
        where, chosen = file.span(precision), self.settings.target.architectures
        values = _values(file, precision)
        if "tf32x3" in values:
            yield self.finding(where, 'Triton has no "tf32x3" on AMD', advice=_PRECISION_ADVICE)
        elif "tf32" in values and chosen != {"gfx942"}:
            message = 'of AMD\'s GPUs, Triton takes "tf32" only for gfx942'
            yield self.finding(where, message, advice=_PRECISION_ADVICE, severity=None if chosen else Severity.WARNING)


def _is_sure(file: PythonFile, node: cst.CSTNode) -> bool:
    """Code for AMD alone knows which GPU it is for."""
    is_conditional = any(isinstance(parent, cst.If | cst.IfExp) for parent in file.ancestors(node))
    return bool(file.is_live(node)) and not (is_conditional and file.is_amd_only(node))


def _values(file: PythonFile, node: cst.BaseExpression) -> set[str | None]:
    """What a precision is on AMD: directly, through a constant, or as the kernel's launches in this file give it."""
    value = file.names.value(node)
    match value:
        case cst.Call(args=[argument]) if file.code(value.func).endswith("constexpr"):
            return {file.names.string(argument.value)}
        case cst.Name():
            parameters = (item for item in file.names.bindings(value) if isinstance(item, cst.Param))
            return {file.names.string(given) for item in parameters for given in _launched_with(file, item)}
    return {file.names.string(value)} if _is_sure(file, value) else set()


def _launched_with(file: PythonFile, parameter: cst.Param) -> Iterator[cst.BaseExpression | None]:
    kernel = file.enclosing(parameter, cst.FunctionDef)
    if kernel is None or parameter not in kernel.params.params:
        return
    place = kernel.params.params.index(parameter)
    for call in file.nodes(cst.Call):
        is_launch = isinstance(call.func, cst.Subscript) and file.names.function(call.func.value) is kernel
        if is_launch and _is_sure(file, call) and not any(item.star for item in call.args):
            yield file.argument(call, parameter.name.value, place) or parameter.default
