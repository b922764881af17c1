"""Whether the compiler could merge a product and a sum into one fused multiply-add."""

import re

from portfix.api import CppFile, Kind, Node, contains, syntax

from .shapes import is_assigned_to, name_called_with, uses_of_variable

ROUNDED_SUMS = ("__fadd_rn", "__dadd_rn", "__fsub_rn", "__dsub_rn")
"""HIP defines them as plain sums."""
_MATH = re.compile(r"(fma|r?sqrt|floor|ceil|l{0,2}rint|l{0,2}round|trunc|exp2?|log2?|sin|cos|tanh?|pow|fmin|fmax)f?")
_DEEPEST = 6


def is_product(node: Node, file: CppFile) -> bool:
    node = syntax.unparenthesized(node)
    symbols = file.resolve(node).symbols if node.type == "identifier" else ()
    values = (node, *(item.initial_value for item in symbols if item.file is file))
    return any(item and item.type == "binary_expression" and syntax.operator(item) == "*" for item in values)


def may_reach_a_sum(product: Node, file: CppFile, depth: int = 0) -> bool:
    """It is followed through local variables. Where it leaves for a function that may be inlined, it may."""
    value = syntax.with_parentheses(product)
    user = value.parent
    if user is None or depth > _DEEPEST:
        return True
    match user.type:
        case "binary_expression":
            return syntax.operator(user) in ("+", "-")
        case "unary_expression":
            return may_reach_a_sum(user, file, depth)
        case "init_declarator":
            return _is_summed_later(user.named_children[0], user, file, depth)
        case "assignment_expression" if syntax.operator(user) == "=":
            return _is_summed_later(user.named_children[0], user, file, depth) or may_reach_a_sum(user, file, depth)
        case "assignment_expression":
            return syntax.operator(user) in ("+=", "-=")
        case "expression_statement":
            return False
    callee = name_called_with(value)
    return callee is None or _may_add(callee.parts[-1], file)


def _may_add(function: str, file: CppFile) -> bool:
    if function.startswith("make_") and file.settings.is_ported:
        return False  # A port's tests have passed with it, and no sum is in sight.
    return function in ROUNDED_SUMS or not (function.startswith("__") or _MATH.fullmatch(function))


def _is_summed_later(target: Node, store: Node, file: CppFile, depth: int) -> bool:
    """`target` is given the product. What goes into memory is not fused, and nor is a struct that is passed on."""
    is_member = target.type == "field_expression" and syntax.operator(target) == "."
    variable = target.named_children[0] if is_member else target
    if variable.type != "identifier":
        return False
    if not _is_local(variable, file):
        return not is_member
    uses = list(uses_of_variable(variable, file))
    if is_member:
        accesses = (use.parent for use in uses if use.parent)
        uses = [access for access in accesses if syntax.spelling(access) == syntax.spelling(target)]
    return any(may_reach_a_sum(read, file, depth + 1) for read in _reads_of(store, uses))


def _is_local(variable: Node, file: CppFile) -> bool:
    symbols = file.resolve(variable).symbols
    if len(symbols) != 1 or symbols[0].kind is not Kind.VARIABLE or symbols[0].namespace is not None:
        return False
    return symbols[0].node.parent is not None and symbols[0].node.parent.type != "reference_declarator"


def _reads_of(store: Node, uses: list[Node]) -> list[Node]:
    """Those of a variable's uses that may see what one store has put there."""
    writes, reads = _writes_and_reads(uses)
    later = [read for read in reads if read.start_byte >= store.end_byte]
    if overwrite := next((write for write in writes if _surely_follows(write, store)), None):
        return [read for read in later if read.start_byte < overwrite.end_byte]
    loops = [outer for outer in syntax.ancestors(store) if outer.type in syntax.LOOPS]
    return [read for read in reads if read in later or any(contains(loop, read) for loop in loops)]


def _writes_and_reads(uses: list[Node]) -> tuple[list[Node], list[Node]]:
    """The plain assignments to a variable, and its other uses."""
    writes, reads = [], []
    for use in uses:
        if use.parent and is_assigned_to(use) and syntax.operator(use.parent) == "=":
            writes.append(use.parent)
        else:
            reads.append(use)
    return writes, reads


def _surely_follows(write: Node, store: Node) -> bool:
    """Whether it is a later statement of a block round the store, with no jump between them."""
    statement = write.parent
    block = statement.parent if statement and statement.type == "expression_statement" else None
    if block is None or block.type != "compound_statement" or not contains(block, store):
        return False
    jumps = syntax.descendants(block, "break_statement", "continue_statement", "goto_statement")
    is_skipped = any(store.end_byte <= jump.start_byte < write.start_byte for jump in jumps)
    return write.start_byte >= store.end_byte and not is_skipped
