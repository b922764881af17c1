import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match, Node, syntax

from . import MIGRATED

_HANDLES = ("CUdeviceptr", "cudaTextureObject_t", "cudaSurfaceObject_t", "CUtexObject", "CUsurfObject")
_ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"})
_DECLARED = re.compile(rb"(?:%s)\b[^;){]{0,300}" % "|".join(_HANDLES).encode())
_DEDUCED = re.compile(rb"auto[\s&]+(\w+)")


class HandleArithmetic(CppCodemod):
    """A handle that is an integer on CUDA, and a pointer on HIP, is computed with.

    `CUdeviceptr` is a `void*` there, and texture and surface objects point to structs, so `base + offset` and
    `texture >> 32` do not compile.
    """

    name = "handle-arithmetic"
    group = "migration"
    needs_migration = True
    triggers = tuple(name.encode() for name in _HANDLES)
    diagnostics = ("arithmetic on a pointer to void",)
    query = "[(binary_expression) (assignment_expression)] @operation"
    reports_unparsed = False
    examples = (
        Example("CUdeviceptr second(CUdeviceptr base) { return base + 4; }", beside=MIGRATED),
        Example("bool is_null(CUdeviceptr base) { return base == 0; }", is_clean=True, beside=MIGRATED),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        operation = match["operation"]
        if syntax.operator(operation).removesuffix("=") in _ARITHMETIC:
            found = (file.type_of(operand) for operand in operation.named_children if _may_be_one(operand, file))
            if handle := next((item for item in found if item and item.is_a(*_HANDLES)), None):
                advice = f"Compute with `(uintptr_t)handle`, and cast the result to `{handle}`; both vendors take that"
                yield self.finding(operation, f"`{handle}` is a pointer on HIP, not an integer", advice=advice)


def _may_be_one(operand: Node, file: CppFile) -> bool:
    """Whether it has a word that some declaration of a handle has. Asking every operand's type takes far longer."""

    def declared() -> set[str]:
        owners = (item for item in (file, *file.headers) if any(map(item.source.has_word, _HANDLES)))
        texts = [text for owner in owners for text in _DECLARED.findall(owner.outline.code)]
        texts += _DEDUCED.findall(file.outline.code)
        return {word.decode() for word in re.findall(rb"[A-Za-z_]\w*", b" ".join(texts))}

    is_sum = operand.type == "binary_expression"
    return not is_sum and not file.memo(_may_be_one, declared).isdisjoint(re.findall(r"\w+", syntax.spelling(operand)))
