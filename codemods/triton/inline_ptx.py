from __future__ import annotations

import re
from collections.abc import Iterator

from portfix.api import Example, Finding, PythonCodemod, PythonFile, Severity, asm, cst
from portfix.ptx.table import is_ptx

from ..tables import table

_CHANGE_THE_RESULT = ("rm", "rp", "rz", "rna", "rmi", "rpi", "rzi", "rni", "ftz", "sat", "satfinite", "relu", "f64")
_INSTEAD: dict[str, str] = table("triton_ptx")["instead"]
_BRANCH = "under a `tl.constexpr` that tells the vendor"
_OF_ONE_GENERATION = re.compile(r"e2m[13]|e3m2|ue8m0|tcgen05|wgmma|mbarrier|multimem|griddepcontrol|\.bulk|setmaxnreg")
"""A kernel with these runs on no older GPU of NVIDIA's either, so a port calls it only after a test of the GPU."""


class TritonInlinePtx(PythonCodemod):
    """PTX is given to Triton's `inline_asm_elementwise`.

    Triton hands the text to the GPU's own assembler, so the kernel does not compile for AMD. There is no
    fix: the finding names Triton's nearest function, whose last bits may differ from those of an `approx`
    instruction. Under a condition that portfix cannot decide, it is a warning.
    """

    name = "triton-inline-ptx"
    group = "triton"
    triggers = (b"inline_asm_elementwise",)
    diagnostics = ("could not allocate output register for constraint 'f'", "AMD assembler rejected generated AMDGCN")
    examples = (
        Example(
            """
            @triton.jit
            def fast_tanh(x):
                return tl.inline_asm_elementwise("tanh.approx.f32 $0, $1;", "=f,f", [x], tl.float32, True, 1)
            """
        ),
        Example.clean(
            """
            @triton.jit
            def fast_tanh(x, IS_HIP: tl.constexpr):
                if IS_HIP:
                    return libdevice.tanh(x)
                else:
                    return tl.inline_asm_elementwise("tanh.approx.f32 $0, $1;", "=f,f", [x], tl.float32, True, 1)
            """
        ),
    )

    def check_file(self, file: PythonFile) -> Iterator[Finding]:
        for call in file.calls("inline_asm_elementwise"):
            live, code = file.is_live(call), file.argument(call, "asm", 0)
            if code is None or not live.possible or file.is_amd_only(call):
                continue
            texts = _texts(file, code)
            if mnemonics := _ptx_mnemonics(texts):
                if self.settings.is_ported and any(map(_OF_ONE_GENERATION.search, mnemonics)):
                    continue
                message = f"the PTX instruction `{mnemonics[0]}` does not exist on AMD"
                severity = None if live else Severity.WARNING
                yield self.finding(file.span(call.func), message, advice=_advice(mnemonics), severity=severity)
            elif not texts:
                advice = f"If it is PTX, write the same with Triton's operations for AMD, {_BRANCH}"
                message = "the assembly was not checked: it is put together at run time"
                yield self.finding(file.span(call.func), message, advice=advice, severity=Severity.NOTE)


def _texts(file: PythonFile, node: cst.BaseExpression | None, seen: tuple[cst.CSTNode, ...] = ()) -> list[str]:
    """The pieces of text that an expression may be made of on AMD."""
    if node is None or node in seen or not file.is_live(node).possible:
        return []
    if (text := file.names.string(node)) is not None:
        return [text]
    if isinstance(node, cst.FormattedString):
        pieces = (part.value if isinstance(part, cst.FormattedStringText) else "*" for part in node.parts)
        return ["".join(pieces).replace("\\n", "\n").replace("\\t", " ")]
    return [text for part in _parts(file, node) for text in _texts(file, part, (*seen, node))]


def _parts(file: PythonFile, node: cst.BaseExpression) -> list[cst.BaseExpression | None]:
    """The expressions that give a string its text."""
    match node:
        case cst.Name():
            return [file.names.assigned(item) for item in file.names.bindings(node)]
        case cst.IfExp():
            return [node.body, node.orelse]
        case cst.BinaryOperation() | cst.ConcatenatedString():
            return [node.left, node.right]
        case cst.Call(func=cst.Attribute(value=template, attr=cst.Name(value="format" | "replace" | "strip"))):
            return [template]
        case cst.Call(args=[argument]) if file.code(node.func).endswith(("constexpr", "dedent")):
            return [argument.value]
    return []


def _ptx_mnemonics(texts: list[str]) -> list[str]:
    mnemonics = (item.mnemonic for text in texts for item in asm.instructions(text))
    return list(filter(is_ptx, mnemonics))


def _advice(mnemonics: list[str]) -> str:
    kept = [part for part in mnemonics[0].split(".") if part in _CHANGE_THE_RESULT]
    if kept and not mnemonics[0].endswith(".approx.ftz.f32"):
        return f"Write it with Triton's own operations on AMD, {_BRANCH}, and keep the effect of `.{kept[0]}`"
    keys = [key for key in _INSTEAD if f"{mnemonics[0]}.".startswith(f"{key}.")] if len(mnemonics) == 1 else []
    portable = _INSTEAD[max(keys, key=len)] if keys else "Triton's own operations"
    return f"Use {portable} on AMD, {_BRANCH}"
