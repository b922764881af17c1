"""A project's own macros for aligned shared memory, such as `P_SHARED_ALIGN16_U32(name, ...)`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from portfix.api import CppFile, CppType, Edit, Fix, Macro, Node, Span, Spanned, Token, field, lexer, syntax
from portfix.languages.cpp.semantics.cpptype import canonical_name

from .declaration import AlignedDeclaration

_ALIGNERS = ("alignas", "aligned", "__aligned__", "__align__", "align")
_ATTRIBUTES = ("alignas", "__attribute__", "__align__", "__declspec")
_STORAGE = frozenset({"static", "extern", "volatile", "const"})
_SHORT_NAMES = {"float": "f32", "double": "f64", "__half": "f16", "__nv_bfloat16": "bf16"}


class _Parts(NamedTuple):
    """A declaration of one shared array, from a macro's body or from the code. Each part is a run of tokens."""

    storage: frozenset[str]
    type: Sequence[Token]
    name: Sequence[Token]
    extent: Sequence[Token]
    alignment: Sequence[Token]

    @property
    def meaning(self) -> tuple[object, ...]:
        return (self.storage, *map(_canonical, (self.type, self.name, self.extent, self.alignment)))

    @classmethod
    def read(cls, tokens: Sequence[Token]) -> _Parts | None:
        alignments, rest = _without_attributes(tokens)
        words = [token.text for token in rest]
        if len(alignments) != 1 or "__shared__" not in words or "[" not in words:
            return None
        opening = words.index("[")
        if opening < 3 or lexer.group_end(rest, opening) != len(rest):
            return None
        head = [token for token in rest[: opening - 1] if token.text not in (*_STORAGE, "__shared__")]
        if not head or not alignments[0]:
            return None
        return cls(
            storage=_STORAGE.intersection(words[:opening]),
            type=head,
            name=rest[opening - 1 : opening],
            extent=rest[opening + 1 : -1],
            alignment=alignments[0],
        )


def _without_attributes(tokens: Sequence[Token]) -> tuple[list[Sequence[Token]], list[Token]]:
    """The alignment that each attribute gives, and the rest of the declaration."""
    alignments, rest = [], []
    index = 0
    while index < len(tokens):
        end = index + 1
        if tokens[index].text in _ATTRIBUTES:
            end = lexer.group_end(tokens, index + 1)
            alignments.append(_alignment_in(tokens[index:end]))
        elif tokens[index].text != ";":
            rest.append(tokens[index])
        index = end
    return alignments, rest


def _alignment_in(attribute: Sequence[Token]) -> Sequence[Token]:
    for at, token in enumerate(attribute[:-1]):
        if token.text in _ALIGNERS:
            return attribute[at + 2 : lexer.group_end(attribute, at + 1) - 1]
    return ()


def with_project_macro(site: AlignedDeclaration, file: CppFile) -> Fix | None:
    """Declares the array with a macro that fits, or else with a new sibling of the nearest one."""
    declaration = Span(site.front, site.node.end_byte - 1)
    if len(site.declarators) > 1 or file.macro_around(site.node) or file.has_comments(declaration):
        return None
    wanted = _Parts.read(file.tokens(declaration))
    if wanted is None or field(site.type, "body"):
        return None
    if syntax.declarator_chain(site.declarators[0])[-2].type != "array_declarator":
        return None
    options = [(_differences(parts, wanted, macro), macro, parts) for macro, parts in _macros(file, site.node)]
    for differences, macro, parts in sorted(options, key=lambda option: len(option[0])):
        arguments = _arguments(macro, parts, wanted, file)
        if not arguments:
            continue
        if not differences:
            return Fix.safe(Edit.replace(declaration, f"{macro.name}({arguments})"), title=f"Use `{macro.name}`")
        if not _can_have_sibling(parts, wanted, differences) or not _is_known_everywhere(site.type, file):
            continue
        name = _sibling_name(macro.name, parts, wanted, differences)
        if siblings := _siblings(macro, name, wanted, differences, file):
            title = f"Add `{name}` beside `{macro.name}`, and use it"
            return Fix.safe(Edit.replace(declaration, f"{name}({arguments})"), *siblings, title=title)
    return None


def _macros(file: CppFile, at: Spanned) -> Iterator[tuple[Macro, _Parts]]:
    """Those that are defined for both vendors, and whose AMD form compiles."""
    for owner in (file, *file.headers):
        if b"__shared__" not in owner.outline.code:
            continue
        for macro in owner.outline.macros:
            parts = _Parts.read(macro.body_tokens) if macro.parameters else None
            is_in_force = parts and file.macros_at(macro.name, at) == (macro,) and file.is_defined(macro.name, at)
            if parts and is_in_force and _is_usable(macro, parts, file):
                yield macro, parts


def _is_usable(macro: Macro, parts: _Parts, file: CppFile) -> bool:
    is_broken = any(token.text == "alignas" for token in macro.body_tokens[1:])
    if is_broken or macro.body_tokens[-1].text == ";":
        return False
    on_nvidia = (_Parts.read(other.body_tokens) for other in file.macros_named(macro.name, file.nvidia))
    return all(other and other.meaning == parts.meaning for other in on_nvidia)


def _differences(parts: _Parts, wanted: _Parts, macro: Macro) -> set[str]:
    differing = {"storage"} if parts.storage != wanted.storage else set()
    for role in ("type", "name", "extent", "alignment"):
        own, other = (_canonical(getattr(side, role)) for side in (parts, wanted))
        if own != other and own not in (macro.parameters or ()):
            differing.add(role)
    return differing


def _arguments(macro: Macro, parts: _Parts, wanted: _Parts, file: CppFile) -> str | None:
    given = {_canonical(getattr(parts, role)): role for role in ("type", "name", "extent", "alignment")}
    arguments = []
    for parameter in macro.parameters or ():
        tokens = getattr(wanted, given[parameter]) if parameter in given else None
        if not tokens:
            return None
        text = _text(tokens, file)
        if len(lexer.split_at(tokens, ",")) > 1 and parameter != "__VA_ARGS__":
            if given[parameter] != "extent":
                return None
            text = f"({text})"
        arguments.append(text)
    return ", ".join(arguments)


def _can_have_sibling(parts: _Parts, wanted: _Parts, differences: set[str]) -> bool:
    """Whether all that differs can be spelled in a macro's name."""
    if not differences <= {"type", "alignment"}:
        return False
    if "alignment" in differences and not parts.alignment[0].text.isdigit():
        return False
    is_a_number = len(wanted.alignment) == 1 and wanted.alignment[0].text.isdigit()
    return is_a_number and all(token.is_word for token in wanted.type)


def _is_known_everywhere(type_name: Node, file: CppFile) -> bool:
    is_local = any(symbol.namespace is None for symbol in file.resolve(type_name).symbols)
    return file.types.named(type_name) is not None and not is_local


def _siblings(macro: Macro, name: str, wanted: _Parts, differences: set[str], file: CppFile) -> list[Edit]:
    """A copy under a new name after each of a macro's definitions. Empty if they cannot be added."""
    source = macro.outline.source
    is_taken = name == macro.name or any(file.project.graph.index(file.path).defining(name)) or file.macros_named(name)
    if is_taken or not file.project.tree.may_edit(source.path):
        return []
    edits = []
    for definition in macro.outline.macro_history[macro.name]:
        own = _Parts.read(definition.body_tokens) if isinstance(definition, Macro) else None
        if own is None:
            return []
        swaps = {_span(definition.tokens[:1]): name}
        for role in differences:
            swaps[_span(getattr(own, role))] = _text(getattr(wanted, role), file)
        line = source.line_at(definition.start_byte).start_byte
        copy = source.text[line : definition.end_byte]
        for span, text in sorted(swaps.items(), reverse=True):
            copy = copy[: span.start_byte - line] + text.encode() + copy[span.end_byte - line :]
        edits.append(Edit(definition.line_end, definition.line_end, f"\n{copy.decode()}", source.path))
    return edits


def _sibling_name(name: str, parts: _Parts, wanted: _Parts, differences: set[str]) -> str:
    if "alignment" in differences:
        old, new = parts.alignment[0].text, wanted.alignment[0].text
        number = re.search(rf"(?i)(?:(?<=ALIGN)|(?<=ALIGNED)|(?<=_)|(?<=_A)){re.escape(old)}(?!\d)", name)
        name = f"{name[: number.start()]}{new}{name[number.end() :]}" if number else f"{name}_{new}"
    if "type" in differences:
        old_tags, new_tags = _tags(parts.type), _tags(wanted.type)
        style = next((at for at, tag in enumerate(old_tags) if name.lower().endswith(f"_{tag}")), None)
        stem = name if style is None else name[: -len(old_tags[style]) - 1]
        tag = new_tags[style or 0]
        name = f"{stem}_{tag if name.islower() else tag.upper()}"
    return name


def _tags(tokens: Sequence[Token]) -> tuple[str, str, str]:
    """How a macro's name may spell a type: `uint32`, `u32` or `unsigned`."""
    written = "_".join(token.text.strip("_") for token in tokens).lower()
    found = CppType(_canonical(tokens))
    if not found.is_integer:
        short = _SHORT_NAMES.get(found.name, written)
    elif found.is_unsigned:
        short = f"u{found.bits}"
    else:
        short = f"i{found.bits}"
    return written.removesuffix("_t"), short, written


def _canonical(tokens: Sequence[Token]) -> str:
    return canonical_name([token.text for token in tokens]) if tokens else ""


def _span(tokens: Sequence[Token]) -> Span:
    return Span(tokens[0].start_byte, tokens[-1].end_byte)


def _text(tokens: Sequence[Token], file: CppFile) -> str:
    """As written, unless a qualifier stands among them."""
    is_whole = len(file.tokens(_span(tokens))) == len(tokens)
    return file.text(_span(tokens)) if is_whole else " ".join(token.text for token in tokens)
