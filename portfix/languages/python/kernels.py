"""Finds the strings that a Python file hands to a GPU compiler, by following them back from the call."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

from portfix.core.language import Language, language_of
from portfix.core.model import Span, contains
from portfix.languages.literals import BUILT_AT_RUN_TIME, Hole, KernelString, Literal, Part, without_shared_literals
from portfix.languages.python import cst, strings, vendor
from portfix.languages.python.names import NamedModule
from portfix.platforms.target import Vendor


class _Compiler(NamedTuple):
    keyword: str
    position: int
    packages: tuple[str, ...] = ()
    """Where the function must come from, if its name alone says too little."""
    suffix: str = ".cu"
    prelude: bytes = b""
    builds_a_file: bool = False


_TORCH_PRELUDE = b"#include <torch/types.h>\n#include <cuda.h>\n#include <cuda_runtime.h>\n"
_COMPILERS = {
    "load_inline": _Compiler("cuda_sources", 2, ("torch",), prelude=_TORCH_PRELUDE, builds_a_file=True),
    "_compile_kernel": _Compiler("kernel_source", 0, ("torch",)),
    "RawKernel": _Compiler("code", 0),
    "RawModule": _Compiler("code", 0),
    "compile_using_nvrtc": _Compiler("source", 0),
    "nvrtcCreateProgram": _Compiler("src", 0),
    "hiprtcCreateProgram": _Compiler("src", 0, suffix=".hip"),
}
_KEEP_THE_CODE = ("encode", "strip", "lstrip", "rstrip")
_PASS_THE_CODE = re.compile(r"(\w+\.)?(dedent|cleandoc|Template|c_char_p|create_string_buffer)|str(\.encode)?|bytes")
_TEMPLATES = {
    **dict.fromkeys(("format", "format_map"), strings.FORMAT_FIELD),
    **dict.fromkeys(("substitute", "safe_substitute"), strings.DOLLAR_FIELD),
}
_WHOLE_KERNEL = re.compile(r"__global__[^{]*\{[^}]*\}")
_MOST_ALTERNATIVES = 16
_DEEPEST_PATH = 6


class _Text(NamedTuple):
    parts: tuple[Part, ...]
    is_exact: bool = True
    has_a_source_file: bool = False
    """Whether a part comes from a C++ file of the project, which is checked as such."""


_UNKNOWN = [_Text((Hole(),), False)]


class _Compilation(NamedTuple):
    compiler: _Compiler
    code: cst.BaseExpression
    texts: list[_Text]

    @property
    def is_read(self) -> bool:
        has_a_literal = any(isinstance(part, Literal) for text in self.texts for part in text.parts)
        return has_a_literal or all(text.has_a_source_file for text in self.texts)


def find(file: NamedModule) -> list[KernelString]:
    """Where the way back from a call is lost, its kernel is taken to be among those that no other call gets."""
    found: list[KernelString] = []
    for compilation in _compilations(file):
        found += (_string(text, compilation.compiler) for text in compilation.texts)
    if lost := next((item for item in _compilations(file) if not item.is_read), None):
        found += (_string(text, lost.compiler) for text in _spare_kernels(file))
    return without_shared_literals(found)


def unread(file: NamedModule) -> list[Span]:
    lost = [item.code for item in _compilations(file) if not item.is_read]
    return [] if not lost or _spare_kernels(file) else list(map(file.span, lost))


def _string(text: _Text, compiler: _Compiler) -> KernelString:
    doubt = "" if text.is_exact else BUILT_AT_RUN_TIME
    return KernelString((compiler.prelude, *text.parts), compiler.suffix, doubt, compiler.builds_a_file)


def _compilations(file: NamedModule) -> list[_Compilation]:
    def search() -> Iterator[_Compilation]:
        for name, compiler in _COMPILERS.items():
            for call in file.calls(name) if name.encode() in file.source.text else ():
                code = _code_argument(file, call, compiler)
                if code is not None and file.code(code) not in ("None", "[]") and _may_run_on_amd(file, call):
                    yield _Compilation(compiler, code, _Evaluator(file).of(code))

    return file.memo(_compilations, lambda: list(search()))


def _spare_kernels(file: NamedModule) -> list[_Text]:
    """The literals with a whole kernel in them that lead to no call."""
    texts = (text for item in _compilations(file) for text in item.texts)
    taken = [part.body for text in texts for part in text.parts if isinstance(part, Literal)]
    spare = []
    literals: list[cst.SimpleString | cst.FormattedString] = [
        *file.nodes(cst.SimpleString),
        *file.nodes(cst.FormattedString),
    ]
    for node in literals:
        is_a_docstring = isinstance(file.parent(node), cst.Expr)
        if is_a_docstring or not _WHOLE_KERNEL.search(file.code(node)) or not _may_run_on_amd(file, node):
            continue
        if not any(contains(file.span(node), body) for body in taken):
            spare.append(_Text(tuple(strings.parts_of(file, node)), False))
    return spare


def _may_run_on_amd(file: NamedModule, node: cst.CSTNode) -> bool:
    return vendor.is_live(file, node, Vendor.AMD).possible


def _code_argument(file: NamedModule, call: cst.Call, compiler: _Compiler) -> cst.BaseExpression | None:
    origins = {name.partition(".")[0] for name in file.names.qualified(call.func)}
    if file.names.function(call.func) or (compiler.packages and origins.isdisjoint(compiler.packages)):
        return None
    # Through ctypes, the program's handle comes first.
    first = file.argument(call, "", 0)
    has_handle = isinstance(first, cst.Call) and file.code(first.func).endswith(("byref", "pointer"))
    position = compiler.position + 1 if has_handle else compiler.position
    return file.argument(call, compiler.keyword, position)


class _Evaluator:
    """Gives each text that an expression may stand for."""

    def __init__(self, file: NamedModule) -> None:
        self._file = file
        self._known: dict[cst.CSTNode, list[_Text]] = {}

    def of(self, node: cst.BaseExpression | None) -> list[_Text]:
        if node is None:
            return _UNKNOWN
        if node not in self._known:
            self._known[node] = _UNKNOWN  # Ends the recursion in `code = code + more`.
            self._known[node] = list(islice(self._evaluate(node), _MOST_ALTERNATIVES)) or _UNKNOWN
        return self._known[node]

    def _of_any(self, nodes: Iterable[cst.BaseExpression | None]) -> list[_Text]:
        return [text for node in nodes for text in self.of(node)]

    def _evaluate(self, node: cst.BaseExpression) -> Iterable[_Text]:
        match node:
            case cst.SimpleString() | cst.FormattedString():
                return [_Text(tuple(strings.parts_of(self._file, node)), isinstance(node, cst.SimpleString))]
            case cst.ConcatenatedString() | cst.BinaryOperation(operator=cst.Add()):
                return _joined(map(self.of, _operands(node)))
            case cst.BinaryOperation(operator=cst.Modulo()):
                return _formatted(self.of(node.left), strings.PERCENT_FIELD)
            case cst.List() | cst.Tuple():
                return _joined((self.of(item.value) for item in node.elements), b"\n")
            case cst.IfExp():
                return self._of_any(item for item in (node.body, node.orelse) if _may_run_on_amd(self._file, item))
            case cst.Name():
                return self._variable(self._file.names.bindings(node))
            case cst.Attribute():
                return self._variable([item for item in self._file.names.members(node) if self._is_target(item)])
            case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=key))]):
                return self._elements(node.value, key)
            case cst.Call():
                return self._call(node)
        return _UNKNOWN

    def _elements(self, whole: cst.BaseExpression, key: cst.BaseExpression | None = None) -> list[_Text]:
        """Of a table of kernels: the one under a known key, or else any."""
        names = self._file.names
        match names.value(whole):
            case cst.Dict(elements=entries):
                wanted = names.string(key)
                pairs = (item for item in entries if isinstance(item, cst.DictElement))
                return self._of_any(item.value for item in pairs if wanted in (None, names.string(item.key)))
            case cst.List(elements=items) | cst.Tuple(elements=items):
                return self._of_any(item.value for item in items)
        return []

    def _taken_in_turn(self, target: cst.CSTNode) -> list[_Text]:
        """What the variable of a loop stands for."""
        file = self._file
        element = file.parent(target)
        pair = file.parent(element) if isinstance(element, cst.Element) else None
        loop = file.parent(pair or target)
        if not isinstance(loop, cst.For | cst.CompFor):
            return []
        match loop.iter, pair:
            case cst.Call(func=cst.Attribute(value=table, attr=cst.Name("values"))), None:
                return self._elements(table)
            case cst.Call(func=cst.Attribute(value=table, attr=cst.Name("items"))), cst.Tuple(elements=[_, last]):
                return self._elements(table) if last is element else []
        return [] if pair or isinstance(file.names.value(loop.iter), cst.Dict) else self._elements(loop.iter)

    def _is_target(self, node: cst.CSTNode) -> bool:
        return getattr(self._file.parent(node), "target", None) is node

    def _variable(self, bindings: list[cst.CSTNode]) -> Iterator[_Text]:
        """Each first value, followed by all that `+=` adds."""
        assignments, additions = [], []
        for binding in bindings:
            if not _may_run_on_amd(self._file, binding):
                continue
            statement = self._file.parent(binding)
            if isinstance(statement, cst.AugAssign):
                additions.append(statement.value)
            else:
                assignments.append(binding)
        for binding in assignments:
            for text in _joined([self._given_to(binding), *map(self.of, additions)]):
                yield text._replace(is_exact=text.is_exact and not additions)

    def _given_to(self, binding: cst.CSTNode) -> list[_Text]:
        names = self._file.names
        values = names.passed_for(binding) if isinstance(binding, cst.Param) else [names.assigned(binding)]
        return self._taken_in_turn(binding) or self._of_any(values)

    def _call(self, call: cst.Call) -> Iterable[_Text]:
        if _PASS_THE_CODE.fullmatch(self._file.code(call.func)) and call.args:
            return self.of(call.args[0].value)
        if function := self._file.names.function_or_method(call.func):
            return self._of_any(self._file.names.returned(function))
        if not isinstance(call.func, cst.Attribute):
            return _UNKNOWN
        method, owner = call.func.attr.value, call.func.value
        if method in _TEMPLATES:
            return _formatted(self.of(owner), _TEMPLATES[method])
        if method == "join" and call.args and self._file.names.string(owner) == "\n":
            return self.of(call.args[0].value)
        if method == "replace":
            return [text._replace(is_exact=False) for text in self.of(owner)]
        if method in ("read", "read_text", "read_bytes") and self._names_a_source_file(owner):
            return [_Text((Hole(),), False, has_a_source_file=True)]
        return self.of(owner) if method in _KEEP_THE_CODE else _UNKNOWN

    def _names_a_source_file(self, opened: cst.BaseExpression, depth: int = 0) -> bool:
        """Whether a path, or the file that is opened from it, ends in the name of a C++ file."""
        names = self._file.names
        value = names.value(opened)
        if (name := names.string(value)) is not None:
            return language_of(name) is Language.CPP
        inner: list[cst.BaseExpression] = []
        match value:
            case cst.BinaryOperation(right=last):
                inner = [last]
            case cst.Call(func=cst.Attribute(value=path, attr=cst.Name("open" | "resolve"))):
                inner = [path]
            case cst.Call(args=arguments):
                inner = [argument.value for argument in arguments]
            case cst.Name():
                items = (self._file.enclosing(binding, cst.WithItem) for binding in names.bindings(value))
                inner = [item.item for item in items if item]
        return depth < _DEEPEST_PATH and any(self._names_a_source_file(item, depth + 1) for item in inner)


def _operands(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    """Without recursion, for a kernel may have a literal for each of its lines."""
    operands, waiting = [], [node]
    while waiting:
        match item := waiting.pop():
            case cst.ConcatenatedString() | cst.BinaryOperation(operator=cst.Add()):
                waiting += item.right, item.left
            case _:
                operands.append(item)
    return operands


def _joined(operands: Iterable[list[_Text]], separator: bytes = b"") -> Iterator[_Text]:
    for texts in product(*operands):
        parts = [part for text in texts for part in (*text.parts, separator)]
        is_exact = all(text.is_exact for text in texts)
        yield _Text(tuple(part for part in parts if part), is_exact, any(text.has_a_source_file for text in texts))


def _formatted(texts: list[_Text], field: re.Pattern[bytes]) -> Iterator[_Text]:
    for text in texts:
        parts = [new for part in text.parts for new in strings.with_fields(part, field)]
        yield text._replace(parts=tuple(parts), is_exact=False)
