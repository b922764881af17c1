"""Compares the project's own types in two preprocessed copies of one source.

It reads only what decides how data lies in memory: data members, bases, virtual functions, enums, aliases, and the
constants that those name. What only one copy declares cannot be shared with the other, and so does not count.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_LINE_MARKER = re.compile(r'# (?P<line>\d+) "(?P<file>.*)"(?P<flags>[ \d]*)')
_SYSTEM_FLAG = "3"
_PACKING = re.compile(r"#\s*pragma\s+pack\b")
_TOKEN = re.compile(r"""R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\])*"|\d[\w.']*|'(?:\\.|[^'\\])*'|\w+|::|->|[<>=!]=|<<|\S""")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_CLASS_KEYS = ("struct", "class", "union")
_ACCESS = ("public", "protected", "private")
_WITHOUT_EFFECT = ("const", "constexpr", "inline", "mutable", "final", "typename", "__extension__")
_ATTRIBUTE_OF_LAYOUT = re.compile(r"aligned|packed|vector_size|no_unique_address")
_TAKES_AN_OPERAND = ("alignas", "decltype", "__typeof__", "typeof", "__attribute__")


@dataclass(eq=False)
class _Token:
    """A word, a sign, or a bracket with all that is in it."""

    text: str
    place: str
    inside: list[_Token] = field(default_factory=list)
    packing: str = ""
    """What `#pragma pack` says at a brace."""

    def __str__(self) -> str:
        if self.text in _CLOSING:
            return f"{self.text} {_spelled(self.inside)} {_CLOSING[self.text]}"
        return self.text


class Declaration(NamedTuple):
    name: str
    """With its namespaces and classes."""
    place: str
    layout: str
    holds_data: bool
    """If not, it matters only where one that does names it."""


def first_difference(one: str, other: str, toolkit: Path) -> Declaration | None:
    """Both texts are the output of `-E`. System headers, and those in `toolkit`, are not the project's."""
    ours, theirs = _by_name(one, toolkit), _by_name(other, toolkit)
    for name in _names_that_matter(ours, theirs):
        if {item.layout for item in ours[name]} != {item.layout for item in theirs[name]}:
            return ours[name][0]
    return None


def _by_name(preprocessed: str, toolkit: Path) -> dict[str, list[Declaration]]:
    found = defaultdict(list)
    for declaration in _declarations(_nested(_own_tokens(preprocessed, toolkit)), scope=""):
        found[declaration.name].append(declaration)
    return found


def _names_that_matter(ours: dict[str, list[Declaration]], theirs: dict[str, list[Declaration]]) -> list[str]:
    shared = {name: ours[name] + theirs[name] for name in ours if name in theirs}
    found = [name for name, declarations in shared.items() if any(item.holds_data for item in declarations)]
    others = defaultdict(list)
    for name in sorted(shared.keys() - found):
        others[name.rpartition("::")[2]].append(name)
    for name in found:  # The list grows on the way.
        for word in re.findall(r"\w+", shared[name][0].layout):
            found += others.pop(word, [])
    return found


# From text to tokens


def _own_tokens(preprocessed: str, toolkit: Path) -> Iterator[_Token]:
    file, number, is_own = "", 0, False
    for line in preprocessed.split("\n"):
        marker = _LINE_MARKER.fullmatch(line)
        if marker:
            file, number = marker["file"], int(marker["line"])
            is_own = _SYSTEM_FLAG not in marker["flags"] and not Path(file).is_relative_to(toolkit)
            continue
        if is_own and _PACKING.match(line):
            yield _Token(line.replace(" ", ""), file)
        elif is_own and not line.lstrip().startswith("#"):
            yield from (_Token(word[0], f"{file}:{number}") for word in _TOKEN.finditer(line))
        number += 1


def _nested(tokens: Iterator[_Token]) -> list[_Token]:
    """Puts what stands in brackets inside the opening one, and notes the packing in force on each class."""
    top: list[_Token] = []
    open_lists = [top]
    packing = _Packing()
    for token in tokens:
        if token.text.startswith("#"):
            packing.follow(token.text)
        elif token.text not in _CLOSING.values():
            open_lists[-1].append(token)
        elif len(open_lists) > 1:
            open_lists.pop()
        if token.text in _CLOSING:
            open_lists.append(token.inside)
        if token.text == "{":
            token.packing = packing.bytes
    return top


class _Packing:
    """The state of `#pragma pack`."""

    def __init__(self) -> None:
        self.bytes = ""
        self._saved: list[str] = []

    def follow(self, pragma: str) -> None:
        number = "".join(re.findall(r"\b\d+", pragma))
        if "push" in pragma:
            self._saved.append(self.bytes)
            self.bytes = number or self.bytes
        elif "pop" in pragma and self._saved:
            self.bytes = self._saved.pop()
        else:
            self.bytes = number


def _spelled(tokens: list[_Token]) -> str:
    return " ".join(map(str, tokens))


# From tokens to statements


def _statements(tokens: list[_Token]) -> Iterator[list[_Token]]:
    """Without their semicolons, the bodies of functions, and words that change no layout."""
    statement: list[_Token] = []
    for token in _without_decoration(tokens):
        if token.text == ":" and len(statement) == 1 and statement[0].text in _ACCESS:
            statement = []
        elif token.text == ";" or (token.text == "{" and _ends_in_a_body(statement)):
            yield statement
            statement = []
        elif token.text == "{" and _opens_a_namespace(statement):
            yield [*statement, token]
            statement = []
        else:
            statement.append(token)


def _without_decoration(tokens: list[_Token]) -> list[_Token]:
    kept: list[_Token] = []
    for token in tokens:
        follows_attribute = bool(kept) and kept[-1].text == "__attribute__"
        is_attribute = token.text == "[" and [item.text for item in token.inside] == ["["]
        if (follows_attribute or is_attribute) and not _ATTRIBUTE_OF_LAYOUT.search(str(token)):
            if follows_attribute:
                kept.pop()
        elif token.text not in _WITHOUT_EFFECT:
            kept.append(token)
    return kept


def _opens_a_namespace(head: list[_Token]) -> bool:
    words = [token.text for token in head]
    return words[:1] == ["namespace"] or words in (["extern", '"C"'], ["extern", '"C++"'])


def _ends_in_a_body(head: list[_Token]) -> bool:
    """Whether a brace after these tokens opens a function's body. In `Point() : x{0} {}`, only the second does."""
    if _function_name(head) is None:
        return False
    has_initializers = any(token.text == ":" for token in head)
    return not has_initializers or head[-1].text in ("(", "{", ".")


def _outside_angles(statement: list[_Token]) -> list[_Token]:
    """Without a template's head, the arguments of templates, and the operands of `decltype` and its kin."""
    kept: list[_Token] = []
    depth = 0
    for token in statement:
        if token.text == "<":
            depth += 1
        elif token.text == ">" and depth:
            depth -= 1
        elif depth or token.text == "template":
            continue
        elif kept and kept[-1].text in _TAKES_AN_OPERAND:
            kept.pop()
        else:
            kept.append(token)
    return kept


def _function_name(statement: list[_Token]) -> str | None:
    previous = ""
    for token in _outside_angles(statement):
        if token.text == "operator":
            return token.text
        if token.text in ("=", ":", "{", "typedef"):
            return None
        if token.text == "(" and token.inside and token.inside[0].text in ("*", "&"):
            return None
        if token.text == "(":
            return previous
        previous = token.text
    return None


def _declared_name(statement: list[_Token]) -> str:
    name = ""
    for token in _outside_angles(statement):
        if token.text == "=":
            break
        if token.text == "(" and token.inside and token.inside[0].text == "*":
            return _declared_name(token.inside)
        if token.text.isidentifier():
            name = token.text
    return name


# From statements to declarations


def _declarations(tokens: list[_Token], scope: str, is_in_a_class: bool = False) -> Iterator[Declaration]:
    for statement in _statements(tokens):
        words = [token.text for token in _outside_angles(statement)]
        if not words or _function_name(statement) is not None:
            continue
        if _opens_a_namespace(statement[:-1]):
            yield from _declarations(statement[-1].inside, _inner_scope(words, scope))
        elif _defines_a_type(words):
            yield from _declarations_of_a_type(statement, scope)
        elif words[0] in ("typedef", "using"):
            yield _declaration_of_an_alias(statement, scope, is_in_a_class)
        elif "=" in words or "{" in words:
            yield _declaration_of_a_constant(statement, scope)


def _inner_scope(words: list[str], scope: str) -> str:
    """`words` are those of a namespace, or of `extern "C"`, with the brace."""
    return f"{scope}{''.join(words[1:-1])}::" if words[0] == "namespace" else scope


def _declaration_of_a_constant(statement: list[_Token], scope: str) -> Declaration:
    meaning = [token for token in statement if token.text != "static"]
    return Declaration(scope + _declared_name(statement), statement[0].place, _spelled(meaning), holds_data=False)


def _defines_a_type(words: list[str]) -> bool:
    head = words[: words.index("{")] if "{" in words else []
    return "=" not in head and any(word in (*_CLASS_KEYS, "enum") for word in head)


def _declaration_of_an_alias(statement: list[_Token], scope: str, is_in_a_class: bool) -> Declaration:
    """`typedef T name` and `using name = T` come to the same."""
    name = _declared_name(statement)
    meaning = [token for token in statement if token.text not in ("typedef", "using", "=", name)]
    # Templates and classes have many aliases that only compute with types.
    holds_data = statement[0].text != "template" and not is_in_a_class
    return Declaration(scope + name, statement[0].place, _spelled(meaning), holds_data)


def _parts_of_a_type(statement: list[_Token]) -> tuple[list[_Token], _Token, list[_Token]]:
    """What stands before its body, the body, and what is declared after it."""
    body = next(token for token in _outside_angles(statement) if token.text == "{")
    at = statement.index(body)
    return statement[:at], body, statement[at + 1 :]


def _declarations_of_a_type(statement: list[_Token], scope: str) -> Iterator[Declaration]:
    head, body, declarators = _parts_of_a_type(statement)
    name, place = _name_in_a_head(head) or _declared_name(declarators), head[0].place
    if all(token.text != "enum" for token in head):
        members = list(_members(body))
        layout = "; ".join([_spelled(head), body.packing, *members])
        yield Declaration(scope + name, place, layout, holds_data=bool(members))
        yield from _declarations(body.inside, f"{scope}{name}::", is_in_a_class=True)
        return
    enumerators = _without_decoration(body.inside)
    layout = _spelled([*head, *enumerators]).rstrip(" ,")
    if name:
        yield Declaration(scope + name, place, layout, holds_data=True)
    for token in enumerators:  # They are constants too.
        if token.text.isidentifier():
            yield Declaration(scope + token.text, place, layout, holds_data=False)


def _name_in_a_head(head: list[_Token]) -> str:
    """With the arguments of a specialization."""
    key = [token for token in _outside_angles(head) if token.text in (*_CLASS_KEYS, "enum")][-1]
    name = []
    for token in head[head.index(key) + 1 :]:
        if token.text == ":":
            break
        if token.text not in (*_TAKES_AN_OPERAND, "(", "["):
            name.append(token.text)
    return "".join(name)


def _members(body: _Token) -> Iterator[str]:
    """The data members and virtual functions of a class."""
    for statement in _statements(body.inside):
        words = [token.text for token in _outside_angles(statement)]
        function = _function_name(statement)
        if function is not None:
            if "virtual" in words:
                yield f"virtual {function}"
        elif not words or {"static", "typedef", "using", "friend"}.intersection(words):
            continue
        elif _defines_a_type(words):
            yield from _members_of_a_nested_type(statement)
        elif len(words) > 2 or words[0] not in (*_CLASS_KEYS, "enum"):
            yield _spelled(statement)


def _members_of_a_nested_type(statement: list[_Token]) -> Iterator[str]:
    """It takes room if it has no name, or if a member is declared with it."""
    head, body, declarators = _parts_of_a_type(statement)
    if declarators or (head[0].text != "enum" and not _name_in_a_head(head)):
        yield " ".join([_spelled(head), *_members(body), _spelled(declarators)])
