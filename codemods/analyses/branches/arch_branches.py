"""The branches of an `#if` chain on `__CUDA_ARCH__`: which one each GPU takes, and whether AMD could compile it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from portfix.api import (
    Branch,
    Conditional,
    CppFile,
    Directive,
    Kind,
    Macro,
    Node,
    Span,
    Spanned,
    Symbol,
    Token,
    contains,
    lexer,
    syntax,
)
from portfix.languages.cpp.preprocessing.file import PreprocessedFile
from portfix.ptx.parser import PtxError
from portfix.ptx.recognition import is_for_nvidia
from portfix.ptx.vendor_branch import live_statements, with_amd_branch
from portfix.ptx.warp import warp_feature

from ...tables import table
from ..intrinsics import PLAIN_FUNCTIONS
from .arch_terms import ARCH

GENERATIONS = (1200, 1000, 900, 890, 860, 800, 750, 700, 610, 600, 530, 500, 350, 300, 200, 130)
_TABLE = table("nvidia_only")
_NVIDIA_ONLY = re.compile("|".join(_TABLE["names"]))
_UNFIXABLE = frozenset({ARCH, *(name for name, function in PLAIN_FUNCTIONS.items() if not function.helper)})
_IDLE = re.compile(_TABLE["idle"])
_AMD = re.compile(r"HIP|ROCM|AMD|__gfx|__GFX")
_DEEPEST_CALL = 6


def taken_on_amd(chain: Conditional, file: CppFile) -> Branch | None:
    device_pass = file.amd.in_pass(is_device=True)
    return next((item for item in chain.branches if file.preprocessed(device_pass).liveness[item].possible), None)


def is_idle(where: Spanned | None, file: CppFile) -> bool:
    """Whether code does nothing but return, mark parameters as unused, or give up."""
    if where is None:
        return True
    statement: list[Token] = []
    for token in lexer.scan(file.outline.code, file.source.text, where.start_byte, where.end_byte):
        if directive := file.outline.directive_at(token.start_byte):
            if directive.keyword in ("define", "include"):
                return False
        elif token.text not in ("{", "}", ";"):
            statement.append(token)
        elif statement and not _is_idle_statement(statement):
            return False
        else:
            statement = []
    return not statement or _is_idle_statement(statement)


def _is_idle_statement(tokens: list[Token]) -> bool:
    words = [token.text for token in tokens if token.is_word]
    if words[:1] == ["return"]:
        return all(map(_IDLE.fullmatch, words)) and all(token.is_word or token.text in "0()" for token in tokens)
    is_trap = any(token.is_string and lexer.string_value(token.text).strip("; ") == "trap" for token in tokens)
    return is_trap or (bool(words) and _IDLE.fullmatch(words[0]) is not None)


class Trial:
    """Looks at a file as AMD would compile it if some of nvcc's macros were defined."""

    def __init__(self, file: CppFile, *defines: str) -> None:
        self._file = file
        self._view = file.memo(defines, lambda: file.assuming(*defines))
        self._seen: set[tuple[Path, int]] = set()
        self.needed: list[Branch] = []
        """The other dead branches whose definitions the tried one uses."""
        self.doubt: str | None = None

    def takes(self, branch: Branch) -> bool:
        return self._view.is_live(Span(branch.start_byte, branch.start_byte)).possible

    def obstacle(self, branch: Branch) -> str | None:
        """What keeps a branch from being compiled for AMD, even after the other fixes."""
        if not self.takes(branch):
            return "another test for NVIDIA's compiler"
        return next(self._obstacles(branch, self._view, _DEEPEST_CALL), None)

    def _obstacles(self, where: Spanned, file: CppFile, depth: int) -> Iterator[str]:
        if (file.path, where.start_byte) in self._seen or not depth:
            return
        self._seen.add((file.path, where.start_byte))
        words, own = file.memo((_read, where.start_byte, where.end_byte), lambda: _read(where, file))
        if own:
            yield own
        for word in words:
            yield from self._in_definitions(word, file, depth - 1)

    def _in_definitions(self, word: Token, file: CppFile, depth: int) -> Iterator[str]:
        node = file.trees.node_at(word)
        symbols = file.resolve(syntax.whole_name(node)).symbols if node and node.type != "field_identifier" else ()
        macros = file.macros_at(word.text, word)
        if _is_scope_from_a_template(word, symbols, file):
            self.doubt = f"what `{word.text}` does cannot be seen, and is taken to be portable"
        for symbol in symbols:
            if symbol.namespace is not None or symbol.kind is Kind.FUNCTION:
                yield from self._in_definition(symbol.declaration, file.home_of(symbol), depth)
        for macro in macros:
            owner = file if macro.outline is file.outline else file.owner_of(macro)
            yield from self._in_definition(macro, owner, depth)
        if node and not symbols and not macros:
            yield from _definitions_for_nvidia(word.text, node, file)

    def _in_definition(self, place: Spanned, owner: CppFile, depth: int) -> Iterator[str]:
        """A definition in a dead branch of this file brings the whole branch with it."""
        if owner.path == self._file.path:
            around = owner.outline.branches_around(place.start_byte)
            dead = [branch for branch in around if not self._file.is_live(branch).possible]
            self.needed += dead
            for branch in dead:
                yield from self._obstacles(branch, owner, depth)
        yield from self._obstacles(place, owner, depth)


def _read(where: Spanned, file: CppFile) -> tuple[list[Token], str | None]:
    """Each word of some code once, and the first obstacle in that code itself."""
    tokens = (token for token in file.tokens(where) if token.is_word and _is_own(token, where, file))
    words = {token.text: token for token in tokens}
    unknown = (f"`{word}`" for word in words if _is_nvidias(word) and not file.is_supplied(word))
    obstacles = itertools.chain(unknown, _device_launches(where, file), _untranslatable_ptx(where, file))
    return list(words.values()), next(obstacles, None)


def _device_launches(where: Spanned, file: CppFile) -> Iterator[str]:
    for launch in file.launches:
        if contains(where, launch) and _is_on_device(launch, file):
            yield "a launch from the device"


def _untranslatable_ptx(where: Spanned, file: CppFile) -> Iterator[str]:
    for statement in live_statements(file):
        if contains(where, statement) and _is_own(statement, where, file):
            try:
                if warp_feature(statement, file) or is_for_nvidia(statement, file):
                    with_amd_branch(statement, file)
            except PtxError as error:
                yield f"the PTX `{error}`"


def _is_scope_from_a_template(word: Token, symbols: Iterable[Symbol], file: CppFile) -> bool:
    """Whether it is the `T` of `T::run()`."""
    after = lexer.skip_space(file.outline.code, word.end_byte)
    return file.outline.code.startswith(b"::", after) and any(item.kind is Kind.TEMPLATE_TYPE for item in symbols)


def _definitions_for_nvidia(name: str, node: Node, file: CppFile) -> Iterator[str]:
    """For a name that has no definition on AMD."""
    if name.startswith("__"):
        return
    is_called = syntax.call_of(syntax.whole_name(node)) is not None
    definers = file.project.graph.index(file.path).defining(name)
    defining = (file.project.file(path) for path in definers if path in file.preprocessed().headers)
    for definer in (file, *file.names.headers_naming(name), *defining):
        if _only_nvidia_defines(name, is_called, definer):
            yield f"`{name}`, which {definer.path.name} defines only for NVIDIA"


def _is_nvidias(word: str) -> bool:
    return bool(_NVIDIA_ONLY.fullmatch(word)) or word in _UNFIXABLE


def _only_nvidia_defines(name: str, is_function: bool, file: PreprocessedFile) -> bool:
    if is_function and _has_body_only_for_nvidia(name, file):
        return True
    macros = (item for item in file.outline.macro_history.get(name, ()) if isinstance(item, Macro))
    return any(file.is_live(item, file.nvidia).possible for item in macros)


def _has_body_only_for_nvidia(name: str, file: PreprocessedFile) -> bool:
    """Dead code is not parsed, so a function's definition is told by the body after it."""
    code = file.outline.code
    for word in lexer.find_word(code, name):
        closing = lexer.closing_bracket(code, lexer.skip_space(code, word.end_byte), len(code))
        has_body = closing is not None and code.startswith(b"{", lexer.skip_space(code, closing + 1))
        if has_body and not file.is_live(word).possible and file.is_live(word, file.nvidia).possible:
            return True
    return False


def has_kernel(branch: Branch, file: CppFile) -> bool:
    return any(token.text == "__global__" for token in file.tokens(branch))


def knows_of_amd(directives: Iterable[Directive]) -> bool:
    return any(_AMD.search(token.text) for directive in directives for token in directive.tokens)


def _is_own(inner: Spanned, outer: Spanned, file: CppFile) -> bool:
    """False inside a further test of the architecture, which is judged on its own."""
    nested = (item for item in file.outline.branches_around(inner.start_byte) if item.start_byte > outer.start_byte)
    is_guarded = any(token.text == ARCH for item in nested for token in item.directive.tokens)
    return not is_guarded and file.outline.is_code(inner.start_byte) and file.is_live(inner).possible


def _is_on_device(where: Spanned, file: CppFile) -> bool:
    node = file.trees.node_at(where)
    return node is not None and bool(file.runs_on_device(node))
