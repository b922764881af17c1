"""Compiler options as they are written in Python: a list, some `append` statements, or a string that is split."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby

from portfix.api import Edit, PythonFile, Span, cst
from portfix.toolkit.nvcc import nvcc_options

_DEEPEST = 10


class Form(Enum):
    SEQUENCE = auto()
    """`[a, b]` or `(a, b)`."""
    APPENDS = auto()
    """`x.append(a)`, and those on the lines after it."""
    INSERT = auto()
    """`x.insert(0, a)`."""
    WORDS = auto()
    """`"a b".split()`."""
    COMPREHENSION = auto()
    """`[a for ...]`."""


@dataclass(frozen=True)
class Item:
    node: cst.BaseExpression
    span: Span
    text: str
    """Its value, with `nvcc_options.UNKNOWN` for each part that is computed."""


@dataclass(frozen=True)
class OptionList:
    """Arguments that stand side by side. A list with `*others` in it makes several."""

    form: Form
    node: cst.BaseExpression
    """The sequence, the first call of `append`, the call of `insert`, the string or the comprehension."""
    items: tuple[Item, ...]

    @property
    def quote(self) -> str:
        strings = (item.node for item in self.items if isinstance(item.node, cst.SimpleString | cst.FormattedString))
        return next((string.quote[0] for string in strings), '"')

    def quoted(self, text: str) -> str:
        return self.quote + text.replace("\\", "\\\\").replace(self.quote, f"\\{self.quote}") + self.quote


def of_sequence(file: PythonFile, node: cst.List | cst.Tuple) -> Iterator[OptionList]:
    for is_plain, elements in groupby(node.elements, lambda element: isinstance(element, cst.Element)):
        if is_plain:
            yield OptionList(Form.SEQUENCE, node, tuple(_item(file, element.value) for element in elements))


def of_comprehension(file: PythonFile, node: cst.ListComp) -> OptionList:
    return OptionList(Form.COMPREHENSION, node, (_item(file, node.elt),))


def of_words(file: PythonFile, node: cst.SimpleString) -> OptionList:
    if "\\" in node.raw_value:
        return OptionList(Form.WORDS, node, ())
    start = file.span(node).start_byte + len(node.prefix) + len(node.quote)
    words = re.finditer(rb"\S+", node.raw_value.encode())
    items = (Item(node, Span(start + word.start(), start + word.end()), word[0].decode()) for word in words)
    return OptionList(Form.WORDS, node, tuple(items))


def of_appends(file: PythonFile, call: cst.Call) -> OptionList:
    """The whole row of `append` statements that a call is part of."""
    calls = _row_of(file, call)
    return OptionList(Form.APPENDS, calls[0], tuple(_item(file, other.args[0].value) for other in calls))


def _row_of(file: PythonFile, call: cst.Call) -> list[cst.Call]:
    """A call, with the neighbouring statements that call the same thing."""
    line = line_of(file, call)
    block = file.parent(line) if line else None
    if isinstance(block, cst.Module | cst.IndentedBlock):
        for _, row in groupby(map(_only_call, block.body), lambda other: other and file.code(other.func)):
            calls = [other for other in row if other]
            if call in calls:
                return calls
    return [call]


def of_insert(file: PythonFile, call: cst.Call) -> OptionList:
    return OptionList(Form.INSERT, call, (_item(file, call.args[1].value),))


def line_of(file: PythonFile, node: cst.CSTNode) -> cst.SimpleStatementLine | None:
    """The statement that holds a node, if it shares its line with no other."""
    line = next((item for item in file.ancestors(node) if isinstance(item, cst.BaseStatement | cst.BaseSuite)), None)
    return line if isinstance(line, cst.SimpleStatementLine) and len(line.body) == 1 else None


def _only_call(line: cst.CSTNode) -> cst.Call | None:
    match line:
        case cst.SimpleStatementLine(body=[cst.Expr(value=cst.Call(args=[cst.Arg(star="")]) as call)]):
            return call
    return None


def _item(file: PythonFile, node: cst.BaseExpression) -> Item:
    return Item(node, file.outer_span(node), text_of(file, node))


def text_of(file: PythonFile, node: cst.BaseExpression, depth: int = 0) -> str:
    if (constant := file.names.string(node)) is not None:
        return constant
    if depth >= _DEEPEST:
        return nvcc_options.UNKNOWN
    match file.names.value(node):
        case cst.FormattedString(parts=parts):
            return "".join(
                part.value if isinstance(part, cst.FormattedStringText) else nvcc_options.UNKNOWN for part in parts
            )
        case cst.ConcatenatedString() | cst.BinaryOperation(operator=cst.Add()) as joined:
            return text_of(file, joined.left, depth + 1) + text_of(file, joined.right, depth + 1)
        case cst.BinaryOperation(operator=cst.Modulo(), left=template):
            return re.sub(r"%(\(\w+\))?[-\d.]*\w", nvcc_options.UNKNOWN, text_of(file, template, depth + 1))
        case cst.Call(func=cst.Attribute(value=template, attr=cst.Name(value="format"))):
            return re.sub(r"\{[^{}]*\}", nvcc_options.UNKNOWN, text_of(file, template, depth + 1))
    return nvcc_options.UNKNOWN


def replace_item(file: PythonFile, options: OptionList, item: Item, codes: Sequence[str]) -> list[Edit] | None:
    """Puts several arguments in the place of one, for both vendors. In a string that is split they are bare words."""
    if options.form is Form.WORDS:
        return [Edit.replace(item.span, " ".join(codes))]
    if options.form is Form.SEQUENCE:
        is_bracketed = isinstance(options.node, cst.List) or options.node.lpar
        separator = ", "
        if is_bracketed and _has_own_line(file, item):
            separator = f",\n{file.source.indent_at(item.span.start_byte)}"
        return [Edit.replace(item.span, separator.join(codes))]
    call = file.enclosing(item.node, cst.Call)
    if options.form is Form.APPENDS and call and isinstance(call.func, cst.Attribute):
        return [Edit.replace(file.span(call.func.attr), "extend"), Edit.replace(item.span, f"[{', '.join(codes)}]")]
    if isinstance(options.node, cst.Call) and line_of(file, options.node):
        return [Edit.replace(file.span(options.node), adding(file, options.node, codes, f"[{', '.join(codes)}]"))]
    return None


def _has_own_line(file: PythonFile, item: Item) -> bool:
    source, (start, end) = file.source, item.span
    line = source.line_at(start)
    begins_line = line.start_byte + len(source.indent_at(start)) == start
    return begins_line and not re.match(rb"\s*,\s*[^\s#]", source.text[end : line.end_byte])


def adding(file: PythonFile, call: cst.Call, codes: Sequence[str], as_list: str) -> str:
    """A statement that adds other arguments where an `append` or an `insert` adds its own."""
    assert isinstance(call.func, cst.Attribute)
    owner = file.text(file.outer_span(call.func.value))
    if not codes and isinstance(call.func.value, cst.Call):
        return owner
    if call.func.attr.value == "append":
        return f"{owner}.append({codes[0]})" if len(codes) == 1 else f"{owner}.extend({as_list})"
    index = file.code(call.args[0].value)
    return f"{owner}.insert({index}, {codes[0]})" if len(codes) == 1 else f"{owner}[{index}:{index}] = {as_list}"


def add_beside(file: PythonFile, options: OptionList, item: Item, *arguments: str) -> list[Edit] | None:
    """Adds arguments for both vendors: on the next line if the list goes on there, else right after an item."""
    codes = [argument if options.form is Form.WORDS else options.quoted(argument) for argument in arguments]
    line = file.source.line_at(item.span.end_byte)
    last = [other for other in options.items if other.span.start_byte < line.end_byte][-1]
    is_last_an_option = re.match("-[DU].", last.text)  # Any other may have its value on the next line.
    ends_line = re.fullmatch(r"\s*,\s*(#.*)?", file.text(Span(last.span.end_byte, line.end_byte)))
    if isinstance(options.node, cst.List) and is_last_an_option and ends_line:
        first = next(other for other in options.items if other.span.start_byte >= line.start_byte)
        lead = re.sub(r"\S", " ", file.text(Span(line.start_byte, first.span.start_byte)))
        return [Edit.after(line, f"\n{lead}{', '.join(codes)},")]
    return replace_item(file, options, item, [file.text(item.span), *codes])
