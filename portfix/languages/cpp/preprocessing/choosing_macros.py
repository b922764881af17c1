"""Macros that choose among their arguments, as `PICK(for_amd, for_nvidia)` does. What one drops is a dead branch."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from portfix.core.model import Span
from portfix.languages.cpp import lexer
from portfix.languages.cpp.preprocessing.outline import Macro, Outline


class Choice(NamedTuple):
    """A use of a macro that comes to one of its arguments, or to nothing."""

    whole: Span
    kept: Span
    """Empty if nothing is kept."""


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
    for _, arguments in _argument_lists(definitions[0].name, outline):
        for place, argument in enumerate(arguments):
            if argument and all(_drops(macro, place) for macro in definitions):
                yield Span(argument[0].start_byte, argument[-1].end_byte)


def choices_of(definitions: Sequence[Macro], outline: Outline) -> Iterator[Choice]:
    """None unless all of a macro's definitions come to the same."""
    outcomes = set(map(_kept_places, definitions))
    places = outcomes.pop() if len(outcomes) == 1 else None
    if places is None:
        return
    for whole, arguments in _argument_lists(definitions[0].name, outline):
        kept = [token for place, argument in enumerate(arguments) if place in places for token in argument]
        yield Choice(
            whole, Span(kept[0].start_byte, kept[-1].end_byte) if kept else Span(whole.end_byte, whole.end_byte)
        )


def _kept_places(macro: Macro) -> range | None:
    """None for a macro that does more than choose."""
    body = [token.text for token in macro.body_tokens]
    if macro.parameters is None or len(body) > 1 or not set(body) <= set(macro.parameters):
        return None
    if not body:
        return range(0)
    place = macro.parameters.index(body[0])
    return range(place, sys.maxsize if place == len(macro.parameters) - 1 else place + 1)


def _unused_parameters(macro: Macro) -> set[str]:
    return set(macro.parameters or ()).difference(token.text for token in macro.body_tokens)


def _drops(macro: Macro, place: int) -> bool:
    if not macro.parameters:
        return False
    parameter = macro.parameters[min(place, len(macro.parameters) - 1)]  # The last one may take several.
    return parameter in _unused_parameters(macro)


def _argument_lists(name: str, outline: Outline) -> Iterator[tuple[Span, list[list[lexer.Token]]]]:
    code = outline.code
    for word in lexer.find_word(code, name):
        opening = lexer.skip_space(code, word.end_byte)
        if not outline.is_code(word.start_byte) or not code.startswith(b"(", opening):
            continue
        closing = lexer.closing_bracket(code, opening, len(code))
        if closing is not None:
            tokens = outline.tokens(Span(opening + 1, closing))
            yield Span(word.start_byte, closing + 1), _split_as_the_preprocessor_does(tokens)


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
