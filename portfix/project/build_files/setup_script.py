"""Reads which sources and macros a `setup.py` gives to AMD."""

from __future__ import annotations

import os
import re

from portfix.core.language import UNIT_SUFFIXES
from portfix.core.model import Truth
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile
from portfix.platforms.target import Vendor
from portfix.project.build_files.mentions import ANYTHING, Mentions, definitions_in

_ADDING = ("append", "extend", "insert", "add", "update")
_REMOVING = ("remove", "discard", "endswith")
_KEEP_THE_PATH = ("str", "Path", "abspath", "realpath", "resolve", "absolute", "normpath")
_DEEPEST = 8


def read(file: PythonFile, mentions: Mentions) -> bool:
    """False, with nothing noted, for a script that gives AMD no source at all. That is still to be ported."""
    strings = file.nodes(cst.SimpleString)
    named = [item for item in strings if os.path.splitext(item.raw_value)[1] in UNIT_SUFFIXES]
    sources = [(_pattern(file, item), _reaches_amd(file, item)) for item in named if not _is_taken_out(file, item)]
    if not any(live.possible for _, live in sources):
        return False
    is_filtered = any(_is_taken_out(file, item) and file.is_live(item).possible for item in named)
    for pattern, live in sources:
        mentions.add_beside(pattern, live & Truth.MAYBE if is_filtered else live, file.path)
    for item in strings:
        for definition in _definitions(file, item):
            is_shared = _reaches(file, item, Vendor.NVIDIA, 0).possible
            mentions.add_macro(definition, _reaches_amd(file, item) & (Truth.MAYBE if is_shared else Truth.YES))
    return True


def _definitions(file: PythonFile, string: cst.SimpleString) -> list[str]:
    """Those of `"-DNAME"`, and of `("NAME", None)` in a list of macros."""
    element = file.parent(string)
    match file.parent(element) if element else None:
        case cst.Tuple(elements=[first, second]) if first is element and re.fullmatch(r"_*[A-Z]\w+", string.raw_value):
            value = "1" if file.code(second.value) == "None" else file.code(second.value).strip("\"'")
            return [f"{string.raw_value}={value}"]
    return definitions_in(string.raw_value)


def _is_taken_out(file: PythonFile, string: cst.SimpleString) -> bool:
    call = file.enclosing(string, cst.Call)
    return file.enclosing(string, cst.Comparison) is not None or (call is not None and _callee(call) in _REMOVING)


def _reaches_amd(file: PythonFile, node: cst.CSTNode) -> Truth:
    return _reaches(file, node, Vendor.AMD, 0)


def _reaches(file: PythonFile, node: cst.CSTNode, vendor: Vendor, depth: int) -> Truth:
    """Whether a value is used in a vendor's build, also by way of the variables that it is put in."""
    live, variable = file.is_live(node, vendor), _receiver(file, node)
    if variable is None or not live.possible:
        return live
    if depth == _DEEPEST:
        return Truth.MAYBE

    def through_uses() -> Truth:
        uses = [use for use in file.names.uses(variable) if not _feeds(file, use, variable.value)]
        reached = Truth.NO if uses else Truth.MAYBE
        for use in uses:
            reached |= _reaches(file, use, vendor, depth + 1)
        return reached

    return live & file.memo((_reaches, variable, vendor, depth), through_uses)


def _feeds(file: PythonFile, use: cst.Name, name: str) -> bool:
    receiver = _receiver(file, use)
    return receiver is not None and receiver.value == name


def _receiver(file: PythonFile, node: cst.CSTNode) -> cst.Name | None:
    """The variable that the statement round a node assigns, or adds to."""
    match next((item for item in file.ancestors(node) if isinstance(item, cst.BaseSmallStatement)), None):
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Name() as name)]):
            return name
        case cst.AugAssign(target=cst.Name() as name) | cst.AnnAssign(target=cst.Name() as name):
            return name
        case cst.Expr(value=cst.Call(func=cst.Attribute(value=cst.Name() as name, attr=method))):
            return name if method.value in _ADDING else None
    return None


def _pattern(file: PythonFile, string: cst.SimpleString) -> str:
    """The whole path, or glob, that a string is the end of."""
    whole: cst.BaseExpression = string
    for parent in file.ancestors(string):
        if isinstance(parent, cst.BinaryOperation) or (isinstance(parent, cst.Call) and _joins(parent)):
            whole = parent
        elif not isinstance(parent, cst.Arg):
            break
    return _path(file, whole, 0)


def _joins(call: cst.Call) -> bool:
    return _callee(call) in ("join", "joinpath", "glob", "rglob")


def _path(file: PythonFile, node: cst.BaseExpression, depth: int) -> str:
    def of(part: cst.BaseExpression) -> str:
        return _path(file, part, depth + 1)

    match file.names.value(node) if depth < _DEEPEST else None:
        case cst.SimpleString() as string:
            return string.raw_value
        case cst.BinaryOperation(left=left, operator=cst.Divide(), right=right):
            return f"{of(left)}/{of(right)}"
        case cst.BinaryOperation(left=left, operator=cst.Add(), right=right):
            return of(left) + of(right)
        case cst.Call(func=callee, args=arguments) as call if _joins(call):
            parts = [of(argument.value) for argument in arguments if not argument.keyword]
            if isinstance(callee, cst.Attribute) and file.code(callee.value) not in ("glob", "os.path", "path", "osp"):
                parts[:0] = [of(callee.value), ANYTHING] if _callee(call) == "rglob" else [of(callee.value)]
            return "/".join(parts)
        case cst.Call(args=[argument]) as call if _callee(call) in _KEEP_THE_PATH:
            return of(argument.value)
    return ANYTHING


def _callee(call: cst.Call) -> str:
    name = call.func.attr if isinstance(call.func, cst.Attribute) else call.func
    return name.value if isinstance(name, cst.Name) else ""
