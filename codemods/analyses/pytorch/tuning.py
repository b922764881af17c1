"""Tells code that only tunes from code that changes what runs."""

from __future__ import annotations

import re

from portfix.api import PythonFile, cst

_ONLY_TELLS = re.compile(r"print|warn\w*|info\w*|debug\w*|skip\w*|xfail")


def is_tuning(file: PythonFile, node: cst.CSTNode | None, seen: tuple[cst.Name, ...] = ()) -> bool:
    """Whether code does no more than to choose numbers, or to print."""

    def of(part: cst.CSTNode | None) -> bool:
        return is_tuning(file, part, seen)

    match node:
        case None | cst.Integer() | cst.Float() | cst.Pass():
            return True
        case cst.Name() if node not in seen:
            values = [file.names.assigned(item) for item in file.names.bindings(node)]
            return bool(values) and all(value and is_tuning(file, value, (*seen, node)) for value in values)
        case cst.SimpleStatementLine() | cst.IndentedBlock() | cst.SimpleStatementSuite():
            return all(map(of, node.body))
        case cst.If() | cst.IfExp():
            return of(node.body) and of(node.orelse)
        case cst.Else():
            return of(node.body)
        case cst.Assign() | cst.AnnAssign() | cst.AugAssign() | cst.Return():
            return node.value is not None and of(node.value)
        case cst.Tuple() | cst.List() | cst.Dict():
            return all(of(item.value) for item in node.elements)
        case cst.BinaryOperation():
            parts = [part for part in (node.left, node.right) if not isinstance(part, cst.Name)]
            return bool(parts) and all(map(of, parts))
        case cst.Call(func=cst.Name(value="min" | "max")):
            return any(of(item.value) for item in node.args)
        case cst.Expr(value=cst.Call(func=callee)):
            return bool(_ONLY_TELLS.fullmatch(file.code(callee).rpartition(".")[2]))
    return False
