"""What a condition decides, and how to add to one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from portfix.core.model import Edit, Truth
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile
from portfix.platforms.target import Vendor


class Decision(NamedTuple):
    """An `if`, a conditional expression or an `assert`, as one part of its test sees it."""

    owner: cst.If | cst.IfExp | cst.Assert
    if_true: tuple[cst.CSTNode, ...]
    """What runs if that part has its way by being true. The rest of the block belongs here if the other side leaves."""
    if_false: tuple[cst.CSTNode, ...]
    fails_if: bool | None
    """The value of the part that leads straight to an exception or an exit."""
    others: tuple[cst.BaseExpression, ...]
    """What the part is joined to, by `and` and `or`."""


def decisions(file: PythonFile, part: cst.BaseExpression) -> list[Decision]:
    """Also through the variable that it is put in, and the function of this file that returns it."""
    return list(_decisions(file, part, True, (), ()))


def _decisions(
    file: PythonFile,
    node: cst.CSTNode,
    is_upright: bool,
    others: tuple[cst.BaseExpression, ...],
    seen: tuple[cst.CSTNode, ...],
) -> Iterator[Decision]:
    if node in seen:
        return
    onward: list[cst.CSTNode] = []
    match parent := file.parent(node):
        case cst.If() | cst.IfExp() | cst.Assert() if node is parent.test:
            decision = _decision(file, parent, others)
            yield decision if is_upright else _negated(decision)
        case cst.UnaryOperation(operator=cst.Not()):
            onward, is_upright = [parent], not is_upright
        case cst.BooleanOperation():
            onward, others = [parent], (*others, parent.left if node is parent.right else parent.right)
        case cst.Arg() if isinstance(call := file.parent(parent), cst.Call) and file.code(call.func) == "bool":
            onward = [call]
        case (
            cst.Assign(targets=[cst.AssignTarget(target=cst.Name() as name)]) | cst.AnnAssign(target=cst.Name() as name)
        ):
            onward = [*file.names.uses(name)]
        case cst.Return() if function := file.enclosing(parent, cst.FunctionDef):
            onward = [*file.names.callers(function)]
    for item in onward:
        yield from _decisions(file, item, is_upright, others, (*seen, node))


def _decision(
    file: PythonFile, owner: cst.If | cst.IfExp | cst.Assert, others: tuple[cst.BaseExpression, ...]
) -> Decision:
    if isinstance(owner, cst.IfExp):
        return Decision(owner, (owner.body,), (owner.orelse,), None, others)
    if isinstance(owner, cst.Assert):
        return Decision(owner, _following(file, owner), (), False, others)
    if_true, if_false = _sides(file, owner)
    fails_if = None
    if _fails(if_false):
        fails_if = False
    elif _fails(if_true):
        fails_if = True
    return Decision(owner, if_true, if_false, fails_if, others)


def _negated(decision: Decision) -> Decision:
    fails_if = None if decision.fails_if is None else not decision.fails_if
    return decision._replace(if_true=decision.if_false, if_false=decision.if_true, fails_if=fails_if)


def _sides(file: PythonFile, branch: cst.If) -> tuple[tuple[cst.CSTNode, ...], tuple[cst.CSTNode, ...]]:
    if_true: tuple[cst.CSTNode, ...] = tuple(branch.body.body)
    if_false: tuple[cst.CSTNode, ...] = ()
    if isinstance(branch.orelse, cst.Else):
        if_false = tuple(branch.orelse.body.body)
    elif branch.orelse:
        if_false = (branch.orelse,)
    if _always_leaves(file, branch.body):
        if not _fails(if_false):
            if_false += _following(file, branch)
    elif branch.orelse and _always_leaves(file, branch.orelse):
        if_true += _following(file, branch)
    return if_true, if_false


def _always_leaves(file: PythonFile, block: cst.CSTNode) -> bool:
    return all(file.is_passed(block, vendor) is Truth.NO for vendor in Vendor)


def _following(file: PythonFile, statement: cst.CSTNode) -> tuple[cst.CSTNode, ...]:
    for block in file.ancestors(statement):
        if isinstance(block, cst.Module | cst.IndentedBlock) and statement in block.body:
            return tuple(block.body[block.body.index(statement) + 1 :])
        statement = block
    return ()


def _fails(statements: tuple[cst.CSTNode, ...]) -> bool:
    """Whether they raise or exit, having done no more than to print."""
    for line in statements:
        for item in line.body if isinstance(line, cst.SimpleStatementLine) else (line,):
            match item:
                case cst.Raise() | cst.Assert(test=cst.Name(value="False")):
                    return True
                case cst.Expr(value=cst.Call(func=cst.Name(value="exit") | cst.Attribute(attr=cst.Name(value="exit")))):
                    return True
            if not isinstance(item, cst.Expr):
                return False
    return False


def joined(file: PythonFile, test: cst.BaseExpression, guard: str, operator: str) -> tuple[Edit, ...]:
    """Puts `guard and` or `guard or` before a test, with the parentheses that this takes."""
    parent = file.parent(test)
    is_looser = operator == "and" and isinstance(test, cst.BooleanOperation) and isinstance(test.operator, cst.Or)
    match parent:
        case cst.BooleanOperation():
            is_tight = operator == "or" and isinstance(parent.operator, cst.And)
        case cst.UnaryOperation() | cst.BinaryOperation() | cst.Comparison() | cst.ComparisonTarget():
            is_tight = True
        case _:
            is_tight = False
    opening, closing = f"{guard} {operator} ", ""
    if is_looser:
        opening, closing = f"{opening}(", ")"
    if is_tight and not test.lpar:
        opening, closing = f"({opening}", f"{closing})"
    return tuple(edit for edit in Edit.wrap(file.span(test), opening, closing) if edit.text)
