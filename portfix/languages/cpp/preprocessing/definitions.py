"""Tells from a file's tokens what it may define, which saves parsing the many files that only use a name."""

import re
from functools import lru_cache

from portfix.languages.cpp import lexer
from portfix.languages.cpp.preprocessing.outline import Outline

_MOST_ANSWERS_KEPT = 1 << 16
# A body, an initializer, a qualifier, a trailing type, a directive, `= default`, or the parameters of `operator()`.
_AFTER_PARAMETERS = re.compile(rb"\s*+(?:[{:#\w(]|\[\[|&&?\s*+[{\w]|->[^;{]*\{|=\s*+(?:default|delete|0)\b)")
_NEXT_TO_A_USE = (b".", b"=", b"return")
_SPECIALIZED = re.compile(rb"\s*+<[^;{}]*?>\s*+\(")
_QUALIFIES_A_FUNCTION = re.compile(rb"\s*+(?:<[^;{}]*?>\s*+)?::\s*+(?:operator\b|~?\w++\s*+(?:<[^;{}]*?>\s*+)?\()")
_HEAD_OF_A_CLASS = re.compile(rb"\b(?:class|struct)\b")


@lru_cache(maxsize=_MOST_ANSWERS_KEPT)
def may_define_function(outline: Outline, name: str) -> bool:
    """In any branch or macro. Of an operator's or destructor's name, only the word counts."""
    code = outline.code
    if not name.isidentifier():
        return re.sub(r"\W.*", "", name.lstrip("~")).encode() in code
    for word in lexer.find_word(code, name):
        if code.endswith(_NEXT_TO_A_USE, 0, lexer.skip_space_backwards(code, word.start_byte)):
            continue
        opening = lexer.skip_space(code, word.end_byte)
        if specialized := _SPECIALIZED.match(code, opening):
            opening = specialized.end() - 1
        if code.startswith(b"(", opening):
            closing = lexer.closing_bracket(code, opening, len(code))
            if closing is None or _AFTER_PARAMETERS.match(code, closing + 1):
                return True
    return False


@lru_cache(maxsize=_MOST_ANSWERS_KEPT)
def may_define_methods_of(outline: Outline, name: str) -> bool:
    """In the class of that name, or outside it."""
    code = outline.code
    for word in lexer.find_word(code, name):
        if _HEAD_OF_A_CLASS.search(outline.statement_before(word.start_byte)):
            return True
        if _QUALIFIES_A_FUNCTION.match(code, word.end_byte):
            return True
    return False
