"""A C++ file before it is parsed: its tokens, its macros and includes, and what each platform compiles of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from portfix.core import reads
from portfix.core.language import UNIT_SUFFIXES
from portfix.core.model import Span, Spanned, Truth
from portfix.core.paths import by_parts
from portfix.languages.cpp import lexer
from portfix.languages.cpp.lexer import Token
from portfix.languages.cpp.preprocessing.choosing_macros import Choice, choices_of, choosing_macros, dropped_by
from portfix.languages.cpp.preprocessing.definitions import may_define_function
from portfix.languages.cpp.preprocessing.file_set import FileSet
from portfix.languages.cpp.preprocessing.given import COMMAND_LINE, given_macros
from portfix.languages.cpp.preprocessing.outline import Branch, Directive, Macro, Outline
from portfix.languages.cpp.preprocessing.placement import is_nested
from portfix.languages.cpp.preprocessing.platform import Platform, platforms
from portfix.languages.cpp.preprocessing.preprocessor import Preprocessed, condition
from portfix.languages.source_file import SourceFile
from portfix.platforms.target import RocmRange


class PreprocessedFile(SourceFile):
    """A cached property may rest only on the file and its headers. What looks at other files has to use `memo`."""

    project: FileSet[Self]

    def __init__(self, project: FileSet[Self], outline: Outline) -> None:
        settings = project.tree.settings(outline.source.path)
        super().__init__(outline.source, settings)
        self.project = project
        self.outline = outline
        suffix = self.path.suffix.lower()
        self.is_cuda = suffix in (".cu", ".cuh")
        self.is_hip = suffix == ".hip"
        self.is_header = suffix not in UNIT_SUFFIXES
        self.compat = project.compat(self.path)
        self.is_hipified_by_torch = project.is_hipified_by_torch(self.path)
        self.amd, self.nvidia = self._platforms()
        self._permanent = (*vars(self), "_permanent")

    def _platforms(self) -> tuple[Platform, Platform]:
        compat = self.compat
        defines = compat.defines if compat else ()
        if compat is None or not compat.has_dialect:
            renamed = ("__CUDACC__=1",) if self.is_hipified_by_torch else ()  # It becomes `__HIPCC__`.
            return platforms(self.settings, (*renamed, *defines), (), Truth.YES)
        if self.project.torch_script(self.path):
            return platforms(self.settings, (*defines, "USE_ROCM=1"), compat.undefines, Truth.NO)
        # Without a setup.py, a file may still be part of an extension that is built at run time.
        sets_switches = Truth.MAYBE if compat.serves_pytorch else Truth.NO
        return platforms(self.settings, defines, compat.undefines, sets_switches)

    def forget(self) -> None:
        """Frees every analysis. What is asked for again is made again."""
        self._memo.clear()
        for name in vars(self).keys() - self._permanent:
            delattr(self, name)

    # Text

    def tokens(self, where: Spanned) -> list[Token]:
        return self.outline.tokens(where)

    def words(self, word: str, within: Spanned | None = None) -> Iterator[Token]:
        """Each place where a word stands in code or in a macro's body that AMD may compile."""
        start, end = (within.start_byte, within.end_byte) if within else (0, None)
        if not within and not self.source.holds(word.encode()):
            return
        for token in lexer.find_word(self.outline.code, word, start, end):
            if self.outline.is_code(token.start_byte) and self.is_live(token).possible:
                yield token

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

    def may_hold_in_code(self, text: bytes) -> bool:
        """False if it stands only in comments."""
        if text in self.outline.code:
            return True
        at = self.source.text.find(text)
        while at >= 0 and (comment := self.outline.comment_over(Span(at, at + 1))):
            at = self.source.text.find(text, comment.end_byte)
        return at >= 0

    def reach_of_comment(self, comment: Span) -> Span:
        return self.outline.reach_of_comment(comment)

    # Branches

    def preprocessed(self, platform: Platform | None = None) -> Preprocessed:
        chosen = platform or self.amd
        if (found := self._preprocessed.get(chosen)) is None:
            preprocessor = self.project.preprocessor(chosen)
            found = self._preprocessed[chosen] = reads.unnoted(lambda: preprocessor.run(self.outline))
        return found

    @cached_property
    def _preprocessed(self) -> dict[Platform, Preprocessed]:
        return {}

    def on_rocm(self, releases: RocmRange) -> Platform:
        """AMD's platform, for those of some releases that are aimed at."""
        return self.amd.on_rocm(releases)

    def is_live(self, where: Spanned, platform: Platform | None = None) -> Truth:
        """Whether a place is compiled, by default for AMD."""
        if platform and not platform.target.rocm:
            return Truth.NO
        if not isinstance(where, Directive) and self._is_dropped(where, platform or self.amd):
            return Truth.NO
        branch = self.outline.branch_at(where.start_byte)
        return Truth.YES if branch in (None, self.outline.guard) else self.preprocessed(platform).liveness[branch]

    def _is_dropped(self, where: Spanned, platform: Platform) -> bool:
        """Whether a place is in an argument of a macro that keeps it only for the other vendor."""
        if not self._vendors_macros:
            return False
        spans = self.memo(("dropped arguments", platform), lambda: list(self._dropped_arguments(platform)))
        return any(span.start_byte <= where.start_byte < span.end_byte for span in spans)

    def _dropped_arguments(self, platform: Platform) -> Iterator[Span]:
        for name in self._vendors_macros:
            yield from dropped_by(self.macros_named(name, platform), self.outline)

    @cached_property
    def choices(self) -> list[Choice]:
        """The uses of macros that choose by the vendor. Each is parsed as what it comes to on AMD."""
        return [item for name in self._vendors_macros for item in choices_of(self.macros_named(name), self.outline)]

    @cached_property
    def _vendors_macros(self) -> list[str]:
        """Those in use here that may drop an argument, and that the vendors define differently."""
        graph = self.project.graph
        known: dict[Path, frozenset[str]] = self.project.memo_table(choosing_macros)
        names = graph.gathered(self.path, lambda source: choosing_macros(graph.outline(source.path)), known)
        used = (name for name in names if name.encode() in self.outline.code)
        return [name for name in used if set(self.macros_named(name)) != set(self.macros_named(name, self.nvidia))]

    def holds(self, branch: Branch, platform: Platform, values: Mapping[str, int]) -> Truth:
        """Whether a branch's own condition is true, with some macros given a value."""
        return condition(branch.directive, self.preprocessed(platform).macros.assuming(values))

    def as_compiled_for(self, platform: Platform) -> Self:
        """This file with a variant of AMD's platform in the place of `amd`. Its headers are seen as they are."""
        view = self.project.open_anew(self.outline)
        view.amd = platform
        return view

    def evaluate(self, tokens: Sequence[Token], platform: Platform, values: Mapping[str, int]) -> Truth:
        """Whether a part of a condition is true, with some macros given a value."""
        return self.preprocessed(platform).macros.assuming(values).evaluate(tokens).truth

    def assuming(self, *defines: str) -> Self:
        """This file as AMD would compile it with some `NAME=VALUE` defined."""
        return self.as_compiled_for(replace(self.amd, defines=(*self.amd.defines, *defines)))

    def is_compiled(self, platform: Platform | None = None) -> bool:
        """False for a header that is included only from branches which the platform never takes."""
        chosen = platform or self.amd
        return self.memo(("compiled", chosen), lambda: self._is_reached(chosen))

    def _is_reached(self, platform: Platform) -> bool:
        """Whether some chain of live includes leads here from a file that nothing includes."""
        seen, waiting = {self.path}, [self]
        meets_dead_include = False
        while waiting:
            current = waiting.pop()
            includes = self.project.graph.includers(current.path) if current.is_header else []
            if not includes:
                return True
            for include in includes:
                includer = self.owner_of(include)
                if not includer.is_live(include, platform).possible:
                    meets_dead_include = True
                elif includer.path not in seen:
                    seen.add(includer.path)
                    waiting.append(includer)
        return not meets_dead_include

    def in_same_branch(self, first: Spanned, second: Spanned) -> bool:
        return self.outline.branch_at(first.start_byte) is self.outline.branch_at(second.start_byte)

    def is_amd_only(self, where: Spanned) -> bool:
        return not self.is_live(where, self.nvidia).possible or not self.is_compiled(self.nvidia)

    # Other files

    @cached_property
    def headers(self) -> list[Self]:
        """The project's headers that this file may include on AMD, directly or not."""
        paths = (path for path in self.preprocessed().headers if path != self.path)
        return reads.unnoted(lambda: list(map(self.project.file, paths)))

    def includes(self, header: PreprocessedFile) -> bool:
        """Whether it is among `headers`."""
        return header.path != self.path and header.path in self.preprocessed().headers

    @property
    def includers(self) -> list[Self]:
        """The files that include this one on any platform, directly or not."""
        reads.note(reads.USERS, self.path)
        return reads.unnoted(lambda: self.memo("includers", lambda: list(self.each_includer())))

    def each_includer(self) -> Iterator[Self]:
        """The same. Each is opened only when its turn comes."""
        graph = self.project.graph
        paths = sorted(graph.dependents(self.path), key=by_parts)
        return (self.project.file(path) for path in paths if graph.outline(path))

    def is_included_from(self, suffix: str) -> bool:
        """Whether one of them has a suffix, such as `.cu`."""
        return self.project.graph.is_included_from(self.path, suffix)

    @property
    def is_included_in_a_block(self) -> bool:
        """Whether some file includes this header inside a namespace, class or function."""
        return self.is_header and any(map(is_nested, self.project.graph.includers(self.path)))

    def owner_of(self, directive: Directive) -> Self:
        """The file that a directive stands in."""
        outline = directive.outline
        if outline.source.path == COMMAND_LINE:
            return self.project.memo((COMMAND_LINE, outline), lambda: self.project.open_anew(outline))
        return self.project.file(outline.source.path)

    def is_named_near(self, text: bytes) -> bool:
        """Whether the code here or in a header holds some text, without which the types need no look."""
        return self.holds_in_code(text) or any(header.holds_in_code(text) for header in self.headers)

    def is_supplied(self, word_or_header: str) -> bool:
        """Whether the tree was migrated, and its compatibility folder has a name or a header."""
        compat = self.compat
        return compat is not None and (word_or_header in compat.words or compat.has_header(word_or_header))

    def files_holding(self, text: str) -> Iterator[Self]:
        """The files of the project that hold some text, this one first."""
        yield self
        yield from (
            self.project.file(path) for path in self.project.graph.holding(text, self.path) if path != self.path
        )

    def includers_holding(self, text: str) -> Iterator[Self]:
        """This file, and those that hold some text and include it on any platform."""
        yield self
        graph = self.project.graph
        includers = self.memo("dependents", lambda: graph.dependents(self.path))
        holders = (path for path in graph.index(self.path).holding(text.encode()) if path in includers)
        yield from (self.project.file(path) for path in holders if graph.outline(path))

    def files_defining(self, function: str) -> Iterator[Self]:
        """The files of the project that may define a function of some name, this one first."""
        graph = self.project.graph
        if may_define_function(self.outline, function):
            yield self
        for path in graph.index(self.path).defining_function(function):
            if path != self.path and graph.outline(path):
                yield self.project.file(path)

    # Macros

    def macros_named(self, name: str, platform: Platform | None = None) -> tuple[Macro, ...]:
        """Every definition that may be in force somewhere in this file."""
        found = self.preprocessed(platform).macros.definitions(name)
        if history := self.outline.macro_history.get(name):
            own = (item for item in history if isinstance(item, Macro) and self.is_live(item, platform).possible)
            found = tuple(dict.fromkeys((*found, *own)))
        if self.settings.is_for_one_compile and not found:
            return given_macros(self.settings.defines).get(name, ())
        return found

    def macros_at(self, name: str, where: Spanned) -> tuple[Macro, ...]:
        """The definitions that may be in force at one place."""
        history = self.outline.macro_history.get(name)
        if not history or self.macro_around(where):
            # A macro's body is expanded later, when any of the definitions may hold.
            return self.macros_named(name)
        in_force = [macro for macro in self.macros_named(name) if macro.outline is not self.outline]
        for directive, is_certain in self._passed_on_the_way(history, where):
            if is_certain:
                in_force = []
            if isinstance(directive, Macro):
                in_force.append(directive)
        return tuple(in_force)

    def _passed_on_the_way(self, directives: Sequence[Directive], to: Spanned) -> Iterator[tuple[Directive, bool]]:
        """Those that the preprocessor may have followed when it gets to a place, and whether it must have."""
        around = {None, self.outline.guard, *self.outline.branches_around(to.start_byte)}
        entered = {branch.conditional for branch in around if branch}
        for directive in directives:
            branch = directive.branch
            is_rival = branch is not None and branch not in around and branch.conditional in entered
            if directive.start_byte > to.start_byte or is_rival:
                continue
            live = self.is_live(directive)
            if live.possible:
                yield directive, branch in around or bool(live)

    def is_defined(self, name: str, where: Spanned) -> bool:
        """Whether a macro is sure to be defined for each vendor that compiles a place."""
        platforms = (item for item in (self.amd, self.nvidia) if self.is_live(where, item).possible)
        return bool(self.macros_at(name, where)) and all(
            self.preprocessed(item).macros.is_defined(name) for item in platforms
        )

    def macro_around(self, where: Spanned) -> Macro | None:
        """The `#define` that a place is part of."""
        directive = self.outline.directive_at(where.start_byte)
        return directive if isinstance(directive, Macro) else None
