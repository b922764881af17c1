"""The marks that stop a build for the GPUs on which some threads cannot wait for one another."""

from enum import IntEnum

from portfix.api import CppFile, Edit, Fix, Node, field, syntax

from ...helpers import REFUSAL
from .calls import called_name


class Split(IntEnum):
    """Where the line runs between the threads that wait and those that they wait for. The worse is the greater."""

    BETWEEN_WARPS = 1
    IN_A_WARP = 2

    @property
    def threads(self) -> str:
        return "the lanes of a warp" if self is Split.IN_A_WARP else "two warps that share a wave"

    @property
    def gpus(self) -> str:
        return "AMD" if self is Split.IN_A_WARP else "GPUs with 64 lanes"

    @property
    def mark(self) -> str:
        return "PORTFIX_NEEDS_INDEPENDENT_LANES" if self is Split.IN_A_WARP else "PORTFIX_NEEDS_INDEPENDENT_WARPS"

    def matters_in(self, file: CppFile) -> bool:
        return self is Split.IN_A_WARP or 64 in file.settings.target.wave_sizes


def split_between(first_thread: int, second_thread: int) -> Split:
    return Split.IN_A_WARP if first_thread // 32 == second_thread // 32 else Split.BETWEEN_WARPS


def is_refused(node: Node, split: Split, file: CppFile) -> bool:
    """Whether a mark in or round a node covers the split."""
    calls = [*syntax.descendants(node, "call_expression"), *syntax.ancestors(node)]
    names = {file.settings.helper_prefix.usual(called_name(call)) for call in calls}
    return any(other.mark in names for other in Split if other >= split)


def refusal(node: Node, split: Split, file: CppFile) -> Fix | None:
    """Marks a condition or a call."""
    value = field(node, "value") if node.type == "condition_clause" else node
    if value and value.type == "parenthesized_expression":
        value = syntax.first_child(value)
    if value is None or value.type in ("declaration", "expression_statement") or value.has_error:
        return None
    is_a_statement = value.parent is not None and value.parent.type == "expression_statement"
    if is_a_statement and file.macros_at(called_name(value), value):
        return None  # The macro may be no expression.
    edits = Edit.wrap(value, f"{split.mark}(", ")")
    return Fix.safe(*edits, title=f"Stop the build for {split.gpus} here", needs=[REFUSAL])
