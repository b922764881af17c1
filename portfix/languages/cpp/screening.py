"""Rough answers from tokens alone. They err towards "it may be", and save parsing the files where it cannot."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from typing import TYPE_CHECKING

from portfix.core.model import Span, Spanned
from portfix.core.words import words_in
from portfix.languages.cpp.preprocessing.outline import Outline

if TYPE_CHECKING:
    from portfix.languages.cpp.file import CppFile

_USING = re.compile(rb"using\s+(\w+)[^;=]{0,100}=([^;]{0,1000})")
_TYPEDEF = re.compile(rb"typedef\s(?!void\s*\()([^;{}]{0,1000});")
_ATTRIBUTE = re.compile(rb"(?:__attribute__|__align__|alignas)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_LAMBDA = re.compile(rb"\]\s*[({<A-Za-z_]")
_KEYWORDS = {b"struct", b"class", b"union"}
_CLASS_HEADS = [re.compile(rb"%b\s[^;{}<>=,:]{1,200}" % keyword) for keyword in _KEYWORDS]
_BRACE = re.compile(rb"[{}]")
_PLAIN_HEAD = re.compile(rb"[\w\s<>,*&\"]*\([\w\s<>,*&:.=\[\]]*\)\s*")
"""That of a function which is no method, no lambda and no macro's work."""
_FUNCTION_HEAD = re.compile(
    rb"\s*+\w[\w\s<>,*&:.=]*+(?:(?<=operator)\(\)\s*+)?\([\w\s<>,*&:.=\[\]]*+\)\s*+(?:const\s*+)?"
)
_OWN_SIDE = re.compile(rb"struct\b|class\b|union\b|__host__|HOST|LAMBDA")
"""A local class or a marked lambda need not run where the function round it does."""
_NOT_PLAINLY_HOST = re.compile(rb"constexpr|operator|\b[A-Z_][A-Z0-9_]+\s*\(")


def spellings(file: CppFile, name: str) -> set[str]:
    """Scopes are ignored. A class comes to `struct`, and a word that is not declared comes to itself."""
    tables = file.memo(spellings, lambda: [table for item in (file, *file.headers) if (table := _aliases(item))])
    seen, ends = [name], set()
    for word in seen:
        texts = [text for table in tables for text in table.get(word, ())]
        texts += [macro.outline.code[slice(*macro.body)] for macro in file.macros_named(word)]
        meant = {item.decode() for text in texts for item in words_in(text)} - {word}
        seen += meant.difference(seen)
        ends |= set() if meant else {word}
    return ends


def _aliases(file: CppFile) -> dict[str, list[bytes]]:
    def read() -> dict[str, list[bytes]]:
        found, code = defaultdict(list), file.outline.code
        for name, meaning in _USING.findall(code) if b"using" in code else ():
            found[name.decode()].append(meaning)
        for text in _TYPEDEF.findall(code) if b"typedef" in code else ():
            for name in re.findall(rb"\b(\w++)\s*+(?:[,\[]|\Z)", _ATTRIBUTE.sub(b"", text)):
                found[name.decode()].append(text)
        for name in words_in(b" ".join(head for pattern in _CLASS_HEADS for head in pattern.findall(code))) - _KEYWORDS:
            found[name.decode()].append(b"struct")
        return found

    return file.project.memo((_aliases, file.path), read)


def may_run_on_device(file: CppFile, where: Spanned) -> bool:
    outline, code = file.outline, file.outline.code_without_directives
    blocks = file.memo(_outermost_blocks, lambda: _outermost_blocks(outline))
    index = bisect_right(blocks, where.start_byte, key=lambda block: block.start_byte) - 1
    if index < 0 or where.start_byte >= blocks[index].end_byte or file.macro_around(where):
        return True
    opening, end = blocks[index]
    start = max(code.rfind(b";", 0, opening) + 1, blocks[index - 1].end_byte if index else 0)
    if not _PLAIN_HEAD.fullmatch(code, start, opening) or _NOT_PLAINLY_HOST.search(code, start, opening):
        return True
    words = {word.decode() for word in words_in(code[start:opening]) if not word[:1].isdigit()}
    may_qualify = any(
        word.startswith("__") or (word.isupper() and len(word) > 2) or file.macros_named(word) for word in words
    )
    return may_qualify or not words.isdisjoint(file.settings.device_macros) or _may_hold_device_code(code[opening:end])


def function_head(file: CppFile, where: Spanned) -> Span | None:
    """What stands before the body of the function round a place; None unless that is plain to see."""
    code = file.outline.code_without_directives
    if file.macro_around(where) or not file.memo(_outermost_blocks, lambda: _outermost_blocks(file.outline)):
        return None
    openings: list[int] = []
    for found in _BRACE.finditer(code, 0, where.start_byte):
        if found[0] == b"{":
            openings.append(found.start())
        else:
            openings.pop()
    for opening in openings:
        head = Span(max(code.rfind(end, 0, opening) for end in (b";", b"{", b"}")) + 1, opening)
        if b"(" in code[slice(*head)]:
            has_directives = b"#" in file.outline.code[slice(*head)]
            is_plain = _FUNCTION_HEAD.fullmatch(code, *head) and not has_directives and file.in_same_branch(head, where)
            return head if is_plain and not _OWN_SIDE.search(code, opening, where.start_byte) else None
    return None


def _may_hold_device_code(body: bytes) -> bool:
    """In a lambda, or in a method of a local class."""
    return bool(_LAMBDA.search(body)) or any(word in body for word in (b"__device__", b"LAMBDA", b"struct ", b"class "))


def _outermost_blocks(outline: Outline) -> list[Span]:
    """Empty if the braces do not balance."""
    blocks, depth, opening = [], 0, 0
    for found in _BRACE.finditer(outline.code_without_directives):
        opening = opening if depth else found.start()
        depth += 1 if found[0] == b"{" else -1
        if depth < 0:
            return []
        if not depth:
            blocks.append(Span(opening, found.end()))
    return [] if depth else blocks
