"""Tells code that only tunes from code that changes what runs."""

from __future__ import annotations

import re

from portfix.api import PythonFile, cst

_ONLY_TELLS = re.compile(r"print|warn\w*|info\w*|debug\w*|skip\w*|xfail")


def is_tuning(file: PythonFile, code: cst.CSTNode | None) -> bool:
    """Whether a statement or an expression does no more than to choose numbers, or to print."""
    match code:
        case None | cst.Pass():
            return True
        case cst.SimpleStatementLine() | cst.IndentedBlock() | cst.SimpleStatementSuite():
            return all(is_tuning(file, statement) for statement in code.body)
        case cst.If():
            return is_tuning(file, code.body) and is_tuning(file, code.orelse)
        case cst.Else():
            return is_tuning(file, code.body)
        case cst.Assign() | cst.AnnAssign() | cst.AugAssign() | cst.Return():
            return _is_numbers(file, code.value)
        case cst.Expr(value=cst.Call(func=callee)):
            return bool(_ONLY_TELLS.fullmatch(file.code(callee).rpartition(".")[2]))
    return _is_numbers(file, code)


def _is_numbers(file: PythonFile, node: cst.CSTNode | None, seen: tuple[cst.Name, ...] = ()) -> bool:
    """Whether an expression is a number, or a collection of numbers."""

    def of(part: cst.CSTNode) -> bool:
        return _is_numbers(file, part, seen)

    match node:
        case cst.Integer() | cst.Float():
            return True
        case cst.Name() if node not in seen:
            return _holds_numbers(file, node, seen)
        case cst.IfExp():
            return of(node.body) and of(node.orelse)
        case cst.Tuple() | cst.List() | cst.Dict():
            return all(of(item.value) for item in node.elements)
        case cst.BinaryOperation():
            parts = [part for part in (node.left, node.right) if not isinstance(part, cst.Name)]
            return bool(parts) and all(map(of, parts))
        case cst.Call(func=cst.Name(value="min" | "max")):
            return any(of(item.value) for item in node.args)
    return False


def _holds_numbers(file: PythonFile, name: cst.Name, seen: tuple[cst.Name, ...]) -> bool:
    values = [file.names.assigned(item) for item in file.names.bindings(name)]
    return bool(values) and all(_is_numbers(file, value, (*seen, name)) for value in values)
