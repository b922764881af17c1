"""One C++ file as a rule sees it: its text, its trees, and the way in to every shared analysis."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from tree_sitter import Node

from portfix.core.language import UNIT_SUFFIXES
from portfix.core.model import Span, Spanned, Truth, contains
from portfix.languages.cpp import kernels, lexer, screening, syntax
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.parsing import asm
from portfix.languages.cpp.parsing.launches import Launch, find_launches
from portfix.languages.cpp.parsing.mask import long_tables, mask
from portfix.languages.cpp.parsing.qualifiers import Qualifier, QualifierFinder
from portfix.languages.cpp.parsing.trees import Trees
from portfix.languages.cpp.preprocessing import liveness
from portfix.languages.cpp.preprocessing.outline import Branch, Directive, Macro, Outline
from portfix.languages.cpp.preprocessing.placement import is_nested
from portfix.languages.cpp.preprocessing.platform import Platform, platforms
from portfix.languages.cpp.preprocessing.preprocessor import Preprocessed, condition
from portfix.languages.cpp.semantics import device
from portfix.languages.cpp.semantics.cpptype import CppType
from portfix.languages.cpp.semantics.initialization import Initialization
from portfix.languages.cpp.semantics.instances import instances
from portfix.languages.cpp.semantics.names import Meaning, Names
from portfix.languages.cpp.semantics.types import Types
from portfix.languages.cpp.semantics.values import Values
from portfix.languages.literals import KernelString
from portfix.languages.source_file import SourceFile
from portfix.platforms.target import RocmRange

if TYPE_CHECKING:
    from portfix.languages.cpp.project import CppProject


class CppFile(SourceFile):
    def __init__(self, project: CppProject, outline: Outline) -> None:
        settings = project.tree.settings(outline.source.path)
        super().__init__(outline.source, settings)
        self.project = project
        self.outline = outline
        suffix = self.path.suffix.lower()
        self.is_cuda = suffix in (".cu", ".cuh")
        self.is_hip = suffix == ".hip"
        self.is_header = suffix not in UNIT_SUFFIXES
        self.compat = project.compat(self.path)
        self.amd, self.nvidia = platforms(settings, self.compat.defines if self.compat else ())
        self._permanent = (*vars(self), "_permanent")

    def forget(self) -> None:
        """Frees every analysis. What is asked for again is made again."""
        self._memo.clear()
        for name in vars(self).keys() - self._permanent:
            delattr(self, name)

    # Text

    def tokens(self, where: Spanned) -> list[Token]:
        return self.outline.tokens(where)

    def has_comments(self, where: Spanned) -> bool:
        """Whether a span holds a comment or a directive, which replacing it whole would lose."""
        if self.outline.comment_over(where):
            return True
        extent = slice(where.start_byte, where.end_byte)
        return (
            not self.macro_around(where) and self.outline.code[extent] != self.outline.code_without_directives[extent]
        )

    @property
    def comments(self) -> list[Span]:
        return self.outline.comments

    def holds_in_code(self, text: bytes) -> bool:
        """Outside comments and literals, in any branch."""
        return self.source.holds(text) and text in self.outline.code

    def is_named_near(self, text: bytes) -> bool:
        """Whether the code here or in a header holds some text, without which the types need no look."""
        return self.holds_in_code(text) or any(header.holds_in_code(text) for header in self.headers)

    def may_hold_in_code(self, text: bytes) -> bool:
        if text in self.outline.code:
            return True
        at = self.source.text.find(text)
        while at >= 0 and (comment := self.outline.comment_over(Span(at, at + 1))):
            at = self.source.text.find(text, comment.end_byte)
        return at >= 0

    def reach_of_comment(self, comment: Span) -> Span:
        return self.outline.reach_of_comment(comment)

    def count_errors(self, near: Sequence[Spanned]) -> int:
        return self.trees.count_errors(near)

    @cached_property
    def kernel_strings(self) -> list[KernelString]:
        return kernels.find(self)

    # The preprocessor

    def preprocessed(self, platform: Platform | None = None) -> Preprocessed:
        chosen = platform or self.amd
        found: Preprocessed | None = self._memo.get(chosen)
        return found or self.memo(chosen, lambda: self.project.preprocessor(chosen).run(self.outline))

    def on_rocm(self, releases: RocmRange) -> Platform:
        """AMD's platform, for those of some releases that are aimed at."""
        return self.amd.on_rocm(releases)

    def is_live(self, where: Spanned, platform: Platform | None = None) -> Truth:
        """Whether a place is compiled, by default for AMD."""
        if platform and not platform.target.rocm:
            return Truth.NO
        branch = self.outline.branch_at(where.start_byte)
        return Truth.YES if branch in (None, self.outline.guard) else self.preprocessed(platform).liveness[branch]

    def holds(self, branch: Branch, platform: Platform, values: Mapping[str, int]) -> Truth:
        """Whether a branch's own condition is true, with some macros given a value."""
        return condition(branch.directive, self.preprocessed(platform).macros.assuming(values))

    def evaluate(self, tokens: Sequence[Token], platform: Platform, values: Mapping[str, int]) -> Truth:
        """Whether a part of a condition is true, with some macros given a value."""
        return self.preprocessed(platform).macros.assuming(values).evaluate(tokens).truth

    def assuming(self, *defines: str) -> CppFile:
        """This file as AMD would compile it with some `NAME=VALUE` defined. Its headers are seen as they are."""
        view = CppFile(self.project, self.outline)
        view.amd = replace(self.amd, defines=(*self.amd.defines, *defines))
        return view

    def is_compiled(self, platform: Platform | None = None) -> bool:
        """False for a header that is included only from branches which the platform never takes."""
        return liveness.is_reached(self, platform or self.amd)

    def in_same_branch(self, first: Spanned, second: Spanned) -> bool:
        return self.outline.branch_at(first.start_byte) is self.outline.branch_at(second.start_byte)

    def is_amd_only(self, where: Spanned) -> bool:
        return not self.is_live(where, self.nvidia).possible or not self.is_compiled(self.nvidia)

    @cached_property
    def headers(self) -> list[CppFile]:
        """The project's headers that this file may include on AMD, directly or not."""
        return [self.project.file(path) for path in self.preprocessed().headers if path != self.path]

    def includes(self, header: CppFile) -> bool:
        """Whether it is among `headers`."""
        return header.path != self.path and header.path in self.preprocessed().headers

    @cached_property
    def includers(self) -> list[CppFile]:
        """The files that include this one on any platform, directly or not."""
        graph = self.project.graph
        return [self.project.file(path) for path in sorted(graph.dependents(self.path)) if graph.outline(path)]

    @property
    def is_included_in_a_block(self) -> bool:
        """Whether some file includes this header inside a namespace, class or function."""
        return self.is_header and any(map(is_nested, self.project.graph.includers(self.path)))

    def owner_of(self, directive: Directive) -> CppFile:
        """The file that a directive stands in."""
        return self.project.file(directive.outline.source.path)

    def macros_named(self, name: str, platform: Platform | None = None) -> tuple[Macro, ...]:
        """Every definition that may be in force somewhere in this file."""
        own = (item for item in self.outline.macro_history.get(name, ()) if self.is_live(item, platform).possible)
        at_end = self.preprocessed(platform).macros.definitions(name)
        return tuple(dict.fromkeys((*at_end, *(item for item in own if isinstance(item, Macro)))))

    def macros_at(self, name: str, where: Spanned) -> tuple[Macro, ...]:
        """The definitions that may be in force at one place."""
        return liveness.macros_in_force(self, name, where)

    def sees_macro_with(self, word: str) -> bool:
        """Whether a macro here, or in a header on any platform, has a word in its body. It needs no preprocessing."""
        return self.project.graph.reaches_macro_with(self.path, word)

    def is_defined(self, name: str, where: Spanned) -> bool:
        """Whether a macro is sure to be defined for each vendor that compiles a place."""
        platforms = (item for item in (self.amd, self.nvidia) if self.is_live(where, item).possible)
        return bool(self.macros_at(name, where)) and all(
            self.preprocessed(item).macros.is_defined(name) for item in platforms
        )

    def is_supplied(self, word_or_header: str) -> bool:
        """Whether the tree was migrated, and its compatibility folder has a name or a header."""
        compat = self.compat
        return compat is not None and (word_or_header in compat.words or compat.has_header(word_or_header))

    def macro_around(self, where: Spanned) -> Macro | None:
        """The `#define` that a place is part of."""
        directive = self.outline.directive_at(where.start_byte)
        return directive if isinstance(directive, Macro) else None

    def expansions(self, name: Node) -> list[tuple[CppFile, Node | None]]:
        """For an object-like macro, the body of each definition; None for one that is no single expression."""
        macros = self.macros_at(syntax.spelling(name), name) if name.type in ("identifier", "type_identifier") else ()
        return [self.body_of(macro) for macro in macros if macro.parameters is None]

    def body_of(self, macro: Macro) -> tuple[CppFile, Node | None]:
        """A macro's body, if it is one expression, and the file that it belongs to."""
        owner = self.owner_of(macro)
        return owner, owner.expression_at(macro.body)

    def arguments_for(self, macro: Macro, parameter: str) -> Iterator[tuple[CppFile, Node]]:
        """What each use of a macro in the project passes for one parameter."""
        place = (macro.parameters or ()).index(parameter)
        calls = ((user, syntax.call_of(name)) for user, name in self.project.mentions(macro.name, self))
        return ((user, item) for user, call in calls if call for item in syntax.arguments(call)[place : place + 1])

    # Syntax

    @cached_property
    def qualifiers(self) -> list[Qualifier]:
        return QualifierFinder(self).find_all()

    @cached_property
    def launches(self) -> list[Launch]:
        return find_launches(self.outline)

    @cached_property
    def asm_statements(self) -> list[asm.AsmStatement]:
        return asm.find_statements(self.outline)

    @cached_property
    def trees(self) -> Trees:
        masked = mask(self.outline, self.qualifiers, self.launches, self.asm_statements)
        return Trees(self.outline, masked, lambda branch: self.is_live(branch).possible, self.project.parsed)

    def words(self, word: str, within: Spanned | None = None) -> Iterator[Token]:
        """Each place where a word stands in code or in a macro's body that AMD may compile."""
        start, end = (within.start_byte, within.end_byte) if within else (0, None)
        is_there = within or self.source.holds(word.encode())
        for token in lexer.find_word(self.outline.code, word, start, end) if is_there else ():
            if self.outline.is_code(token.start_byte) and self.is_live(token).possible:
                yield token

    def mentions(self, word: str, within: Spanned | None = None) -> Iterator[Node]:
        """Each name that ends in a word, with its qualifiers and template arguments: `std::clamp<int>` for `clamp`."""
        for token in self.words(word, within):
            node = self.trees.node_at(token)
            if node and node.byte_range == token[:2]:
                yield syntax.whole_name(node)

    def calls(self, *words: str) -> Iterator[Node]:
        """The calls of functions with any of these names, whatever the names refer to."""
        return (call for word in words for name in self.mentions(word) if (call := syntax.call_of(name)))

    def expression_at(self, where: Spanned) -> Node | None:
        """The node that fills a span, if it parsed."""
        tokens = self.tokens(where)
        extent = Span(tokens[0].start_byte, tokens[-1].end_byte) if tokens else None
        node = self.trees.node_at(extent) if extent else None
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

    def is_macro_wrapper(self, node: Node) -> bool:
        """A macro's body is parsed inside a made-up function or class, which is no part of the user's code."""
        macro = self.macro_around(node)
        return macro is not None and node.start_byte < macro.body.start_byte

    def function_around(self, node: Node) -> Node | None:
        """The innermost function or lambda."""
        function = syntax.enclosing(node, *syntax.FUNCTIONS)
        return None if function is None or self.is_macro_wrapper(function) else function

    def launch_of(self, call: Node) -> Launch | None:
        """The brackets of a kernel launch. It is parsed as `kernel(grid, block)(arguments)`."""
        configured = syntax.field(call, "function")
        by_end = self.memo("launches by end", lambda: {launch.end_byte: launch for launch in self.launches})
        return by_end.get(configured.end_byte) if configured else None

    def extent(self, declaration: Node) -> Span:
        """A declaration or function, with the qualifiers in front that the parser did not see."""
        start, macro = declaration.start_byte, self.macro_around(declaration)
        index = bisect_left(self.qualifiers, start, key=lambda item: item.start_byte)
        while index and (before := self.qualifiers[index - 1]).hidden and self.macro_around(before) is macro:
            between = (self.outline.code if macro else self.outline.code_without_directives)[before.end_byte : start]
            if between.strip():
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
        return syntax.specifiers(declaration).union(*(item.words for item in self.qualifiers_of(declaration)))

    # Meaning

    @cached_property
    def names(self) -> Names:
        return Names(self)

    @cached_property
    def types(self) -> Types:
        return Types(self)

    @cached_property
    def values(self) -> Values:
        return Values(self)

    @cached_property
    def initialization(self) -> Initialization:
        return Initialization(self)

    def spellings(self, type_name: str) -> set[str]:
        """Every word that a name may come to through `typedef`, `using` and `#define`. Nothing is parsed for it."""
        return self.memo(("spellings", type_name), lambda: screening.spellings(self, type_name))

    def may_run_on_device(self, where: Spanned) -> bool:
        """False for a place that is plainly in a host function. Nothing is parsed for it."""
        return screening.may_run_on_device(self, where)

    def function_head(self, where: Spanned) -> Span | None:
        """The head of the function round a place, where that can be told without parsing."""
        return screening.function_head(self, where)

    def resolve(self, name: Node) -> Meaning:
        return self.names.resolve(name)

    def refers_to(self, name: Node, *full_names: str) -> Truth:
        """Whether a name means something from outside the project, such as `std::clamp` or `__shfl_sync`."""
        written = syntax.qualified_name(syntax.unparenthesized(name))
        if written is None or self.macros_at(written.parts[-1], name):
            return Truth.NO
        meaning = self.resolve(syntax.unparenthesized(name))
        if meaning.external.isdisjoint(full_names):
            return Truth.NO
        return Truth.MAYBE if meaning.symbols else Truth.YES

    def type_of(self, expression: Node | None) -> CppType | None:
        return self.types.of(expression)

    def instances_of(self, expression: Node) -> list[CppType]:
        """An expression's type; in a function template, what that is in each instantiation that can be seen."""
        found = self.type_of(expression)
        return list(dict.fromkeys(instances(found, expression, self))) if found else []

    def expected_type(self, value: Node) -> CppType | None:
        """What a value is converted to by an initialization, an assignment, a cast, a call or a `return`."""
        return self.initialization.expected(value)

    def runs_on_device(self, node: Node) -> Truth:
        return device.sides(self, node).device

    def runs_on_host(self, node: Node) -> Truth:
        return device.sides(self, node).host
