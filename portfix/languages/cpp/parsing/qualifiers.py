"""Finds CUDA's keywords, attributes, and the project macros that stand for them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from portfix.core.prefix import Prefix
from portfix.languages.cpp import lexer
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.preprocessing.file import PreprocessedFile
from portfix.languages.cpp.preprocessing.outline import Macro
from portfix.languages.cpp.tables import table

UNKNOWN_MACRO = "?"
"""Among a qualifier's words when it is a macro whose definition was not found."""
# Capitals that stand before a whole `type name(`, where C++ has room only for a qualifier.
_BEFORE_A_FUNCTION = re.compile(
    rb"\n[ \t]*+(?>(?:(?:static|inline|constexpr|extern)[ \t]++)*)(_*[A-Z][A-Z0-9_]++)\s++"
    rb"(?=(?:static|inline|constexpr|void|auto)\b|[A-Za-z_][\w:<>,]*+[ \t*&]++[A-Za-z_][\w: ]*+\()",
)
_LONGEST_ARGUMENTS = 4096


@dataclass(frozen=True)
class Qualifier:
    start_byte: int
    end_byte: int
    name: str
    """As written."""
    words: frozenset[str]
    """The keywords that it comes to, such as `__device__` or `alignas`."""
    hidden: bool
    """Whether the parser is kept from seeing it. A macro that holds more, such as a return type, is left in view."""


class _Meaning(NamedTuple):
    words: frozenset[str]
    takes_arguments: bool = False
    only_qualifies: bool = True


@cache
def _known(prefix: Prefix) -> dict[str, _Meaning]:
    data = table("qualifiers")
    known = {word: _Meaning(frozenset({word})) for word in data["keywords"]}
    for word in data["with-arguments"]:
        known |= dict.fromkeys(prefix.spellings(word), _Meaning(frozenset({word}), takes_arguments=True))
    return known


@cache
def _library_macros() -> dict[str, _Meaning]:
    libraries = table("qualifiers")["libraries"]
    return {name: _Meaning(frozenset(words.split())) for words, names in libraries.items() for name in names}


class QualifierFinder:
    def __init__(self, file: PreprocessedFile) -> None:
        self._file = file
        self._meanings: dict[str, _Meaning | None] = dict(_known(file.settings.helper_prefix))
        # A project defines these away only for old compilers, which build no GPU code of today.
        self._meanings |= dict.fromkeys(table("qualifiers")["standard"] + table("qualifiers")["other-keywords"])
        for name in file.settings.device_macros:
            self._meanings[name] = _Meaning(frozenset({"__host__", "__device__"}))

    def find_all(self) -> list[Qualifier]:
        self._learn_undefined_macros()
        found = []
        for name in self._candidates():
            if meaning := self._meaning(name):
                uses = (self._use(token, meaning) for token in lexer.find_word(self._file.outline.code, name))
                found += list(filter(None, uses))
        return _outermost(found)

    def _learn_undefined_macros(self) -> None:
        code = self._file.outline.code
        for name in {word.decode() for word in _BEFORE_A_FUNCTION.findall(b"\n" + code)}:
            if not self._meaning(name) and not self._file.macros_named(name):
                self._meanings[name] = self._from_elsewhere(name)

    def _candidates(self) -> set[str]:
        macros = self._file.preprocessed().macros
        # Many macros stand only in `#if`, and what one means may take NVIDIA's preprocessing too.
        words = self._file.outline.words_in_code()
        names = {name for known in (self._meanings, macros.states, _library_macros()) for name in known.keys() & words}
        return names | (macros.foreign & words)

    def _use(self, token: Token, meaning: _Meaning) -> Qualifier | None:
        outline = self._file.outline
        if not outline.is_code(token.start_byte):
            return None
        end, words = token.end_byte, meaning.words
        if meaning.takes_arguments:
            opening = lexer.skip_space(outline.code, end)
            closing = lexer.closing_bracket(outline.code, opening, opening + _LONGEST_ARGUMENTS)
            if outline.code[opening : opening + 1] != b"(" or closing is None:
                return None
            end = closing + 1
            if token.text == "__attribute__":
                words |= _attribute_words(list(lexer.scan(outline.code, outline.code, opening, end)))
        return Qualifier(token.start_byte, end, token.text, words, meaning.only_qualifies)

    def _meaning(self, name: str) -> _Meaning | None:
        if name not in self._meanings:
            self._meanings[name] = None  # A macro may name itself.
            meaning = self._of_definitions(self._file.macros_named(name))
            if meaning and meaning.only_qualifies and "__device__" not in meaning.words:
                # `#ifdef __CUDACC__` round `__device__` is dead on HIP, yet it shows what the function is for.
                on_nvidia = self._of_definitions(self._file.macros_named(name, self._file.nvidia))
                spaces = on_nvidia.words & {"__device__", "__host__", "__global__"} if on_nvidia else set()
                meaning = meaning._replace(words=meaning.words | spaces)
            elif not meaning and name in self._file.preprocessed().macros.foreign and not self._file.macros_named(name):
                meaning = self._of_definitions(self._file.macros_named(name, self._file.nvidia))
            self._meanings[name] = meaning or _library_macros().get(name)
        return self._meanings[name]

    def _from_elsewhere(self, name: str) -> _Meaning | None:
        """A header often relies on whoever includes it to have defined its macros."""
        graph = self._file.project.graph
        outlines = filter(None, map(graph.outline, graph.index(self._file.path).defining(name)))
        macros = (macro for outline in outlines for macro in outline.macros)
        definitions = [macro for macro in macros if macro.name == name]
        return self._of_definitions(definitions) if definitions else _Meaning(frozenset({UNKNOWN_MACRO}))

    def _of_definitions(self, definitions: Sequence[Macro]) -> _Meaning | None:
        if not definitions:
            return None
        takes_arguments = definitions[0].parameters is not None
        bodies = [self._of_body(macro) for macro in definitions]
        words = frozenset().union(*(body.words for body in bodies))
        if all(body.only_qualifies for body in bodies):
            is_dropped_call = takes_arguments and not words
            return None if is_dropped_call else _Meaning(words, takes_arguments)
        return _Meaning(words, takes_arguments, only_qualifies=False) if words & {"__global__", "__device__"} else None

    def _of_body(self, macro: Macro) -> _Meaning:
        tokens = macro.body_tokens
        words: set[str] = set()
        index = 0
        while index < len(tokens):
            part = self._qualifier_at(tokens, index, is_after_extern="extern" in words)
            if part is None:
                is_function_head = not any(token.text in ("{", ";") for token in tokens)
                return _Meaning(frozenset(words if is_function_head else ()), only_qualifies=False)
            more_words, index = part
            words |= more_words
        return _Meaning(frozenset(words))

    def _qualifier_at(self, tokens: Sequence[Token], index: int, is_after_extern: bool) -> tuple[Set[str], int] | None:
        """The words of the qualifier that starts at an index, and the index after it. None if none starts there."""
        token, end = tokens[index], index + 1
        meaning = self._meaning(token.text) if token.is_word else None
        if meaning and meaning.only_qualifies:
            if meaning.takes_arguments and end < len(tokens):
                end = lexer.group_end(tokens, end)
            if token.text == "__attribute__":
                return meaning.words | _attribute_words(tokens[index:end]), end
            return meaning.words, end
        if token.text in table("qualifiers")["standard"]:
            return {token.text}, end
        if token.text == "[" and end < len(tokens) and tokens[end].text == "[":
            return set(), lexer.group_end(tokens, index)
        if token.text == '"C"' and is_after_extern:
            return set(), end
        return None


def _outermost(qualifiers: Iterable[Qualifier]) -> list[Qualifier]:
    """In order, and without those that stand in the arguments of another."""
    kept: list[Qualifier] = []
    for qualifier in sorted(qualifiers, key=lambda item: item.start_byte):
        if not kept or qualifier.start_byte >= kept[-1].end_byte:
            kept.append(qualifier)
    return kept


def _attribute_words(tokens: Sequence[Token]) -> set[str]:
    spelled = table("qualifiers")["attributes"]
    return {spelled[token.text] for token in tokens if token.text in spelled}
