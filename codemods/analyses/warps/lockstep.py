"""Finds the reductions that count on a warp's lanes moving in step."""

from itertools import pairwise

from portfix.api import CppFile, Node, Span, field, syntax

_LOOPS = ("for_statement", "while_statement", "do_statement")


def unsynchronised_steps(function: Node, file: CppFile) -> list[Node]:
    steps = [node for node in syntax.descendants(function, "assignment_expression") if _is_step(node, file)]
    gaps = [(step, Span(step.end_byte, after.start_byte)) for step, after in pairwise(steps)]
    for step in steps:
        if loop := syntax.enclosing(step, *_LOOPS):
            gaps.append((step, Span(*loop.byte_range)))
    return [step for step, gap in gaps if not _synchronises(gap, file)]


def _is_step(assignment: Node, file: CppFile) -> bool:
    """`s[t] += s[t + k]`, in any spelling: one volatile array, written at one index and read at an offset from it."""
    target, value = assignment.named_children[0], assignment.named_children[-1]
    array = field(target, "argument") if target.type == "subscript_expression" else None
    found = file.type_of(array)
    if array is None or found is None or not found.is_volatile:
        return False
    index = _index_of(target, file)
    offsets = [[*index, symbol] for symbol in "+-^"]
    for read in syntax.descendants(value, "subscript_expression"):
        is_same_array = syntax.spelling(read.named_children[0]) == syntax.spelling(array)
        if is_same_array and _index_of(read, file)[: len(index) + 1] in offsets:
            return True
    return False


def _index_of(subscript: Node, file: CppFile) -> list[str]:
    """The tokens between the brackets."""
    return [token.text for token in file.tokens(subscript.named_children[-1])[1:-1]]


def _synchronises(gap: Span, file: CppFile) -> bool:
    return any(word in token.text.lower() for token in file.tokens(gap) for word in ("sync", "barrier"))
