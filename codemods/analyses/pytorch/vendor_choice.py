"""Writes the code that gives NVIDIA the options that it had, and AMD others."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from portfix.api import Edit, PythonFile, Span, cst
from portfix.core.model import contains
from portfix.languages.python.imports import ensure_import
from portfix.platforms.target import Vendor

from .option_lists import Form, Item, OptionList, adding, line_of

_END_OF_LINE = re.compile(rb"([ \t]*,|)([ \t]*#[^\r\n]*|[ \t]*)(?=[\r\n])")


class CannotRewriteError(Exception):
    """Says why."""


class Run(NamedTuple):
    """Neighbouring items, and the code of the arguments that AMD gets for them."""

    items: Sequence[Item]
    amd: Sequence[str]
    variable: str | None = None
    """The name of a list that already holds the right arguments for each vendor."""

    @property
    def span(self) -> Span:
        return Span(self.items[0].span.start_byte, self.items[-1].span.end_byte)


class VendorTest(NamedTuple):
    code: str
    """True on AMD."""
    edits: Sequence[Edit] = ()
    doubt: str | None = None


def vendor_test(file: PythonFile, place: cst.CSTNode) -> VendorTest:
    """The file's own variable, if it has one that is sure to be right. Raises `CannotRewriteError`."""
    scope = next(filter(None, map(file.names.scope, (place, *file.ancestors(place)))))
    for assignment in file.nodes(cst.Assign):
        name, value = assignment.targets[0].target, assignment.value
        if (
            isinstance(name, cst.Name)
            and _runs_before(file, assignment, place)
            and [getattr(item, "node", None) for item in scope[name.value]] == [name]
            and "version.hip" in file.code(value)
            and file.truth(value)
            and not file.truth(value, Vendor.NVIDIA).possible
        ):
            return VendorTest(name.value)
    torch, edits = ensure_import(file, "torch", place)
    if edits and torch != "torch":
        raise CannotRewriteError("`torch` is a variable here, so PyTorch may be optional")
    modules = [(item, item.evaluated_name) for item in file.nodes(cst.ImportAlias)]
    imports = [*modules, *((item, file.code(item.module)) for item in file.nodes(cst.ImportFrom) if item.module)]
    is_loaded = any(name.split(".")[0] == "torch" and _runs_before(file, item, place) for item, name in imports)
    doubt = "it imports PyTorch earlier than the file did" if edits and not is_loaded else None
    return VendorTest(f"{torch}.version.hip", edits, doubt)


def neighbour(file: PythonFile, statement: cst.BaseStatement, step: int) -> cst.BaseStatement | None:
    """The statement before or after another in its block."""
    block = file.parent(statement)
    row = list(block.body) if isinstance(block, cst.Module | cst.IndentedBlock) else [statement]
    place = row.index(statement) + step
    return row[place] if 0 <= place < len(row) else None


def _runs_before(file: PythonFile, node: cst.CSTNode, place: cst.CSTNode) -> bool:
    line = file.enclosing(node, cst.SimpleStatementLine)
    is_above = file.span(node).end_byte <= file.span(place).start_byte
    return line is not None and is_above and any(block is file.parent(line) for block in file.ancestors(place))


@dataclass(frozen=True)
class Chooser:
    file: PythonFile
    is_amd: str

    def edits(self, options: OptionList, runs: Sequence[Run]) -> list[Edit]:
        """Raises `CannotRewriteError`."""
        if options.form is Form.WORDS:
            return [self._in_words(options, runs)]
        if options.form in (Form.APPENDS, Form.INSERT):
            return [self._in_appends(run) for run in runs]
        if options.form is Form.COMPREHENSION and runs[0].amd:
            raise CannotRewriteError("the option is made by a comprehension")
        node = options.node
        count = len(node.elements) if isinstance(node, cst.List | cst.Tuple) else 1
        must_stay_tuple = isinstance(node, cst.Tuple) and not self._is_only_iterated(node)
        if len(runs[0].items) == count and not runs[0].variable and not must_stay_tuple:
            return [self._whole_list(node, runs[0].amd)]
        return self._in_sequence(node, runs)

    def definition(self, name: str, amd: Sequence[str], nvidia: Sequence[str], above: cst.BaseStatement) -> Edit:
        """A variable at the top level that holds each vendor's arguments."""
        start = self.file.span((*getattr(above, "decorators", ()), above)[0]).start_byte
        source, step = self.file.source, self._step
        while start and self.file.text(comment := source.line_at(start - 1)).startswith("#"):
            start = comment.start_byte
        first, second = (f"{step}{name} = {self._list(codes, step, len(name) + 3)}" for codes in (amd, nvidia))
        gap = "\n\n\n" if isinstance(above, cst.FunctionDef | cst.ClassDef) else "\n\n"
        lead = "\n" if start and self.file.text(source.line_at(start - 1)).strip() else ""
        return Edit(start, start, f"{lead}if {self.is_amd}:\n{first}\nelse:\n{second}{gap}")

    def _is_only_iterated(self, node: cst.BaseExpression) -> bool:
        """In `x.extend((a, b))`, a list will do for the tuple."""
        match line.body[0] if (line := line_of(self.file, node)) else None:
            case cst.Expr(value=cst.Call(func=cst.Attribute(attr=cst.Name("extend")), args=[cst.Arg(value=value)])):
                return value is node
        return False

    # Statements

    def _in_appends(self, run: Run) -> Edit:
        first, last = (line_of(self.file, item.node) for item in (run.items[0], run.items[-1]))
        call = self.file.enclosing(run.items[0].node, cst.Call)
        if not (first and last and call):
            raise CannotRewriteError("the statement shares its line with another")
        indent = self._indent(self.file.span(first)) + self._step
        as_list = self._list(run.amd, indent, len(self.file.code(call.func)) + len("()"))
        is_needed = run.amd or self._may_make_its_list(call)
        return self._statements(first, last, adding(self.file, call, run.amd, as_list) if is_needed else None)

    def _may_make_its_list(self, call: cst.Call) -> bool:
        """AMD must still run the first half of `x.setdefault(key, []).append(a)`."""
        return bool(self.file.inside(call.func, cst.Call))

    def _statements(self, first: cst.SimpleStatementLine, last: cst.SimpleStatementLine, amd: str | None) -> Edit:
        if amd is None:
            return self.only_on_nvidia(first, last)
        span = self._lines(first, last)
        indent = self._indent(span)
        inner = indent + self._step
        head = f"if {self.is_amd}:\n{inner}{amd}\n{indent}else:"
        return Edit.replace(span, f"{head}\n{inner}{self._shifted(span, self._step)}")

    def only_on_nvidia(self, first: cst.BaseStatement, last: cst.BaseStatement) -> Edit:
        """Guards a row of statements. Where their neighbour has that guard, they share it."""
        file, span = self.file, self._lines(first, last)
        before, after = neighbour(file, first, -1), neighbour(file, last, 1)
        head = f"if not {self.is_amd}:\n{self._indent(span)}{self._step}"
        if before and self._is_guard(before):
            head, span = "", Span(self._lines(before, before).end_byte, span.end_byte)
        if isinstance(after, cst.If) and self._is_guard(after):
            header = file.source.line_at(file.span(after).start_byte)
            lines = Span(span.start_byte, file.source.line_at(header.start_byte - 1).end_byte)
            return Edit(span.start_byte, header.end_byte, head + self._shifted(lines, self._step))
        # By reaching up to the next statement, it makes a fix of that one wait, and find this guard.
        gap = Span(span.end_byte, file.span(after).start_byte if after else span.end_byte)
        return Edit(span.start_byte, gap.end_byte, head + self._shifted(span, self._step) + file.text(gap))

    def _is_guard(self, statement: cst.BaseStatement) -> bool:
        if not isinstance(statement, cst.If) or statement.orelse:
            return False
        span, body = self.file.span(statement), self.file.span(statement.body.body[0])
        header = self.file.text(self.file.source.line_at(span.start_byte)).strip()
        return header == f"if not {self.is_amd}:" and self._indent(body) == self._indent(span) + self._step

    def _lines(self, first: cst.BaseStatement, last: cst.BaseStatement) -> Span:
        return Span(self.file.span(first).start_byte, self.file.source.line_at(self.file.span(last).end_byte).end_byte)

    def _whole_list(self, node: cst.BaseExpression, amd: Sequence[str]) -> Edit:
        file, span = self.file, self.file.outer_span(node) if isinstance(node, cst.Tuple) else self.file.span(node)
        line, parent = line_of(file, node), file.parent(node)
        match line.body[0] if line else None:
            case cst.Expr(
                value=cst.Call(
                    func=cst.Attribute(attr=cst.Name(value="extend")), args=[cst.Arg(value=value)]
                ) as extension
            ):
                only_adds = not self._may_make_its_list(extension)
            case cst.Assign(value=value) | cst.AugAssign(value=value) as statement:
                only_adds = isinstance(statement, cst.AugAssign)
            case _:
                value, only_adds = node, False
                line = None
        if line and value is node and (isinstance(node, cst.Tuple) or not node.lpar):
            whole = file.span(line)
            before, after = (
                file.text(Span(whole.start_byte, span.start_byte)),
                file.text(Span(span.end_byte, whole.end_byte)),
            )
            if "\n" in before + after and isinstance(parent, cst.Arg) and (call := file.enclosing(node, cst.Call)):
                before, after = f"{file.code(call.func)}(", ")"
            codes = self._list(amd, self._indent(whole) + self._step, len(before + after))
            return self._statements(line, line, before + codes + after if amd or not only_adds else None)
        stands_alone = isinstance(parent, cst.Arg | cst.DictElement | cst.Return | cst.Assign | cst.AugAssign)
        choice = f"[{', '.join(amd)}] if {self.is_amd} else {file.text(span)}"
        if self._fits(span, choice):
            return Edit.replace(span, choice if stands_alone or node.lpar else f"({choice})")
        return Edit.replace(span, self._tall_choice(amd, self._shifted(span, self._step), self._indent(span)))

    # Expressions

    def _in_words(self, options: OptionList, runs: Sequence[Run]) -> Edit:
        span, code = self.file.span(options.node), self.file.code(options.node)
        for run in reversed(runs):
            head = self.file.text(Span(span.start_byte, run.span.start_byte))
            tail = code[len(head) + len(self.file.text(run.span)) :]
            if not run.amd:
                head, tail = (head, tail.lstrip()) if tail[:1].isspace() else (head.rstrip(), tail)
            code = head + " ".join(run.amd) + tail
        if not re.search(r"""[^\s"']""", code):
            raise CannotRewriteError("nothing would be left of the string")
        inner = self._indent(span) + self._step
        choice = f"({code} if {self.is_amd} else {self.file.text(span)})"
        if not self._fits(span, choice):
            choice = (
                f"(\n{inner}{code}\n{inner}if {self.is_amd}\n{inner}else {self.file.text(span)}\n{self._indent(span)})"
            )
        return Edit.replace(span, choice)

    def _in_sequence(self, node: cst.BaseExpression, runs: Sequence[Run]) -> list[Edit]:
        assert isinstance(node, cst.List | cst.Tuple)
        file, span = self.file, self.file.span(node)
        if isinstance(node, cst.Tuple):
            is_single = len(runs[0].items) == len(node.elements) and not isinstance(node.elements[-1].comma, cst.Comma)
            edits = [self._in_place(run) for run in runs]
            return [Edit.replace(edit, edit.text + "," * (is_single and ")," not in edit.text[-2:])) for edit in edits]
        if "\n" in file.text(span):
            return [self._in_place(run) for run in runs]
        starts = {run.span.start_byte: run for run in runs}
        parts: list[Run | Span] = []
        for element in node.elements:
            own = file.outer_span(element.value) if isinstance(element, cst.Element) else file.span(element)
            if own.start_byte in starts or not any(contains(run.span, own) for run in runs):
                parts.append(starts.get(own.start_byte, own))
        flat = [file.text(part) if isinstance(part, Span) else self._flat(part) for part in parts]
        if self._fits(span, f"[{', '.join(flat)}]"):
            return [Edit.replace(run.span, self._flat(run)) for run in runs]
        inner = self._indent(span) + self._step
        codes = [file.text(part) if isinstance(part, Span) else self._starred(part, inner) for part in parts]
        return [Edit.replace(span, self._tall_list(codes, self._indent(span)))]

    def _in_place(self, run: Run) -> Edit:
        """In a list that has several lines. The run's lines keep their layout and their comments."""
        span, indent = run.span, self._indent(run.span)
        ending = _END_OF_LINE.match(self.file.source.text, span.end_byte)
        comma, comment = (ending[1].decode(), ending[2].decode().rstrip()) if ending else ("", "")
        if run.variable or self._fits(span, self._flat(run)):
            return Edit.replace(span, self._flat(run))
        if "\n" not in self.file.text(span) and not comment:
            return Edit.replace(span, self._starred(run, indent))
        inner = indent + self._step
        if "#" in self.file.text(span) or comment or self.file.text(span).count("\n") < len(run.items) - 1:
            lines = f"{inner}{self._step}{self._shifted(span, self._step * 2)},{comment}"
            nvidia = f"[\n{lines}\n{inner}]"
        else:
            nvidia = self._list([self.file.text(item.span) for item in run.items], inner, len("else "))
        end = ending.end() if ending else span.end_byte
        return Edit(span.start_byte, end, f"*{self._tall_choice(run.amd, nvidia, indent)}{comma}")

    def _flat(self, run: Run) -> str:
        if run.variable:
            return f"*{run.variable}"
        return f"*([{', '.join(run.amd)}] if {self.is_amd} else [{self.file.text(run.span)}])"

    def _starred(self, run: Run, indent: str) -> str:
        if run.variable or len(indent + self._flat(run)) < self._width:
            return self._flat(run)
        nvidia = self._list([self.file.text(item.span) for item in run.items], indent + self._step, len("else "))
        return f"*{self._tall_choice(run.amd, nvidia, indent)}"

    # Layout

    @property
    def _step(self) -> str:
        return self.file.module.default_indent

    @cached_property
    def _width(self) -> int:
        """The file's own limit on lines, within reason."""
        return min(120, max(88, *map(len, self.file.source.text.splitlines())))

    def _indent(self, span: Span) -> str:
        return self.file.source.indent_at(span.start_byte)

    def _fits(self, span: Span, code: str) -> bool:
        line = self.file.source.line_at(span.start_byte)
        before = span.start_byte - line.start_byte
        is_too_long_anyway = line.end_byte - line.start_byte > self._width and len(code) < self._width
        return "\n" not in code and (is_too_long_anyway or before + len(code) < self._width)

    def _list(self, codes: Sequence[str], indent: str, taken: int = 0) -> str:
        flat = f"[{', '.join(codes)}]"
        return flat if len(indent + flat) + taken <= self._width or not codes else self._tall_list(codes, indent)

    def _tall_list(self, codes: Sequence[str], indent: str) -> str:
        return "[\n" + "".join(f"{indent}{self._step}{code},\n" for code in codes) + f"{indent}]"

    def _tall_choice(self, amd: Sequence[str], nvidia: str, indent: str) -> str:
        inner = indent + self._step
        return f"(\n{inner}{self._list(amd, inner)}\n{inner}if {self.is_amd}\n{inner}else {nvidia}\n{indent})"

    def _shifted(self, span: Span, by: str) -> str:
        """Some code with all lines but the first indented further."""
        for string in (*self.file.nodes(cst.SimpleString), *self.file.nodes(cst.FormattedString)):
            if contains(span, own := self.file.span(string)) and "\n" in self.file.text(own):
                raise CannotRewriteError("a string of several lines would have to be indented")
        return re.sub(r"\n(?=[^\n])", f"\n{by}", self.file.text(span).replace("\r\n", "\n"))
