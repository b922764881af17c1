"""Finds the Python modules that a project imports only on its path for NVIDIA."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.language import Language
from portfix.languages.file_tree import readable
from portfix.languages.python import cst
from portfix.languages.python.file import PythonFile
from portfix.project.index import Project

_IMPORT = re.compile(rb"^([ \t]*)(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|[^\r\n#]+)", re.MULTILINE)
_VENDOR = re.compile(rb"(?i)hip|rocm|amd|nvidia|is_cuda|version\.cuda")
_TESTS = re.compile(r"tests?|bench(marks?)?|test_.*|.*_test\.py")


class NvidiaModules:
    def __init__(self, project: Project) -> None:
        self._project = project

    def holds(self, path: Path) -> bool:
        """Whether something imports a module, and every way to it leads through a test of the vendor."""
        seen, waiting = {path}, [path]
        meets_dead_import = False
        while waiting:
            module = waiting.pop()
            imports = list(self._imports_of(module))
            if not imports:
                return False
            for importer, offset, is_indented in imports:
                if is_indented and not self._may_run_on_amd(importer, offset):
                    meets_dead_import = True
                elif importer not in seen:
                    seen.add(importer)
                    waiting.append(importer)
        return meets_dead_import

    def _imports_of(self, module: Path) -> Iterator[tuple[Path, int, bool]]:
        """A package is also imported through each of its modules. Tests import what they are about, on any GPU."""
        target = module.parent if module.name == "__init__.py" else module.with_suffix("")
        root = self._project.tree.root(module)
        for importer, found in self._statements(root).get(target.name, ()):
            if importer.is_relative_to(target) or any(map(_TESTS.fullmatch, importer.relative_to(root).parts)):
                continue
            if any(_means(name, importer, target) for name in _imported_names(found)):
                yield importer, found.end(1), bool(found[1])

    def _statements(self, root: Path) -> dict[str, list[tuple[Path, re.Match[bytes]]]]:
        """By each word in them. Parsing every module would take far longer than checking it."""

        def index() -> dict[str, list[tuple[Path, re.Match[bytes]]]]:
            by_word = defaultdict(list)
            for path in self._project.paths(Language.PYTHON, root / "any"):
                source = readable(self._project.tree, path)
                for found in _IMPORT.finditer(source.text if source else b""):
                    for word in set(re.findall(rb"\w+", found[0])):
                        by_word[word.decode()].append((path, found))
            return by_word

        return self._project.memo((NvidiaModules, root), index)

    def _may_run_on_amd(self, importer: Path, offset: int) -> bool:
        file = self._project.file(importer)
        if not isinstance(file, PythonFile) or not _VENDOR.search(file.source.text):
            return True
        try:
            statements: list[cst.CSTNode] = [*file.nodes(cst.Import), *file.nodes(cst.ImportFrom)]
        except PortfixError:
            return True
        return all(file.is_live(item).possible for item in statements if file.span(item).start_byte == offset)


def _imported_names(statement: re.Match[bytes]) -> list[str]:
    """`from a import b` may import `a.b`."""
    listed = re.sub(rb"#.*|\bas\s+\w+", b"", statement[3])
    names = [name.decode() for name in re.findall(rb"[\w.]+", listed)]
    if statement[2] is None:
        return names
    package = statement[2].decode()
    return [package, *(f"{package}{name}" if package.endswith(".") else f"{package}.{name}" for name in names)]


def _means(name: str, importer: Path, target: Path) -> bool:
    """Whether an import runs a module or a package, given without a suffix."""
    parts = name.lstrip(".").split(".")
    if dots := len(name) - len(name.lstrip(".")):
        return dots <= len(importer.parents) and importer.parents[dots - 1].joinpath(*parts).is_relative_to(target)
    return any(target.parts[-count:] == tuple(parts[:count]) for count in range(1, len(parts) + 1))
