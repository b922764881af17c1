"""A `"C"` operand names an array of characters, which nvcc pastes into the PTX.

Which array it is may depend on a template's arguments. So the statement is translated for each text that the operand's
names lead to, and the compiler chooses.
"""

import math
import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from tree_sitter import Node

from portfix.core.model import Spanned
from portfix.languages.cpp import lexer, syntax
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing.asm import AsmOperand, AsmStatement
from portfix.languages.cpp.syntax import field
from portfix.ptx.parser import PtxError

_MOST_READINGS = 64
_REFERENCE = re.compile(r"%%|%\d+|%\[\w+\]")


class Reading(NamedTuple):
    template: str
    condition: str
    """A constant expression of C++, which holds where the operands have these texts."""


def has_text_operands(statement: AsmStatement) -> bool:
    return any(operand.constraint == "C" for operand in statement.operands)


def readings(template: str, statement: AsmStatement, file: CppFile) -> list[Reading]:
    operands = [operand for operand in statement.operands if operand.constraint == "C"]
    choices = [_possible_texts(operand, file) for operand in operands]
    if math.prod(map(len, choices)) > _MOST_READINGS:
        raise PtxError(f'"C" operands that have more than {_MOST_READINGS} combinations')
    found = []
    for texts in product(*choices):
        pasted = dict(zip(operands, texts, strict=True))
        condition = " && ".join(_has_text(operand, text, file) for operand, text in pasted.items())
        found.append(Reading(_with_texts(template, statement, pasted), condition))
    return found


def _with_texts(template: str, statement: AsmStatement, texts: dict[AsmOperand, str]) -> str:
    def paste(reference: re.Match[str]) -> str:
        operand = statement.operand(reference[0])
        return texts.get(operand, reference[0]) if operand else reference[0]

    return _REFERENCE.sub(paste, template)


def _has_text(operand: AsmOperand, text: str, file: CppFile) -> str:
    return f"PORTFIX_HAS_TEXT({_on_one_line(operand, file)}, {lexer.string_literal(text)})"


def _on_one_line(operand: AsmOperand, file: CppFile) -> str:
    text = file.text(operand)
    return " ".join(token.text for token in file.tokens(operand)) if "\n" in text else text


def _possible_texts(operand: AsmOperand, file: CppFile) -> list[str]:
    texts = sorted(set(_Search(file).texts_behind(operand.expression, file)))
    if not texts:
        raise PtxError(f'the "C" operand `{file.text(operand.expression)}`, whose text it cannot find')
    return texts


class _Search:
    """Follows names through constants, functions and macros to the arrays that are given a string."""

    def __init__(self, start: CppFile) -> None:
        self._files = [start, *start.headers]
        self._followed: set[tuple[str, str]] = set()

    def texts_behind(self, code: Spanned, file: CppFile) -> Iterator[str]:
        for token in file.tokens(code):
            if not token.is_word:
                continue
            scope = _scope_of(file.name_at(token), token.text)
            if (scope, token.text) not in self._followed:
                self._followed.add((scope, token.text))
                yield from self._texts_of(token.text, scope)

    def _texts_of(self, word: str, scope: str) -> Iterator[str]:
        for macro in self._files[0].macros_named(word):
            yield from self.texts_behind(macro.body, self._files[0].owner_of(macro))
        for file, value in self._values_of(word, scope):
            pieces = [token for token in file.tokens(value) if token.text not in ("{", "}")]
            if pieces and all(piece.is_string for piece in pieces):
                yield "".join(lexer.string_value(piece.text) for piece in pieces)
            else:
                yield from self.texts_behind(value, file)

    def _values_of(self, word: str, scope: str) -> list[tuple[CppFile, Node]]:
        anywhere, in_scope = [], []
        for file in self._files:
            for name in file.mentions(word):
                if value := _value_of(name):
                    anywhere.append((file, value))
                    if _owner_of(name, word) == scope:
                        in_scope.append((file, value))
        # A scope that none is in may be an alias, a derived class or a template's parameter.
        return in_scope or anywhere


def _value_of(name: Node) -> Node | None:
    """The initializer or the body, where a name is being defined."""
    declarator = name
    while (parent := declarator.parent) and field(parent, "declarator") == declarator:
        if value := field(parent, "value") or field(parent, "default_value") or field(parent, "body"):
            return value
        declarator = parent
    return None


def _scope_of(name: Node | None, word: str) -> str:
    """The `Mode` of `Mode<Up>::text`."""
    qualified = syntax.qualified_name(name)
    if qualified is None or len(qualified.parts) < 2 or qualified.parts[-1] != word:
        return ""
    return qualified.parts[-2]


def _owner_of(name: Node, word: str) -> str:
    """The class or the namespace that a definition belongs to."""
    if scope := _scope_of(name, word):
        return scope
    owner = syntax.enclosing(name, "struct_specifier", "class_specifier", "namespace_definition")
    qualified = syntax.qualified_name(field(owner, "name"))
    return qualified.parts[-1] if qualified else ""
