import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match, Node, syntax

from ..analyses.warps.lanes import in_each_thread, splits_a_warp

_NAME = re.compile(r"(?i)(?:__|PORTFIX_)(syncwarp|(?:shfl|ballot|any|all|uni|match|reduce)\w*_sync)")
_EVERYONE = 0xFFFFFFFF


class SyncAcrossBranches(CppCodemod):
    """The lanes of a warp take different branches, and are to meet in a `_sync` call of each.

    Since Volta, NVIDIA lets the lanes in one branch wait for those in the other, if both call the same intrinsic with
    the same mask. AMD runs one branch to its end and then the other, so each side reads zeros or stale data.

    Calls whose masks name only their own side are right on both vendors, and so is a branch that whole warps take.
    """

    name = "sync-across-branches"
    group = "warp"
    lacks = "independent scheduling of lanes"
    triggers = (b"_sync", b"_SYNC", b"__syncwarp")
    reports_unparsed = False
    query = "(if_statement condition: (_) @condition consequence: (_) @then alternative: (else_clause) @else)"
    examples = (
        Example("""
            __device__ int swap(int a, int b) {
              if (threadIdx.x % 32 < 16) return __shfl_xor_sync(0xffffffff, a, 16);
              else return __shfl_xor_sync(0xffffffff, b, 16);
            }
        """),
        Example.clean("""
            __device__ int swap(int a, int b) {
              if (threadIdx.x / 32 == 0) return __shfl_xor_sync(~0ull, a, 16);
              else return __shfl_xor_sync(~0ull, b, 16);
            }
        """),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        first = dict(_whole_warp_calls(match["then"], file))
        second = dict(_whole_warp_calls(match["else"], file))
        shared = [call for name, call in second.items() if name in first]
        if shared and splits_a_warp(in_each_thread(match["condition"], file)):
            advice = "Call it once, outside the branches: choose the operand before it, and use the result after it"
            yield self.finding(shared[0], "lanes in different branches cannot meet in this call on AMD", advice=advice)


def _whole_warp_calls(arm: Node, file: CppFile) -> Iterator[tuple[str, Node]]:
    for call in syntax.descendants(arm, "call_expression"):
        written, given = syntax.callee_name(call), syntax.arguments(call)
        name = _NAME.fullmatch(file.settings.helper_prefix.usual(written.parts[-1])) if written else None
        if name and (not given or (file.values.integer(given[0]) or 0) & _EVERYONE == _EVERYONE):
            yield name[1].lower(), call
