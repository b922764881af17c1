"""Inline assembly, read from tokens: the grammar fails on macros in the template."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, product
from typing import NamedTuple

from portfix.core.model import Span, Spanned, contains
from portfix.languages.cpp import lexer
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.preprocessing.file import PreprocessedFile
from portfix.languages.cpp.preprocessing.macro_table import substitute
from portfix.languages.cpp.preprocessing.outline import Branch

UNREADABLE = "\ufffd"
"""Stands in a template for a piece that could not be worked out."""
_KEYWORDS = ("asm", "__asm__", "__asm")
_MODIFIERS = frozenset({"volatile", "__volatile__", "__volatile", "inline", "__inline__", "goto"})
_LONGEST_STATEMENT = 1 << 20
_MOST_READINGS = 3


@dataclass(frozen=True)
class AsmOperand:
    """The span is that of the expression's parentheses."""

    start_byte: int
    end_byte: int
    number: int
    name: str | None
    constraint: str
    is_output: bool

    @property
    def expression(self) -> Span:
        return Span(self.start_byte + 1, self.end_byte - 1)


@dataclass(frozen=True)
class AsmStatement:
    """The span runs from `asm` to the closing parenthesis."""

    start_byte: int
    end_byte: int
    opening: int
    is_volatile: bool
    template: tuple[Token, ...]
    operands: tuple[AsmOperand, ...]
    clobbers: tuple[str, ...]
    is_complete: bool
    """False if a macro or a directive hides some operands."""

    def operand(self, reference: str) -> AsmOperand | None:
        """The operand that `%1` or `%[name]` means."""
        found = re.fullmatch(r"%[a-zA-Z]?(?:(\d+)|\[(\w+)\])", reference)
        wanted = found and (found[1] or found[2])
        return next((item for item in self.operands if wanted and wanted in (str(item.number), item.name)), None)


class Instruction(NamedTuple):
    mnemonic: str
    operands: tuple[str, ...]
    predicate: str = ""
    """The `p` or `!p` of PTX's `@p`."""

    @property
    def references(self) -> list[str]:
        return re.findall(r"(?<!%)%[a-zA-Z]?(?:\d+|\[\w+\])", " ".join(self.operands))


def find_statements(file: PreprocessedFile) -> list[AsmStatement]:
    keywords = sorted(token for word in _KEYWORDS for token in file.words(word))
    return [statement for keyword in keywords if (statement := _read(file, keyword))]


def by_branch(file: PreprocessedFile, statement: AsmStatement) -> dict[Branch, AsmStatement]:
    """The statement as each branch has it, if its directives are one whole `#if` chain with an `#else`."""
    inside = [item for item in file.outline.directives if contains(statement, item)]
    first = file.outline.opened_by.get(inside[0]) if inside else None
    branches = first.conditional.branches if first else []
    if not first or inside != [*(item.directive for item in branches), first.conditional.endif]:
        return {}
    keyword = next(file.outline.tokens_from(statement.start_byte))
    read = {branch: _read(file, keyword, branch) for branch in branches if branches[-1].directive.keyword == "else"}
    return {branch: item for branch, item in read.items() if item} if all(read.values()) else {}


def _read(file: PreprocessedFile, keyword: Token, chosen: Branch | None = None) -> AsmStatement | None:
    outline = file.outline
    directive = outline.directive_at(keyword.start_byte)
    code = outline.code if directive else outline.code_without_directives
    limit = directive.end_byte if directive else keyword.end_byte + _LONGEST_STATEMENT
    head = []
    for token in lexer.scan(code, code, keyword.end_byte, limit):
        head.append(token)
        if token.text not in _MODIFIERS:
            break
    closing = lexer.closing_bracket(code, head[-1].start_byte, limit) if head and head[-1].text == "(" else None
    if closing is None:
        return None
    opening = head[-1].start_byte
    rivals = [item for item in chosen.conditional.branches if item is not chosen] if chosen else []
    written = lexer.scan(code, outline.source.text, opening + 1, closing)
    template, *sections = _sections([token for token in written if not any(contains(item, token) for item in rivals)])
    listed = [(part, index == 0) for index, tokens in enumerate(sections[:2]) for part in _split(tokens) if part]
    operands = [item for number, entry in enumerate(listed) if (item := _operand(file, *entry, number))]
    clobbers = [lexer.string_value(token.text) for tokens in sections[2:3] for token in tokens if token.is_string]
    is_complete = len(operands) == len(listed) and (
        bool(chosen) or code[opening:closing] == outline.code[opening:closing]
    )
    is_volatile = any("volatile" in token.text for token in head)
    return AsmStatement(
        keyword.start_byte, closing + 1, opening, is_volatile, (*template,), (*operands,), (*clobbers,), is_complete
    )


def _sections(tokens: Sequence[Token]) -> list[list[Token]]:
    colons = [part for token in tokens for part in ([token._replace(text=":")] * 2 if token.text == "::" else [token])]
    return lexer.split_at(colons, ":")


def _split(tokens: Sequence[Token]) -> list[list[Token]]:
    """nvcc also takes operands with no comma between them."""
    separated = list(tokens[:1])
    for before, token in pairwise(tokens):
        if before.text == ")" and token.is_string:
            separated.append(token._replace(text=","))
        separated.append(token)
    return lexer.split_at(separated, ",")


def _operand(file: PreprocessedFile, tokens: Sequence[Token], is_output: bool, number: int) -> AsmOperand | None:
    name = None
    if len(tokens) > 3 and tokens[0].text == "[":
        name, tokens = tokens[1].text, tokens[3:]
    if len(tokens) < 4 or tokens[1].text != "(" or lexer.group_end(tokens, 1) != len(tokens):
        return None
    constraints = _readings(file, tokens[:1], tokens[0], frozenset())
    if set(constraints) == {"l", "r"}:  # Such a macro goes by the size of a pointer, and HIP's have 64 bits.
        constraints = ["l"]
    if len(constraints) > 1 or not constraints[0] or UNREADABLE in constraints[0]:
        return None
    return AsmOperand(tokens[1].start_byte, tokens[-1].end_byte, number, name, constraints[0], is_output)


def template_texts(file: PreprocessedFile, statement: AsmStatement) -> list[str]:
    """More than one if a macro in it has several definitions, and then not all."""
    return _readings(file, statement.template, statement, frozenset())


def template_text(file: PreprocessedFile, statement: AsmStatement) -> str:
    return template_texts(file, statement)[0]


def _readings(file: PreprocessedFile, tokens: Sequence[Token], at: Spanned, expanding: frozenset[str]) -> list[str]:
    index, pieces = 0, []
    while index < len(tokens):
        token, start = tokens[index], index + 1
        is_call = token.is_word and start < len(tokens) and tokens[start].text == "("
        index = lexer.group_end(tokens, start) if is_call else start
        macros = file.macros_at(token.text, at) if token.is_word and token.text not in expanding else ()
        if token.is_string:
            pieces.append([lexer.string_value(token.text)])
        elif macros and len(expanding) < 8:
            arguments = lexer.split_at(tokens[start + 1 : index - 1], ",") if is_call else None
            bodies = (substitute(macro, arguments) for macro in macros)
            pieces.append([text for body in bodies for text in _readings(file, body, at, expanding | {token.text})])
        else:
            pieces.append([UNREADABLE])
    return list(map("".join, islice(product(*map(dict.fromkeys, pieces)), _MOST_READINGS)))


def instructions(template: str) -> list[Instruction]:
    """The instructions of AMD assembly or of PTX, without labels, braces and comments."""
    text = re.sub(r"//[^\n]*|/\*.*?\*/", " ", template, flags=re.DOTALL)
    # PTX ends an instruction with `;` and may break it over lines; AMD's ends it with the line.
    is_amd = re.search(r"(?<![\w%.])(s|v|ds|buffer|global|flat)_[a-z]", text, re.IGNORECASE) or ";" not in text
    found = []
    for line in re.split(r"[;\n]" if is_amd else ";", text):
        parts = re.match(r"[\s{}]*(?:[\w%=$]+:(?!:)\s*)?(?:@(!?[%\w]+)\s+)?([^\s{}]+)(.*)", line, re.DOTALL)
        if parts:
            operands = re.findall(r"(?:[^,{[]|\{[^}]*\}?|\[[^\]]*\]?)+", parts[3])
            listed = tuple(filter(None, (operand.strip() for operand in operands)))
            found.append(Instruction(parts[2].lower() if is_amd else parts[2], listed, parts[1] or ""))
    return found
