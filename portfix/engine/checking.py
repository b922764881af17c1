"""Runs the selected codemods over files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from portfix.codemod import Codemod, CppCodemod
from portfix.errors import PortfixError
from portfix.language import Language, language_of
from portfix.model import Finding
from portfix.project import Project
from portfix.registry import Registry
from portfix.settings import Settings
from portfix.source_file import SourceFile
from portfix.tree import Tree

_WORDS_ONLY = bytes(byte if chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))


@dataclass
class Checked:
    findings: dict[Path, list[Finding]] = field(default_factory=dict)
    """For each file that has any, in the order in which they stand."""
    errors: list[PortfixError] = field(default_factory=list)

    def merge(self, other: Checked) -> None:
        self.findings.update(other.findings)
        self.errors += other.errors


class Checker:
    def __init__(self, tree: Tree, registry: Registry) -> None:
        self._tree = tree
        self._registry = registry
        self._project = Project(tree)
        self._codemods: dict[Settings, list[Codemod]] = {}

    def check(self, paths: Iterable[Path]) -> Checked:
        result = Checked()
        for path in paths:
            try:
                if findings := self._check_file(path, result.errors):
                    result.findings[path] = findings
            except PortfixError as error:
                result.errors.append(error)
            except RecursionError:
                result.errors.append(PortfixError("cannot analyse: the code is nested too deeply", path))
            self._project.release(path)
        return result

    def _check_file(self, path: Path, errors: list[PortfixError]) -> list[Finding]:
        settings, source = self._tree.settings(path), self._tree.read(path)
        if source.is_generated:
            return []
        if settings not in self._codemods:
            self._codemods[settings] = [rule(settings) for rule in self._registry.selected(settings)]
        ignored = settings.ignored_in(path)
        holds, language = _trigger_test(source.text), language_of(path) or Language.CPP
        chosen = [item for item in self._codemods[settings] if ignored.isdisjoint(item.selectors())]
        if language is not Language.CPP or not self._project.cpp.compat(path):
            chosen = [item for item in chosen if not item.needs_migration]
        own = [item for item in chosen if language in item.languages and any(map(holds, item.triggers))]
        found = [finding for codemod in own for finding in _run(codemod, self._project.file(path), path, errors)]
        if language in (Language.CPP, Language.PYTHON):
            found += self._check_strings(path, chosen, errors)
        findings = {(item.start_byte, item.end_byte, item.rule, item.message): item for item in found}
        return [findings[key] for key in sorted(findings)]

    def _check_strings(self, path: Path, chosen: list[Codemod], errors: list[PortfixError]) -> Iterator[Finding]:
        codemods = [item for item in chosen if isinstance(item, CppCodemod) and item.checks_strings]
        codemods = [item for item in codemods if not item.needs_migration]
        for kernel in self._project.kernels(path) if codemods else ():
            holds, host = _trigger_test(kernel.string.text), self._project.file(path)
            for codemod in (item for item in codemods if any(map(holds, item.triggers))):
                found = kernel.in_host(_run(codemod, kernel.code, path, errors))
                yield from (finding for finding in found if not codemod.is_suppressed(finding, host))


def _run(codemod: Codemod, file: SourceFile, path: Path, errors: list[PortfixError]) -> list[Finding]:
    try:
        return list(codemod.run(file))
    except (PortfixError, RecursionError):
        raise
    except Exception as error:  # One faulty rule must not cost the user the others' findings.
        errors.append(PortfixError(f"the rule `{codemod.name}` failed: {error!r}", path))
        return []


def _trigger_test(text: bytes) -> Callable[[bytes], bool]:
    """Most triggers are parts of words, and a file's distinct words are far shorter than the file."""
    words = b" ".join(set(text.translate(_WORDS_ONLY).split()))
    return lambda trigger: trigger in (words if trigger.replace(b"_", b"").isalnum() else text)
