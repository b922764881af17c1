"""What a name refers to: scopes, shadowing, `using`, namespace aliases and the project's headers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from tree_sitter import Node

from portfix.languages.cpp import lexer, syntax
from portfix.languages.cpp.parsing.file import ParsedFile
from portfix.languages.cpp.preprocessing.outline import Macro, Outline
from portfix.languages.cpp.semantics.namespaces import WordIndex, all_words, exposed_words, survey
from portfix.languages.cpp.semantics.symbols import (
    CLASSES,
    SCOPES,
    Kind,
    Namespace,
    Scope,
    ScopeReader,
    Symbol,
    namespace_parts,
)
from portfix.languages.cpp.syntax import field

_MAY_QUALIFY = frozenset(
    {Kind.NAMESPACE, Kind.NAMESPACE_ALIAS, Kind.CLASS, Kind.ENUM, Kind.TYPE_ALIAS, Kind.TEMPLATE_TYPE, Kind.USING}
)
_BLOCKS = SCOPES | {"namespace_definition"}
_MAY_HAVE_A_CLASS = ("field_declaration_list", "function_definition")
_FOLLOWS_A_DECLARED_NAME = re.compile(rb"\s*(?:[(=;,\[{<}]|:(?!:)|\)\s*\(|__attribute__|final)")
_TEMPLATE_ARGUMENTS = re.compile(rb"\s*+<(?P<scope>[^;{}()<>]*+>\s*+::)?")
_REST_OF_ARGUMENTS = re.compile(rb"\s*+,[\w\s,:]*+>")
_SPECIALIZES = re.compile(rb"template|struct|class|union|\A\s*+[A-Z_]{2}")


@dataclass(frozen=True)
class Meaning:
    symbols: tuple[Symbol, ...] = ()
    """The project's declarations. Several are overloads, or stand in different `#if` branches."""
    external: frozenset[str] = frozenset()
    """The full names that it may have outside the project, such as `std::clamp`."""

    def __bool__(self) -> bool:
        return bool(self.symbols or self.external)

    def __or__(self, other: Meaning) -> Meaning:
        if not self or not other:
            return self or other
        return Meaning(tuple(dict.fromkeys(self.symbols + other.symbols)), self.external | other.external)


_UNKNOWN = Meaning()


class _Surroundings(NamedTuple):
    scopes: tuple[Node, ...]
    """From the inside out."""
    namespace: Namespace


class Names:
    def __init__(self, file: ParsedFile) -> None:
        self._file = file
        self._scopes: dict[Node, Scope] = {}
        self._around: dict[Node | None, _Surroundings] = {}
        self._globals: dict[str, list[Symbol]] = {}
        # These hold no nodes, so they outlive the trees.
        self._may_declare: dict[str, bool] = file.project.memo_table(("may declare", file.outline))
        self._openings: dict[str, frozenset[Namespace] | None] = file.project.memo_table(("opens", file.outline))
        self._members: dict[tuple[Node, str], Meaning] = {}
        self._directives: dict[Namespace | None, list[tuple[ParsedFile, Namespace, Node]]] = {}
        self._resolving: set[Node] = set()
        self._resolved: dict[Node, Meaning] = {}
        self._captured: dict[tuple[Macro, str], Meaning] = {}

    @cached_property
    def top(self) -> Scope:
        """What this file itself declares at namespace level."""
        return ScopeReader(self._file).read_file(self._file.trees.main)

    def scope(self, node: Node) -> Scope:
        if node not in self._scopes:
            self._scopes[node] = ScopeReader(self._file).read_local(node)
        return self._scopes[node]

    def resolve(self, node: Node) -> Meaning:
        """The empty meaning is "unknown"."""
        if node in self._resolved:
            return self._resolved[node]
        name = syntax.qualified_name(node)
        if name is None or node in self._resolving:
            return _UNKNOWN
        self._resolving.add(node)
        try:
            meaning = self.lookup(name.parts, node, name.is_absolute)
        finally:
            self._resolving.discard(node)
        if not self._resolving:  # Or it may be incomplete, for having met a name that was still being resolved.
            self._resolved[node] = meaning
        return meaning

    def lookup(self, parts: Sequence[str], at: Node, is_absolute: bool = False) -> Meaning:
        """What a name would mean if it were written at a node."""
        first, *rest = parts
        meaning = self._in_namespace((), first) if is_absolute else self._unqualified(first, at, bool(rest))
        for part in rest:
            meaning = self._member(meaning, part)
        return meaning

    def members(self, owner: Symbol, name: str) -> Meaning:
        """A member of a class, or of its bases."""
        return names_in(owner.file)._in_class(owner.declaration, name)

    def visible(self, name: str) -> list[Symbol]:
        """The namespace-level declarations of a name, in any namespace, in this file and its headers."""
        if name not in self._globals:
            files = (*self._headers_declaring(name), self._file)
            self._globals[name] = [symbol for file in files for symbol in names_in(file).top.symbols.get(name, ())]
        return self._globals[name]

    def _headers_declaring(self, name: str) -> list[ParsedFile]:
        """Hundreds of headers may open one namespace, and the shortest shows that as well as all of them."""
        headers = [header for header in self.headers_naming(name) if names_in(header)._could_declare(name)]
        by_size = sorted(headers, key=lambda header: len(header.source.text), reverse=True)
        shortest = {names_in(header)._only_opens(name): header for header in by_size}
        needed = []
        for header in headers:
            opened = names_in(header)._only_opens(name)
            if opened is None or shortest[opened] is header:
                needed.append(header)
        return needed

    def headers_naming(self, word: str) -> list[ParsedFile]:
        """The file's headers that have a word outside all classes and functions, in any branch."""
        return self._headers_among(self._index_of_exposed_words.naming(word))

    def headers_with(self, word: str) -> list[ParsedFile]:
        """The file's headers that have a word anywhere in their code."""
        return self._headers_among(self._index_of_all_words.naming(word))

    def _headers_among(self, outlines: Iterable[Outline]) -> list[ParsedFile]:
        places = self._header_places
        found = sorted(places[outline] for outline in outlines if outline in places)
        return [self._file.headers[place] for place in found]

    @cached_property
    def _index_of_all_words(self) -> WordIndex:
        return self._index(all_words)

    @cached_property
    def _index_of_exposed_words(self) -> WordIndex:
        return self._index(exposed_words)

    def _index(self, words_of: Callable[[Outline], set[bytes]]) -> WordIndex:
        index = self._file.project.memo(words_of, lambda: WordIndex(words_of))
        index.add(self._header_places)
        return index

    @cached_property
    def _header_places(self) -> dict[Outline, int]:
        return {header.outline: place for place, header in enumerate(self._file.headers)}

    def globals_named(self, name: str) -> list[Symbol]:
        """What this file alone declares under a name, outside any namespace, in code that AMD may compile."""
        declared = self.top.symbols.get(name, ()) if self._could_declare(name) else ()
        return [symbol for symbol in declared if symbol.namespace == ()]

    def _unqualified(self, name: str, at: Node, qualifies: bool) -> Meaning:
        """Looks in the blocks and classes round a node, from the inside out, and then in the namespaces."""
        macro = self._file.macro_around(at)
        if macro and name in (macro.parameters or ()):
            return Meaning((Symbol(name, Kind.MACRO_PARAMETER, self._file, at, at),))
        scopes, namespace = self._surroundings(at)
        directives: list[Node] = []
        for node in scopes:
            scope, is_class = self.scope(node), node.type == "field_declaration_list"
            if name in scope.symbols and (found := self._fitting(scope.symbols[name], at, qualifies, is_class)):
                return self._through_using(found)
            if node.type in _MAY_HAVE_A_CLASS and (member := self._of_surrounding_class(node, at, name)):
                return member
            if scope.using_directives:
                directives += [target for _, target in scope.using_directives if target.end_byte <= at.start_byte]
        if macro and (captured := self._at_expansions(macro, name)):
            return captured
        declared = self._fitting(self.visible(name), at, qualifies, in_any_order=macro is not None)
        if found := _innermost(declared, namespace):
            return self._through_using(found)
        return self._in_any_of({(), *self._opened_namespaces(directives, namespace, at)}, name, declared)

    def _surroundings(self, node: Node) -> _Surroundings:
        block = syntax.enclosing(node, *_BLOCKS)
        if block not in self._around:
            around = (block, *syntax.ancestors(block)) if block else ()
            namespaces = [namespace_parts(outer) for outer in around if outer.type == "namespace_definition"]
            scopes = tuple(outer for outer in around if outer.type in SCOPES)
            self._around[block] = _Surroundings(scopes, tuple(chain(*reversed(namespaces))))
        return self._around[block]

    def _fitting(self, symbols: Iterable[Symbol], at: Node, qualifies: bool, in_any_order: bool) -> list[Symbol]:
        """Those that a name at a node may mean. `qualifies` says that `::` follows it."""
        found = []
        for symbol in symbols:
            is_declared = in_any_order or symbol.file is not self._file or symbol.node.start_byte <= at.start_byte
            is_itself = symbol.kind is Kind.USING and symbol.value == at
            is_rival = symbol.file is self._file and self._file.outline.are_rivals(symbol.node, at)
            if is_declared and not is_itself and not is_rival and (not qualifies or symbol.kind in _MAY_QUALIFY):
                found.append(symbol)
        return found

    def _in_any_of(self, opened: set[Namespace], name: str, declared: list[Symbol]) -> Meaning:
        found = [symbol for symbol in declared if symbol.namespace in opened]
        # A project's namespace holds nothing that the project does not declare, but `std` does.
        elsewhere = {path for path in opened if not found or (path and not self._is_own(path))}
        return self._through_using(found) | Meaning((), frozenset("::".join((*path, name)) for path in elsewhere))

    def _at_expansions(self, macro: Macro, name: str) -> Meaning:
        """A macro's body may use the locals of the functions that it is expanded in, if all of those have one."""
        if (macro, name) not in self._captured:
            self._captured[macro, name] = _UNKNOWN  # A macro may name itself.
            meanings = [self._unqualified(name, use, qualifies=False) for use in self._file.mentions(macro.name)]
            symbols = [symbol for meaning in meanings for symbol in meaning.symbols]
            if all(item.symbols for item in meanings) and all(symbol.namespace is None for symbol in symbols):
                self._captured[macro, name] = Meaning(tuple(dict.fromkeys(symbols)))
        return self._captured[macro, name]

    def _of_surrounding_class(self, node: Node, at: Node, name: str) -> Meaning:
        """Members that are in scope without being in an enclosing block: a base's, or an out-of-line method's."""
        if node.type == "field_declaration_list" and node.parent:
            return self._in_class(node.parent, name)
        method = syntax.function_name(node) if node.type == "function_definition" else None
        if method and len(method.parts) > 1 and at.start_byte > method.last.start_byte:
            return Meaning(self._member(self.lookup(method.parts[:-1], node), name).symbols)
        return _UNKNOWN

    def _opened_namespaces(self, local: list[Node], namespace: Namespace, at: Node) -> Iterator[Namespace]:
        targets = [(self._file, target) for target in local]
        for file, where, target in self._using_directives(namespace):
            comes_first = file is not self._file or target.end_byte <= at.start_byte or self._file.macro_around(at)
            if comes_first and namespace[: len(where)] == where:
                targets.append((file, target))
        for file, target in targets:
            yield from names_in(file)._directive_paths(target)

    def opens(self, namespace: str) -> bool:
        """Whether the file or one of its headers has `using namespace` for a name, outside all functions."""
        return any(syntax.spelling(target).lstrip(":") == namespace for _, _, target in self._using_directives(None))

    def _directive_paths(self, target: Node) -> set[Namespace]:
        return self._file.memo(("using namespace", target), lambda: _paths(self.resolve(target)))

    def _using_directives(self, inside: Namespace | None) -> list[tuple[ParsedFile, Namespace, Node]]:
        """At least those that hold in a namespace, or in any. Of headers with the same one, the shortest is parsed."""
        if inside not in self._directives:
            users = self._users_of_namespaces
            wanted = (header for where, header in users if inside is None or inside[: len(where)] == where)
            files = dict.fromkeys((*wanted, self._file))
            self._directives[inside] = [(file, *item) for file in files for item in names_in(file).top.using_directives]
        return self._directives[inside]

    @cached_property
    def _users_of_namespaces(self) -> list[tuple[Namespace, ParsedFile]]:
        shortest: dict[object, tuple[Namespace, ParsedFile]] = {}
        users = (header for header in self._file.headers if survey(header.outline).directives)
        for header in sorted(users, key=lambda item: len(item.source.text)):
            for where, used, is_conditional in sorted(survey(header.outline).directives):
                shortest.setdefault((where, used, is_conditional and header.path), (where, header))
        return list(shortest.values())

    def _is_own(self, path: Namespace) -> bool:
        return path[0] != "std" and any(symbol.kind is Kind.NAMESPACE for symbol in self.visible(path[-1]))

    def _member(self, owner: Meaning, name: str) -> Meaning:
        result = _UNKNOWN
        for path in sorted(_paths(owner)):
            result |= self._in_namespace(path, name)
        for symbol in owner.symbols:
            if owning_class := _class_named_by(symbol):
                result |= self.members(owning_class, name)
        return result

    def _in_namespace(self, path: Namespace, name: str) -> Meaning:
        found = [symbol for symbol in self.visible(name) if symbol.namespace == path]
        return self._through_using(found) if found else Meaning((), frozenset({"::".join((*path, name))}))

    def _in_class(self, definition: Node, name: str) -> Meaning:
        if (definition, name) not in self._members:
            body = field(definition, "body")
            if body and (found := self.scope(body).symbols.get(name)):
                return self._through_using(found)
            if definition in self._resolving:
                return _UNKNOWN
            self._resolving.add(definition)
            try:
                self._members[definition, name] = self._inherited(definition, name)
            finally:
                self._resolving.discard(definition)
        return self._members[definition, name]

    def _inherited(self, definition: Node, name: str) -> Meaning:
        for base in self._file.memo(("bases", definition), lambda: self._bases_of(definition)):
            if meaning := self.members(base, name):
                return meaning
        return _UNKNOWN

    def _bases_of(self, definition: Node) -> list[Symbol]:
        symbols: list[Symbol] = []
        for clause in definition.named_children:
            if clause.type == "base_class_clause":
                for base in clause.named_children:
                    symbols += self.resolve(base).symbols
        return [symbol for symbol in symbols if symbol.kind is Kind.CLASS]

    @staticmethod
    def _through_using(symbols: Iterable[Symbol]) -> Meaning:
        own, borrowed = [], _UNKNOWN
        for symbol in symbols:
            if symbol.kind in (Kind.USING, Kind.NAMESPACE_ALIAS) and symbol.value:
                borrowed |= names_in(symbol.file).resolve(symbol.value)
            else:
                own.append(symbol)
        return Meaning(tuple(own)) | borrowed

    def _only_opens(self, name: str) -> frozenset[Namespace] | None:
        """The namespaces of a name that this file opens under no condition, if it declares the name only so."""
        if name not in self._openings:
            openings = survey(self._file.outline).openings
            paths = {openings.get(start) for start in self._declaring_words(name)}
            self._openings[name] = None if None in paths else frozenset(filter(None, paths))
        return self._openings[name]

    def _could_declare(self, name: str) -> bool:
        """A look at the neighbouring tokens, which saves parsing the many headers that only use a name."""
        if name not in self._may_declare:
            self._may_declare[name] = next(self._declaring_words(name), None) is not None
        return self._may_declare[name]

    def _declaring_words(self, name: str) -> Iterator[int]:
        outline = self._file.outline
        code = outline.code_without_directives
        for word in lexer.find_word(code, name):
            is_exposed = not survey(outline).is_in_a_body(word.start_byte)
            if (
                is_exposed
                and _looks_declared(code, word)
                and _fits(outline.statement_before(word.start_byte), code, word)
            ):
                yield word.start_byte


def names_in(file: ParsedFile) -> Names:
    return file.memo(Names, lambda: Names(file))


def _innermost(declared: list[Symbol], namespace: Namespace) -> list[Symbol]:
    """Those of a namespace, or else of the nearest one round it that has any. The global one does not count."""
    for depth in range(len(namespace), 0, -1):
        if found := [symbol for symbol in declared if symbol.namespace == namespace[:depth]]:
            return found
    return []


def _looks_declared(code: bytes, word: lexer.Token) -> bool:
    end = lexer.skip_space_backwards(code, word.start_byte)
    before = code[max(0, end - 64) : end]
    if lead := re.search(rb"\b(using\s+namespace|namespace|using)\b[\w:\s]*$", before):
        is_qualifier = code.startswith(b"::", lexer.skip_space(code, word.end_byte))
        return lead[1] == b"namespace" or (lead[1] == b"using" and not is_qualifier)
    can_precede = before[-1:].isalnum() or before[-1:] in (b"_", b">", b"*", b"&", b"}", b",", b"{", b")", b"]")
    return can_precede and not before.endswith(b"return") and bool(_FOLLOWS_A_DECLARED_NAME.match(code, word.end_byte))


def _fits(head: bytes, code: bytes, word: lexer.Token) -> bool:
    """Whether a declaration of a name may start as its statement does. With arguments, it must be a specialization."""
    if (arguments := _TEMPLATE_ARGUMENTS.match(code, word.end_byte)) and b"using" not in head:
        return not arguments["scope"] and bool(_SPECIALIZES.search(head)) and not _is_in_a_list(head)
    is_argument = head.count(b"<") > head.count(b">") and _REST_OF_ARGUMENTS.match(code, word.end_byte)
    return not (is_argument or _is_in_a_list(head))


def _is_in_a_list(head: bytes) -> bool:
    """Of parameters or arguments, a template's too. What is declared there is not seen from outside."""
    opened = head.count(b"(") > head.count(b")") and not head.rstrip().endswith((b"(*", b"(&"))
    is_template = head.lstrip().startswith((b"template", b"using")) or b"=" not in head
    return opened or (
        is_template and b"operator" not in head and head.count(b"<") > head.count(b">") + 2 * head.count(b"<<")
    )


def _class_named_by(symbol: Symbol, depth: int = 8) -> Symbol | None:
    """A class itself, or the one that an alias stands for."""
    if symbol.kind is not Kind.TYPE_ALIAS or not depth:
        return symbol if symbol.kind is Kind.CLASS else None
    written = field(symbol.value or symbol.declaration, "type")
    if written and written.type in CLASSES:
        if field(written, "body"):
            return Symbol(symbol.name, Kind.CLASS, symbol.file, written, written)
        written = field(written, "name")
    if written is None:
        return None
    for meant in names_in(symbol.file).resolve(written).symbols:
        found = _class_named_by(meant, depth - 1) if meant != symbol else None
        if found:
            return found
    return None


def _paths(meaning: Meaning) -> set[Namespace]:
    """The namespaces that a meaning may denote."""
    own = {(*(item.namespace or ()), item.name) for item in meaning.symbols if item.kind is Kind.NAMESPACE}
    return own | {tuple(name.split("::")) for name in meaning.external}
