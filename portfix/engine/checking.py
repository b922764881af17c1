"""Runs the selected codemods over files."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from portfix.codemod import Codemod
from portfix.errors import PortfixError
from portfix.language import Language, language_of
from portfix.model import Finding
from portfix.project import Project
from portfix.registry import Registry
from portfix.settings import Settings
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
            self._project.release(path)
        return result

    def _check_file(self, path: Path, errors: list[PortfixError]) -> list[Finding]:
        settings, source = self._tree.settings(path), self._tree.read(path)
        if source.is_generated:
            return []
        if settings not in self._codemods:
            self._codemods[settings] = [rule(settings) for rule in self._registry.selected(settings)]
        ignored = settings.ignored_in(path)
        findings: dict[tuple[int, int, str, str], Finding] = {}
        holds, language = _trigger_test(source.text), language_of(path) or Language.CPP
        for codemod in self._codemods[settings]:
            if (
                language not in codemod.languages
                or not any(map(holds, codemod.triggers))
                or ignored & {*codemod.selectors()}
            ):
                continue
            try:
                found = list(codemod.run(self._project.file(path)))
            except PortfixError:
                raise
            except RecursionError:
                raise PortfixError("cannot analyse: the code is nested too deeply", path) from None
            except Exception as error:  # One faulty rule must not cost the user the others' findings.
                errors.append(PortfixError(f"the rule `{codemod.name}` failed: {error!r}", path))
                continue
            findings |= {(item.start_byte, item.end_byte, item.rule, item.message): item for item in found}
        return [findings[key] for key in sorted(findings)]


def _trigger_test(text: bytes) -> Callable[[bytes], bool]:
    """Most triggers are parts of words, and a file's distinct words are far shorter than the file."""
    words = b" ".join(set(text.translate(_WORDS_ONLY).split()))
    return lambda trigger: trigger in (words if trigger.replace(b"_", b"").isalnum() else text)
