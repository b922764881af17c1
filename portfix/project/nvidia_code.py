"""Finds the C++ that only NVIDIA compiles, from the fact that a ported project builds for AMD.

Where the build files leave it open whether AMD compiles a branch or a file, and it holds code that no ROCm could
compile, AMD does not.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from portfix.core.model import Spanned, Truth
from portfix.languages.cpp.file import CppFile, CppProject
from portfix.languages.cpp.preprocessing import vendor_signs
from portfix.languages.cpp.preprocessing.outline import Branch, Include
from portfix.languages.source_file import Memo
from portfix.project.scope import Scope


class _Shown(NamedTuple):
    """What a file's own code shows to be NVIDIA's."""

    branches: frozenset[Branch]
    is_whole: bool


class NvidiaCode(Memo):
    def __init__(self, project: CppProject, scope: Scope, cuda_only: Callable[[CppFile], Iterable[Spanned]]) -> None:
        """`cuda_only` gives the places in a file that no ROCm could compile."""
        super().__init__()
        self._project = project
        self._scope = scope
        self._cuda_only = cuda_only

    def holds(self, path: Path, where: Spanned) -> bool:
        file = self._project.file(path)
        return self._is_shown(file, where) or self._is_unreached(file)

    def _is_shown(self, file: CppFile, where: Spanned) -> bool:
        """By the file's own code, or by what it includes."""
        around = list(file.outline.branches_around(where.start_byte))
        if around and not self._shown_by(file).branches.isdisjoint(around):
            return True
        return self._is_spoilt(file)

    def _shown_by(self, file: CppFile) -> _Shown:
        def search() -> _Shown:
            branches, is_whole = set[Branch](), False
            for place in (*vendor_signs.nvidias_includes(file), *self._cuda_only(file)):
                branch = _innermost_doubtful(place, file)
                if branch is None:
                    is_whole |= not file.is_amd_only(place)
                elif file.is_live(branch, file.nvidia).possible and vendor_signs.hangs_on_unknown_macro(branch, file):
                    branches.add(branch)
            return _Shown(frozenset(branches), is_whole)

        return self.memo(("shown", file.path), search)

    def _is_spoilt(self, file: CppFile) -> bool:
        """Whether a file of unknown state cannot be compiled, through its own code or a header that it must include."""

        def search() -> bool:
            sure = () if self._is_compiled(file) else _closure(file, self._surely_included)
            return any(self._shown_by(item).is_whole for item in sure)

        return self.memo(("spoilt", file.path), search)

    def _surely_included(self, file: CppFile) -> Iterator[CppFile]:
        """Of a file's headers, those of unknown state."""
        for include in file.outline.includes:
            header = self._project.graph.header(include)
            included = self._project.file(header.source.path) if header and file.is_live(include) else None
            if included and not self._is_compiled(included):
                yield included

    def _is_compiled(self, file: CppFile) -> bool:
        """By the build's word or by its own branches for AMD; or else a file that is has to include it."""
        return self.memo(
            ("compiled", file.path), lambda: any(map(self._is_known, _closure(file, self._sure_includers)))
        )

    def _is_known(self, file: CppFile) -> bool:
        state = self._scope.state(file.path)
        return vendor_signs.shows_a_port(file.source) if state is Truth.MAYBE else bool(state)

    def _sure_includers(self, file: CppFile) -> Iterator[CppFile]:
        return (owner for owner, include in self._includes_of(file) if owner.is_live(include))

    def _includes_of(self, file: CppFile) -> Iterator[tuple[CppFile, Include]]:
        return ((file.owner_of(include), include) for include in self._project.graph.includers(file.path))

    def _is_unreached(self, file: CppFile) -> bool:
        """Whether every way to a header leads through NVIDIA's code."""

        def search() -> bool:
            ways = _closure(file, self._possible_includers)
            return not any(map(self._is_a_start, ways)) and file.is_header

        return self.memo(("unreached", file.path), search)

    def _possible_includers(self, file: CppFile) -> Iterator[CppFile]:
        for owner, include in self._includes_of(file):
            is_open = self._scope.state(owner.path).possible and owner.is_live(include).possible
            if is_open and not self._is_shown(owner, include):
                yield owner

    def _is_a_start(self, file: CppFile) -> bool:
        includers = (include.outline.source.path for include in self._project.graph.includers(file.path))
        return not file.is_header or bool(self._scope.state(file.path)) or set(includers) <= {file.path}


def _innermost_doubtful(place: Spanned, file: CppFile) -> Branch | None:
    """The innermost branch round a place whose own condition is not sure to hold."""
    for branch in file.outline.branches_around(place.start_byte):
        chain = branch.conditional.branches
        earlier = chain[: chain.index(branch)]
        if not file.holds(branch, file.amd, {}) or any(file.holds(item, file.amd, {}).possible for item in earlier):
            return None if file.is_live(branch) else branch
    return None


def _closure(first: CppFile, neighbours: Callable[[CppFile], Iterable[CppFile]]) -> Iterator[CppFile]:
    """A file and all that can be reached from it, each as soon as it is found."""
    seen, waiting = {first.path}, [first]
    yield first
    while waiting:
        for file in neighbours(waiting.pop()):
            if file.path not in seen:
                seen.add(file.path)
                waiting.append(file)
                yield file
