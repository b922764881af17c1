"""PTX that is put together from the parameters of the macro that holds it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from portfix.languages.cpp import lexer
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.asm import AsmStatement
from portfix.languages.cpp.preprocessing.expansion import TooLongError, uses_of
from portfix.languages.cpp.preprocessing.outline import Macro
from portfix.ptx.parser import PtxError

_MOST_INSTANCES = 256

Piece = Sequence[Token]
Texts = tuple[str, ...]
"""What each of a statement's `open_pieces` comes to in one use of its macro."""


def open_pieces(statement: AsmStatement, file: CppFile) -> dict[str, Piece]:
    """The parts of the template and the constraints that hold a parameter, by their spelling."""
    macro = file.macro_around(statement)
    if macro is None or not macro.parameters:
        return {}
    parts = [statement.template, *(operand.open_constraint for operand in statement.operands)]
    pieces = (piece for part in parts for piece in _pieces(part))
    return {_spelling(piece): piece for piece in pieces if any(token.text in macro.parameters for token in piece)}


def _pieces(tokens: Sequence[Token]) -> Iterator[Piece]:
    """Such as a string, `#type`, `ROUND_##mode` or `QUOTED(type)`."""
    start = 0
    while start < len(tokens):
        end = start + 1
        while end < len(tokens) and (tokens[end - 1].text in ("#", "##") or tokens[end].text in ("##", "(")):
            end = lexer.group_end(tokens, end)
        yield tokens[start:end]
        start = end


def _spelling(piece: Piece) -> str:
    rest = (token.text if token.start_byte == last.end_byte else f" {token.text}" for last, token in pairwise(piece))
    return piece[0].text + "".join(rest)


def instances(statement: AsmStatement, file: CppFile) -> dict[Texts, AsmStatement]:
    """The statement as each use has it. Raises `PtxError` if there is none that can be read."""
    pieces = open_pieces(statement, file)
    macro = file.macro_around(statement)
    assert macro is not None
    read = file.memo((instances, statement), lambda: _in_each_use(list(pieces.values()), macro, file))
    if read is None:
        raise PtxError(f"the macro `{macro.name}`, whose uses are too long to follow")
    if not read:
        raise PtxError(f"the parameters of the macro `{macro.name}`, since it finds no use of it")
    found = {}
    for texts in read:
        known = {spelling: text for spelling, text in zip(pieces, texts, strict=True) if text is not None}
        if len(known) < len(pieces):
            raise PtxError(f"a use of the macro `{macro.name}` that gives it more than text")
        found[tuple(known.values())] = _with_texts(statement, known, file)
    if len(found) > _MOST_INSTANCES:
        raise PtxError(f"the macro `{macro.name}`, which gives more than {_MOST_INSTANCES} texts")
    return dict(sorted(found.items()))


def _in_each_use(pieces: Sequence[Piece], macro: Macro, file: CppFile) -> set[tuple[str | None, ...]] | None:
    try:
        uses = file.memo((uses_of, macro.body), lambda: uses_of(macro, file))
        return {tuple(map(use.strings, pieces)) for use in uses}
    except TooLongError:
        return None


def _with_texts(statement: AsmStatement, texts: Mapping[str, str], file: CppFile) -> AsmStatement:
    def filled(tokens: Sequence[Token]) -> Iterator[Token]:
        for piece in _pieces(tokens):
            if _spelling(piece) in texts:
                yield piece[0]._replace(text=lexer.string_literal(texts[_spelling(piece)]))
            else:
                yield from piece

    operands = []
    for operand in statement.operands:
        constraint = asm.constraint_of(file, list(filled(operand.open_constraint))) or operand.constraint
        operands.append(replace(operand, constraint=constraint))
    return replace(statement, template=tuple(filled(statement.template)), operands=tuple(operands))


def possible_templates(statement: AsmStatement, file: CppFile) -> list[str]:
    """At least one, in which what cannot be worked out is `asm.UNREADABLE`."""
    try:
        variants = list(instances(statement, file).values()) if open_pieces(statement, file) else [statement]
    except PtxError:
        variants = [statement]
    return [asm.template_text(file, variant) for variant in variants]
