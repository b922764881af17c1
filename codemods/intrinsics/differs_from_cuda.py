from collections.abc import Iterator

from portfix.api import CppFile, Edit, Example, Finding, Fix, NameRule, Node, Use, field, syntax

from ..analyses.fusing import ROUNDED_SUMS, is_product, may_reach_a_sum
from ..analyses.intrinsics import as_cuda, is_wrapped
from ..analyses.shapes import is_wider_than_int, name_called_with
from ..tables import table

_ROWS = {
    name.replace("*", rounding): row
    for row in table("differences")["difference"]
    for name in row["names"]
    for rounding in row.get("roundings", [""])
}
_READ_THE_SIGN = ("<", "<=", ">", ">=", "/", "%", ">>")


class DiffersFromCuda(NameRule):
    """HIP has a function under CUDA's name that computes something else.

    `32 - 2 * __popc(x)` is four billion, `__half2int_rn` truncates, and `__fmul_rn` is fused with the sum beside it.
    [The conformance suite](../conformance.md) found these. A use is reported only where the difference can show:
    `count += __popc(x)` is not. In a project that builds for AMD already, nor is a root that differs in its last bit.

    The fix casts to `int`, or calls a function that computes what NVIDIA's does. On NVIDIA the code is the same.
    """

    name = "differs-from-cuda"
    group = "intrinsics"
    needless_with_toolkit = True
    reports_unparsed = False
    names = tuple(_ROWS)
    commit = """Compute what CUDA's intrinsics do on AMD too

    On NVIDIA the macro is the plain intrinsic, and the cast changes nothing.
    """
    examples = (
        Example(
            "__device__ float dot(unsigned a, unsigned b) { return 32 - 2 * __popc(a ^ b); }",
            "__device__ float dot(unsigned a, unsigned b) { return 32 - 2 * (int)__popc(a ^ b); }",
        ),
        Example(
            "__device__ float twice_rounded(float a, float b) { return __fmul_rn(a, a) + b; }",
            "__device__ float twice_rounded(float a, float b) { return PORTFIX_AS_CUDA(__fmul_rn)(a, a) + b; }",
        ),
        Example.clean("__device__ void add(int& count, unsigned x) { count += __popc(x) - 1; }"),
    )

    def check(self, use: Use) -> Iterator[Finding]:
        row, file = _ROWS[use.word], use.file
        if not use.call or is_wrapped(use.name, file) or file.is_amd_only(use.name):
            return
        message = f"`{use.word}` {row['message']}"
        if row["matters"] == "negative":
            if _sign_is_read(use.call, file) and not _finds_a_set_bit(use, use.call):
                yield self.finding(use.name, message, fix=Fix.safe(Edit.before(use.call, "(int)"), title="Cast it"))
        elif _matters(row["matters"], use, use.call):
            yield self.finding(use.name, message, fix=as_cuda(use))


def _matters(when: str, use: Use, call: Node) -> bool:
    """`when` is `always`, `last bit`, a kind of use, or the type of the first operand."""
    if when == "fused":
        return _may_fuse(use, call)
    if when == "last bit":
        return not use.file.settings.is_ported  # A port's tests have passed with it.
    if when == "number":
        return _is_used_as_number(use, call)
    return when in ("always", str(use.argument_type(0)))


def _finds_a_set_bit(use: Use, call: Node) -> bool:
    """Inside `if (mask)`, `__ffs(mask) - 1` is not negative."""
    user = call.parent
    if not use.word.startswith("__ffs") or user is None or not use.arguments:
        return False
    if syntax.operator(user) != "-" or use.file.values.integer(field(user, "right")) != 1:
        return False
    cast = syntax.cast_parts(use.arguments[0])
    mask = syntax.spelling(cast[1] if cast else use.arguments[0])
    block = syntax.enclosing(call, "compound_statement")
    branch = block.parent if block else None
    if branch is None or branch.type != "if_statement":
        return False
    return "".join(syntax.spelling(branch.named_children[0]).split()) in (f"({mask})", f"({mask}!=0)")


def _sign_is_read(value: Node, file: CppFile, may_be_negative: bool = False) -> bool:
    """Follows a value upward, for as long as it is an `int` in CUDA."""
    value = syntax.with_parentheses(value)
    user = value.parent
    if user is None:
        return False
    if user.type in ("binary_expression", "unary_expression"):
        return _operation_reads_sign(user, value, file, may_be_negative)
    if user.type == "conditional_expression" and field(user, "condition") != value:
        return _sign_is_read(user, file, may_be_negative)
    return may_be_negative and _receiver_reads_sign(user, value, file)


def _operation_reads_sign(operation: Node, value: Node, file: CppFile, may_be_negative: bool) -> bool:
    symbol = syntax.operator(operation)
    other = next((file.type_of(item) for item in operation.named_children if item != value), None)
    if other and other.is_unsigned and other.bits == 32:
        return False  # The result is unsigned in CUDA too.
    if symbol in _READ_THE_SIGN or (other and is_wider_than_int(other)):
        return may_be_negative
    return symbol in ("+", "-", "*") and _sign_is_read(operation, file, may_be_negative or symbol == "-")


def _receiver_reads_sign(user: Node, value: Node, file: CppFile) -> bool:
    """For a value that is passed, cast or stored."""
    callee = name_called_with(value)
    if callee and callee.parts[-1] in ("abs", "min", "max"):
        return True
    specifier = field(user.parent, "type") if user.type == "init_declarator" else None
    if specifier and syntax.spelling(specifier) == "auto":
        return True
    target = file.type_of(_receiver(user)) or file.expected_type(value)
    return target is not None and not target.layers and is_wider_than_int(target)


def _receiver(user: Node) -> Node | None:
    """The cast that a value goes through, or else what it is assigned to."""
    for node in (user, user.parent):
        if node and syntax.cast_parts(node):
            return node
    return field(user, "left") if user.type == "assignment_expression" else None


def _may_fuse(use: Use, call: Node) -> bool:
    if use.word in ROUNDED_SUMS:
        return any(is_product(item, use.file) for item in use.arguments)
    return may_reach_a_sum(call, use.file)


def _is_used_as_number(use: Use, call: Node) -> bool:
    value = syntax.with_parentheses(call)
    user, wanted = value.parent, use.file.expected_type(value)
    is_test = user and (user.type == "condition_clause" or field(user, "condition") == value)
    is_logic = user and user.type.endswith("ary_expression") and syntax.operator(user) in ("!", "&&", "||", "!=")
    return not (is_test or is_logic or (wanted and wanted.is_a("bool")))
