"""Joins the translations for the uses of a macro into one.

The compiler compares the pieces that it has put together with those that were foreseen, so a use that portfix did not
see, or misread, fails to build.
"""

import re
from collections.abc import Mapping, Sequence

from portfix.languages.cpp import lexer
from portfix.ptx.macro_parameters import Texts
from portfix.ptx.registers import braced

_WORD = re.compile(r"(\w+)")
_HELPERS_NAMESPACE = re.compile(r"portfix::\w+::\Z")


def chosen_by_compiler(pieces: Sequence[str], codes: Mapping[Texts, Sequence[str]]) -> list[str]:
    """The statements that do, in each use of the macro, what `codes` has for its texts."""
    actual = braced(piece if piece.startswith("#") else f"PORTFIX_AS_TEXT({piece})" for piece in pieces)
    foreseen = braced(braced(map(lexer.string_literal, texts)) for texts in codes)
    lines = [
        f"constexpr int ptx_use = portfix::ptx::place_among({actual}, {foreseen})",
        'static_assert(ptx_use >= 0, "this PTX was translated for other uses of its macro")',
    ]
    if common := _with_parameters(pieces, codes):
        return [*lines, common]
    places: dict[str, list[int]] = {}
    for place, code in enumerate(codes.values()):
        places.setdefault("; ".join(code), []).append(place)
    for text, listed in places.items():
        condition = " || ".join(f"ptx_use == {place}" for place in listed)
        lines.append(f"if (portfix::ptx::known<({condition})>) {{ {text}; }}")
    return lines


def _with_parameters(pieces: Sequence[str], codes: Mapping[Texts, Sequence[str]]) -> str | None:
    """One code for all, if the translations differ only in words that are a parameter's text."""
    rows = [_WORD.split("; ".join(code)) for code in codes.values()]
    if len(set(map(len, rows))) > 1:
        return None
    parameters = {
        texts: piece.lstrip("# ")
        for piece, texts in zip(pieces, zip(*codes, strict=True), strict=True)
        if re.fullmatch(r"# ?\w+", piece)
    }
    common = ""
    named = []
    for words in zip(*rows, strict=True):
        if len(set(words)) == 1:
            common += words[0]
            continue
        spelling = _as_parameter(words, parameters, is_in_string=common.count('"') % 2 == 1)
        if spelling is None:
            return None
        if namespace := _HELPERS_NAMESPACE.search(common):  # A helper holds only the functions that are named.
            named += [f"using {namespace[0]}{word};" for word in words]
        common += spelling
    return f"{{ {' '.join(dict.fromkeys(named))} }} {common}" if named else common


def _as_parameter(words: Texts, parameters: Mapping[Texts, str], is_in_string: bool) -> str | None:
    """`words` has what stands in one place of each translation."""
    if words in parameters:
        return f'" #{parameters[words]} "' if is_in_string else parameters[words]
    stems = tuple(word.removesuffix("_") for word in words)
    if stems in parameters and all(word.endswith("_") for word in words) and not is_in_string:
        return f"{parameters[stems]}##_"
    return None
