from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Node, Truth, contains, editing, syntax

from ..analyses.shapes import argument_at
from ..analyses.warps.names import TABLE
from ..helpers import COOPERATIVE_GROUPS

_ALGORITHMS: list[str] = TABLE["group-algorithms"]


class CooperativeGroupsReduce(CppCodemod):
    """`cooperative_groups::reduce` and the scans are missing from HIP.

    So are their operators, such as `plus` and `greater`, and their headers. The fix takes them from
    `portfix::cg`, which on NVIDIA is another name for `cooperative_groups`. On AMD it combines the values of
    a tile in the order that CUDA does, so floating-point sums round alike.
    """

    name = "cooperative-groups-reduce"
    group = "warp"
    finds_cuda_only = True
    needless_with_toolkit = True
    triggers = (b"cooperative_groups", b"cg::", b"tiled_partition", b"thread_block_tile")
    diagnostics = (
        "no member named 'reduce' in namespace 'cooperative_groups'",
        "no template named 'plus' in namespace 'cooperative_groups'",
        "'cooperative_groups/reduce.h' file not found",
    )
    reports_unparsed = False  # A name is found, and renamed, whether or not its statement parsed.
    commit = """Give HIP the reductions and scans of cooperative groups

    On NVIDIA `portfix::cg` is another name for `cooperative_groups`. On AMD it combines a tile's values in CUDA's
    order.
    """
    examples = (
        Example(
            """
            #include <cooperative_groups/reduce.h>
            namespace cg = cooperative_groups;
            __device__ int sum(cg::thread_block_tile<32> tile, int v) {
              return cg::reduce(tile, v, cg::plus<int>());
            }
            """,
            """
            #ifndef __HIP__
            #include <cooperative_groups/reduce.h>
            #endif
            namespace cg = cooperative_groups;
            __device__ int sum(cg::thread_block_tile<32> tile, int v) {
              return portfix::cg::reduce(tile, v, portfix::cg::plus<int>());
            }
            """,
        ),
        Example.clean(
            "__device__ int first(cooperative_groups::thread_block_tile<32> tile) { return tile.shfl(1, 0); }"
        ),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if any(map(file.is_supplied, TABLE["group-headers"])):
            return
        for include in file.outline.includes:
            if include.name in TABLE["group-headers"] and not file.project.graph.resolve(include):
                fix = Fix.safe(*editing.not_on_amd(include, file), title="Include it only on NVIDIA")
                yield self.finding(include, f"HIP has no `<{include.name}>`", fix=fix)
        for own in _by_call(list(_uses(file))):
            first = min(own, key=lambda use: use.name.start_byte)
            fix = Fix.safe(
                *(use.edit for use in own), title=f"Use `portfix::cg::{first.word}`", needs=[COOPERATIVE_GROUPS]
            )
            doubt = "; ".join(dict.fromkeys(use.doubt for use in own if use.doubt))
            yield self.finding(first.name, f"HIP has no `cooperative_groups::{first.word}`", fix=fix.unsafe_if(doubt))


class _Use(NamedTuple):
    name: Node
    word: str
    edit: Edit
    doubt: str


def _uses(file: CppFile) -> Iterator[_Use]:
    for word in (*_ALGORITHMS, *TABLE["group-operators"]):
        for name in file.mentions(word):
            written = syntax.qualified_name(name)
            if written is None or name.type == "field_identifier":
                continue
            is_cuda = _is_cudas(name, word, file)
            if is_cuda.possible:
                edit = Edit(name.start_byte, written.last.start_byte, "portfix::cg::")
                doubt = "" if is_cuda else f"it assumes that `{written}` is CUDA's, and no other of that name"
                yield _Use(name, word, edit, doubt)


def _by_call(uses: list[_Use]) -> list[list[_Use]]:
    """A call and its operator are one problem."""
    calls = [syntax.call_of(use.name) for use in uses if use.word in _ALGORITHMS]
    together: dict[Node, list[_Use]] = defaultdict(list)
    for use in uses:
        around = (call for call in calls if call and contains(call, use.name))
        together[next(around, use.name)].append(use)
    return list(together.values())


def _is_cudas(name: Node, word: str, file: CppFile) -> Truth:
    meaning, written = file.resolve(name), syntax.qualified_name(name)
    if file.refers_to(name, f"cooperative_groups::{word}"):
        is_contested = word not in _ALGORITHMS and f"std::{word}" in meaning.external
        return Truth.MAYBE if is_contested else Truth.YES
    if written and written.parts == ("cg", word) and f"cg::{word}" in meaning.external:
        return Truth.MAYBE  # The alias is in a file that includes this one.
    call = syntax.call_of(name)
    if call and written and len(written.parts) == 1 and word in _ALGORITHMS and not meaning.symbols:
        group = file.type_of(argument_at(call, 0))
        return Truth.of(group is not None and group.name.startswith("cooperative_groups::"))
    return Truth.NO
