"""A Python file's syntax tree, and the places of its nodes."""

from __future__ import annotations

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from portfix.core.errors import PortfixError
from portfix.core.model import Span, Spanned, contains
from portfix.languages.python import cst
from portfix.languages.python.positions import Positions
from portfix.languages.source_file import SourceFile

if TYPE_CHECKING:
    from libcst.metadata import MetadataWrapper


N = TypeVar("N", bound="cst.CSTNode")
_TRIPLE_QUOTED = rb"(?:\x22{3}(?:[^\\]|\\.)*?\x22{3}|'{3}(?:[^\\]|\\.)*?'{3})"
_QUOTED = rb"\x22(?:[^\x22\\\r\n]|\\.)*\x22|'(?:[^'\\\r\n]|\\.)*'"
_PROSE = re.compile(rb"#[^\r\n]*|^[ \t]*%b|(?P<kept>%b|%b)" % (_TRIPLE_QUOTED, _TRIPLE_QUOTED, _QUOTED), re.S | re.M)
_STRING_OR_COMMENT = re.compile(rb"#[^\r\n]*|%b|%b" % (_TRIPLE_QUOTED, _QUOTED), re.S)


class ParsedModule(SourceFile):
    @cached_property
    def module(self) -> cst.Module:
        """Raises `PortfixError` if the file is no valid Python."""
        code = _STRING_OR_COMMENT.sub(b"", self.source.text)
        self.settings.limits.check_brackets(code, self.path)
        self.settings.limits.check_python_tokens(code, self.path)
        _refuse_endless_expressions(self.source.text)
        try:
            return cst.parse_module(self.source.text.decode())
        except (cst.ParserSyntaxError, cst.CSTValidationError, SyntaxError) as error:
            raise PortfixError(f"invalid Python: {_described(error, self.source.text)}", self.path) from None

    @cached_property
    def _wrapper(self) -> MetadataWrapper:
        return cst.MetadataWrapper(self.module, unsafe_skip_copy=True)

    def metadata(self, provider: Any) -> Mapping[cst.CSTNode, Any]:
        """What one of libcst's metadata providers says."""
        return self._wrapper.resolve(provider)

    def may_hold_in_code(self, text: bytes) -> bool:
        return text in _STRING_OR_COMMENT.sub(lambda found: b"" if found[0][:1] == b"#" else found[0], self.source.text)

    def may_have(self, pattern: bytes) -> bool:
        """Whether a regular expression matches outside comments and docstrings."""
        return bool(re.search(pattern, self._without_prose))

    @cached_property
    def _without_prose(self) -> bytes:
        return _PROSE.sub(lambda found: found["kept"] or b"", self.source.text)

    # Syntax

    @cached_property
    def _index(self) -> tuple[dict[cst.CSTNode, cst.CSTNode], dict[type, list[Any]]]:
        parents: dict[cst.CSTNode, cst.CSTNode] = {}
        by_type: dict[type, list[Any]] = defaultdict(list)
        by_type[cst.Module].append(self.module)
        waiting: list[tuple[cst.CSTNode, cst.CSTNode]] = [(item, self.module) for item in self.module.children[::-1]]
        while waiting:
            node, parents[node] = waiting.pop()
            by_type[type(node)].append(node)
            waiting += ((child, node) for child in reversed(node.children))
        return parents, by_type

    def nodes(self, kind: type[N]) -> list[N]:
        """All nodes of exactly one class, in the order in which they stand."""
        return self._index[1].get(kind, [])

    @cached_property
    def _order(self) -> dict[cst.CSTNode, int]:
        return {node: index for index, node in enumerate(self._index[0])}

    def order(self, node: cst.CSTNode) -> int:
        """A number that sorts nodes as they stand in the file. It costs far less than `span`."""
        return self._order.get(node, -1)

    def parent(self, node: cst.CSTNode) -> cst.CSTNode | None:
        return self._index[0].get(node)

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while parent := self.parent(node):
            yield parent
            node = parent

    def inside(self, outer: cst.CSTNode, kind: type[N]) -> list[N]:
        return [node for node in self.nodes(kind) if node is outer or outer in self.ancestors(node)]

    def enclosing(self, node: cst.CSTNode, kind: type[N]) -> N | None:
        return next((item for item in self.ancestors(node) if isinstance(item, kind)), None)

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self.source, self.module.code)

    def span(self, node: cst.CSTNode) -> Span:
        """Without the parentheses round an expression."""
        return self._positions.span(self.metadata(cst.metadata.PositionProvider)[node])

    def outer_span(self, node: cst.BaseExpression) -> Span:
        """With the parentheses round an expression."""
        return Span(self.span(node.lpar[0])[0], self.span(node.rpar[-1])[1]) if node.lpar else self.span(node)

    def code(self, node: cst.CSTNode) -> str:
        return self.text(self.span(node))

    @staticmethod
    def argument(call: cst.Call, keyword: str, position: int | None = None) -> cst.BaseExpression | None:
        for index, item in enumerate(call.args):
            if item.star:
                position = None
            elif item.keyword:
                if item.keyword.value == keyword:
                    return item.value
            elif index == position:
                return item.value
        return None

    # For the engine

    @cached_property
    def comments(self) -> list[Span]:
        return [self.span(comment) for comment in self.nodes(cst.Comment)] if b"portfix:" in self.source.text else []

    def statement_at(self, line: Span) -> Span:
        """A simple statement, or one line of a compound one."""
        start = line.start_byte + len(self.source.indent_at(line.start_byte))
        spans = map(self.span, self.nodes(cst.SimpleStatementLine))
        found = next((span for span in spans if contains(span, Span(start, start))), None)
        is_outermost_line = found and (found.start_byte == start or found.end_byte <= line.end_byte)
        return found if found and is_outermost_line else line

    def count_errors(self, near: Sequence[Spanned]) -> int:
        try:
            return 0 if self.module else 1
        except PortfixError:
            return 1


def _refuse_endless_expressions(text: bytes) -> None:
    """On a chain of many thousand operators libcst kills the process, where Python's own parser raises."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text.decode())
    except MemoryError:
        raise RecursionError from None
    except (SyntaxError, ValueError):
        pass  # It may be of a later Python, which libcst knows.


def _described(error: Exception, text: bytes) -> str:
    """Python's own parser is the better one at saying where and why. It only parses."""
    line, column, cause = getattr(error, "editor_line", 1), getattr(error, "editor_column", 1), "invalid syntax"
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text.decode())
    except SyntaxError as own:
        line, column, cause = own.lineno or line, own.offset or column, own.msg
    except (ValueError, RecursionError, MemoryError):
        pass
    return f"{re.sub(r' [(]detected at .*', '', cause)} (at line {line}, column {column})"
