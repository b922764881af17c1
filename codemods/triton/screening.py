"""Rules a file out with Python's own parser, which is far faster than libcst and its analyses."""

from __future__ import annotations

import ast
import warnings
from collections import defaultdict

from portfix.api import PythonFile

from .warp_counts import MOST_WARPS

_WARPS = "num_warps"


def may_ask_for_too_many(file: PythonFile) -> bool:
    """Whether a high number can get to `num_warps`, if all names that are spelled alike are taken for one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            given = _given_to_names(ast.parse(file.source.text.decode()))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True  # libcst knows later versions of Python, and reports what is invalid.
    waiting = [*given.pop(_WARPS, ()), *given.pop(_WARPS.upper(), ())]
    while waiting:
        match waiting.pop():
            case ast.Constant(value=int(number)) if number > MOST_WARPS:
                return True
            case ast.Call(func=ast.Name(id="min" | "max"), args=parts) | ast.List(elts=parts) | ast.Tuple(elts=parts):
                waiting += parts
            case ast.Name(id=name) | ast.Call(func=ast.Name(id=name)):
                waiting += given.pop(name, ())
            case ast.IfExp(body=first, orelse=second):
                waiting += first, second
    return False


def _given_to_names(module: ast.Module) -> dict[str, list[ast.AST | None]]:
    given: dict[str, list[ast.AST | None]] = defaultdict(list)
    nodes = list(ast.walk(module))
    calls = [node for node in nodes if isinstance(node, ast.Call)]

    def bind(target: ast.AST, value: ast.AST | None) -> None:
        if isinstance(target, ast.Name):
            given[target.id].append(value)
        elif isinstance(target, ast.Tuple | ast.List):
            for part in target.elts:
                bind(part, value)

    for node in nodes:
        match node:
            case ast.Assign():
                for target in node.targets:
                    bind(target, node.value)
            case ast.AnnAssign() | ast.NamedExpr():
                bind(node.target, node.value)
            case ast.For() | ast.comprehension():
                bind(node.target, node.iter)
            case ast.keyword(arg=str(name)):
                given[name].append(node.value)
            case ast.Dict():
                pairs = zip(node.keys, node.values, strict=True)
                given[_WARPS] += (value for key, value in pairs if getattr(key, "value", None) == _WARPS)
            case ast.Call(func=ast.Name(id="Config") | ast.Attribute(attr="Config")):
                given[_WARPS] += node.args[1:2]
            case ast.FunctionDef(args=taken):
                given[node.name] += (item.value for item in ast.walk(node) if isinstance(item, ast.Return))
                passed = [item for call in calls if getattr(call.func, "id", None) == node.name for item in call.args]
                for parameter in (*taken.posonlyargs, *taken.args, *taken.kwonlyargs):
                    given[parameter.arg] += (*passed, *taken.defaults, *taken.kw_defaults)
    return given
