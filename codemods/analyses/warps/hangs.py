"""Whether a thread that spins keeps another of its wave from the write that it waits for."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice, product
from typing import NamedTuple

from portfix.api import CppFile, Node, contains, field, syntax

from .calls import Frame, Place, called_name, runs_of
from .formulas import OPAQUE, Loaded, Value
from .guards import guards_round
from .lanes import Block, Values, block_of, each, of_thread
from .presence import can_be_met, demands
from .refusals import Split, split_between
from .spins import Poll, awaited_by, everything_in, exit_test, polls_in, written_by
from .storage import Storage

_MOST_STEPS = 2000


class When(Enum):
    """When a write runs, as the spinning lanes see it."""

    IN_THE_LOOP = auto()
    AFTER_THE_LOOP = auto()


class Hang(NamedTuple):
    split: Split
    name: str
    """Of the flag or the lock."""


def worst_hang(loop: Place, when: When) -> Hang | None:
    """Among the kernels that get to a loop. Where none is seen, a caller may have chosen one thread."""
    if _only_counts(loop.node) or not loop.file.runs_on_device(loop.node).possible or not awaited_by(loop):
        return None
    runs = [frame for frame in runs_of(loop.frame.function, loop.file) if frame.outermost.is_kernel]
    return max((hang for frame in runs for hang in _hangs(Place(loop.node, frame), when)), default=None)


def _only_counts(loop: Node) -> bool:
    """Most loops are like `for (i = 0; i < n; i++)`, and end by themselves."""
    test = field(loop, "condition")
    return bool(field(loop, "update") and test and not any(syntax.descendants(test, "call_expression")))


def in_its_function(loop: Node, file: CppFile) -> Place:
    return Place(loop, Frame(file.function_around(loop) or loop, file))


def _hangs(loop: Place, when: When) -> Iterator[Hang]:
    test = exit_test(loop.node)
    if test is None:
        return
    block, polls = block_of(loop.frame), awaited_by(loop)
    of_polls = {poll.place for poll in polls}
    writes = _writes_not_yet_done(loop, {poll.storage.name for poll in polls})
    places = [place for place, own_time in writes if own_time is when and place not in of_polls]
    for poll, place in product(polls, places):
        written = written_by(place)
        if written and written.name == poll.storage.name and (poll.is_lock or when is When.AFTER_THE_LOOP):
            split = _Wait(loop, test, poll, block).for_the_write(place, written)
            if split:
                yield Hang(split, written.name)


def _writes_not_yet_done(loop: Place, names: set[str]) -> Iterator[tuple[Place, When]]:
    """Those to the names: in the loop, in another branch, or after the loop and before the kernel's next barrier."""
    if any(map(_is_barrier, syntax.descendants(loop.node, "call_expression"))):
        return
    for place in islice(everything_in(loop.frame.outermost), _MOST_STEPS):
        written = written_by(place)
        if not (written and written.name in names) and not _is_barrier(place.node):
            continue
        own, other = _in_one_function(loop, place)
        is_in_the_destructor = own == other and own.type == "declaration"
        if own == loop.node and contains(own, other):
            yield place, When.AFTER_THE_LOOP if _is_on_the_way_out(other, own) else When.IN_THE_LOOP
        elif _exclude_each_other(own, other) or is_in_the_destructor:
            yield place, When.AFTER_THE_LOOP
        elif other.start_byte >= own.end_byte:
            if _is_barrier(place.node):
                return
            yield place, When.AFTER_THE_LOOP


def _is_barrier(call: Node) -> bool:
    return called_name(call).startswith("__syncthreads")


def _is_on_the_way_out(node: Node, loop: Node) -> bool:
    """What a `break` or a `return` is sure to follow runs only when every lane has left the loop."""
    blocks = (block for block in syntax.ancestors(node) if block.type == "compound_statement" and contains(loop, block))
    last_steps = (step for block in blocks for step in block.named_children if step.start_byte >= node.end_byte)
    return any(step.type in ("break_statement", "return_statement") for step in last_steps)


def _in_one_function(first: Place, second: Place) -> tuple[Node, Node]:
    """What leads to each place, in the innermost function that leads to both."""
    in_frame = {link.frame: link.node for link in second.chain()}
    return next((link.node, in_frame[link.frame]) for link in first.chain() if link.frame in in_frame)


def _exclude_each_other(first: Node, second: Node) -> bool:
    others = [guard for guard in guards_round(second) if guard not in set(guards_round(first))]
    return any(guard.test == other.test for guard, other in product(guards_round(first), others))


class _Wait:
    def __init__(self, loop: Place, test: Node, poll: Poll, block: Block) -> None:
        self._poll = poll
        self._block = block
        self._at_loop = demands(loop, block)
        self._address = self._address_of(poll.storage)
        self._test = block.values(loop.at(test))
        self._is_read_in_test = any(polls_in(loop.at(test)))

    def _address_of(self, storage: Storage) -> Values:
        return each(lambda *indexes: indexes, *map(self._block.values, storage.indexes))

    def for_the_write(self, write: Place, written: Storage) -> Split | None:
        """The worst split between a thread that waits, and one that it keeps from the write."""
        at_write, address = demands(write, self._block), self._address_of(written)
        waiters = [thread for thread in self._block.threads[:256] if self._surely_may_wait(thread)]
        found = set()
        for waiter in waiters:
            wave = self._block.threads[waiter - waiter % 64 :][:64]
            writers = [thread for thread in wave if can_be_met(at_write[thread] | self._at_loop[waiter])]
            for writer in writers:
                if self._is_held_up(writer, waiter) and self._may_be_awaited(address, writer, waiter):
                    found.add(split_between(waiter, writer))
        return max(found, default=None)

    def _surely_may_wait(self, thread: int) -> bool:
        """A test that was not understood may choose a single thread."""
        return can_be_met(self._at_loop[thread]) and OPAQUE not in self._at_loop[thread]

    def _is_held_up(self, writer: int, waiter: int) -> bool:
        """Whether NVIDIA would let the one go on while the other spins."""
        if writer == waiter:
            return False
        if self._poll.is_lock or not can_be_met(self._at_loop[writer]):
            return True
        if of_thread(self._address, writer) != of_thread(self._address, waiter):
            return True
        return self._is_read_in_test and of_thread(self._test, writer) != of_thread(self._test, waiter)

    def _may_be_awaited(self, address: Values, writer: int, waiter: int) -> bool:
        read, written = of_thread(self._address, waiter), of_thread(address, writer)
        if read == written:
            return True
        if _are_numbers(read) and _are_numbers(written):
            return False
        # Another block may be the one that is waited for, unless data chooses among places that threads own.
        return self._poll.storage.is_shared or (len(address) > 1 and _comes_from_data(read))


def _are_numbers(indexes: Value) -> bool:
    return isinstance(indexes, tuple) and all(isinstance(index, int) for index in indexes)


def _comes_from_data(value: Value) -> bool:
    return isinstance(value, Loaded) or (isinstance(value, tuple) and any(map(_comes_from_data, value)))
