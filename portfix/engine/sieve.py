"""Keeps findings and fixes out of the code that a ported project has for NVIDIA alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from portfix.core.language import Language, language_of
from portfix.core.model import Finding, Fix, Severity, Spanned
from portfix.languages.cpp.file import CppFile
from portfix.project.build_files import names_amd
from portfix.project.index import Project
from portfix.project.nvidia_code import NvidiaCode
from portfix.project.nvidia_modules import NvidiaModules
from portfix.project.scope import Scope


class Sieve:
    def __init__(self, project: Project, scope: Scope, cuda_only: Callable[[CppFile], Iterable[Spanned]]) -> None:
        self._project = project
        self._scope = scope
        self._code = NvidiaCode(project.cpp, scope, cuda_only)
        self._modules = NvidiaModules(project)

    def sift(self, path: Path, findings: list[Finding]) -> tuple[list[Finding], int]:
        """The findings that concern AMD, and the number of the others."""
        if not findings or path in self._scope.named or not self._scope.is_ported(path):
            return findings, 0
        language = language_of(path)
        if language is Language.PYTHON and (self._modules.holds(path) or self._is_nvidias_script(path, findings)):
            return [], _count(findings)
        if language is not Language.CPP or not self._scope.trusts_build or self._project.tree.read(path).is_generated:
            return findings, 0
        kept = self._outside_nvidias_code(path, findings)
        return kept, _count(findings) - _count(kept)

    def _outside_nvidias_code(self, path: Path, findings: list[Finding]) -> list[Finding]:
        kept = [finding for finding in findings if not self._code.holds(path, finding)]
        fixes = {id(finding.fix): finding.fix for finding in kept if finding.fix}
        straying = {key for key, fix in fixes.items() if self._strays(fix, path)}
        # A warning that shares its fix with NVIDIA's code has its grounds there.
        kept = [finding for finding in kept if id(finding.fix) not in straying or finding.severity is Severity.ERROR]
        return [_without_fix(finding) if id(finding.fix) in straying else finding for finding in kept]

    def _is_nvidias_script(self, path: Path, findings: list[Finding]) -> bool:
        """A `setup.py` that knows nothing of AMD and could not build there, in a project whose other script does."""
        is_silent = path.name == "setup.py" and not names_amd(self._project.tree.read(path))
        return self._scope.trusts_build and is_silent and any(finding.is_cuda_only for finding in findings)

    def _strays(self, fix: Fix, path: Path) -> bool:
        places = ((edit.path or path, edit) for edit in fix.edits)
        return any(self._is_nvidias(file, edit) for file, edit in places if file not in self._scope.named)

    def _is_nvidias(self, path: Path, where: Spanned) -> bool:
        is_readable = language_of(path) is Language.CPP and self._project.cpp.graph.outline(path) is not None
        return is_readable and self._code.holds(path, where)


def _count(findings: list[Finding]) -> int:
    return sum(finding.severity is not Severity.NOTE for finding in findings)


def _without_fix(finding: Finding) -> Finding:
    title = finding.fix.title if finding.fix else ""
    return replace(finding, fix=None, advice=f"{title}. The fix was withheld: it also changes code for NVIDIA alone")
