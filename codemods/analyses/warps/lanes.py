"""What an expression is in each thread of a block, as far as `threadIdx`, constants and the launch decide it."""

import re
from collections.abc import Callable
from functools import partial
from itertools import takewhile

from portfix.api import CppFile, Kind, Node, Symbol, contains, field, syntax

from . import formulas
from .calls import Frame, Place, called_name, entered_by, passed_for, receiver, steps
from .formulas import OPAQUE, Loaded, Offset, Value
from .groups import group_size
from .guards import Guard, guards_round
from .members import member_source, object_of

Values = list[Value]
"""One for each thread, or a single one for all."""
Shape = tuple[int, int, int]

_DEEPEST = 40
_OF_WARPS = re.compile(r"(?i)(__|\w+_)?(shfl|ballot|any|all|uni|match|reduce|activemask)(_\w+)?")
_SIZE_OF_A_WAVE = re.compile(r"(?i)\w*(warp|wave|wavefront)_?size\w*")
_GIVE_THEIR_OPERAND = ("_NEEDS_INDEPENDENT_WARPS", "_NEEDS_INDEPENDENT_LANES", "_RETRY_WHILE", "__builtin_expect")
_RUN_AGAIN = syntax.LOOPS | {"lambda_expression"}
_LANE = ("lane_id", "laneid", "__lane_id", "LaneId", "get_lane_id")


def block_of(frame: Frame) -> "Block":
    """The block that a function is launched with; if that is not known, a usual one."""
    call = frame.outermost.call
    launch = call.file.launch_of(call.node) if call else None
    shape = _shape(launch.block, call.file) if call and launch and launch.block else None
    if shape:
        return Block(shape)
    functions = [place.frame.function for place in Place(frame.function, frame).chain()]
    has_rows = any("threadIdx.y" in syntax.spelling(function) for function in functions)
    return Block((32, 32, 1) if has_rows else (1024, 1, 1))


def _shape(block: Node, file: CppFile) -> Shape | None:
    variable = _unchanged_variable(block, file)
    value = (variable.value or variable.declarator) if variable else block
    if value is None:
        return None
    sizes = [value]
    if called_name(value) == "dim3":
        sizes = syntax.arguments(value)
    elif value.type in ("argument_list", "initializer_list"):
        sizes = value.named_children
    elif listed := field(value, "parameters"):  # `dim3 block(X, Y);` parses as a function.
        sizes = [size.named_children[0] for size in listed.named_children if size.named_children]
    x, y, z, *_ = [*(_on_the_host(size, file) for size in sizes), 1, 1, 1]
    return (x, y, z) if x and y and z and 0 < x * y * z <= 1024 else None


def _unchanged_variable(name: Node, file: CppFile) -> Symbol | None:
    symbols = file.resolve(name).symbols
    if len(symbols) != 1 or symbols[0].file is not file or not _is_local(symbols[0]):
        return None
    is_changed = any(file.values.assignments(symbols[0])) or file.values.may_escape(symbols[0])
    return None if is_changed else symbols[0]


def _on_the_host(value: Node, file: CppFile) -> int | None:
    """A constant, also if a variable holds it."""
    variable = _unchanged_variable(value, file)
    return file.values.integer(variable.initial_value if variable else value)


def each(function: Callable[..., Value], *operands: Values) -> Values:
    count = max(map(len, operands), default=1)
    columns = [operand * count if len(operand) == 1 else operand for operand in operands]
    results = list(map(function, *columns)) if columns else [function()]
    return results[:1] if results.count(results[0]) == count else results


def of_thread(values: Values, thread: int) -> Value:
    return values[thread % len(values)]


class Block:
    def __init__(self, shape: Shape) -> None:
        width, height, depth = shape
        self.threads = range(width * height * depth)
        self._known: dict[Place, Values] = {}
        self._depth = 0
        self._built_in: dict[str, Values] = {
            "threadIdx.x": [thread % width for thread in self.threads],
            "threadIdx.y": [thread // width % height for thread in self.threads],
            "threadIdx.z": [thread // width // height for thread in self.threads],
            "blockDim.x": [width],
            "blockDim.y": [height],
            "blockDim.z": [depth],
        }

    def values(self, place: Place) -> Values:
        if place not in self._known:
            self._known[place] = [OPAQUE]  # Ends the recursion in a variable that is computed from itself.
            if self._depth < _DEEPEST:
                self._depth += 1
                self._known[place] = self._values(place)
                self._depth -= 1
        return self._known[place]

    def _values(self, place: Place) -> Values:
        node = place.node
        if inner := _same_value(node):
            return self.values(place.at(inner))
        constant = place.file.values.integer(node)
        if constant is not None:
            return [constant]
        if node.type in (*syntax.NAMES, "type_identifier"):
            return self._of_name(place)
        if node.type == "field_expression":
            return self._of_field(place)
        if node.type == "call_expression":
            return self._of_call(place)
        if node.type in (*syntax.LITERALS, "sizeof_expression"):
            return [syntax.spelling(node)]
        return self._of_operation(place)

    def _of_operation(self, place: Place) -> Values:
        node, symbol = place.node, syntax.operator(place.node)
        parts = [self.values(place.at(child)) for child in node.named_children if child.type != "comment"]
        if node.type == "binary_expression" and len(parts) == 2:
            return _compared(symbol, *parts) or each(lambda left, right: formulas.binary(symbol, left, right), *parts)
        if node.type == "unary_expression" and symbol == "!":
            return each(formulas.negated, *parts)
        if node.type == "conditional_expression" and len(parts) == 3:
            return each(_chosen, *parts)
        if node.type in ("subscript_expression", "pointer_expression") and symbol != "&":
            return each(lambda *address: Loaded(address), *parts)
        return each(lambda *operands: formulas.formula(node.type, *operands), *parts)

    # Names

    def _of_name(self, name: Place) -> Values:
        word, file = syntax.spelling(name.node), name.file
        if word == "warpSize" and not file.is_hip and (file.is_cuda or file.compat):
            return [32]
        symbol = name.symbol
        if symbol and symbol.kind is Kind.PARAMETER and _may_be_made_equal(symbol, name):
            return [OPAQUE]
        if passed := passed_for(name):
            return self._of_argument(passed, word)
        if _SIZE_OF_A_WAVE.fullmatch(word.rpartition("::")[2]) and not (symbol and _is_local(symbol)):
            return [64]  # It is chosen for each GPU, so what it divides are whole waves.
        expansions = file.expansions(name.node)
        if len(expansions) == 1 and expansions[0][1]:
            return self.values(Place(expansions[0][1], Frame(expansions[0][1], expansions[0][0], name)))
        if symbol is None:
            return [word]
        return self._of_symbol(symbol, name)

    def _of_argument(self, passed: Place, parameter: str) -> Values:
        """Of what the host passes, only constants are followed."""
        caller = passed.frame.function
        if passed.file.runs_on_device(field(caller, "body") or caller).possible or passed.file.macro_around(caller):
            return self.values(passed)
        constant = _on_the_host(passed.node, passed.file)
        return [parameter if constant is None else constant]

    def _of_symbol(self, symbol: Symbol, name: Place) -> Values:
        if symbol.declaration.type == "field_declaration":
            body = symbol.declaration.parent or symbol.declaration
            members = Place(body, Frame(body, name.file.home_of(symbol)))
            return self._of_member(symbol.name, object_of(name), members)
        if symbol.kind is Kind.PARAMETER:
            return [symbol.name if name.frame.outermost.is_kernel else OPAQUE]
        if not _is_local(symbol) or symbol.file is not name.file:
            return [symbol.name]
        return self._of_local(symbol, name)

    def _of_local(self, symbol: Symbol, name: Place) -> Values:
        if _may_be_made_equal(symbol, name):
            return [OPAQUE]
        changes = _changes(symbol, name.file)
        if latest := _latest_value(changes, name.node):
            return self.values(name.at(latest))
        given = [field(change, "right") for change in changes if syntax.operator(change) == "="]
        sources = [self.values(name.at(source)) for source in (symbol.initial_value, *given) if source]
        if not sources:
            return [OPAQUE]
        if len(sources) > 1:
            return each(lambda *values: formulas.formula(symbol.name, *values), *sources)
        if len(changes) > len(given):  # It is counted up or down.
            return each(lambda start: formulas.binary("+", start, symbol.name), *sources)
        return sources[0]

    def _of_member(self, member: str, owner: Place | None, members: Place | None = None) -> Values:
        source = member_source(member, owner, members)
        return self.values(source) if source else [OPAQUE]

    def _of_field(self, place: Place) -> Values:
        text, owner = syntax.spelling(place.node), place.at(place.node.named_children[0])
        if text in self._built_in:
            return self._built_in[text]
        member = syntax.spelling(place.node.named_children[-1])
        if owner.node.type == "this":
            members = syntax.enclosing(place.node, "field_declaration_list")
            return self._of_member(member, object_of(place), place.at(members) if members else None)
        if source := member_source(member, owner):
            return self.values(source)
        return each(lambda value: formulas.formula(member, value), self.values(owner))

    # Calls

    def _of_call(self, call: Place) -> Values:
        name, given = called_name(call.node), [call.at(argument) for argument in syntax.arguments(call.node)]
        if name.endswith(_GIVE_THEIR_OPERAND) and given:
            return self.values(given[0])
        if name in _LANE:
            return [thread % 32 for thread in self.threads]
        if syntax.spelling(call.node).endswith("::warp::warp_id()"):  # What `%warpid` is translated to.
            return [thread // 32 for thread in self.threads]
        if name.startswith("__syncthreads"):
            return [name]
        if _OF_WARPS.fullmatch(name):
            return self._of_warp_function(name, given)
        owner = receiver(call.node)
        size = group_size(call.at(owner)) if owner else None
        if size:
            return self._of_group(name, size)
        if entered := entered_by(call):
            return self._returned_by(entered)
        return [OPAQUE] if owner or not given else self._of_library_function(name, given)

    def _of_library_function(self, name: str, given: list[Place]) -> Values:
        operands = [self.values(argument) for argument in given]
        if name.startswith("atomic") and operands[-1] != [0]:  # Each thread sees what the one before it has left.
            return [(name, thread) for thread in self.threads]
        return each(lambda *values: formulas.formula(name, *values), *operands)

    def _of_warp_function(self, name: str, given: list[Place]) -> Values:
        """A broadcast from a fixed lane, or a vote. A warp shares its result."""
        is_broadcast = name.lower().endswith("shfl_sync") and len(given) == 3 and len(self.values(given[2])) == 1
        is_vote = name.lower().endswith(("ballot_sync", "any_sync", "all_sync")) and len(given) == 2
        if not is_broadcast and not is_vote:
            return [OPAQUE]
        values = self.values(given[1])
        firsts = [of_thread(values, thread - thread % 32) for thread in self.threads]
        return each(lambda first: first if is_broadcast else formulas.formula(name, first), firsts)

    def _of_group(self, method: str, size: int) -> Values:
        if method == "thread_rank":
            return [thread % size for thread in self.threads]
        if method == "meta_group_rank":
            return [thread // size for thread in self.threads]
        if method in ("size", "num_threads"):
            return [min(size, len(self.threads))]
        return [OPAQUE]

    def _returned_by(self, entered: list[Frame]) -> Values:
        if len(entered) != 1:
            return [OPAQUE]
        frame = entered[0]
        if frame.file.is_macro_wrapper(frame.function):
            macro = frame.file.macro_around(frame.function)
            body = frame.file.body_of(macro)[1] if macro else None
            return self.values(Place(body, frame)) if body else [OPAQUE]
        returns = [step for step in steps(frame.body) if step.type == "return_statement" and step.named_children]
        if not returns:
            return [OPAQUE]
        result = self.values(Place(returns[-1].named_children[0], frame))
        for earlier in reversed(returns[:-1]):
            value = self.values(Place(earlier.named_children[0], frame))
            result = each(_chosen, self._gets_to(Place(earlier, frame)), value, result)
        return result

    def _gets_to(self, place: Place) -> Values:
        result: Values = [1]
        for guard in guards_round(place.node):
            result = each(partial(formulas.binary, "&&"), result, self.outcomes(guard, place))
        return result

    def outcomes(self, guard: Guard, place: Place) -> Values:
        """Whether each thread passes a guard of a place's function."""
        values = self.values(place.at(guard.test))
        if guard.cases:
            values = each(_is_among, values, *(self.values(place.at(case)) for case in guard.cases))
        return values if guard.outcome else each(formulas.negated, values)


def _same_value(node: Node) -> Node | None:
    if cast := syntax.cast_parts(node):
        return cast[1]
    if node.type in ("condition_clause", "declaration"):
        return field(node, "value")
    is_wrapper = node.type in ("parenthesized_expression", "type_descriptor", "subscript_argument_list")
    return node.named_children[0] if is_wrapper and node.named_child_count == 1 else None


def _is_local(symbol: Symbol) -> bool:
    is_in_a_function = symbol.kind is Kind.VARIABLE and symbol.namespace is None
    return is_in_a_function and "__shared__" not in symbol.file.specifiers(symbol.declaration)


def _may_be_made_equal(variable: Symbol, use: Place) -> bool:
    """Whether an earlier change may have made the lanes agree on it, as the steps of a reduction do."""
    earlier = [change for change in _changes(variable, use.file) if change.end_byte <= use.node.start_byte]
    calls = [call for change in earlier for call in syntax.descendants(change, "call_expression")]
    if any(_OF_WARPS.fullmatch(called_name(call)) for call in calls):
        return True
    return not _is_const(variable) and use.file.memo(
        ("escapes", variable), lambda: use.file.values.may_escape(variable)
    )


def _changes(variable: Symbol, file: CppFile) -> list[Node]:
    if _is_const(variable):
        return []
    return file.memo((_changes, variable), lambda: list(file.values.assignments(variable)))


def _latest_value(changes: list[Node], use: Node) -> Node | None:
    """What is assigned on every way to a use, after any other change. So lanes agree on what one has handed out."""
    earlier = [change for change in changes if change.end_byte <= use.start_byte]
    latest = max(earlier, key=lambda change: change.end_byte, default=None)
    block = _block_of_assignment(latest) if latest else None
    if block is None or not contains(block, use) or _may_change_by_a_call(changes):
        return None
    between = takewhile(lambda parent: parent != block, syntax.ancestors(use))
    has_later_changes = any(contains(block, change) for change in changes if change not in earlier)
    if has_later_changes and any(parent.type in _RUN_AGAIN for parent in between):
        return None
    return field(latest, "right")


def _may_change_by_a_call(changes: list[Node]) -> bool:
    """A lambda makes its change where it is called, and not where it is written."""
    return len({syntax.enclosing(change, "lambda_expression") for change in changes}) > 1


def _block_of_assignment(change: Node) -> Node | None:
    """If the change is a statement of that block, and sets the whole variable."""
    statement = change.parent
    is_whole = syntax.operator(change) == "=" and change.named_children[0].type == "identifier"
    if not is_whole or statement is None or statement.type != "expression_statement":
        return None
    block = statement.parent
    return block if block and block.type == "compound_statement" else None


def _is_const(variable: Symbol) -> bool:
    is_pointer = any(part.type == "pointer_declarator" for part in syntax.declarator_chain(variable.declarator))
    return not is_pointer and not syntax.specifiers(variable.declaration).isdisjoint(("const", "constexpr"))


def _is_among(value: Value, *labels: Value) -> Value:
    found: Value = 0
    for label in labels:
        found = formulas.binary("||", found, formulas.binary("==", value, label))
    return found


def _chosen(test: Value, first: Value, second: Value) -> Value:
    if isinstance(test, int):
        return first if test else second
    return formulas.formula("?", test, first, second)


def _compared(symbol: str, left: Values, right: Values) -> Values | None:
    """A thread's or a warp's number equals an unknown one in few threads. Those with 0 stand for them."""
    if symbol not in ("==", "!="):
        return None
    for numbers, unknown in ((left, right), (right, left)):
        if len(numbers) == 1 or len(unknown) > 1 or unknown == [OPAQUE]:
            continue
        counted = [value.number if isinstance(value, Offset) else value for value in numbers]
        is_open = isinstance(numbers[0], Offset) or not isinstance(unknown[0], int)
        if is_open and all(isinstance(number, int) for number in counted):
            return [formulas.binary(symbol, number, counted[0]) for number in counted]
    return None
