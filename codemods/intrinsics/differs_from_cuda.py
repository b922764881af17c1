from collections.abc import Iterator

from portfix.api import CppFile, Edit, Example, Finding, Fix, NameRule, Node, Use, field, syntax

from ..analyses.intrinsics import as_cuda, is_wrapped
from ..tables import table

_ROWS = {
    name.replace("*", rounding): row
    for row in table("differences")["difference"]
    for name in row["names"]
    for rounding in row.get("roundings", [""])
}
_SUMS = ("__fadd_rn", "__dadd_rn", "__fsub_rn", "__dsub_rn")
_READ_THE_SIGN = ("<", "<=", ">", ">=", "/", "%", ">>")


class DiffersFromCuda(NameRule):
    """HIP has a function under CUDA's name that computes something else.

    `32 - 2 * __popc(x)` is four billion, `__half2int_rn` truncates, and `__fmul_rn` is fused with the sum beside it.
    [The conformance suite](../conformance.md) found these. A use is reported only where the difference can show:
    `count += __popc(x)` is not.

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
        message, operand = f"`{use.word}` {row['message']}", use.argument_type(0)
        if row["matters"] == "negative":
            if _sign_is_read(use.call, file):
                yield self.finding(use.name, message, fix=Fix.safe(Edit.before(use.call, "(int)"), title="Cast it"))
        elif row["matters"] in ("always", str(operand)) or _WHERE.get(row["matters"], lambda *_: False)(use, use.call):
            yield self.finding(use.name, message, fix=as_cuda(use))


def _sign_is_read(value: Node, file: CppFile, may_be_negative: bool = False) -> bool:
    """Follows a value upward, for as long as it is an `int` in CUDA."""
    value = syntax.with_parentheses(value)
    user = value.parent
    if user is None:
        return False
    if user.type in ("binary_expression", "unary_expression"):
        symbol = syntax.operator(user)
        other = next((file.type_of(item) for item in user.named_children if item != value), None)
        if other and other.is_unsigned and (other.bits or 0) >= 32:
            return may_be_negative and other.bits == 64
        if symbol in _READ_THE_SIGN or (other and (other.is_floating or other.bits == 64)):
            return may_be_negative
        return symbol in ("+", "-", "*") and _sign_is_read(user, file, may_be_negative or symbol == "-")
    if user.type == "conditional_expression" and field(user, "condition") != value:
        return _sign_is_read(user, file, may_be_negative)
    callee = syntax.callee_name(user.parent) if user.type == "argument_list" and user.parent else None
    cast = next(filter(None, (item for item in (user, user.parent) if item and syntax.cast_parts(item))), None)
    target = file.type_of(cast or (field(user, "left") if user.type == "assignment_expression" else None))
    target = target or file.expected_type(value)
    is_auto = (
        user.type == "init_declarator" and (kind := field(user.parent, "type")) and syntax.spelling(kind) == "auto"
    )
    is_wider = target and not target.layers and (target.is_floating or target.bits == 64)
    return may_be_negative and bool(is_wider or is_auto or (callee and callee.parts[-1] in ("abs", "min", "max")))


def _may_fuse(use: Use, call: Node) -> bool:
    """A product that is only stored cannot be fused, and nor can a sum that has no plain product in it."""
    if use.word in _SUMS:
        return any(_is_product(item, use.file) for item in use.arguments)
    user = syntax.with_parentheses(call).parent
    if user and user.type == "assignment_expression" and syntax.operator(user) == "=":
        return user.named_children[0].type == "identifier"
    callee = syntax.callee_name(user.parent) if user and user.type == "argument_list" and user.parent else None
    is_other_operation = user and user.type == "binary_expression" and syntax.operator(user) not in ("+", "-")
    return not is_other_operation and not (
        callee and callee.parts[-1].startswith("__") and callee.parts[-1] not in _SUMS
    )


def _is_product(node: Node, file: CppFile) -> bool:
    node = syntax.unparenthesized(node)
    symbols = file.resolve(node).symbols if node.type == "identifier" else ()
    values = (node, *(item.initial_value for item in symbols if item.file is file))
    return any(item and item.type == "binary_expression" and syntax.operator(item) == "*" for item in values)


def _is_used_as_number(use: Use, call: Node) -> bool:
    value = syntax.with_parentheses(call)
    user, wanted = value.parent, use.file.expected_type(value)
    is_test = user and (user.type == "condition_clause" or field(user, "condition") == value)
    is_logic = user and user.type.endswith("ary_expression") and syntax.operator(user) in ("!", "&&", "||", "!=")
    return not (is_test or is_logic or (wanted and wanted.is_a("bool")))


_WHERE = {"fused": _may_fuse, "number": _is_used_as_number}
