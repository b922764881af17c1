"""What one file shows before it is parsed: its directives, macros, includes and `#if` branches."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from portfix.core.generated import PASTED_HELPER
from portfix.core.model import Span, Spanned
from portfix.core.source import Source
from portfix.core.words import words_in
from portfix.languages.cpp import lexer
from portfix.languages.cpp.lexer import Token

_DIRECTIVE = re.compile(rb"#[ \t]*(\w*)([ \t\f\v]*)[^\r\n]*")
_DEFINE = re.compile(rb"\s*([\w$]+)(?:\(([^)]*)\))?\s*")
_HEADER_NAME = re.compile(rb'<([^>\r\n]+)>|"([^"\r\n]+)"')
_LONGEST_HEAD = 1000
MOST_SOURCES_SHARED = 4096
OPENING = frozenset({"if", "ifdef", "ifndef"})
CONTINUING = frozenset({"elif", "elifdef", "elifndef", "else"})


@dataclass(eq=False)
class Directive:
    keyword: str
    start_byte: int
    end_byte: int
    """The end of its last token, before any comment."""
    line_end: int
    """The end of its last line, before the line break."""
    argument: Span
    branch: Branch | None
    """The branch that it stands in."""
    outline: Outline

    @cached_property
    def tokens(self) -> list[Token]:
        return self.outline.tokens(self.argument)


@dataclass(eq=False)
class Macro(Directive):
    name: str = ""
    parameters: tuple[str, ...] | None = None
    """None for an object-like macro. `...` is listed as `__VA_ARGS__`."""
    body: Span = Span(0, 0)  # noqa: RUF009 (immutable)

    @cached_property
    def body_tokens(self) -> list[Token]:
        return self.outline.tokens(self.body)


@dataclass(eq=False)
class Include(Directive):
    name: str = ""
    angled: bool = False


@dataclass(eq=False)
class Branch:
    """The lines between one directive of an `#if` chain and the next."""

    directive: Directive
    conditional: Conditional
    end_byte: int

    @property
    def start_byte(self) -> int:
        return self.directive.line_end

    @property
    def parent(self) -> Branch | None:
        return self.directive.branch


@dataclass(eq=False)
class Conditional:
    """A whole chain, from `#if` to `#endif`."""

    branches: list[Branch] = field(default_factory=list)
    endif: Directive | None = None


class Outline:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.code, self.comments = lexer.separate(source.text)
        self.pasted_helpers: dict[str, Span] = {}
        self._hide_pasted_helpers()
        self.directives: list[Directive] = []
        self.conditionals: list[Conditional] = []
        self.opened_by: dict[Directive, Branch] = {}
        self.unmatched_directives = 0
        self.deepest_nesting = 0
        self._read_directives()
        self._starts = [directive.start_byte for directive in self.directives]

    def _hide_pasted_helpers(self) -> None:
        """Each counts as one comment, as our headers are no part of a project. One in a string is none of these."""
        for found in PASTED_HELPER.finditer(self.source.text):
            start, end = found.span()
            if self.comment_over(Span(start, start + 1)):
                self.pasted_helpers[found[1].decode()] = Span(start, end)
                self.code = self.code[:start] + b" " * (end - start) + self.code[end:]
                others = [comment for comment in self.comments if not start <= comment.start_byte < end]
                self.comments = sorted([*others, Span(start, end)])

    def _read_directives(self) -> None:
        around: list[Branch] = []
        for found in _DIRECTIVE.finditer(self.code):
            start = found.start()
            if self.code[self.code.rfind(b"\n", 0, start) + 1 : start].strip():
                continue
            keyword = found[1].decode()
            closes = keyword == "endif" or keyword in CONTINUING
            closed = around.pop() if closes and around else None
            directive = self._directive(found, keyword, around[-1] if around else None)
            self.directives.append(directive)
            if keyword in OPENING:
                self.conditionals.append(Conditional())
                around.append(self._open_branch(directive, self.conditionals[-1]))
                self.deepest_nesting = max(self.deepest_nesting, len(around))
            elif closed:
                closed.end_byte = start
                if keyword == "endif":
                    closed.conditional.endif = directive
                else:
                    around.append(self._open_branch(directive, closed.conditional))
            elif closes:
                self.unmatched_directives += 1
        self.unmatched_directives += len(around)

    def _open_branch(self, directive: Directive, conditional: Conditional) -> Branch:
        branch = self.opened_by[directive] = Branch(directive, conditional, len(self.code))
        conditional.branches.append(branch)
        return branch

    def _directive(self, found: re.Match[bytes], keyword: str, branch: Branch | None) -> Directive:
        start, line_end = found.span()
        end = start + len(found[0].rstrip())
        argument = Span(min(found.end(2), end), end)
        common = (keyword, start, end, line_end, argument, branch, self)
        if keyword == "define" and (head := _DEFINE.match(self.code, *argument)):
            parameters = None if head[2] is None else _parameters(head[2])
            return Macro(*common, head[1].decode(), parameters, Span(head.end(), end))
        if keyword == "include" and (name := _HEADER_NAME.match(self.source.text, argument.start_byte)):
            return Include(*common, (name[1] or name[2]).decode().replace("\\", "/"), name[1] is not None)
        return Directive(*common)

    def tokens(self, where: Spanned) -> list[Token]:
        return list(lexer.scan(self.code, self.source.text, where.start_byte, where.end_byte))

    def tokens_from(self, offset: int) -> Iterator[Token]:
        return lexer.scan(self.code, self.source.text, offset, len(self.code))

    @cached_property
    def macros(self) -> list[Macro]:
        return [directive for directive in self.directives if isinstance(directive, Macro)]

    @cached_property
    def includes(self) -> list[Include]:
        return [directive for directive in self.directives if isinstance(directive, Include)]

    @cached_property
    def macro_history(self) -> dict[str, list[Directive]]:
        """Each name's `#define` and `#undef` directives, in order."""
        history: dict[str, list[Directive]] = defaultdict(list)
        for directive in self.directives:
            if isinstance(directive, Macro):
                history[directive.name].append(directive)
            elif directive.keyword == "undef" and directive.tokens:
                history[directive.tokens[0].text].append(directive)
        return dict(history)

    @property
    def code_without_directives(self) -> bytes:
        return _without_directives(self)

    @cached_property
    def guard(self) -> Branch | None:
        """The include guard: an `#ifndef X` that opens with a `#define X` and holds all the file's code."""
        if not self.conditionals:
            return None
        branch, *others = self.conditionals[0].branches
        if others or branch.conditional.endif is not self.directives[-1]:
            return None
        after = self.directives.index(branch.directive) + 1
        name = negated_name(branch.directive)
        first_two = self.directives[after : after + 2]
        defining = [item for item in first_two if isinstance(item, Macro) and item.name == name]
        if not defining or any(token.is_string for token in defining[0].body_tokens):
            return None
        code = self.code_without_directives
        if defining[0].body_tokens and len(self.directives) == after + 2 and not code.strip():
            return None  # It only gives the macro a default.
        return None if code[: branch.start_byte].strip() or code[branch.end_byte :].strip() else branch

    def directive_at(self, offset: int) -> Directive | None:
        index = bisect_right(self._starts, offset)
        return self.directives[index - 1] if index and offset < self.directives[index - 1].line_end else None

    def comment_over(self, where: Spanned) -> Span | None:
        """The first comment that overlaps a span."""
        index = bisect_right(self.comments, where.start_byte, key=lambda comment: comment.end_byte)
        return next((item for item in self.comments[index : index + 1] if item.start_byte < where.end_byte), None)

    def statement_before(self, offset: int) -> bytes:
        """The code since the last `;` or brace, less directives. In a macro, its `#define` is part of that."""
        code = self.code if self.directive_at(offset) else self.code_without_directives
        text = code[max(0, offset - _LONGEST_HEAD) : offset]
        return text[max(map(text.rfind, (b";", b"{", b"}"))) + 1 :]

    def is_code(self, offset: int) -> bool:
        """Whether an offset is outside all directives, or in a macro's body."""
        directive = self.directive_at(offset)
        return directive is None or (isinstance(directive, Macro) and offset >= directive.body.start_byte)

    def words_in_code(self) -> set[str]:
        """Those that `is_code` holds for."""
        bodies = (self.code[slice(*macro.body)] for macro in self.macros)
        return set(map(bytes.decode, words_in(b" ".join([self.code_without_directives, *bodies]))))

    def reach_of_comment(self, comment: Span) -> Span:
        """What a comment speaks of: the statement that it trails, or the next one if it has its line to itself."""
        line = self.source.line_at(comment.start_byte)
        stands_alone = not self.code[line.start_byte : self.source.line_at(comment.end_byte).end_byte].strip()
        anchor = self._skip_pragmas(comment.end_byte) if stands_alone else comment.start_byte
        first = last = self.source.line_at(anchor)
        if directive := self.directive_at(lexer.skip_space(self.code, first.start_byte)):
            is_whole = stands_alone or comment.start_byte >= directive.end_byte
            return Span(directive.start_byte, directive.line_end) if is_whole else first
        while not self._ends_statement(last) and last.end_byte < len(self.code.rstrip()):
            last = self.source.line_at(self.source.next_line_start(last.end_byte))
        while not stands_alone and first.start_byte:
            above = self.source.line_at(first.start_byte - 1)
            if self._ends_statement(above):
                break
            first = above
        return Span(first.start_byte, last.end_byte)

    def _skip_pragmas(self, offset: int) -> int:
        """The start of the next token that is not part of a `#pragma`."""
        while True:
            offset = lexer.skip_space(self.code, offset)
            directive = self.directive_at(offset)
            if directive is None or directive.keyword != "pragma":
                return offset
            offset = directive.line_end

    def _ends_statement(self, line: Span) -> bool:
        text = self.code[slice(*line)].strip()
        return text.endswith((b";", b"{", b"}")) or text.startswith(b"#")

    def branch_at(self, offset: int) -> Branch | None:
        """The innermost branch that holds an offset."""
        index = bisect_right(self._starts, offset)
        if not index:
            return None
        directive = self.directives[index - 1]
        return directive.branch if offset < directive.line_end else self.opened_by.get(directive, directive.branch)

    def branches_around(self, offset: int) -> Iterator[Branch]:
        """The branches that hold an offset, from the inside out, without the include guard."""
        branch = self.branch_at(offset)
        while branch and branch is not self.guard:
            yield branch
            branch = branch.parent

    def are_rivals(self, first: Spanned, second: Spanned) -> bool:
        """Whether two places are in different branches of one `#if`, so that no build has both."""
        if not self.conditionals:
            return False
        taken = {branch.conditional: branch for branch in self.branches_around(first.start_byte)}
        others = self.branches_around(second.start_byte) if taken else ()
        return any(taken.get(branch.conditional, branch) is not branch for branch in others)


def _parameters(listed: bytes) -> tuple[str, ...]:
    names = listed.decode(errors="replace").replace(",", " ").split()
    return tuple(name.rstrip(".") or "__VA_ARGS__" for name in names)


@lru_cache(maxsize=128)  # One for each file would be a third copy of the tree.
def _without_directives(outline: Outline) -> bytes:
    code = bytearray(outline.code)
    for directive in outline.directives:
        code[directive.start_byte : directive.end_byte] = b" " * (directive.end_byte - directive.start_byte)
    return bytes(code)


@lru_cache(maxsize=MOST_SOURCES_SHARED)
def outline_of(source: Source) -> Outline:
    """It depends on the text alone, so each pass of a run can have the same one."""
    return Outline(source)


def negated_name(directive: Directive) -> str | None:
    """X, of `#ifndef X` or `#if !defined(X)`."""
    words = [token.text for token in directive.tokens if token.text not in ("(", ")")]
    if directive.keyword == "ifndef" and words:
        return words[0]
    return words[2] if directive.keyword == "if" and len(words) == 3 and words[:2] == ["!", "defined"] else None
