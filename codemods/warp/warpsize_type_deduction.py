from collections.abc import Iterator

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Kind,
    Node,
    RocmRange,
    Span,
    Truth,
    field,
    syntax,
)

from .host_reach import uses_of
from .names import builtin_warp_sizes
from .plan import plan_for

_DEDUCING = ("std::min", "std::max", "std::clamp", "portfix::clamp", "printf", "std::make_pair", "std::make_tuple")


class WarpsizeTypeDeduction(CppCodemod):
    """A type is deduced from `warpSize`, which in ROCm 7 is an object that only converts to `int`.

    `auto step = warpSize` cannot be halved, `std::min(warpSize, n)` finds two types, and `printf` is handed
    the object. The fix casts it to `int`, which changes nothing anywhere else.
    """

    name = "warpsize-type-deduction"
    group = "warp"
    needless_with_toolkit = True
    rocm = RocmRange.parse(">=7")
    triggers = (b"warpSize",)
    diagnostics = ("no viable overloaded '/='", "deduced conflicting types for parameter")
    reports_unparsed = False  # `warpsize-constant-expr` speaks for all rules on this name.
    commit = """Cast warpSize to int where a type is deduced

    It is an `int` on CUDA and before ROCm 7, so the cast changes nothing there.
    """
    examples = (
        Example(
            "__device__ void fold() { for (auto step = warpSize; step > 0; step /= 2) {} }",
            "__device__ void fold() { for (auto step = static_cast<int>(warpSize); step > 0; step /= 2) {} }",
        ),
        Example.clean("__device__ void fold() { for (auto step = warpSize / 2; step > 0; step /= 2) {} }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for node in builtin_warp_sizes(file):
            if (
                not _is_deduced_from(node, file)
                or file.values.must_be_constant(node)
                or file.runs_on_device(node) is Truth.NO
            ):
                continue
            if not plan_for(file).claims(Span(*node.byte_range), file):
                fix = Fix.safe(*Edit.wrap(node, "static_cast<int>(", ")"), title="Cast it to `int`")
                yield self.finding(node, "a type is deduced from `warpSize`, which is no `int` in ROCm 7", fix=fix)


def _is_deduced_from(node: Node, file: CppFile, follows_macros: bool = True) -> bool:
    value = syntax.with_parentheses(node)
    user, macro = value.parent, file.macro_around(node)
    if macro and value.byte_range == macro.body:
        return follows_macros and any(_is_deduced_from(use, owner, False) for owner, use in uses_of(macro.name, file))
    if (
        user
        and user.type in ("argument_list", "initializer_list")
        and user.parent
        and user.parent.type == "init_declarator"
    ):
        user = user.parent
    if user is None:
        return False
    if user.type in ("init_declarator", "return_statement"):
        typed = user.parent if user.type == "init_declarator" else file.function_around(user)
        specifier = field(typed, "type")
        return specifier is not None and specifier.type == "placeholder_type_specifier"
    callee = field(user.parent, "function") if user.type == "argument_list" else None
    name = syntax.qualified_name(callee)
    if callee is None or name is None or name.template_arguments:
        return False
    place = user.named_children.index(value)
    functions = (symbol for symbol in file.resolve(callee).symbols if symbol.kind is Kind.FUNCTION)
    taken = (
        found for symbol in functions for found in symbol.file.types.parameters(symbol.declaration)[place : place + 1]
    )
    return bool(file.refers_to(callee, *_DEDUCING)) or any(found and found.is_dependent for found in taken)
