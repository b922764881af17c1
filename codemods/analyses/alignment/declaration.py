"""A declaration of GPU memory that has an `alignas`, and where in it that stands."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from portfix.api import CppFile, Node, Qualifier, Span, contains, field, syntax

_MEMORY_SPACES = frozenset({"__shared__", "__constant__", "__device__", "__managed__"})


class Place(Enum):
    FRONT = auto()
    AFTER_CUDA_KEYWORDS = auto()
    AFTER_A_SPECIFIER = auto()
    ON_THE_TYPE = auto()
    AFTER_THE_NAME = auto()
    AFTER_THE_EXTENT = auto()


def is_alignas(qualifier: Qualifier) -> bool:
    return "alignas" in qualifier.words and "__shared__" not in qualifier.words


class AlignedDeclaration(NamedTuple):
    file: CppFile
    node: Node
    type: Node
    declarators: list[Node]
    space: Qualifier
    alignments: list[Qualifier]
    qualifiers: list[Qualifier]

    @classmethod
    def read(cls, node: Node, file: CppFile) -> AlignedDeclaration | None:
        qualifiers = file.qualifiers_of(node)
        space = next((item for item in qualifiers if item.words & _MEMORY_SPACES), None)
        specifier, declarators = field(node, "type"), node.children_by_field_name("declarator")
        if space is None or specifier is None or not declarators or node.has_error or syntax.function_declarator(node):
            return None
        # In `struct alignas(16) S {...} s;` it belongs to the struct.
        is_class = field(specifier, "body") is not None
        alignments = [item for item in qualifiers if is_alignas(item) and not (is_class and contains(specifier, item))]
        return cls(file, node, specifier, declarators, space, alignments, qualifiers) if alignments else None

    @property
    def extent(self) -> Span:
        """Without a `_Pragma` or an empty macro that happens to stand before it."""
        starts = [item.start_byte for item in self.qualifiers if item.words - {"_Pragma", "__pragma"}]
        return Span(min(self.node.start_byte, *starts), self.node.end_byte)

    @property
    def front(self) -> int:
        return self.extent.start_byte

    @property
    def is_partial(self) -> bool:
        """Whether an alignment is for only one of several variables."""
        return any(self.own_declarator_name(item) for item in self.alignments)

    def place(self, alignment: Qualifier) -> Place:
        at = alignment.start_byte
        if declarator := self._declarator_before(at):
            return self._place_in(declarator, at)
        if at > self.type.start_byte:
            return Place.ON_THE_TYPE
        if any(child.start_byte < at and child.type != "attribute_declaration" for child in self.node.children):
            return Place.AFTER_A_SPECIFIER
        before = [item for item in self.qualifiers if self.front <= item.start_byte < at and not is_alignas(item)]
        if any(item.words & {"static", "extern"} for item in before):
            return Place.AFTER_A_SPECIFIER
        return Place.AFTER_CUDA_KEYWORDS if before else Place.FRONT

    def _place_in(self, declarator: Node, at: int) -> Place:
        name = syntax.declared_name(declarator)
        if at < name.start_byte:
            return Place.ON_THE_TYPE
        between = self.file.trees.code_at(Span(name.end_byte, at))
        return Place.AFTER_THE_EXTENT if between.strip() else Place.AFTER_THE_NAME

    def rejected(self, is_old_clang: bool) -> list[Qualifier]:
        accepted = {Place.FRONT, Place.AFTER_THE_NAME}
        parent = self.node.parent.type if self.node.parent else ""
        # Outside every namespace and function, all versions of clang take attributes in any order.
        if parent == "translation_unit" or (not is_old_clang and parent != "declaration_list"):
            accepted.add(Place.AFTER_CUDA_KEYWORDS)
        return [item for item in self.alignments if self.place(item) not in accepted]

    def own_declarator_name(self, alignment: Qualifier) -> Node | None:
        """The one variable, of several, that a misplaced alignment is meant for."""
        declarator = self._declarator_before(alignment.start_byte)
        is_shared = len(self.declarators) == 1 or self.place(alignment) is Place.AFTER_THE_NAME
        return None if declarator is None or is_shared else syntax.declarator_chain(declarator)[-1]

    def _declarator_before(self, offset: int) -> Node | None:
        return next((item for item in reversed(self.declarators) if item.start_byte < offset), None)


def alignas_after_shared(file: CppFile) -> Iterator[tuple[Qualifier, Qualifier]]:
    """Each `alignas` that directly follows `__shared__`."""
    live = [item for item in file.qualifiers if file.is_live(item).possible]
    for space, alignment in pairwise(live):
        if "__shared__" in space.words and is_alignas(alignment) and _are_adjacent(space, alignment, file):
            yield space, alignment


def _are_adjacent(first: Qualifier, second: Qualifier, file: CppFile) -> bool:
    macro = file.macro_around(first)
    if macro is not file.macro_around(second):
        return False
    own, other = file.outline.branch_at(first.start_byte), file.outline.branch_at(second.start_byte)
    if own and other and own is not other and own.conditional is other.conditional:
        return False  # No compilation sees both.
    code = file.outline.code if macro else file.trees.code
    return not code[first.end_byte : second.start_byte].strip()
