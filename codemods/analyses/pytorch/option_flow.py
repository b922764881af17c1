"""Finds the options that reach hipcc through PyTorch, by going back from each call that builds an extension."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from portfix.api import PythonFile, Vendor, cst

from . import option_lists
from .option_lists import Item, OptionList

TRIGGERS = (b"CUDAExtension", b"cpp_extension")
_MODULE = "torch.utils.cpp_extension"
_ABOUT_AMD = re.compile(r"(?i)(?<![a-z])(hip|hipcc|rocm|amd|amdgpu)(?![a-z]|64)")
_DEEPEST = 60

Path = tuple[str | int, ...]
"""The keys, attributes and indices that lead from a value to the list of options in it."""
_Source = tuple["cst.CSTNode | None", Path]


@dataclass
class Options:
    """What one argument of one call holds on AMD."""

    call: cst.Call
    are_renamed: bool
    """Whether `BuildExtension` turns `CUDA` into `HIP` in them, as it does only under the key `nvcc`."""
    lists: list[OptionList] = field(default_factory=list)
    removed: set[str] = field(default_factory=set)
    """The arguments that the code takes out again."""

    @property
    def items(self) -> list[tuple[Item, OptionList]]:
        """Each argument, with the list that it stands in."""
        return [(item, options) for options in self.lists for item in options.items]


def options_on_amd(file: PythonFile) -> list[Options]:
    return file.memo("extension options", lambda: list(_all_options(file)))


def macros_of(file: PythonFile, call: cst.Call) -> set[str]:
    """The names in an extension's `define_macros`."""
    trace = _Trace(file, Options(call, False))
    trace.argument(call, "define_macros", None, ())
    entries = [file.names.value(item.node) for item, _ in trace.found.items]
    pairs = (entry for entry in entries if isinstance(entry, cst.Tuple | cst.List) and entry.elements)
    return {option_lists.text_of(file, pair.elements[0].value) for pair in pairs}


def _all_options(file: PythonFile) -> Iterator[Options]:
    for call in file.nodes(cst.Call):
        for keyword, position, path in _option_arguments(file, call):
            if is_reached(file, call):
                trace = _Trace(file, Options(call, are_renamed=bool(path)))
                trace.argument(call, keyword, position, path)
                yield trace.found


def _option_arguments(file: PythonFile, call: cst.Call) -> Iterator[tuple[str, int | None, Path]]:
    """Where a call may take options for hipcc: the argument's keyword and position, and the path inside it."""
    keywords = {item.keyword.value if item.keyword else item.star for item in call.args}
    if keywords & {"extra_compile_args", "**"} and _may_call(file, call, "CUDAExtension"):
        yield "extra_compile_args", None, ("nvcc",)
        yield "extra_compile_args", None, ()
    elif keywords & {"extra_cuda_cflags", "**"} or len(call.args) > 3:
        for name, position in (("load", 3), ("load_inline", 6)):
            if _may_call(file, call, name):
                yield "extra_cuda_cflags", position, ()


def _may_call(file: PythonFile, call: cst.Call, name: str) -> bool:
    """Also through `extension = CUDAExtension if ... else CppExtension`."""
    callees = [call.func]
    if isinstance(call.func, cst.Name):
        callees += filter(None, map(file.names.assigned, file.names.bindings(call.func)))
    for choice in [item for item in callees if isinstance(item, cst.IfExp)]:
        callees += choice.body, choice.orelse
    return any(file.refers_to(item, f"{_MODULE}.{name}") and is_reached(file, item) for item in callees)


def _conditions(file: PythonFile, node: cst.CSTNode) -> Iterator[cst.BaseExpression]:
    for child in (node, *file.ancestors(node)):
        parent = file.parent(child)
        if isinstance(parent, cst.If | cst.IfExp) and child is not parent.test:
            yield parent.test


def _is_own_vendor_test(file: PythonFile, test: cst.BaseExpression) -> bool:
    """A test such as `if os.getenv("ROCM_VERSION")`, which cannot be decided but shows that AMD was thought of."""
    holds = file.truth(test)
    return holds.possible and not holds and bool(_ABOUT_AMD.search(file.code(file.names.value(test))))


def has_own_vendor_test(file: PythonFile) -> bool:
    return any(_is_own_vendor_test(file, statement.test) for statement in file.nodes(cst.If))


def is_reached(file: PythonFile, node: cst.CSTNode) -> bool:
    """Whether AMD's build gets there, as far as that is not the project's own affair."""
    return (
        file.is_live(node).possible
        and not any(_is_own_vendor_test(file, test) for test in _conditions(file, node))
        and not any(_is_before_branch_for_amd(file, block) for block in file.ancestors(node))
    )


def _is_before_branch_for_amd(file: PythonFile, block: cst.CSTNode) -> bool:
    """`if ... or FORCE_CUDA:` is NVIDIA's branch when `elif torch.version.hip:` follows."""
    statement = file.parent(block)
    if not isinstance(statement, cst.If) or block is not statement.body or file.truth(statement.test):
        return False
    while isinstance(statement := statement.orelse, cst.If):
        if not file.truth(statement.test, Vendor.NVIDIA).possible:
            return True
    return False


def _copied_by(file: PythonFile, call: cst.Call) -> cst.BaseExpression | None:
    """The value whose contents a call passes on as they are."""
    first = call.args[0].value if call.args else None
    match call.func:
        case cst.Attribute(attr=cst.Name(value="copy"), value=owner) if not first:
            return owner
        case _ if file.refers_to(call.func, "copy.copy", "copy.deepcopy"):
            return first
        case cst.Name(value="list" | "tuple" | "dict") | cst.Attribute(attr=cst.Name(value="update")):
            return first if first and not call.args[0].keyword else None
    return None


def _written_in(file: PythonFile, call: cst.Call) -> OptionList | None:
    """The options that stand in an `append` or an `insert`, or in a string that is split at its spaces."""
    match call.func:
        case cst.Attribute(attr=cst.Name(value="append")) if call.args:
            return option_lists.of_appends(file, call)
        case cst.Attribute(attr=cst.Name(value="insert")) if len(call.args) == 2:
            return option_lists.of_insert(file, call)
        case cst.Attribute(attr=cst.Name(value="split"), value=text):
            if call.args and file.refers_to(call.func, "shlex.split"):
                text = call.args[0].value
            elif call.args and file.names.string(call.args[0].value) != " ":
                return None
            string = file.names.value(text)
            return option_lists.of_words(file, string) if isinstance(string, cst.SimpleString) else None
    return None


class _Change(NamedTuple):
    """A place that sets a variable, or changes what is in it."""

    node: cst.CSTNode
    source: cst.CSTNode | None
    path: Path
    replaces: bool = False


class _Trace:
    def __init__(self, file: PythonFile, found: Options) -> None:
        self.file = file
        self.found = found
        self._seen: set[tuple[cst.CSTNode, Path]] = set()
        self._depth = 0

    def argument(self, call: cst.Call, keyword: str, position: int | None, path: Path) -> None:
        self._follow(self.file.argument(call, keyword, position), path)
        for item in call.args:
            if item.star == "**":
                self._follow(item.value, (keyword, *path))

    def _follow(self, node: cst.CSTNode | None, path: Path) -> None:
        if node is None or (node, path) in self._seen or self._depth > _DEEPEST or len(path) > 5:
            return
        self._seen.add((node, path))
        if is_reached(self.file, node):
            self._depth += 1
            for source, inner in self._sources(node, path):
                self._follow(source, inner)
            self._depth -= 1

    def _sources(self, node: cst.CSTNode, path: Path) -> Iterator[_Source]:
        """What a value is made of. A list of options that is met on the way is added to those found."""
        match node:
            case cst.List() | cst.Tuple():
                yield from self._in_sequence(node, path)
            case cst.ListComp() if not path:
                self._add(option_lists.of_comprehension(self.file, node))
            case cst.Dict() if path:
                yield from self._in_dictionary(node, path)
            case cst.BinaryOperation(operator=cst.Add() | cst.BitOr()) | cst.BooleanOperation():
                yield node.left, path
                yield node.right, path
            case cst.IfExp():
                yield node.body, path
                yield node.orelse, path
            case cst.Name():
                yield from self._in_variable(node, path)
            case cst.Attribute() if self.file.names.members(node):
                yield from self._in_variable(node, path)
            case cst.Subscript() | cst.Attribute():
                key = self._key(node)
                if key is not None:
                    yield node.value, (key, *path)
            case cst.Param():
                for value in self.file.names.passed_for(node):
                    yield value, path
            case cst.Call():
                yield from self._results(node, path)

    def _in_sequence(self, node: cst.List | cst.Tuple, path: Path) -> Iterator[_Source]:
        if not path:
            self._add(*option_lists.of_sequence(self.file, node))
            for element in node.elements:
                if isinstance(element, cst.StarredElement):
                    yield element.value, ()
        elif isinstance(path[0], int) and path[0] < len(node.elements):
            yield node.elements[path[0]].value, path[1:]

    def _in_dictionary(self, node: cst.Dict, path: Path) -> Iterator[_Source]:
        for entry in node.elements:
            if not isinstance(entry, cst.DictElement):
                yield entry.value, path
            elif self.file.names.string(entry.key) == path[0]:
                yield entry.value, path[1:]

    def _in_variable(self, use: cst.Name | cst.Attribute, path: Path) -> Iterator[_Source]:
        for change in self._changes_seen_at(use, path):
            yield change.source, change.path

    def _results(self, call: cst.Call, path: Path) -> Iterator[_Source]:
        file = self.file
        if function := file.names.function_or_method(call.func):
            for value in file.names.returned(function):
                yield value, path
            return
        key = self._key(call)
        if key is not None and isinstance(call.func, cst.Attribute):
            yield call.func.value, (key, *path)
        elif original := _copied_by(file, call):
            yield original, path
        elif not path and (options := _written_in(file, call)):
            self._add(options)
        if path and isinstance(path[0], str):  # `dict(nvcc=...)`, and records of any class.
            yield file.argument(call, path[0]), path[1:]

    def _add(self, *lists: OptionList) -> None:
        self.found.lists += (item for item in lists if item not in self.found.lists)

    def _key(self, node: cst.CSTNode | None) -> str | int | None:
        match node:
            case cst.Attribute():
                return node.attr.value
            case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=key))]):
                return key.evaluated_value if isinstance(key, cst.Integer) else self.file.names.string(key)
            case cst.Call(func=cst.Attribute(attr=cst.Name(value="get" | "setdefault")), args=[first, *_]):
                return self.file.names.string(first.value)
        return None

    def _changes_seen_at(self, use: cst.Name | cst.Attribute, path: Path) -> list[_Change]:
        """Leaves out what is surely overwritten before the use, and what belongs to a later value."""
        file = self.file
        changes = [item for item in self._changes(use, path) if file.is_live(item.node).possible]
        start, function = file.span(use).start_byte, file.enclosing(use, cst.FunctionDef)
        seen: list[_Change] = []
        for change in sorted(changes, key=lambda item: file.span(item.node).end_byte):
            owner = file.enclosing(change.node, cst.FunctionDef)
            is_later = owner is function and file.span(change.node).end_byte > start
            if change.replaces and is_later:
                break
            if change.replaces and self._surely_precedes(change.node, use):
                # Another function may not run at all, so it only overwrites what it did itself.
                if owner in (function, None):
                    seen = []
                else:
                    seen = [item for item in seen if file.enclosing(item.node, cst.FunctionDef) is not owner]
            seen.append(change)
        return [change for change in seen if is_reached(file, change.node)]

    def _surely_precedes(self, node: cst.CSTNode, use: cst.CSTNode) -> bool:
        file = self.file
        shared = set(file.ancestors(use))
        for child, parent in pairwise((node, *file.ancestors(node))):
            if parent in shared:
                return not isinstance(parent, cst.If | cst.Try)
            if isinstance(parent, cst.If):
                holds = file.truth(parent.test)
                is_taken = holds if child is parent.body else ~holds
                if not is_taken and not _is_own_vendor_test(file, parent.test):
                    return False
            elif isinstance(parent, cst.For | cst.While | cst.Try | cst.Match):
                return False
        return True

    def _changes(self, name: cst.Name | cst.Attribute, path: Path) -> Iterator[_Change]:
        names = self.file.names
        places = (*names.bindings(name), *names.uses(name)) if isinstance(name, cst.Name) else names.members(name)
        for place in places:
            if isinstance(place, cst.Param):
                yield _Change(place, place, path)
                continue
            inner = path
            while inner and (outer := self._part(place, inner[0])):
                place, inner = outer, inner[1:]
                if isinstance(place, cst.Call) and len(place.args) == 2:  # `setdefault(key, [...])`
                    yield _Change(place, place.args[1].value, inner)
            yield from self._changes_through(place, inner)

    def _part(self, whole: cst.CSTNode, key: str | int) -> cst.CSTNode | None:
        """The expression round a node that takes the value under a key from it."""
        outer = self.file.parent(whole)
        if isinstance(outer, cst.Attribute) and isinstance(call := self.file.parent(outer), cst.Call):
            outer = call
        return outer if self._key(outer) == key else None

    def _changes_through(self, place: cst.CSTNode, path: Path) -> Iterator[_Change]:
        file = self.file
        parent = file.parent(place)
        outer = file.parent(parent) if parent else None
        match parent, outer:
            case cst.AssignTarget(), cst.Assign() as assignment:
                yield _Change(assignment, assignment.value, path, replaces=True)
            case cst.AnnAssign() | cst.AugAssign() as statement, _ if statement.target is place and statement.value:
                yield _Change(statement, statement.value, path, replaces=isinstance(statement, cst.AnnAssign))
            case cst.Element(), cst.Tuple() as row if (value := file.names.assigned(row)) is not None:
                index = row.elements.index(parent)
                yield _Change(value, value, (index, *path), replaces=True)
            case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Slice())]) as part, cst.AssignTarget():
                if (value := file.names.assigned(part)) is not None:
                    yield _Change(value, value, path, replaces=True)
            case cst.Attribute(attr=cst.Name(value=method)) as callee, cst.Call() as call if call.func is callee:
                yield from self._changes_by_method(call, method, path)
            case cst.Arg(), cst.Call() as call if function := file.names.function(call.func):
                yield from self._changes_in_helper(call, function, place, path)

    def _changes_by_method(self, call: cst.Call, method: str, path: Path) -> Iterator[_Change]:
        if method in ("append", "insert", "update"):
            yield _Change(call, call, path)
        elif method == "extend" and call.args:
            yield _Change(call, call.args[0].value, path)
        elif method in ("remove", "pop", "clear") and not path and self.file.is_live(call).possible:
            argument = self.file.names.string(call.args[0].value) if call.args and method == "remove" else None
            if argument is not None:
                self.found.removed.add(argument)
            else:  # There is no telling what is left.
                yield _Change(self.file.enclosing(call, cst.For) or call, None, path, replaces=True)

    def _changes_in_helper(
        self, call: cst.Call, function: cst.FunctionDef, given: cst.CSTNode, path: Path
    ) -> Iterator[_Change]:
        """What a function of this file adds to a list that it is given."""
        for parameter in (*function.params.params, *function.params.kwonly_params):
            if given in self.file.names.passed_for(parameter) and (parameter.name, path) not in self._seen:
                self._seen.add((parameter.name, path))
                for change in self._changes(parameter.name, path):
                    only_rebinds = change.source is parameter or (change.replaces and change.source is not None)
                    if not only_rebinds and self.file.is_live(change.node).possible:
                        yield change._replace(node=call)
