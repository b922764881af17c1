"""Writes the code that gives NVIDIA the options that it had, and AMD others."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from portfix.api import Edit, PythonFile, Span, Vendor, contains, cst, ensure_import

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
    if own := _own_vendor_variable(file, place):
        return VendorTest(own)
    torch, edits = ensure_import(file, "torch", place)
    if edits and torch != "torch":
        raise CannotRewriteError("`torch` is a variable here, so PyTorch may be optional")
    doubt = "it imports PyTorch earlier than the file did" if edits and not _has_loaded_torch(file, place) else None
    return VendorTest(f"{torch}.version.hip", edits, doubt)


def _own_vendor_variable(file: PythonFile, place: cst.CSTNode) -> str | None:
    """One that is set once, before a place, and is true on AMD alone."""
    scope = file.names.scope_round(place)
    assert scope
    for assignment in file.nodes(cst.Assign):
        name, value = assignment.targets[0].target, assignment.value
        if not isinstance(name, cst.Name) or not _runs_before(file, assignment, place):
            continue
        is_set_once = [getattr(item, "node", None) for item in scope[name.value]] == [name]
        if not is_set_once or "version.hip" not in file.code(value):
            continue
        if file.truth(value) and not file.truth(value, Vendor.NVIDIA).possible:
            return name.value
    return None


def _has_loaded_torch(file: PythonFile, place: cst.CSTNode) -> bool:
    imports: list[tuple[cst.CSTNode, str]] = [(item, item.evaluated_name) for item in file.nodes(cst.ImportAlias)]
    imports += [(item, file.code(item.module)) for item in file.nodes(cst.ImportFrom) if item.module]
    return any(module.split(".")[0] == "torch" and _runs_before(file, item, place) for item, module in imports)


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
        must_stay_tuple = isinstance(node, cst.Tuple) and not self._extension_by(node)
        if len(runs[0].items) == count and not runs[0].variable and not must_stay_tuple:
            return [self._whole_list(node, runs[0].amd)]
        if len(runs[0].items) == count and runs[0].variable and self._is_only_read(node):
            return [Edit.replace(self.file.span(node), runs[0].variable)]
        return self._in_sequence(node, runs)

    def _is_only_read(self, node: cst.BaseExpression) -> bool:
        """Then a variable can stand for the list, and need not be copied."""
        match self.file.parent(node):
            case cst.Arg(keyword=cst.Name("extra_cuda_cflags")):
                return True
        return False

    def definition(self, name: str, amd: Sequence[str], nvidia: Sequence[str], above: cst.BaseStatement) -> Edit:
        """A variable at the top level that holds each vendor's arguments."""
        decorators = getattr(above, "decorators", ())
        start = self.file.span(decorators[0] if decorators else above).start_byte
        source, step = self.file.source, self._step
        while start and self.file.text(source.line_at(start - 1)).startswith("#"):
            start = source.line_at(start - 1).start_byte
        first, second = (f"{step}{name} = {self._list(codes, step, len(f'{name} = '))}" for codes in (amd, nvidia))
        gap = "\n\n\n" if isinstance(above, cst.FunctionDef | cst.ClassDef) else "\n\n"
        lead = "\n" if start and self.file.text(source.line_at(start - 1)).strip() else ""
        return Edit(start, start, f"{lead}if {self.is_amd}:\n{first}\nelse:\n{second}{gap}")

    def _extension_by(self, node: cst.BaseExpression) -> cst.Call | None:
        """The call, if a sequence stands in the statement `x.extend(sequence)`. A list will do for a tuple there."""
        line = line_of(self.file, node)
        if line is None:
            return None
        match line.body[0]:
            case cst.Expr(value=cst.Call(func=cst.Attribute(attr=cst.Name("extend")), args=[argument]) as call):
                return call if argument.value is node else None
        return None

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
        """Chooses between two statements where the list is all that one assigns or adds, else between two lists."""
        is_tuple = isinstance(node, cst.Tuple)
        span = self.file.outer_span(node) if is_tuple else self.file.span(node)
        line = line_of(self.file, node)
        if line and (is_tuple or not node.lpar):
            statement = line.body[0]
            if extension := self._extension_by(node):
                is_needed = bool(amd) or self._may_make_its_list(extension)
                return self._statements(line, line, self._with_list(line, span, amd, extension) if is_needed else None)
            if isinstance(statement, cst.Assign | cst.AugAssign) and statement.value is node:
                is_needed = bool(amd) or isinstance(statement, cst.Assign)
                return self._statements(line, line, self._with_list(line, span, amd) if is_needed else None)
        return self._between_lists(node, span, amd)

    def _with_list(
        self, line: cst.SimpleStatementLine, old: Span, amd: Sequence[str], extension: cst.Call | None = None
    ) -> str:
        """A statement with AMD's list in the place of the old one."""
        whole = self.file.span(line)
        before = self.file.text(Span(whole.start_byte, old.start_byte))
        after = self.file.text(Span(old.end_byte, whole.end_byte))
        if extension and "\n" in before + after:
            before, after = f"{self.file.code(extension.func)}(", ")"
        return before + self._list(amd, self._indent(whole) + self._step, len(before + after)) + after

    # Expressions

    def _between_lists(self, node: cst.BaseExpression, span: Span, amd: Sequence[str]) -> Edit:
        choice = f"[{', '.join(amd)}] if {self.is_amd} else {self.file.text(span)}"
        if not self._fits(span, choice):
            return Edit.replace(span, self._tall_choice(amd, self._shifted(span, self._step), self._indent(span)))
        parent = self.file.parent(node)
        stands_alone = isinstance(parent, cst.Arg | cst.DictElement | cst.Return | cst.Assign | cst.AugAssign)
        return Edit.replace(span, choice if stands_alone or node.lpar else f"({choice})")

    def _in_words(self, options: OptionList, runs: Sequence[Run]) -> Edit:
        span, code = self.file.span(options.node), self.file.code(options.node)
        for run in reversed(runs):
            head = self.file.text(Span(span.start_byte, run.span.start_byte))
            tail = code[len(head) + len(self.file.text(run.span)) :]
            if not run.amd and tail[:1].isspace():
                tail = tail.lstrip()
            elif not run.amd:
                head = head.rstrip()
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
        if isinstance(node, cst.Tuple):
            return self._in_tuple(node, runs)
        assert isinstance(node, cst.List)
        if "\n" in self.file.code(node):
            return [self._in_place(run) for run in runs]
        return self._in_list_on_one_line(node, runs)

    def _in_tuple(self, node: cst.Tuple, runs: Sequence[Run]) -> list[Edit]:
        edits = [self._in_place(run) for run in runs]
        becomes_one_element = len(runs[0].items) == len(node.elements)
        has_last_comma = isinstance(node.elements[-1].comma, cst.Comma) or edits[0].text.endswith("),")
        if becomes_one_element and not has_last_comma:
            return [Edit.replace(edits[0], f"{edits[0].text},")]
        return edits

    def _in_list_on_one_line(self, node: cst.List, runs: Sequence[Run]) -> list[Edit]:
        """If it no longer fits there, it takes as few lines as it can."""
        file, span = self.file, self.file.span(node)
        parts = list(self._parts(node, runs))
        flat = [file.text(part) if isinstance(part, Span) else self._flat(part) for part in parts]
        if self._fits(span, f"[{', '.join(flat)}]"):
            return [Edit.replace(run.span, self._flat(run)) for run in runs]
        inner = self._indent(span) + self._step
        codes = [file.text(part) if isinstance(part, Span) else self._starred(part, inner) for part in parts]
        return [Edit.replace(span, self._tall_list(self._filled(codes, inner), self._indent(span)))]

    def _filled(self, codes: Sequence[str], indent: str) -> list[str]:
        """Rows that each hold as many elements as fit."""
        rows: list[str] = []
        for code in codes:
            if rows and "\n" not in rows[-1] + code and len(f"{indent}{rows[-1]}, {code},") <= self._width:
                rows[-1] += f", {code}"
            else:
                rows.append(code)
        return rows

    def _parts(self, node: cst.List, runs: Sequence[Run]) -> Iterator[Run | Span]:
        """The runs of a list, and the elements that are in none, in order."""
        starts = {run.span.start_byte: run for run in runs}
        for element in node.elements:
            own = self.file.outer_span(element.value) if isinstance(element, cst.Element) else self.file.span(element)
            if own.start_byte in starts:
                yield starts[own.start_byte]
            elif not any(contains(run.span, own) for run in runs):
                yield own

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
        """The file's own limit on lines, within reason. One long line does not show that it has none."""
        longest, second, *_ = sorted((0, 0, *map(len, self.file.source.text.splitlines())), reverse=True)
        return max(88, min(120, longest), min(160, second))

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
            if contains(span, self.file.span(string)) and "\n" in self.file.code(string):
                raise CannotRewriteError("a string of several lines would have to be indented")
        return re.sub(r"\n(?=[^\n])", f"\n{by}", self.file.text(span).replace("\r\n", "\n"))
