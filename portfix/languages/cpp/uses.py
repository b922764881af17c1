"""The places where code uses a name from outside the project."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from tree_sitter import Node

from portfix.core.model import Edit, Fix, Helper
from portfix.languages.cpp import lexer, syntax
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.semantics.cpptype import CppType
from portfix.languages.cpp.semantics.names import Meaning
from portfix.languages.cpp.semantics.symbols import Kind, Symbol
from portfix.platforms.target import RocmRange


@dataclass(frozen=True)
class Use:
    file: CppFile
    name: Node
    """As written, with its namespaces and template arguments."""
    written: syntax.QualifiedName
    overloads: tuple[Symbol, ...]
    """The project's own functions that the name may mean too."""

    @property
    def word(self) -> str:
        """The last part of the name."""
        return self.written.parts[-1]

    @cached_property
    def call(self) -> Node | None:
        return syntax.call_of(self.name)

    @property
    def arguments(self) -> list[Node]:
        return syntax.arguments(self.call) if self.call else []

    @property
    def argument_types(self) -> list[CppType | None]:
        return [self.file.type_of(argument) for argument in self.arguments]

    def argument_type(self, place: int) -> CppType | None:
        return self.file.type_of(self.arguments[place]) if place < len(self.arguments) else None

    @property
    def template_arguments(self) -> list[Node]:
        return self.written.template_arguments.named_children if self.written.template_arguments else []

    def is_live(self, rocm: str) -> bool:
        """Whether this place is compiled by a release that may have a problem seen in some, such as `<7`."""
        return self.file.is_live(self.name, self.file.on_rocm(RocmRange.seen(rocm))).possible

    def has_overload_for(self, operand: CppType | None) -> bool:
        """Whether one of the project's overloads may take a first operand of some type."""
        firsts = (next(iter(self.file.types.taken_by(symbol)), None) for symbol in self.overloads)
        return any(
            operand is None or first is None or first.is_dependent or _decayed(first) == _decayed(operand)
            for first in firsts
        )

    def rename(self, new: str, helper: Helper | None = None) -> Fix:
        """Replaces the name and its namespaces, and keeps a leading `::` and its template arguments."""
        first = self.name if len(self.written.parts) > 1 else self.written.last
        edit = Edit(first.start_byte, self.written.last.end_byte, new)
        return Fix.safe(edit, title=f"Use `{new}`", needs=[helper] if helper else [])


def find_uses(file: CppFile, *names: str) -> Iterator[Use]:
    """A name that the project defines as a macro, a variable or a type is not used; one that it overloads is."""
    for token in possible_uses(file, *names):
        name = file.name_at(token)
        written = syntax.qualified_name(name)
        if name is None or written is None or not syntax.is_use(name):
            continue
        if _may_mean(file.resolve(name), str(written), names):
            own = file.own_definitions(name)
            if not own.macros and all(symbol.kind is Kind.FUNCTION for symbol in own.symbols):
                yield Use(file, name, written, own.symbols)


def _may_mean(meaning: Meaning, written: str, names: Collection[str]) -> bool:
    # A global function of the project's stands beside a global one from outside, and does not hide it.
    is_overloaded = written in names and {symbol.namespace for symbol in meaning.symbols} == {()}
    return is_overloaded or not meaning.external.isdisjoint(names)


def possible_uses(file: CppFile, *names: str) -> Iterator[Token]:
    """The words that may be one of some names, going by the token before each. Nothing is parsed for them."""
    code, namespaced = file.outline.code, _by_word(names)
    for word in sorted(namespaced.keys() & file.source.words_with(*map(str.encode, namespaced))):
        for token in file.words(word):
            before = lexer.skip_space_backwards(code, token.start_byte)
            is_member = code.endswith((b".", b"->"), 0, before) and not code.endswith(b"...", 0, before)
            if not is_member and (namespaced[word] or not is_qualified(token, file)):
                yield token


@cache
def _by_word(names: Collection[str]) -> dict[str, bool]:
    """The last word of each name, and whether it may stand in a namespace."""
    namespaced = {name.rpartition("::")[2] for name in names if "::" in name}
    return {word: word in namespaced for word in (name.rpartition("::")[2] for name in names)}


def is_qualified(word: Token, file: CppFile) -> bool:
    """`std::` or `T<U>::` stands before a word, and not a lone `::`."""
    code = file.outline.code
    before = lexer.skip_space_backwards(code, word.start_byte)
    owner = code[max(0, before - 16) : before].removesuffix(b"::") if code.endswith(b"::", 0, before) else b""
    return (owner[-1:].isalnum() or owner.endswith((b"_", b">"))) and not owner.endswith(b"return")


def _decayed(found: CppType) -> tuple[str, int]:
    return found.name, len(found.layers)
