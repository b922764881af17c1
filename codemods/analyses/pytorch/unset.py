"""Where a value that PyTorch leaves at None on ROCm is read, and where None then fails."""

from __future__ import annotations

from collections.abc import Iterator

from portfix.api import PythonFile, cst

_NEED_A_STRING = frozenset(
    {"int", "float", "len", "tuple", "list", "map", "parse", "parse_version", "Version", "LooseVersion"}
    | {"StrictVersion", "Path", "join", "exists", "isdir", "listdir", "dirname", "basename", "abspath", "realpath"}
    | {"match", "fullmatch", "search", "findall", "split", "sub"}
)
_CAUGHT = frozenset({"Exception", "BaseException", "TypeError", "AttributeError"})


def reads(file: PythonFile, full_name: str) -> Iterator[cst.BaseExpression]:
    """The expressions that hold a setting, the variables that it was put in among them."""
    last = full_name.rpartition(".")[2]
    direct: list[cst.BaseExpression] = [node for node in file.nodes(cst.Attribute) if node.attr.value == last]
    direct += file.calls("getattr")
    spellings = _spellings(file, last, direct)
    names = (node for node in file.nodes(cst.Name) if node.value in spellings and file.names.is_read(node))
    return (node for node in (*direct, *names) if file.setting(node) == full_name)


def _spellings(file: PythonFile, name: str, direct: list[cst.BaseExpression]) -> set[str]:
    """A name, its aliases, and the variables that are copies of those or of a direct read."""
    spellings = {name, *file.names.aliases_of([name])}
    targets = [item.target for item in file.nodes(cst.AssignTarget)]
    targets += [item.target for item in file.nodes(cst.AnnAssign)]
    for target in sorted(targets, key=file.order):
        value = file.names.assigned(target)
        is_copy = value in direct or (isinstance(value, cst.Name) and value.value in spellings)
        if is_copy and isinstance(target, cst.Name):
            spellings.add(target.value)
    return spellings


def failure(file: PythonFile, node: cst.BaseExpression, seen: tuple[cst.Param, ...] = ()) -> cst.CSTNode | None:
    """The expression that raises on AMD if a node is None, which may be in a function that it is passed to."""
    found = _raising(file, node, seen)
    return found if found and file.is_live(node).possible and not _is_caught(file, node) else None


def _raising(file: PythonFile, node: cst.BaseExpression, seen: tuple[cst.Param, ...]) -> cst.CSTNode | None:
    match parent := file.parent(node):
        case cst.Attribute() | cst.Subscript():
            return parent
        case cst.BinaryOperation() if not isinstance(parent.operator, cst.Modulo):
            return parent
        case cst.Comparison() if _is_ordering(parent.comparisons[0].operator):
            return parent
        case cst.ComparisonTarget() if _is_ordering(parent.operator) or isinstance(parent.operator, cst.In | cst.NotIn):
            return file.parent(parent)
        case cst.Arg() if isinstance(call := file.parent(parent), cst.Call):
            if function := file.names.function(call.func):
                return _in_callee(file, function, node, seen)
            return call if _needs_a_string(file, call.func) else None
    return None


def _needs_a_string(file: PythonFile, callee: cst.BaseExpression) -> bool:
    name = callee.attr if isinstance(callee, cst.Attribute) else callee
    imported_as = {item.rpartition(".")[2] for item in file.names.qualified(callee)}
    return isinstance(name, cst.Name) and not _NEED_A_STRING.isdisjoint({name.value, *imported_as})


def _is_ordering(operator: cst.BaseCompOp) -> bool:
    return isinstance(operator, cst.LessThan | cst.LessThanEqual | cst.GreaterThan | cst.GreaterThanEqual)


def _in_callee(
    file: PythonFile, function: cst.FunctionDef, argument: cst.BaseExpression, seen: tuple[cst.Param, ...]
) -> cst.CSTNode | None:
    """A function that tests or replaces its parameter is taken to expect None."""
    for parameter in file.inside(function.params, cst.Param):
        if parameter in seen or argument not in file.names.passed_for(parameter):
            continue
        uses = file.names.uses_of_parameter(parameter)
        if not uses or len(file.names.bindings(uses[0])) != 1 or any(is_tested(file, use) for use in uses):
            continue
        for use in uses:
            if found := failure(file, use, (*seen, parameter)):
                return found
        break
    return None


def is_tested(file: PythonFile, node: cst.BaseExpression) -> bool:
    """Whether it is asked for its truth, or compared with None."""
    match parent := file.parent(node):
        case cst.Comparison(comparisons=[cst.ComparisonTarget(comparator=cst.Name(value="None"))]):
            return True
        case cst.If() | cst.IfExp() | cst.Assert():
            return node is parent.test
        case cst.Arg() if isinstance(call := file.parent(parent), cst.Call):
            return file.code(call.func) in ("bool", "isinstance")
    return isinstance(parent, cst.UnaryOperation | cst.BooleanOperation)


def _is_caught(file: PythonFile, node: cst.CSTNode) -> bool:
    for parent in file.ancestors(node):
        if isinstance(parent, cst.FunctionDef | cst.Lambda):
            break
        if isinstance(parent, cst.Try) and node is parent.body:
            for handler in parent.handlers:
                names = {name.value for name in file.inside(handler.type, cst.Name)} if handler.type else _CAUGHT
                if names & _CAUGHT and not file.inside(handler.body, cst.Raise):
                    return True
        node = parent
    return False


def unbound(file: PythonFile) -> list[cst.Name]:
    """The reads that AMD gets to, of variables that a test of the vendor keeps it from setting."""
    return file.memo(unbound, lambda: [name for name in file.nodes(cst.Name) if _is_unbound(file, name)])


def _is_unbound(file: PythonFile, name: cst.Name) -> bool:
    if not file.names.is_read(name):
        return False
    bindings = file.names.bindings(name)
    for binding in bindings:
        is_local_variable = isinstance(binding, cst.Name) and file.names.scope(binding) is file.names.scope(name)
        if not is_local_variable or file.is_live(binding).possible:
            return False
    return bool(bindings) and file.is_live(name).possible
