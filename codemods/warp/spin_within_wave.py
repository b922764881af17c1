import re
from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Match, Node, field, syntax
from portfix.core.model import contains
from portfix.languages.cpp.semantics.symbols import Symbol

from ..analyses.shapes import argument_at, is_assigned_to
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
    statements = body.named_children if body.type == "compound_statement" else [body]
    if any(item.type not in ("expression_statement", "comment") for item in statements):
        return False
    if any(syntax.descendants(body, "update_expression")):
        return False
    stores = (field(item, "left") for item in syntax.descendants(body, "assignment_expression"))
    if not all(store and store.type == "identifier" for store in stores):
        return False
    return all(_ONLY_WAITS.fullmatch(_name_of(call)) for call in syntax.descendants(body, "call_expression"))


def _awaited(loop: Node, file: CppFile) -> Iterator[Symbol]:
    for name in syntax.descendants(loop, "identifier"):
        call = _atomic_on(name)
        if not _is_polled(name, call, file):
            continue
        is_lock = call and _TAKES_A_LOCK.fullmatch(_name_of(call))
        for symbol in file.resolve(name).symbols:
            if is_lock or "__shared__" in file.home_of(symbol).specifiers(symbol.declaration):
                yield symbol


def _is_polled(name: Node, atomic: Node | None, file: CppFile) -> bool:
    if atomic:
        # A loop that tries again with what it has seen waits for no one.
        operand = argument_at(atomic, 1)
        return operand is None or file.values.is_constant(operand)
    found = file.type_of(name)
    return found is not None and found.is_volatile


def _whole_access(name: Node) -> Node:
    while name.parent and name.parent.type in _ACCESSES and name.parent.named_children[0] == name:
        name = name.parent
    return name


def _atomic_on(name: Node) -> Node | None:
    access = _whole_access(name)
    call = access.parent.parent if access.parent and access.parent.type == "argument_list" else None
    return call if call and _name_of(call).startswith("atomic") and syntax.arguments(call)[0] == access else None


def _is_written(name: Node) -> bool:
    return is_assigned_to(_whole_access(name)) or _atomic_on(name) is not None


def _is_behind_a_barrier(write: Node, loop: Node, file: CppFile) -> bool:
    """A write before the loop is done, unless it stands in another branch. One after a barrier is not awaited."""
    if write.end_byte > loop.start_byte:
        return b"__syncthreads" in file.outline.code[loop.end_byte : write.start_byte]
    for statement in syntax.ancestors(write):
        other = field(statement, "alternative") if statement.type == "if_statement" else None
        if other and contains(other, loop) and not contains(other, write):
            return False
    return True


def _has_one_thread(loop: Node, function: Node, file: CppFile) -> bool:
    """Also where that cannot be told: a device function's caller may have chosen one, and so may an unknown test."""
    if "__global__" not in file.specifiers(function):
        return True
    for statement in syntax.descendants(function, "if_statement"):
        if statement.start_byte >= loop.start_byte:
            break
        test = field(statement, "condition")
        guards_the_loop = contains(statement, loop) or any(syntax.descendants(statement, "return_statement"))
        if test and guards_the_loop and _may_choose_one_thread(test, file):
            return True
    return False


def _may_choose_one_thread(test: Node, file: CppFile) -> bool:
    values = in_each_thread(test, file)[:64]
    is_unknown = len(set(values)) == 1 and not isinstance(values[0], int)
    return is_unknown or values.count(0) in (1, 63)
