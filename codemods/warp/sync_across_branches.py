from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from functools import cache, cached_property
from itertools import combinations, islice, product
from typing import NamedTuple

from portfix.api import CppCodemod, CppFile, Example, Finding, Node, contains, field, syntax
from portfix.languages.cpp.semantics.device import marked_sides

from ..analyses.warps.calls import FUNCTIONS_AND_LAMBDAS, Frame, Place, runs_of
from ..analyses.warps.guards import Guard, guards_round
from ..analyses.warps.lanes import Block, block_of
from ..analyses.warps.meeting_search import (
    MeetingSearch,
    calls_and_statements,
    candidates,
    may_meet,
    may_run_a_parameter,
)
from ..analyses.warps.meetings import BLOCK_BARRIER, EVERY_LANE, WARP, WAVE, Meeting
from ..analyses.warps.presence import Demands, can_be_met, demands, limits_of, rounds
from ..analyses.warps.refusals import Split, is_refused, refusal, split_between

_MOST_MEETINGS = 100
_BRANCHES = ("if_statement", "switch_statement", "conditional_expression", "for_statement")


class SyncAcrossBranches(CppCodemod):
    """Threads of one wave take different branches, and are to meet at a barrier or in a `_sync` call of each.

    NVIDIA runs each warp by itself, and since Volta each lane, so the threads in one branch can wait for those in
    another. An AMD wave runs one branch to its end and then the other, so each side reads stale data, or waits for
    ever. The rule knows `__syncthreads`, named barriers, `cuda::barrier`, `cuda::pipeline`, the warp functions and
    cooperative groups. It follows calls, and takes the size of the block from the launch where it can.

    | The branch parts | It is wrong on |
    |---|---|
    | Whole groups of 64 threads | No GPU |
    | Two warps of such a group | GPUs with 64 lanes, if they meet at a barrier |
    | The lanes of a warp | Every AMD GPU, unless each mask names only its own side |

    The fix cannot make such code right. It marks the place, so that the build stops for those GPUs. To mend the code,
    make the call once, outside the branches, or give each role a multiple of 64 threads.
    """

    name = "sync-across-branches"
    group = "warp"
    lacks = "independent scheduling of lanes"
    triggers = (b"threadIdx", b"__global__", b"__device__", b"_sync", b"_SYNC", b"__sync")
    reports_unparsed = False
    query = FUNCTIONS_AND_LAMBDAS
    commit = """Stop the build where threads of one AMD wave are to meet across branches

    A wave runs one branch after the other, so the results would be wrong. On NVIDIA the mark is only its operand.
    """
    examples = (
        Example(
            """
            __global__ void hand_over(int* box) {
              if (threadIdx.x < 32) { *box = 1; __syncthreads(); }
              else { __syncthreads(); box[threadIdx.x] = *box; }
            }
            """,
            """
            __global__ void hand_over(int* box) {
              if (PORTFIX_NEEDS_INDEPENDENT_WARPS(threadIdx.x < 32)) { *box = 1; __syncthreads(); }
              else { __syncthreads(); box[threadIdx.x] = *box; }
            }
            """,
        ),
        Example.clean("""
            __device__ int swap(int a, int b) {
              if (threadIdx.x / 32 == 0) return __shfl_xor_sync(~0ull, a, 16);
              else return __shfl_xor_sync(~0ull, b, 16);
            }
        """),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        search = MeetingSearch()
        for match in file.trees.matches(self.query, self.triggers):
            yield from self._check_function(match["function"], file, search)

    def _check_function(self, function: Node, file: CppFile, search: MeetingSearch) -> Iterator[Finding]:
        alone = Frame(function, file)
        if not _may_have_two_sides(alone):
            return
        worst: dict[Node, Clash] = {}
        for frame in runs_of(function, file):
            run = _Run(frame, search)
            if not alone.is_kernel and not run.parts_threads():
                continue
            for clash in (*run.clashes(), *run.uneven_loops()):
                if clash.node not in worst or clash.split > worst[clash.node].split:
                    worst[clash.node] = clash
        for node, split, kind in worst.values():
            if split.matters_in(file):
                message = f"{split.threads} part here, and cannot meet at {kind} in each branch on {split.gpus}"
                advice = "Make the call once, outside the branches, or part the threads at a multiple of 64"
                yield self.finding(node, message, fix=refusal(node, split, file), advice=advice)


class Clash(NamedTuple):
    node: Node
    """The condition that parts the threads, or else the call that leads to it."""
    split: Split
    kind: str


def _may_have_two_sides(frame: Frame) -> bool:
    """A kernel may also call two functions that each choose their own threads."""
    if frame.is_kernel:
        return len(candidates(frame)) > 1
    file = frame.file
    if not marked_sides(file, frame.body).device.possible or not any(_open_tests(frame)):
        return False
    by_guards, by_loop = defaultdict(list), defaultdict(list)
    for node in calls_and_statements(frame):
        by_guards[tuple(guard for guard in guards_round(node) if _may_part_threads(guard.test, file))].append(node)
        loop = syntax.enclosing(node, "for_statement")
        if _may_part_threads(field(loop, "condition"), file):
            by_loop[loop].append(node)
    has_two = _two_may_meet(by_guards.values(), frame) or _two_may_meet(by_loop.values(), frame)
    return has_two and file.runs_on_device(frame.body).possible


def _open_tests(frame: Frame) -> Iterator[Node]:
    tests = (field(branch, "condition") for branch in syntax.descendants(frame.body, *_BRANCHES))
    return (test for test in tests if test and _may_part_threads(test, frame.file))


def _may_part_threads(test: Node | None, file: CppFile) -> bool:
    """Templates are full of tests that the compiler decides, and of loops that it unrolls."""
    if test is None or test.parent is None:
        return False
    owner = test.parent

    def is_open() -> bool:
        if owner.type == "for_statement":
            return not all(limit and file.values.is_constant(limit) for limit in limits_of(owner))
        is_constexpr = any(word.type == "constexpr" for word in owner.children)
        return not is_constexpr and not file.values.is_constant(field(test, "value") or test)

    return file.memo((_may_part_threads, test), is_open)


def _two_may_meet(sides: Collection[list[Node]], frame: Frame) -> bool:
    def meets(side: list[Node]) -> bool:
        places = (Place(node, frame) for node in side)
        return any(may_meet(place) or may_run_a_parameter(place) for place in places)

    if len(sides) < 2:
        return False
    *smaller, largest = sorted(sides, key=len)
    found = list(islice(filter(meets, smaller), 2))
    return len(found) == 2 or (len(found) == 1 and meets(largest))


class _Run:
    """The meetings of one function, as one chain of calls gets to it."""

    def __init__(self, frame: Frame, search: MeetingSearch) -> None:
        self._frame = frame
        self._search = search
        self._demands = cache(lambda meeting: demands(meeting.place, self._block))

    @cached_property
    def _block(self) -> Block:
        return block_of(self._frame)

    @cached_property
    def _meetings(self) -> list[Meeting]:
        return list(islice(self._search.within(self._frame), _MOST_MEETINGS))

    def parts_threads(self) -> bool:
        """Whether a test of the function itself depends on the thread. That is found sooner than its meetings."""
        for test in _open_tests(self._frame):
            loop = test.parent if test.parent and test.parent.type == "for_statement" else None
            deciding = filter(None, limits_of(loop)) if loop else (test,)
            if any(len(self._block.values(Place(node, self._frame))) > 1 for node in deciding):
                return True
        return False

    def clashes(self) -> Iterator[Clash]:
        guarded = self._by_their_guards()
        for first, second in combinations(guarded, 2):
            has_own_guards = guarded[first] - guarded[second] and guarded[second] - guarded[first]
            if not has_own_guards or not self._one_awaits_the_other(first, second):
                continue
            split = self._split(first, second)
            if split and not self._is_marked(first, second, split):
                yield Clash(self._parting(first, second), split, first.kind)

    def uneven_loops(self) -> Iterator[Clash]:
        """Some threads pass a barrier more often than their neighbours, which make up for it in a later loop."""
        sites = [self._site(meeting).node for meeting in self._meetings if meeting.kind == BLOCK_BARRIER]
        loops = dict.fromkeys(filter(None, (syntax.enclosing(site, "for_statement") for site in sites)))
        if len(loops) < 2:
            return
        counts = {loop: rounds(Place(loop, self._frame), self._block) for loop in loops}
        for first, second in combinations(loops, 2):
            test, early, late = field(first, "condition"), counts[first], counts[second]
            split = _worst_uneven(early, late) if early and late else None
            if test and split and not is_refused(test, split, self._frame.file):
                yield Clash(test, split, BLOCK_BARRIER)

    def _by_their_guards(self) -> dict[Meeting, frozenset[tuple[Frame, Guard]]]:
        """Of several meetings that are alike, the first."""
        firsts: dict[Hashable, tuple[Meeting, frozenset[tuple[Frame, Guard]]]] = {}
        for meeting in self._meetings:
            links = meeting.place.chain()
            guards = frozenset((link.frame, guard) for link in links for guard in guards_round(link.node))
            firsts.setdefault((meeting.kind, meeting.which, meeting.waits, meeting.arrives, guards), (meeting, guards))
        return dict(firsts.values())

    def _site(self, meeting: Meeting) -> Place:
        """The call in this function that leads to a meeting."""
        return next(link for link in meeting.place.chain() if link.frame == self._frame)

    def _one_awaits_the_other(self, first: Meeting, second: Meeting) -> bool:
        early, late = self._site(first).node, self._site(second).node
        if early == late or first.kind != second.kind:
            return False
        common = next(parent for parent in syntax.ancestors(early) if contains(parent, late))
        if _are_arms(common, early):
            return first.awaits(second) or second.awaits(first)
        if first.kind == BLOCK_BARRIER:
            return first.awaits(second)
        # One follows the other, and in that order they run. A loop may have had the arrival in its last round.
        is_in_a_loop = syntax.enclosing(common, *syntax.LOOPS) is not None
        return first.awaits(second) and (first.arrives or not is_in_a_loop) and not self._all_meet_between(early, late)

    def _all_meet_between(self, early: Node, late: Node) -> bool:
        barriers = (self._site(meeting).node for meeting in self._meetings if meeting.kind == BLOCK_BARRIER)
        shared = set(guards_round(early)) & set(guards_round(late))
        between = (node for node in barriers if early.end_byte <= node.start_byte and node.end_byte <= late.start_byte)
        return any(set(guards_round(node)) <= shared for node in between)

    def _split(self, first: Meeting, second: Meeting) -> Split | None:
        """The worst between two threads, of which each gets to one of the meetings and not to the other."""
        at_first, at_second = self._demands(first), self._demands(second)
        if len(set(at_first)) == 1 or len(set(at_second)) == 1:
            return None
        mask = first.which if isinstance(first.which, int) and first.kind.startswith("`") else EVERY_LANE
        threads = [thread for thread in self._block.threads if mask >> thread % 32 & 1]
        torn = [thread for thread in threads if not can_be_met(at_first[thread] | at_second[thread])]
        for reach in sorted({min(first.reach, WARP), first.reach}):
            sides = zip(_by_group(torn, at_first, reach), _by_group(torn, at_second, reach), strict=True)
            for left, right in sides:
                for one, other in product(left, right):
                    if can_be_met(one | other):
                        return split_between(left[one], right[other])
        return None

    def _is_marked(self, first: Meeting, second: Meeting, split: Split) -> bool:
        sites = [self._site(first).node, self._site(second).node]
        tests = [guard.test for site in sites for guard in guards_round(site)]
        return any(is_refused(node, split, self._frame.file) for node in (*sites, *tests))

    def _parting(self, first: Meeting, second: Meeting) -> Node:
        early, late = self._site(first), self._site(second)
        shared = set(guards_round(early.node)) & set(guards_round(late.node))
        for site in (late, early):
            for guard in reversed(list(guards_round(site.node))):
                if guard not in shared and len(self._block.outcomes(guard, site)) > 1:
                    return guard.test
        return late.node


def _are_arms(common: Node, early: Node) -> bool:
    """Whether the compiler may run two places in either order. `common` is the smallest node round both."""
    if common.type != "compound_statement" or (common.parent and common.parent.type == "switch_statement"):
        return True
    statement = next(child for child in common.named_children if contains(child, early))
    return any(syntax.descendants(statement, "return_statement", "continue_statement"))


def _worst_uneven(early: list[int], late: list[int]) -> Split | None:
    """Between two neighbours in a wave, of which each has more rounds in one of two loops."""
    neighbours = [(thread - 1, thread) for thread in range(len(early)) if thread % WAVE]
    uneven = [(one, other) for one, other in neighbours if (early[one] - early[other]) * (late[one] - late[other]) < 0]
    return max((split_between(*pair) for pair in uneven), default=None)


def _by_group(threads: list[int], at_place: list[Demands], size: int) -> list[dict[Demands, int]]:
    """For each group of neighbours, the ways to get to a place, each with one thread that takes it."""
    groups: list[dict[Demands, int]] = [{} for _ in range(0, len(at_place), size)]
    for thread in threads:
        if can_be_met(at_place[thread]):
            groups[thread // size].setdefault(at_place[thread], thread)
    return groups
