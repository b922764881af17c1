"""Where a new `#include` goes."""

from __future__ import annotations

import re

from portfix.core.model import Edit, Span
from portfix.languages.cpp import lexer
from portfix.languages.cpp.preprocessing.outline import Directive, Include, Outline

_LICENCE = re.compile(rb"copyright|spdx|licen[cs]e|-\*-", re.IGNORECASE)


def add_include(outline: Outline, header: str, needed_at: int) -> Edit:
    """Adds `#include header` after the includes that open the file, outside every `#if` but the include guard."""
    first_code = lexer.skip_space(outline.code_without_directives, 0)
    limit = min(first_code, needed_at)
    line = f"#include {header}\n"
    if anchor := _last_of_the_opening(outline, limit):
        at = outline.source.next_line_start(anchor.line_end)
        return Edit(at, at, line)
    at = _after_leading_comments(outline, min(lexer.skip_space(outline.code, 0), limit))
    return Edit(at, at, line if outline.directive_at(at) else f"{line}\n")


def _last_of_the_opening(outline: Outline, limit: int) -> Directive | None:
    """The last include before a limit, or the `#endif` round it; or else what guards the header."""
    anchor: Directive | None = None
    has_include = False
    for index, directive in enumerate(outline.directives):
        if directive.line_end > limit:
            break
        has_include |= isinstance(directive, Include)
        branch_after = outline.opened_by.get(directive, directive.branch)
        is_unconditional = directive.branch in (None, outline.guard) and branch_after in (None, outline.guard)
        if is_unconditional and (has_include or _guards_the_header(outline, index)):
            anchor, has_include = directive, False
    return anchor


def _guards_the_header(outline: Outline, index: int) -> bool:
    """Whether a directive is `#pragma once`, or the `#define` of the include guard."""
    directive = outline.directives[index]
    if directive.keyword == "pragma" and [token.text for token in directive.tokens] == ["once"]:
        return True
    return outline.guard is not None and index > 0 and outline.directives[index - 1] is outline.guard.directive


def _after_leading_comments(outline: Outline, first_token: int) -> int:
    """After a licence or a file comment, but before a comment that is attached to the first declaration."""
    source = outline.source
    at = source.line_at(first_token).start_byte
    below_the_comments = at
    for comment in reversed([comment for comment in outline.comments if comment.start_byte < at]):
        if source.line_number(at) - source.line_number(comment.end_byte) > 1:
            break
        at = source.line_at(comment.start_byte).start_byte
    is_in_a_comment = outline.comment_over(Span(below_the_comments, below_the_comments))
    return below_the_comments if _LICENCE.search(source.text, at, first_token) and not is_in_a_comment else at


def is_nested(include: Include) -> bool:
    """Whether a file is included inside a namespace, class or function, where a header cannot be."""
    code = include.outline.code_without_directives[: include.start_byte]
    return code.count(b"{") - code.count(b"}") > code.count(b'extern " "')
