"""Arguments that only one vendor compiles, as in `PICK(for_amd, for_nvidia)`. To the other they are a dead branch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from portfix.core.model import Span
from portfix.languages.cpp import lexer
from portfix.languages.cpp.preprocessing.outline import Macro, Outline


def choosing_macros(outline: Outline | None) -> set[str]:
    """The names of those that stand in a branch and leave a parameter unused."""
    if outline is None or not outline.conditionals:
        return set()
    in_branches = (macro for macro in outline.macros if macro.parameters and macro.branch not in (None, outline.guard))
    return {macro.name for macro in in_branches if _unused_parameters(macro)}


def dropped_by(definitions: Sequence[Macro], outline: Outline) -> Iterator[Span]:
    """The arguments in a file that each of a macro's definitions leaves out."""
    if not definitions:
        return
    for arguments in _argument_lists(definitions[0].name, outline):
        for place, argument in enumerate(arguments):
            if argument and all(_drops(macro, place) for macro in definitions):
                yield Span(argument[0].start_byte, argument[-1].end_byte)


def _unused_parameters(macro: Macro) -> set[str]:
    return set(macro.parameters or ()).difference(token.text for token in macro.body_tokens)


def _drops(macro: Macro, place: int) -> bool:
    if not macro.parameters:
        return False
    parameter = macro.parameters[min(place, len(macro.parameters) - 1)]  # The last one may take several.
    return parameter in _unused_parameters(macro)


def _argument_lists(name: str, outline: Outline) -> Iterator[list[list[lexer.Token]]]:
    code = outline.code
    for word in lexer.find_word(code, name):
        opening = lexer.skip_space(code, word.end_byte)
        if not outline.is_code(word.start_byte) or not code.startswith(b"(", opening):
            continue
        closing = lexer.closing_bracket(code, opening, len(code))
        if closing is not None:
            yield _split_as_the_preprocessor_does(outline.tokens(Span(opening + 1, closing)))


def _split_as_the_preprocessor_does(tokens: Sequence[lexer.Token]) -> list[list[lexer.Token]]:
    """Only parentheses keep a comma inside an argument. Braces and square brackets do not."""
    arguments: list[list[lexer.Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += {"(": 1, ")": -1}.get(token.text, 0)
        if depth == 0 and token.text == ",":
            arguments.append([])
        else:
            arguments[-1].append(token)
    return arguments
