import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match, Node, field, syntax
from portfix.core.model import contains
from portfix.languages.cpp.semantics.symbols import Symbol

from ..analyses.warps.lanes import in_each_thread

_TAKES_A_LOCK = re.compile(r"atomic(CAS|Exch)(_block|_system)?")
_ONLY_WAITS = re.compile(r"(?i).*(sleep|fence|syncwarp).*")
_ACCESSES = ("subscript_expression", "pointer_expression", "field_expression", "parenthesized_expression")


class SpinWithinWave(CppCodemod):
    """A thread spins until another thread of its block writes, and the two may share a wave.

    NVIDIA schedules each warp, and since Volta each lane, by itself. On AMD the 32 or 64 lanes of a wave leave a
    loop together, so a lane that waits for what its neighbour does after the loop waits for ever.

    The rule looks at loops that do nothing but wait: for shared memory, or for a lock. One that only a single thread
    of the block enters is left alone.
    """

    name = "spin-within-wave"
    group = "warp"
    lacks = "independent scheduling of lanes"
    triggers = (b"volatile", b"atomicCAS", b"atomicExch", b"atomicAdd")
    reports_unparsed = False
    query = "[(while_statement) (do_statement)] @loop"
    examples = (
        Example("""
            __global__ void count(int* lock, int* total) {
              while (atomicCAS(lock, 0, 1)) {}
              *total += 1;
              atomicExch(lock, 0);
            }
        """),
        Example.clean("""
            __global__ void count(int* lock, int* total) {
              if (threadIdx.x == 0) {
                while (atomicCAS(lock, 0, 1)) {}
                *total += 1;
                atomicExch(lock, 0);
              }
            }
        """),
    )

    def check(self, match: Match, file: CppFile) -> Iterator[Finding]:
        loop = match["loop"]
        condition, body, function = field(loop, "condition"), field(loop, "body"), file.function_around(loop)
        if not (condition and body and function and _only_waits(body)) or _has_one_thread(loop, function, file):
            return
        for symbol in _awaited(loop, file):
            writes = (use for use in file.mentions(symbol.name, function) if _is_written(use))
            if any(not contains(loop, use) and not _is_behind_a_barrier(use, loop, file) for use in writes):
                advice = (
                    "Move the work into the loop, so that a lane does it before it leaves,"
                    " or let the threads take turns between calls of `__syncthreads()`"
                )
                message = f"this loop waits for `{symbol.name}`, which a thread of the same wave writes outside it"
                yield self.finding(condition, message, advice=advice)
                return


def _name_of(call: Node) -> str:
    written = syntax.callee_name(call)
    return written.parts[-1] if written else ""


def _only_waits(body: Node) -> bool:
    """At most it reads into a local."""
    calls = map(_name_of, syntax.descendants(body, "call_expression"))
    statements = (
        [item for item in body.named_children if item.type != "comment"]
        if body.type == "compound_statement"
        else [body]
    )
    stores = (field(item, "left") for item in syntax.descendants(body, "assignment_expression"))
    return (
        all(item.type == "expression_statement" for item in statements)
        and all(store and store.type == "identifier" for store in stores)
        and not any(syntax.descendants(body, "update_expression"))
        and all(map(_ONLY_WAITS.fullmatch, calls))
    )


def _awaited(loop: Node, file: CppFile) -> Iterator[Symbol]:
    for name in syntax.descendants(loop, "identifier"):
        call, found = _atomic_on(name), file.type_of(name)
        # A loop that tries again with what it has seen waits for no one.
        is_fixed = call and all(map(file.values.is_constant, syntax.arguments(call)[1:2]))
        is_lock = bool(call and is_fixed and _TAKES_A_LOCK.fullmatch(_name_of(call)))
        if call and not is_fixed:
            continue
        for symbol in file.resolve(name).symbols if call or (found and found.is_volatile) else ():
            if is_lock or "__shared__" in file.home_of(symbol).specifiers(symbol.declaration):
                yield symbol


def _whole_access(name: Node) -> Node:
    while name.parent and name.parent.type in _ACCESSES and name.parent.named_children[0] == name:
        name = name.parent
    return name


def _atomic_on(name: Node) -> Node | None:
    access = _whole_access(name)
    call = access.parent.parent if access.parent and access.parent.type == "argument_list" else None
    return call if call and _name_of(call).startswith("atomic") and syntax.arguments(call)[0] == access else None


def _is_written(name: Node) -> bool:
    access = _whole_access(name)
    is_target = (
        access.parent and access.parent.type == "assignment_expression" and field(access.parent, "left") == access
    )
    return bool(is_target or _atomic_on(name))


def _is_behind_a_barrier(write: Node, loop: Node, file: CppFile) -> bool:
    """A write before the loop is done, unless it stands in another branch. One after a barrier is not awaited."""
    if write.end_byte <= loop.start_byte:
        branches = (item for item in syntax.ancestors(write) if item.type == "if_statement")
        return not any(
            contains(other, loop) and not contains(other, write)
            for item in branches
            if (other := field(item, "alternative"))
        )
    return b"__syncthreads" in file.outline.code[loop.end_byte : write.start_byte]


def _has_one_thread(loop: Node, function: Node, file: CppFile) -> bool:
    """Also where that cannot be told: a device function's caller may have chosen one, and so may an unknown test."""
    tests = [
        field(item, "condition")
        for item in syntax.descendants(function, "if_statement")
        if item.start_byte < loop.start_byte
        and (contains(item, loop) or any(syntax.descendants(item, "return_statement")))
    ]
    outcomes = [in_each_thread(test, file)[:64] for test in tests if test]
    chooses = any(
        min(values.count(0), 64 - values.count(0)) == 1 or (len({*values}) == 1 and not isinstance(values[0], int))
        for values in outcomes
    )
    return chooses or "__global__" not in file.specifiers(function)
