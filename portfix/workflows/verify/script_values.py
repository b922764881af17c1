"""Follows the strings, lists and paths of a Python script as far as its text decides them. Nothing of it is run."""

from __future__ import annotations

import ast
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from portfix.languages.file_tree import Tree, readable
from portfix.platforms.target import Vendor

_LONGEST = 1 << 22
_Names = dict[str, Any]


@dataclass(frozen=True)
class Opaque:
    """What the text does not decide. One that comes from an import has its full name."""

    name: str = ""


class Call(NamedTuple):
    function: str
    line: int
    positional: list[Any]
    keywords: dict[str, Any]


def _as_text(value: object) -> str:
    if not isinstance(value, str | int | float | Path):
        raise TypeError
    return str(value)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "str": _as_text,
    "bool": bool,
    "list": list,
    "open": lambda name, *_: Path(name),
    "pathlib.Path": Path,
    "os.fspath": os.fspath,
    "os.path.join": os.path.join,
    "os.path.dirname": os.path.dirname,
    **dict.fromkeys(("os.path.abspath", "os.path.realpath"), os.path.normpath),
    **dict.fromkeys(("os.getenv", "os.environ.get"), lambda name, default: default),
}
_METHODS: dict[tuple[type, str], Callable[..., Any]] = {
    (str, "split"): str.split,
    (str, "join"): str.join,
    (str, "strip"): str.strip,
    (list, "append"): list.append,
    (list, "extend"): list.extend,
    (list, "remove"): list.remove,
    (Path, "joinpath"): Path.joinpath,
    (Path, "with_name"): Path.with_name,
    (Path, "as_posix"): Path.as_posix,
    **dict.fromkeys(((Path, "resolve"), (Path, "absolute"), (Path, "open")), lambda path, *_: path),
}


class Script:
    """Of a test that it cannot decide, it visits both branches and goes on with the values of the first."""

    def __init__(self, path: Path, tree: Tree, vendor: Vendor, watched: Sequence[str]) -> None:
        self._path = path
        self._tree = tree
        self._watched = watched
        is_amd = vendor is Vendor.AMD
        self._facts = {
            "os.name": os.name,
            "sys.platform": sys.platform,
            "torch.version.hip": "7.2" if is_amd else None,
            "torch.version.cuda": None if is_amd else "13.0",
            "torch.utils.cpp_extension.IS_HIP_EXTENSION": is_amd,
            "torch.utils.cpp_extension.ROCM_HOME": "/opt/rocm" if is_amd else None,
        }
        self._calls: list[Call] = []
        self._functions: list[tuple[ast.FunctionDef, _Names]] = []

    def calls(self) -> list[Call]:
        """Those of the watched functions. The text of a file that was read begins with a `#line` that names it."""
        source = readable(self._tree, self._path)
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
            module = ast.parse(source.text.decode(errors="replace").lstrip("\ufeff") if source else "")
            self._run(module.body, {"__file__": str(self._path)})
            for function, outer in self._functions:
                self._run(function.body, outer | self._parameters(function.args, outer))
        return self._calls

    def _parameters(self, parameters: ast.arguments, names: _Names) -> _Names:
        defaults = zip(reversed(parameters.args), reversed(parameters.defaults), strict=False)
        unknown = {item.arg: Opaque() for item in (*parameters.args, *parameters.kwonlyargs)}
        return unknown | {item.arg: self._value(default, names) for item, default in defaults}

    def _run(self, statements: Sequence[ast.AST], names: _Names) -> None:
        for statement in statements:
            match statement:
                case ast.Import() | ast.ImportFrom():
                    names.update(_imported(statement))
                case ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target, _, ast.expr() as value):
                    _assign(target, self._value(value, names), names)
                case ast.AugAssign(target, operator, value):
                    _assign(target, self._value(ast.BinOp(target, operator, value), names), names)
                case ast.withitem(context_expr=value, optional_vars=target):
                    _assign(target, self._value(value, names), names)
                case ast.If():
                    self._branch(statement, names)
                case ast.FunctionDef():
                    self._functions.append((statement, names))
                case ast.expr():
                    self._value(statement, names)
                case ast.ExceptHandler():
                    continue
                case _:
                    self._run(list(ast.iter_child_nodes(statement)), names)

    def _branch(self, statement: ast.If, names: _Names) -> None:
        test = self._value(statement.test, names)
        before = {name: list(value) if isinstance(value, list) else value for name, value in names.items()}
        self._run(statement.body if test else statement.orelse, names)
        if isinstance(test, Opaque):
            self._run(statement.orelse, before)

    def _value(self, node: ast.expr, names: _Names) -> Any:
        try:
            value = self._evaluated(node, names)
        except (TypeError, ValueError, LookupError):
            return Opaque()
        if isinstance(value, Opaque):
            return self._facts.get(value.name, value)
        return Opaque() if isinstance(value, str | list) and len(value) > _LONGEST else value

    def _evaluated(self, node: ast.expr, names: _Names) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return names.get(name, Opaque(name))
            case ast.List(elements) | ast.Tuple(elements):
                return list(self._elements(elements, names))
            case ast.JoinedStr(parts):
                return "".join(self._value(part, names) for part in parts)
            case ast.FormattedValue(value, _, None):
                return _as_text(self._value(value, names))
            case ast.Attribute(owner, name):
                return _attribute(self._value(owner, names), name)
            case ast.IfExp(test, body, orelse):
                return self._value(body if self._value(test, names) else orelse, names)
            case ast.Call():
                return self._called(node, names)
        operands = [self._value(child, names) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return _operation(node, operands)

    def _elements(self, elements: Sequence[ast.expr], names: _Names) -> Iterator[Any]:
        for element in elements:
            if isinstance(element, ast.Starred):
                values = self._value(element.value, names)
                yield from values if isinstance(values, list) else [Opaque()]
            else:
                yield self._value(element, names)

    def _called(self, call: ast.Call, names: _Names) -> Any:
        positional = list(self._elements(call.args, names))
        keywords = {item.arg or "": self._value(item.value, names) for item in call.keywords}
        if isinstance(call.func, ast.Attribute):
            owner, name = self._value(call.func.value, names), call.func.attr
            if isinstance(owner, Path) and name in ("read", "read_text"):
                return self._text_of(owner)
            if not isinstance(owner, Opaque):
                return _METHODS[Path if isinstance(owner, Path) else type(owner), name](owner, *positional)
            function = _attribute(owner, name)
        else:
            function = self._value(call.func, names)
        name = function.name if isinstance(function, Opaque) else ""
        if name in self._watched:
            self._calls.append(Call(name, call.lineno, positional, keywords))
        return _FUNCTIONS[name](*map(_known, positional))

    def _text_of(self, name: Path) -> str:
        path = find(name, self._path, self._tree)
        source = readable(self._tree, path) if path else None
        if source is None:
            raise LookupError
        return f'\n#line 1 "{source.path}"\n{source.text.decode(errors="replace").lstrip(chr(0xFEFF))}'


def find(name: str | Path, script: Path, tree: Tree) -> Path | None:
    """A script may be run in its own folder, or in one above it."""
    folders = (folder for folder in script.parents if folder.is_relative_to(tree.root(script)))
    found = (tree.locate(os.path.normpath(folder / name)) for folder in folders)
    return next((path for path in found if path and path.is_relative_to(tree.root(script))), None)


def _known(value: Any) -> Any:
    if isinstance(value, Opaque):
        raise TypeError
    return value


def _imported(statement: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Opaque]]:
    for alias in statement.names:
        if isinstance(statement, ast.ImportFrom):
            yield alias.asname or alias.name, Opaque(f"{statement.module}.{alias.name}")
        elif alias.asname:
            yield alias.asname, Opaque(alias.name)


def _assign(target: ast.expr | None, value: Any, names: _Names) -> None:
    if isinstance(target, ast.Name):
        names[target.id] = value
    elif isinstance(target, ast.Tuple):
        fits = isinstance(value, list) and len(value) == len(target.elts)
        for at, element in enumerate(target.elts):
            _assign(element, value[at] if fits else Opaque(), names)


def _attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Path) and name in ("parent", "parents"):
        return owner.parent if name == "parent" else list(owner.parents)
    return Opaque(f"{owner.name}.{name}" if isinstance(owner, Opaque) and owner.name else "")


def _operation(node: ast.expr, operands: list[Any]) -> Any:
    match node, operands:
        case ast.BinOp(op=ast.Add()), [list() as known, Opaque()] | [Opaque(), list() as known]:
            return list(known)
        case ast.BoolOp(op=ast.And()), _ if not all(operands):
            return False
        case _, _ if any(isinstance(operand, Opaque) for operand in operands):
            return Opaque()
        case ast.BinOp(op=ast.Add()), [left, right]:
            return left + right
        case ast.BinOp(op=ast.Div()), [Path() as left, right]:
            return left / right
        case ast.UnaryOp(op=ast.Not()), [operand]:
            return not operand
        case ast.BoolOp(op=operator), _:
            return operands[-1] if isinstance(operator, ast.And) else next(filter(None, operands), operands[-1])
        case ast.Compare(ops=[ast.Eq() | ast.Is() | ast.NotEq() | ast.IsNot() as test]), [left, right]:
            return (left == right) == isinstance(test, ast.Eq | ast.Is)
        case ast.Subscript(), [owner, index]:
            return owner[index]
    return Opaque()
