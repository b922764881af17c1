"""Expands macros as the preprocessor does, to learn what a piece of one macro's body comes to in each of its uses."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from portfix.core.model import Span, Spanned
from portfix.languages.cpp import lexer
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.preprocessing.file import PreprocessedFile
from portfix.languages.cpp.preprocessing.outline import Macro

_MOST_WORDS = 100_000
_DEEPEST_ARGUMENT = 50
_NESTING = {"(": 1, ")": -1}


class TooLongError(Exception):
    """An expansion passed its limit."""


class Word(NamedTuple):
    """A token on its way through macros."""

    text: str
    follows_space: bool
    came_from: frozenset[str] = frozenset()
    """The macros that it may not be expanded as, since it is part of their expansion."""


Arguments = Mapping[str, Sequence[Word]]


class MacroUse(NamedTuple):
    arguments: Arguments
    expander: _Expander

    def strings(self, piece: Sequence[Token]) -> str | None:
        """The text that some tokens of the macro's body come to here. None if they come to more than strings."""
        words = self.expander.expand(self.expander.substitute(_words(piece), self.arguments))
        if not all(word.text.endswith('"') and len(word.text) > 1 for word in words):
            return None
        return "".join(lexer.string_value(word.text) for word in words)


def uses_of(macro: Macro, file: PreprocessedFile) -> list[MacroUse]:
    """Those in the project that AMD may compile, also through other macros. Raises `TooLongError`."""
    uses: list[MacroUse] = []
    for user, call in _outermost_calls(macro.name, file):
        choice, choices = 0, 1
        while choice < choices:
            expander = _Expander(user, call, choice, macro)
            expander.expand(_words(user.tokens(call)))
            uses += [MacroUse(arguments, expander) for arguments in expander.passed]
            choice, choices = choice + 1, max(choices, expander.most_definitions)
    return uses


def _outermost_calls(name: str, file: PreprocessedFile) -> Iterator[tuple[PreprocessedFile, Span]]:
    """The places outside all macros from which an expansion may lead to a name."""
    names = [name]
    for current in names:
        for user in file.files_holding(current):
            for word in user.words(current):
                holder = user.macro_around(word)
                if holder is None:
                    yield user, _call_at(word, user)
                elif holder.name not in names:
                    names.append(holder.name)


def _call_at(name: Token, file: PreprocessedFile) -> Span:
    """A name and its arguments. One without any may be passed to a macro that gives it some."""
    code = file.outline.code_without_directives
    start, opening = name.start_byte, lexer.skip_space(code, name.end_byte)
    if not code.startswith(b"(", opening):
        before = file.tokens(Span(start - len(file.outline.statement_before(start)), start))
        depth = 0
        for at in range(len(before) - 1, 0, -1):
            depth += _NESTING.get(before[at].text, 0)
            if depth > 0:
                start, opening = before[at - 1].start_byte, before[at].start_byte
                break
        else:
            return Span(name.start_byte, name.end_byte)
    closing = lexer.closing_bracket(code, opening, len(code))
    return Span(start, name.end_byte if closing is None else closing + 1)


class _Expander:
    """For one place in a file. Of a macro that has several definitions there, it takes the one numbered `choice`."""

    def __init__(self, file: PreprocessedFile, where: Spanned, choice: int, watched: Macro) -> None:
        self._file, self._where, self._choice, self._watched = file, where, choice, watched
        self._definitions: dict[str, tuple[Macro, ...]] = {}
        self._words_left = _MOST_WORDS
        self._depth = 0
        self.passed: list[Arguments] = []
        """What each use of the `watched` macro is given."""

    @property
    def most_definitions(self) -> int:
        return max(map(len, self._definitions.values()), default=1)

    def expand(self, words: Iterable[Word]) -> list[Word]:
        expanded = []
        rest = deque(words)
        while rest:
            word = rest.popleft()
            macro = self._macro_for(word)
            if macro is None or (macro.parameters is not None and not (rest and rest[0].text == "(")):
                expanded.append(word)
                continue
            arguments = {} if macro.parameters is None else _take_arguments(macro, rest)
            if (macro.outline.source.path, macro.body) == (self._watched.outline.source.path, self._watched.body):
                self.passed.append(arguments)
            body = self.substitute(_words(macro.body_tokens), arguments)
            came_from = word.came_from | {macro.name}
            marked = [Word(item.text, item.follows_space, item.came_from | came_from) for item in body]
            rest.extendleft(reversed(_in_place_of(word, marked)))
        return expanded

    def _macro_for(self, word: Word) -> Macro | None:
        if not word.text.isidentifier() or word.text in word.came_from:
            return None
        if word.text not in self._definitions:
            self._definitions[word.text] = self._file.macros_at(word.text, self._where)
        definitions = self._definitions[word.text]
        return definitions[self._choice % len(definitions)] if definitions else None

    def substitute(self, body: Sequence[Word], arguments: Arguments) -> list[Word]:
        result: list[Word] = []
        texts = ["", *(word.text for word in body), ""]
        for before, word, after in zip(texts, body, texts[2:], strict=False):
            if word.text not in arguments:
                result.append(word)
            elif before == "#":
                result[-1] = Word(_stringified(arguments[word.text]), result[-1].follows_space)
            elif "##" in (before, after):
                result += _in_place_of(word, arguments[word.text]) or [word._replace(text="")]
            else:
                result += _in_place_of(word, self._expanded_argument(arguments[word.text]))
        self._words_left -= len(result) + 1
        if self._words_left < 0:
            raise TooLongError
        return _pasted(result)

    def _expanded_argument(self, argument: Sequence[Word]) -> list[Word]:
        if self._depth > _DEEPEST_ARGUMENT:
            raise TooLongError
        self._depth += 1
        expanded = self.expand(argument)
        self._depth -= 1
        return expanded


def _words(tokens: Sequence[Token]) -> list[Word]:
    ends = [None, *(token.end_byte for token in tokens)]
    return [Word(token.text, token.start_byte != end) for token, end in zip(tokens, ends, strict=False)]


def _in_place_of(word: Word, replacement: Sequence[Word]) -> list[Word]:
    return [first._replace(follows_space=word.follows_space) for first in replacement[:1]] + list(replacement[1:])


def _take_arguments(macro: Macro, rest: deque[Word]) -> Arguments:
    """The last parameter takes all that are left, as a variadic one does."""
    parameters = macro.parameters or ()
    arguments: list[list[Word]] = [[]]
    rest.popleft()
    depth = 0
    while rest:
        word = rest.popleft()
        depth += _NESTING.get(word.text, 0)
        if depth < 0:
            break
        if depth == 0 and word.text == "," and len(arguments) < len(parameters):
            arguments.append([])
        else:
            arguments[-1].append(word)
    return {name: arguments[at] if at < len(arguments) else [] for at, name in enumerate(parameters)}


def _stringified(argument: Sequence[Word]) -> str:
    text = "".join(f" {word.text}" if word.follows_space else word.text for word in argument)
    return lexer.string_literal(text.strip())


def _pasted(words: Sequence[Word]) -> list[Word]:
    """An empty word stands for an empty argument."""
    result: list[Word] = []
    for word in words:
        is_pasted = len(result) > 1 and result[-1].text == "##"
        if is_pasted and result[-2].text != ",":
            result.pop()
            result[-1] = Word(result[-1].text + word.text, result[-1].follows_space)
        elif is_pasted:  # GNU's `, ## __VA_ARGS__`
            result[-1] = word
        else:
            result.append(word)
    return [word for word in result if word.text]
