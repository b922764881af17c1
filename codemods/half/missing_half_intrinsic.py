import re
from collections.abc import Iterator
from dataclasses import replace

from portfix.api import CppFile, CppType, Example, Finding, Fix, Helper, NameRule, Node, Spanned, Use
from portfix.languages.cpp.preprocessing.vendor_signs import shows_a_port
from portfix.toolkit.function_table import HALF_HELPER, Function, supplied_by
from portfix.toolkit.sources import HELPERS

from ..analyses.half_types import BF162, HALF2

MISSING = {function.name: function for function in supplied_by(HALF_HELPER)}
_HELPER = Helper(HELPERS / HALF_HELPER, tuple(function.macro for function in MISSING.values()))

_FAMILIES = {"half": re.compile(rb"half|fp16", re.IGNORECASE), "bfloat16": re.compile(rb"bf(loat)?16", re.IGNORECASE)}


class MissingHalfIntrinsic(NameRule):
    """A half or bfloat16 function or atomic of CUDA's is missing from HIP.

    HIP lacks most conversions between bfloat16 and integers, `__float2bfloat16_rn` and its kin, the `_mask`
    comparisons, `_relu`, `htanh`, and `atomicAdd` on all four types. It has `__hmax2` only for bfloat16, and the
    `_sat` functions only for half. `__hadd_rn` and a 16-bit `atomicCAS` came with ROCm 7.

    The fix uses a macro that is the plain intrinsic on NVIDIA. On AMD it rounds, saturates and treats NaN and
    signed zeros as NVIDIA does; only tanh may differ in its last bits. The atomics are compare-and-swap loops.
    The macros have names of their own, since a shim under CUDA's name collides when ROCm adds the function.
    `__float2bfloat16_rn` needs none: it becomes `__float2bfloat16`, which is the same function in CUDA.
    On AMD that gives the same numbers, and keeps the bits of a NaN.
    """

    name = "missing-half-intrinsic"
    group = "half"
    finds_cuda_only = True
    needless_with_toolkit = True
    names = tuple(MISSING)
    diagnostics = (
        "use of undeclared identifier '__float2bfloat16_rn'",
        "use of undeclared identifier '__floats2bfloat162_rn'",
        "use of undeclared identifier '__hmax2'",
        "no matching function for call to '__hmax2'",
        "no matching function for call to 'atomicAdd'",
        "no matching function for call to 'atomicCAS'",
    )
    commit = """Supply the half intrinsics that HIP lacks

    On NVIDIA each macro is the plain intrinsic. On AMD it rounds, saturates and treats NaN as NVIDIA does.
    Only `tanh` may differ in its last bits.
    """
    examples = (
        Example(
            "__device__ void add(half2* sum, half2 a, half2 b) { atomicAdd(sum, __hmax2(a, b)); }",
            "__device__ void add(half2* sum, half2 a, half2 b) { PORTFIX_HALF_ATOMIC_ADD(sum, PORTFIX_HMAX2(a, b)); }",
        ),
        Example(
            "__device__ auto narrow(float v) { return __float2bfloat16_rz(v); }",
            "__device__ auto narrow(float v) { return PORTFIX_FLOAT2BFLOAT16_RZ(v); }",
        ),
        Example(
            "__device__ auto narrow(float v) { return __float2bfloat16_rn(v); }",
            "__device__ auto narrow(float v) { return __float2bfloat16(v); }",
        ),
        Example.clean("__device__ auto larger(__hip_bfloat162 a, __hip_bfloat162 b) { return __hmax2(a, b); }"),
    )

    def is_projects_own(self, use: Use) -> bool:
        return use.has_overload_for(_operand(use))

    def check(self, use: Use) -> Iterator[Finding]:
        entry, operand = MISSING[use.word], _operand(use)
        # Outside a call, as in `#define TO_BF16 __float2bfloat16_rn`, only a name that HIP lacks altogether counts.
        if entry.operands and not (use.call and _is_lacking(operand or _through_macro(use), use)):
            return
        if entry.since is None or use.is_live(rocm=f"<{entry.since}"):
            message, fix = _message(use.word, entry, operand), _fix(use, entry)
            finding = self.finding(use.name, message, fix=fix, is_on_some_releases=bool(entry.since))
            # Ports often overlook one of these, so in code that they share it does not show that AMD stays out.
            yield replace(finding, is_cuda_only=False) if _is_shared_with_a_port(use.file) else finding

    def suspects(self, file: CppFile) -> Iterator[Spanned]:
        """Most atomics are for other types."""
        for word in super().suspects(file):
            line = file.text(file.source.line_at(word.start_byte)).encode()
            if not file.text(word).startswith("atomic") or any(family.search(line) for family in _FAMILIES.values()):
                yield word


def _is_shared_with_a_port(file: CppFile) -> bool:
    """Whether a file has a branch for AMD, or is a header that includes one which has."""
    includes = file.outline.includes if file.is_header else []
    headers = filter(None, map(file.project.graph.header, includes))
    return any(shows_a_port(outline.source) for outline in (file.outline, *headers))


def _fix(use: Use, entry: Function) -> Fix:
    if entry.same_as is None or use.file.macros_at(entry.same_as, use.name):
        return use.rename(entry.macro, _HELPER)
    reason = f"In CUDA, `{entry.same_as}` and `{use.word}` round alike."
    return replace(use.rename(entry.same_as), commit=f"Call {entry.same_as}, which HIP has too\n\n{reason}")


def _operand(use: Use) -> CppType | None:
    """The type of the first operand, or what the others say of it."""
    types = [_lacking_instance(argument, MISSING[use.word], use.file) for argument in use.arguments]
    if use.word.startswith("atomic"):
        return _address(use.word, types)
    if use.word.startswith(("__h", "h")):
        return next((item for item in types if item and not item.is_dependent), None)
    return None


def _address(word: str, types: list[CppType | None]) -> CppType | None:
    """The type of an atomic's first operand, as a plain pointer."""
    address, value, *_ = *types, None, None
    if address is None:
        # A half converts to the `float` that the address may hold, but a pair converts to nothing.
        if word == "atomicAdd" and value and value.is_a(HALF2, BF162):
            return value.wrapped("*")
        return None
    if address.pointee and not address.is_dependent:
        return address.pointee.wrapped("*")
    return None


def _through_macro(use: Use) -> CppType | None:
    """Where the first operand is a macro's parameter: its type in the macro's first use that shows one."""
    file, macro = use.file, use.file.macro_around(use.name)
    first = file.text(use.arguments[0]).strip("() ") if use.arguments else ""
    if macro is None or first not in (macro.parameters or ()):
        return None
    given = (user.type_of(item) for user, item in file.arguments_for(macro, first))
    return next((item for item in given if item and not item.is_dependent), None)


def _lacking_instance(argument: Node, entry: Function, file: CppFile) -> CppType | None:
    """In a template, the instantiation for which HIP has no overload, if there is one."""
    found = file.type_of(argument)
    instances = file.instances_of(argument) if found and found.is_dependent else []
    return next((item for item in instances if str(item).replace("[]", "*") in entry.operands), found)


def _is_lacking(operand: CppType | None, use: Use) -> bool:
    word, entry, file = use.word, MISSING[use.word], use.file
    if operand or word.startswith("atomic"):
        return str(operand) in entry.operands
    # The macro serves both families, so an unknown operand is no risk. It is a finding if only one can be meant.
    near = (file, *file.headers, *file.includers)
    named = [name for name, family in _FAMILIES.items() if any(family.search(item.outline.code) for item in near)]
    return bool(named) and all(name in entry.operands[0] for name in named)


def _message(word: str, entry: Function, operand: CppType | None) -> str:
    message = f"HIP has no `{word}`"
    if entry.operands:
        message += f" for `{operand or entry.operands[0]}`".replace("__nv_", "")
    if entry.since:
        message += " before ROCm 7"
    return message
