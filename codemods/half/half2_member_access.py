from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from portfix.api import (
    CppCodemod,
    CppFile,
    Edit,
    Example,
    Finding,
    Fix,
    Match,
    Node,
    RocmRange,
    Span,
    contains,
    field,
    syntax,
)

from ..analyses.half_types import HALF2
from ..analyses.shapes import declares_reference, is_assigned_to

_SIDES = {"x": "low", "y": "high"}
_TAKES_BITS = ("__ushort_as_half", "__short_as_half")
_GIVES_BITS = ("__half_as_ushort", "__half_as_short")


class Half2MemberAccess(CppCodemod):
    """`.x` or `.y` of a `half2` is used as a number.

    On ROCm 5.7 these members are `unsigned short`. The code compiles, and converts the bits as an integer: 1.0
    reads as 15360. ROCm 6 made them `__half`, as CUDA's are.

    The fix reads through `__low2half` and `__high2half`, or `__low2float` and `__high2float` in place of a cast
    to `float`. A write is only reported. A project that builds for AMD already hears of this only if its build or
    the setting `rocm` admits these releases.
    """

    name = "half2-member-access"
    group = "half"
    needless_with_toolkit = True
    rocm = RocmRange.parse("<6.1")  # ggml reads the members as halves, and builds from 6.1 on.
    triggers = (b"x", b"y")
    in_sight = ("__half2",)
    query = '((field_expression argument: (_) @owner field: (_) @member) @access (#any-of? @member "x" "y"))'
    reports_unparsed = False  # Nearly every `x` and `y` is something else.
    commit = """Read the halves of a half2 through intrinsics

    The intrinsics give what `.x` and `.y` give on CUDA and from ROCm 6 on.
    """
    examples = (
        Example(
            "__device__ float sum(half2 v, half2* p) { return (float)v.x + __half2float(p->y); }",
            "__device__ float sum(half2 v, half2* p) { return __low2float(v) + __half2float(__high2half(*p)); }",
        ),
        Example("__device__ void set(half2& v, half h) { v.x = h; }"),
        Example.clean("__device__ half* first(half2& v) { return (half*)&v.x; }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        """A port, which may have left these releases behind, hears of it once for each function."""
        groups: dict[object, list[Finding]] = defaultdict(list)
        for finding in super().check_file(file):
            node = file.trees.node_at(finding)
            function = file.function_around(node) if node and self.settings.is_ported else None
            is_alone = function is None or self.is_suppressed(finding, file) or not self._is_affected(finding, file)
            kind = finding.fix and (finding.fix.safety, finding.fix.assumption)
            groups[finding if is_alone else (function, kind)].append(finding)
        for first, *others in groups.values():
            edits = tuple(edit for item in (first, *others) if item.fix for edit in item.fix.edits)
            yield replace(first, fix=replace(first.fix, edits=edits) if first.fix else None)

    def _is_affected(self, finding: Finding, file: CppFile) -> bool:
        return file.is_live(finding, file.on_rocm(self.rocm)).possible

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        access, member, owner = match["access"], file.text(match["member"]), file.type_of(match["owner"])
        owner = owner.pointee if owner and syntax.operator(access) == "->" else owner
        if not owner or not owner.is_a(HALF2) or owner.definition or _wants_bits(access, file):
            return
        side, message = _SIDES[member], f"`.{member}` of a `half2` is an `unsigned short` on ROCm 5.7"
        if owner.is_volatile or _may_be_written(access, file):
            advice = f"Read it with `__{side}2half`, and build the whole pair with `__halves2half2` to write it"
            yield self.finding(access, message, advice=advice)
        else:
            yield self.finding(access, message, fix=_fix(access, side, file))


def _user(access: Node) -> Node:
    """What takes the member as an operand or an argument."""
    user = syntax.with_parentheses(access).parent or access
    return user.parent if user.type == "argument_list" and user.parent else user


def _wants_bits(access: Node, file: CppFile) -> bool:
    user = _user(access)
    if user.type in ("pointer_expression", "sizeof_expression", "decltype"):
        return True
    value = field(user, "right")
    if value and user.type == "assignment_expression":
        return str(syntax.callee_name(value)) in _GIVES_BITS
    cast = syntax.cast_parts(user)
    return str(syntax.callee_name(user)) in _TAKES_BITS or bool(cast and "&" in file.text(cast[0]))


def _may_be_written(access: Node, file: CppFile) -> bool:
    user, operand = _user(access), syntax.with_parentheses(access)
    if user.type == "update_expression" or is_assigned_to(operand):
        return True
    if user.type == "init_declarator":
        return declares_reference(user)
    function = file.function_around(user)
    if function and user.type == "return_statement":
        return declares_reference(field(function, "declarator"))
    if user.type == "conditional_expression":
        return _may_be_written(user, file)
    if user.type == "call_expression" and not syntax.cast_parts(user) and operand in syntax.arguments(user):
        return _may_write_argument(user, syntax.arguments(user).index(operand), file)
    return any(contains(statement, access) for statement in file.asm_statements)


def _may_write_argument(call: Node, place: int, file: CppFile) -> bool:
    name, callee = syntax.callee_name(call), field(call, "function")
    if name is None or callee is None or name.parts[-1] == "swap" or file.macros_at(name.parts[-1], call):
        return True
    overloads = (syntax.parameters(symbol.declaration) for symbol in file.resolve(callee).symbols)
    taken = (parameters[place] for parameters in overloads if place < len(parameters))
    return any("&" in syntax.spelling(item) and "const" not in syntax.specifiers(item) for item in taken)


def _fix(access: Node, side: str, file: CppFile) -> Fix:
    owner, user = access.named_children[0], _user(access)
    cast = syntax.cast_parts(user)
    target = file.types.named(cast[0]) if cast else None
    is_float = target is not None and target.is_a("float") and not file.has_comments(user)
    whole, function = (user, f"__{side}2float") if is_float else (access, f"__{side}2half")
    # The owner is a postfix expression, so `*` needs no parentheses.
    dereference = "*" if syntax.operator(access) == "->" else ""
    opening = Edit(whole.start_byte, owner.start_byte, f"{function}({dereference}")
    fix = Fix.safe(opening, Edit(owner.end_byte, whole.end_byte, ")"), title=f"Call `{function}`")
    if file.has_comments(Span(owner.end_byte, access.end_byte)):
        return fix.unsafe_if("it removes a comment")
    if not is_float and file.runs_on_host(access):
        return fix.unsafe_if(f"older CUDA has no `{function}` on the host")
    return fix
