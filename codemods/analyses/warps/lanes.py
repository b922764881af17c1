"""What an expression is in each thread of a block, as far as `threadIdx.x` and constants decide it."""

import operator
from collections.abc import Callable, Hashable

from portfix.api import CppFile, Node, field, syntax
from portfix.languages.cpp.semantics.symbols import Kind

THREADS = range(128)
_DEEPEST = 24
_BINARY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod,
    "&": operator.and_, "|": operator.or_, "^": operator.xor, ">>": operator.rshift, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
    "&&": lambda a, b: bool(a and b), "||": lambda a, b: bool(a or b),
}  # fmt: skip
# A block is taken to be the first, and to have whole warps.
_KNOWN = {"blockIdx.x": 0, "blockDim.x": 256, "warpSize": 32}


def in_each_thread(node: Node, file: CppFile, depth: int = 0) -> list[Hashable]:
    """A number, or else a formula that is equal in two threads if their values are."""
    node = syntax.unparenthesized(node)
    text = syntax.spelling(node)
    if text == "threadIdx.x":
        return list(THREADS)
    constant = _KNOWN.get(text, file.values.integer(node))
    if constant is not None:
        return [constant] * len(THREADS)
    if depth > _DEEPEST:
        return [text] * len(THREADS)
    if inner := _same_value(node, file):
        return in_each_thread(inner, file, depth + 1)
    # A call may be a vote or a broadcast, which all lanes share.
    if node.type == "call_expression" or not node.named_child_count:
        return [text] * len(THREADS)
    parts = [in_each_thread(child, file, depth + 1) for child in node.named_children]
    symbol = syntax.operator(node) if node.type in ("binary_expression", "unary_expression") else node.type
    return [_combined(symbol, own) for own in zip(*parts, strict=True)]


def splits_a_warp(values: list[Hashable]) -> bool:
    return any(len({*values[first : first + 32]}) > 1 for first in THREADS[::32])


def _same_value(node: Node, file: CppFile) -> Node | None:
    """What a cast, a condition or a variable stands for."""
    if cast := syntax.cast_parts(node):
        return cast[1]
    if node.type == "condition_clause":
        return field(node, "value")
    if node.type == "identifier":
        return _only_value(node, file)
    return None


def _only_value(name: Node, file: CppFile) -> Node | None:
    symbols = file.resolve(name).symbols
    if len(symbols) != 1:
        return None
    symbol = symbols[0]
    is_local = symbol.kind is Kind.VARIABLE and symbol.namespace is None and symbol.file is file
    return symbol.initial_value if is_local and not any(file.values.assignments(symbol)) else None


def _combined(symbol: str, operands: tuple[Hashable, ...]) -> Hashable:
    match operands:
        case (int(left), int(right)) if symbol in _BINARY and (right > 0 or symbol not in ("/", "%", ">>")):
            return int(_BINARY[symbol](left, right))
        case (int(value),) if symbol == "!":
            return int(not value)
        case (0, _) | (_, 0) if symbol in ("&&", "*"):
            return 0
        case (formula, int(lane)) | (int(lane), formula) if symbol == "+":
            return ("offset", formula, lane)
        # The unknown part of a thread's number, such as `threadIdx.y * blockDim.x`, is taken to be whole warps.
        case (("offset", formula, int(lane)), int(by)) if (symbol == "/" and by >= 32) or (symbol == ">>" and by >= 5):
            return (symbol, formula, _BINARY[symbol](lane, by))
    return (symbol, *operands)
