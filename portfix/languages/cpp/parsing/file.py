"""A C++ file with its syntax trees, and with what was masked so that they could be parsed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

from tree_sitter import Node

from portfix.core import reads
from portfix.core.model import Span, Spanned, contains
from portfix.languages.cpp import syntax
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.chevrons import find_chevrons
from portfix.languages.cpp.parsing.launches import Launch
from portfix.languages.cpp.parsing.mask import long_tables, mask
from portfix.languages.cpp.parsing.qualifiers import Qualifier, QualifierFinder
from portfix.languages.cpp.parsing.trees import Trees
from portfix.languages.cpp.preprocessing.file import PreprocessedFile
from portfix.languages.cpp.preprocessing.outline import Macro


class ParsedFile(PreprocessedFile):
    @cached_property
    def qualifiers(self) -> list[Qualifier]:
        """A macro that no header defines is sought in the whole project, and every later analysis rests on that."""
        return reads.as_part_of(reads.ANALYSIS, self.path, lambda: QualifierFinder(self).find_all())

    @cached_property
    def launches(self) -> list[Launch]:
        return [Launch(found.opening, found.closing, self) for found in find_chevrons(self.outline.code)]

    @cached_property
    def asm_statements(self) -> list[asm.AsmStatement]:
        """Those that AMD may compile."""
        return asm.find_statements(self)

    @cached_property
    def trees(self) -> Trees:
        masked = mask(self.outline, self.qualifiers, self.launches, self.asm_statements, self.choices)
        return Trees(self.outline, masked, lambda branch: self.is_live(branch).possible, self.project.parsed)

    def count_errors(self, near: Sequence[Spanned]) -> int:
        return self.trees.count_errors(near)

    # Finding nodes

    def mentions(self, word: str, within: Spanned | None = None) -> Iterator[Node]:
        """Each name that ends in a word, with its qualifiers and template arguments: `std::clamp<int>` for `clamp`."""
        for token in self.words(word, within):
            if name := self.name_at(token):
                yield name

    def name_at(self, word: Spanned) -> Node | None:
        """The whole name that ends in a word. None if the word is masked."""
        node = self.trees.node_at(word)
        return syntax.whole_name(node) if node and node.byte_range == (word.start_byte, word.end_byte) else None

    def mentions_in_project(self, word: str) -> Iterator[tuple[Self, Node]]:
        return ((file, node) for file in self.files_holding(word) for node in file.mentions(word))

    def calls(self, *words: str) -> Iterator[Node]:
        """The calls of functions with any of these names, whatever the names refer to."""
        for word in words:
            for name in self.mentions(word):
                if call := syntax.call_of(name):
                    yield call

    def passed_to(self, word: str, place: int) -> Iterator[tuple[Self, Node]]:
        """One argument of each call in the project of a function or macro with this name."""
        for user, name in self.mentions_in_project(word):
            call = syntax.call_of(name)
            if call and place < len(syntax.arguments(call)):
                yield user, syntax.arguments(call)[place]

    def expression_at(self, where: Spanned) -> Node | None:
        """The node that fills a span, if it parsed."""
        tokens = self.tokens(where)
        if not tokens:
            return None
        extent = Span(tokens[0].start_byte, tokens[-1].end_byte)
        node = self.trees.node_at(extent)
        return node if node and node.byte_range == extent and not node.has_error else None

    def is_garbled(self, where: Spanned) -> bool:
        """Whether the statement at a place did not parse."""
        node = self.trees.node_at(where)
        if node is None or node.parent is None:
            return node is None or node.is_error
        for part in (node, *syntax.ancestors(node)):
            if part.is_error:
                return True
            if part.type.endswith(("_statement", "declaration", "_definition", "condition_clause", "declaration_list")):
                own = (child for child in part.children if not child.type.endswith(("_statement", "_list", "_clause")))
                return any(child.has_error and not child.is_missing for child in own)
        return False

    def is_abridged(self, where: Spanned) -> bool:
        """Whether a span holds a table of which the parser saw only the ends."""
        return any(long_tables(self.outline.code, where))

    def function_around(self, node: Node) -> Node | None:
        """The innermost function or lambda."""
        function = syntax.enclosing(node, *syntax.FUNCTIONS)
        return None if function is None or self.is_macro_wrapper(function) else function

    def launch_of(self, call: Node) -> Launch | None:
        """The launch that a call is. One is parsed as `kernel(grid, block)(arguments)`."""
        configured = syntax.field(call, "function")
        by_end = self.memo("launches by end", lambda: {launch.end_byte: launch for launch in self.launches})
        return by_end.get(configured.end_byte) if configured else None

    # Macros

    def is_macro_wrapper(self, node: Node) -> bool:
        """A macro's body is parsed inside a made-up function or class, which is no part of the user's code."""
        macro = self.macro_around(node)
        return macro is not None and node.start_byte < macro.body.start_byte

    def expansions(self, name: Node) -> list[tuple[Self, Node | None]]:
        """For an object-like macro, the body of each definition; None for one that is no single expression."""
        macros = self.macros_at(syntax.spelling(name), name) if name.type in ("identifier", "type_identifier") else ()
        return [self.body_of(macro) for macro in macros if macro.parameters is None]

    def body_of(self, macro: Macro) -> tuple[Self, Node | None]:
        """A macro's body, if it is one expression, and the file that it belongs to."""
        owner = self.owner_of(macro)
        return owner, owner.expression_at(macro.body)

    def arguments_for(self, macro: Macro, parameter: str) -> Iterator[tuple[Self, Node]]:
        """What each use of a macro in the project passes for one parameter."""
        return self.passed_to(macro.name, (macro.parameters or ()).index(parameter))

    # Declarations

    def extent(self, declaration: Node) -> Span:
        """A declaration or function, with the qualifiers in front that the parser did not see."""
        start, macro = declaration.start_byte, self.macro_around(declaration)
        index = bisect_left(self.qualifiers, start, key=lambda item: item.start_byte)
        while index:
            before = self.qualifiers[index - 1]
            if not before.hidden or self.macro_around(before) is not macro:
                break
            code = self.outline.code if macro else self.outline.code_without_directives
            if code[before.end_byte : start].strip():
                break
            start, index = before.start_byte, index - 1
        return Span(start, declaration.end_byte)

    def qualifiers_of(self, declaration: Node) -> list[Qualifier]:
        """Those of a declaration, function or lambda itself, not of what is inside it."""
        inner = syntax.field(declaration, "body") or syntax.field(syntax.field(declaration, "declarator"), "value")
        head = Span(self.extent(declaration).start_byte, inner.start_byte if inner else declaration.end_byte)
        first, last = (bisect_left(self.qualifiers, offset, key=lambda item: item.start_byte) for offset in head)
        parameters = syntax.field(syntax.function_declarator(declaration), "parameters")
        return [item for item in self.qualifiers[first:last] if not (parameters and contains(parameters, item))]

    def specifiers(self, declaration: Node) -> set[str]:
        """`static`, `constexpr`, `__device__` and the like, also through macros."""
        if declaration not in self._specifiers:
            masked = (item.words for item in self.qualifiers_of(declaration))
            self._specifiers[declaration] = syntax.specifiers(declaration).union(*masked)
        return set(self._specifiers[declaration])

    @cached_property
    def _specifiers(self) -> dict[Node, set[str]]:
        return {}
