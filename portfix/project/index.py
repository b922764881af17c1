"""The files of one run, of every language."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from portfix.core import reads
from portfix.core.language import Language, language_of
from portfix.core.model import Spanned
from portfix.languages.buildfiles.cargo import CargoFile
from portfix.languages.buildfiles.cmake import CMakeFile
from portfix.languages.buildfiles.file import BuildFile
from portfix.languages.buildfiles.make import MakeFile
from portfix.languages.buildfiles.shell import ShellFile
from portfix.languages.cpp.file import CppProject
from portfix.languages.cpp.kernels import may_hold_kernels
from portfix.languages.file_tree import Tree, scripts_in
from portfix.languages.python.file import PythonFile
from portfix.languages.source_file import Memo, SourceFile
from portfix.project.kernel_file import KernelFile

_UNREADABLE = 10**6
"""Outweighs the errors in any kernel string."""
_BUILD_FILES: dict[Language | None, type[BuildFile]] = {
    Language.CARGO: CargoFile,
    Language.CMAKE: CMakeFile,
    Language.MAKE: MakeFile,
    Language.SHELL: ShellFile,
}


class Project(Memo):
    def __init__(self, tree: Tree) -> None:
        super().__init__()
        self.tree = tree
        self.cpp = CppProject(tree)
        self._files: dict[Path, SourceFile] = {}

    def file(self, path: Path) -> SourceFile:
        """Raises `PortfixError` if it cannot be read."""
        language = language_of(path)
        if language in (Language.CPP, None):
            return self.cpp.file(path)
        reads.share(str(path))
        if path not in self._files:
            if language is Language.PYTHON:
                self._files[path] = PythonFile(self.tree.read(path), self.tree.settings(path), self.cpp)
            else:
                self._files[path] = _BUILD_FILES.get(language, BuildFile)(self, path)
        return self._files[path]

    def may_hold_kernels(self, path: Path) -> bool:
        return language_of(path) is not Language.CPP or may_hold_kernels(self.tree.read(path))

    def kernels(self, path: Path) -> list[KernelFile]:
        """The GPU code in a file's strings."""
        if not self.may_hold_kernels(path):
            return []
        file = self.file(path)
        return file.memo(
            "kernels", lambda: [KernelFile(string, file, self.cpp.compat(path)) for string in file.kernel_strings]
        )

    def count_errors(self, path: Path, near: Sequence[Spanned]) -> int:
        """The syntax errors that edits at some places could have caused, in a file and in its kernel strings."""
        errors = self.file(path).count_errors(near)
        if errors and language_of(path) is not Language.CPP:
            return errors + _UNREADABLE
        return errors + sum(kernel.code.count_errors(()) for kernel in self.kernels(path))

    def paths(self, language: Language, near: Path) -> list[Path]:
        """All files of one language in the project that a file belongs to."""
        root = self.tree.root(near)

        def search() -> list[Path]:
            paths = self.tree.files(root) if language is Language.CPP else scripts_in(self.tree, root)
            return [path for path in paths if language_of(path) is language]

        return self.memo((language, root), search)

    def release(self, path: Path) -> None:
        """Frees what no other file's check will ask for."""
        self.cpp.release(path)
        if language_of(path) is Language.PYTHON:
            self._files.pop(path, None)

    def dependents(self, path: Path) -> set[Path]:
        """The files whose findings may change when this one does."""
        language = language_of(path)
        if language is Language.CARGO:
            return set(self.paths(language, path))
        return self.cpp.graph.dependents(path) if language is Language.CPP else set()
