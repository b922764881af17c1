"""Whether the project defines a name itself, so that the name does not mean CUDA's, HIP's or the library's."""

from __future__ import annotations

from dataclasses import dataclass

from tree_sitter import Node

from portfix.core.model import Truth
from portfix.languages.cpp import syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.preprocessing.outline import Macro
from portfix.languages.cpp.semantics.names import names_in
from portfix.languages.cpp.semantics.symbols import Symbol


@dataclass(frozen=True)
class OwnDefinitions:
    macros: tuple[Macro, ...] = ()
    symbols: tuple[Symbol, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.macros or self.symbols)

    def __add__(self, other: OwnDefinitions) -> OwnDefinitions:
        return OwnDefinitions(self.macros + other.macros, self.symbols + other.symbols)


def at_name(file: ParsedFile, name: Node) -> OwnDefinitions:
    """What the project may mean by a name where it stands."""
    written = syntax.qualified_name(name)
    if written is None:
        return OwnDefinitions()
    word = written.parts[-1]
    in_sight = OwnDefinitions(file.macros_at(word, name), names_in(file).resolve(name).symbols)
    outside = _from_outside(file, word)
    return in_sight + (outside if len(written.parts) == 1 else OwnDefinitions(outside.macros))


def anywhere(file: ParsedFile, word: str) -> OwnDefinitions:
    """The same for a word that has no place in a tree. Local declarations do not count."""
    return OwnDefinitions(file.macros_named(word), tuple(names_in(file).visible(word))) + _from_outside(file, word)


def refers_to(file: ParsedFile, name: Node, *full_names: str) -> Truth:
    name = syntax.unparenthesized(name)
    if names_in(file).resolve(name).external.isdisjoint(full_names):
        return Truth.NO
    own = at_name(file, name)
    if own.macros:
        return Truth.NO
    return Truth.MAYBE if own.symbols else Truth.YES


def _from_outside(file: ParsedFile, word: str) -> OwnDefinitions:
    """A header may count on what its includers have set up."""

    def search() -> OwnDefinitions:
        graph = file.project.graph
        beside = file.memo("compiled beside", lambda: graph.compiled_beside(file.path))
        # A header that nothing includes, and that defines one of the compiler's names, is for `-include`.
        may_be_forced = word.startswith("__")
        found = OwnDefinitions()
        if not beside and not may_be_forced:
            return found
        for path in graph.index(file.path).holding(word.encode()):
            is_forced = may_be_forced and graph.is_unused_header(path)
            if path != file.path and (is_forced or path in beside) and graph.outline(path):
                owner = file.project.file(path)
                own = OwnDefinitions(_macros_for(file, owner, word), tuple(names_in(owner).globals_named(word)))
                if own and not file.includes(owner) and (is_forced or _is_seen_by_an_includer(owner, file)):
                    found += own
        return found

    return file.memo((_from_outside, word), search)


def _macros_for(file: ParsedFile, owner: ParsedFile, word: str) -> tuple[Macro, ...]:
    """Another file's definitions that are in force where it includes a file, or else at its end."""
    if word not in owner.outline.macro_history:
        return ()
    graph = file.project.graph
    on_the_way = {file.path, *graph.dependents(file.path)}
    includes = [include for include in owner.outline.includes if graph.resolve(include) in on_the_way]
    at_includes = [macro for include in includes for macro in owner.macros_at(word, include)]
    in_force = at_includes if includes else owner.preprocessed().macros.definitions(word)
    return tuple(macro for macro in in_force if macro.outline is owner.outline)


def _is_seen_by_an_includer(owner: ParsedFile, file: ParsedFile) -> bool:
    return any(user.path == owner.path or user.includes(owner) for user in file.includers)
