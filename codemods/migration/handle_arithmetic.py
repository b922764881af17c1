from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Match, Node, syntax

from . import MIGRATED

_HANDLES = ("CUdeviceptr", "cudaTextureObject_t", "cudaSurfaceObject_t", "CUtexObject", "CUsurfObject")
_ARITHMETIC = frozenset({"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"})
_COMPOUND = ("binary_expression", "conditional_expression", "assignment_expression")
_AS_NUMBER, _AS_ADDRESS = "(size_t)", "(CUdeviceptr)"


class HandleArithmetic(CppCodemod):
    """A handle that is an integer on CUDA, and a pointer on HIP, is computed with.

    `CUdeviceptr` is a `void*` there, and texture and surface objects point to structs, so `base + offset` and
    `texture >> 32` do not compile. The fix computes the sums and differences of addresses as integers.
    """

    name = "handle-arithmetic"
    group = "migration"
    commit = """Compute with device addresses as integers

    On NVIDIA such an address is an integer already.
    """
    triggers = tuple(name.encode() for name in _HANDLES)
    diagnostics = ("arithmetic on a pointer to void",)
    query = "[(binary_expression) (assignment_expression)] @operation"
    reports_unparsed = False
    examples = (
        Example(
            "CUdeviceptr second(CUdeviceptr base, int n) { return base + 4 * n - 1; }",
            "CUdeviceptr second(CUdeviceptr base, int n) { return (CUdeviceptr)((size_t)base + 4 * n - 1); }",
            beside=MIGRATED,
        ),
        Example(
            "size_t left(CUdeviceptr at, CUdeviceptr end, int n) { at += n << 1; return end - at; }",
            "size_t left(CUdeviceptr at, CUdeviceptr end, int n) "
            "{ at = (CUdeviceptr)((size_t)at + (n << 1)); return (size_t)end - (size_t)at; }",
            beside=MIGRATED,
        ),
        Example("unsigned high(CUdeviceptr base) { return base >> 32; }", beside=MIGRATED),
        Example("bool is_null(CUdeviceptr base) { return base == 0; }", is_clean=True, beside=MIGRATED),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        operation = match["operation"]
        if (file.compat or file.is_hipified_by_torch) and syntax.operator(operation).removesuffix("=") in _ARITHMETIC:
            found = map(file.type_of, operation.named_children)
            if handle := next((item for item in found if item and item.is_a(*_HANDLES)), None):
                advice = f"Compute with `(uintptr_t)handle`, and cast the result to `{handle}`; both vendors take that"
                edits = _as_integers(operation, file)
                fix = Fix.safe(*edits, title="Compute with the address as an integer") if edits else None
                yield self.finding(operation, f"`{handle}` is a pointer on HIP, not an integer", fix=fix, advice=advice)


def _as_integers(operation: Node, file: CppFile) -> list[Edit]:
    left, right = syntax.field(operation, "left"), syntax.field(operation, "right")
    sign = syntax.operator(operation)
    if left is None or right is None or not _is_plain_address(left, file):
        return []
    if sign == "-" and _is_plain_address(right, file):
        return [Edit.before(left, _AS_NUMBER), Edit.before(right, _AS_NUMBER)]
    if _is_address(right, file):
        return []
    if sign in ("+", "-"):
        return _moved(operation, left, file)
    if sign in ("+=", "-=") and not syntax.has_side_effects(left):
        opening, closing = ("(", "))") if right.type in _COMPOUND else ("", ")")
        start = f" = {_AS_ADDRESS}({_AS_NUMBER}{file.text(left)} {sign[0]} {opening}"
        return [Edit(left.end_byte, right.start_byte, start), Edit.after(right, closing)]
    return []


def _moved(whole: Node, address: Node, file: CppFile) -> list[Edit]:
    """One cast goes round all of `address + a - b`."""
    while whole.parent and whole.parent.type == "binary_expression" and syntax.operator(whole.parent) in ("+", "-"):
        whole = whole.parent
        if _is_address(whole.named_children[-1], file):
            return []
    return [Edit.before(address, f"{_AS_ADDRESS}({_AS_NUMBER}"), Edit.after(whole, ")")]


def _is_address(operand: Node, file: CppFile) -> bool:
    found = file.type_of(operand)
    return found is not None and found.is_a("CUdeviceptr")


def _is_plain_address(operand: Node, file: CppFile) -> bool:
    """A cast before it takes in all of it."""
    return operand.type != "binary_expression" and _is_address(operand, file)
