"""Inline assembly, read from tokens: the grammar fails on macros in the template."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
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
_DEEPEST_EXPANSION = 8


@dataclass(frozen=True)
class AsmOperand:
    """The span is that of the expression's parentheses."""

    start_byte: int
    end_byte: int
    number: int
    name: str | None
    constraint: str
    is_output: bool
    open_constraint: tuple[Token, ...] = ()
    """Its tokens, if a parameter of the statement's macro is among them. `constraint` is then `UNREADABLE`."""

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
        if found is None:
            return None
        wanted = found[1] or found[2]
        return next((item for item in self.operands if wanted in (str(item.number), item.name)), None)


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


def all_statements(file: PreprocessedFile) -> list[AsmStatement]:
    """Also those that AMD does not compile."""
    keywords = sorted(token for word in _KEYWORDS for token in lexer.find_word(file.outline.code, word))
    in_code = (keyword for keyword in keywords if file.outline.is_code(keyword.start_byte))
    return [statement for keyword in in_code if (statement := _read(file, keyword))]


def by_branch(file: PreprocessedFile, statement: AsmStatement) -> dict[Branch, AsmStatement]:
    """The statement as each branch has it, if its directives are one whole `#if` chain with an `#else`."""
    inside = [item for item in file.outline.directives if contains(statement, item)]
    first = file.outline.opened_by.get(inside[0]) if inside else None
    if first is None:
        return {}
    branches = first.conditional.branches
    whole_chain = [*(branch.directive for branch in branches), first.conditional.endif]
    if inside != whole_chain or branches[-1].directive.keyword != "else":
        return {}
    keyword = next(file.outline.tokens_from(statement.start_byte))
    readings = {}
    for branch in branches:
        reading = _read(file, keyword, branch)
        if reading is None:
            return {}
        readings[branch] = reading
    return readings


def _read(file: PreprocessedFile, keyword: Token, chosen: Branch | None = None) -> AsmStatement | None:
    outline = file.outline
    directive = outline.directive_at(keyword.start_byte)
    code = outline.code if directive else outline.code_without_directives
    limit = directive.end_byte if directive else keyword.end_byte + _LONGEST_STATEMENT
    modifiers, opening = _head(code, keyword.end_byte, limit)
    closing = None if opening is None else lexer.closing_bracket(code, opening, limit)
    if opening is None or closing is None:
        return None
    tokens = list(lexer.scan(code, outline.source.text, opening + 1, closing))
    if chosen:
        tokens = _without_rivals(tokens, chosen)
    template, outputs, inputs, clobbers = _sections(tokens)
    operands = _operands(file, outputs, inputs)
    hides_lines = chosen is None and code[opening:closing] != outline.code[opening:closing]
    return AsmStatement(
        start_byte=keyword.start_byte,
        end_byte=closing + 1,
        opening=opening,
        is_volatile=any("volatile" in modifier for modifier in modifiers),
        template=tuple(template),
        operands=tuple(filter(None, operands)),
        clobbers=tuple(lexer.string_value(token.text) for token in clobbers if token.is_string),
        is_complete=all(operands) and not hides_lines,
    )


def _head(code: bytes, start: int, limit: int) -> tuple[list[str], int | None]:
    """The modifiers after `asm`, and the offset of the parenthesis that follows them, if one does."""
    modifiers: list[str] = []
    for token in lexer.scan(code, code, start, limit):
        if token.text not in _MODIFIERS:
            return modifiers, token.start_byte if token.text == "(" else None
        modifiers.append(token.text)
    return modifiers, None


def _without_rivals(tokens: Sequence[Token], chosen: Branch) -> list[Token]:
    rivals = [branch for branch in chosen.conditional.branches if branch is not chosen]
    return [token for token in tokens if not any(contains(rival, token) for rival in rivals)]


def _sections(tokens: Sequence[Token]) -> list[list[Token]]:
    """The template, the outputs, the inputs and the clobbers."""
    with_single_colons = []
    for token in tokens:
        if token.text == "::":
            colon = token._replace(text=":")
            with_single_colons += [colon, colon]
        else:
            with_single_colons.append(token)
    return [*lexer.split_at(with_single_colons, ":"), [], [], []][:4]


def _operands(file: PreprocessedFile, outputs: Sequence[Token], inputs: Sequence[Token]) -> list[AsmOperand | None]:
    """None for each that cannot be read."""
    operands: list[AsmOperand | None] = []
    for section, is_output in ((outputs, True), (inputs, False)):
        for tokens in filter(None, _split(section)):
            operands.append(_operand(file, tokens, is_output, number=len(operands)))
    return operands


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
    groups = (at for at, token in enumerate(tokens) if token.text == "(" and lexer.group_end(tokens, at) == len(tokens))
    opening = next(groups, 0)
    if not 0 < opening < len(tokens) - 2:
        return None
    written, span = tuple(tokens[:opening]), (tokens[opening].start_byte, tokens[-1].end_byte)
    macro = file.macro_around(tokens[0])
    if macro and any(token.text in (macro.parameters or ()) for token in written):
        return AsmOperand(*span, number, name, UNREADABLE, is_output, written)
    constraint = constraint_of(file, written)
    return AsmOperand(*span, number, name, constraint, is_output) if constraint else None


def constraint_of(file: PreprocessedFile, tokens: Sequence[Token]) -> str | None:
    """None unless the tokens come to one text."""
    constraints = _readings(file, tokens, tokens[0], frozenset()) if tokens else [""]
    if {text.lstrip("=+") for text in constraints} == {"l", "r"}:
        # Such a macro goes by the size of a pointer, and HIP's have 64 bits.
        constraints = [text for text in constraints if text.endswith("l")]
    if len(constraints) > 1 or not constraints[0] or UNREADABLE in constraints[0]:
        return None
    return constraints[0]


def template_texts(file: PreprocessedFile, statement: AsmStatement) -> list[str]:
    """More than one if a macro in it has several definitions, and then not all."""
    return _readings(file, statement.template, statement, frozenset())


def template_text(file: PreprocessedFile, statement: AsmStatement) -> str:
    return template_texts(file, statement)[0]


def _readings(file: PreprocessedFile, tokens: Sequence[Token], at: Spanned, expanding: frozenset[str]) -> list[str]:
    pieces = []
    for token, arguments in _with_arguments(tokens):
        macros = file.macros_at(token.text, at) if token.is_word and token.text not in expanding else ()
        if token.is_string:
            pieces.append([lexer.string_value(token.text)])
        elif macros and len(expanding) < _DEEPEST_EXPANSION:
            bodies = (substitute(macro, arguments) for macro in macros)
            pieces.append([text for body in bodies for text in _readings(file, body, at, expanding | {token.text})])
        else:
            pieces.append([UNREADABLE])
    combinations = product(*map(dict.fromkeys, pieces))
    return ["".join(texts) for texts in islice(combinations, _MOST_READINGS)]


def _with_arguments(tokens: Sequence[Token]) -> Iterator[tuple[Token, list[list[Token]] | None]]:
    """Each token, but that a word takes the list in parentheses after it."""
    index = 0
    while index < len(tokens):
        token, index = tokens[index], index + 1
        if token.is_word and index < len(tokens) and tokens[index].text == "(":
            opening, index = index, lexer.group_end(tokens, index)
            yield token, lexer.split_at(tokens[opening + 1 : index - 1], ",")
        else:
            yield token, None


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
