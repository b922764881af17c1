"""The classes that rules for C, C++, CUDA and HIP are written as."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar

from portfix.core.language import Language
from portfix.core.model import Finding, Severity, Spanned
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.parsing import queries
from portfix.languages.cpp.parsing.trees import Match
from portfix.languages.cpp.uses import Use, find_uses, is_qualified, possible_uses
from portfix.rules.codemod import Codemod
from portfix.rules.guards import with_merged_guards


class CppRule(Codemod):
    """What `CppCodemod` and `NameRule` share."""

    languages = (Language.CPP,)
    reports_unparsed: ClassVar[bool] = True
    """False for a rule that reads only tokens, or whose triggers are too common to mean anything on their own."""
    checks_strings: ClassVar[bool] = True
    """False for a rule that does not hold for kernels in strings, which are compiled without the standard library."""
    checks_files: ClassVar[bool] = True
    """False for a rule that holds only for kernels in strings."""

    def suspects(self, file: CppFile) -> Iterable[Spanned]:
        """The places that the user must hear of if they did not parse. By default, each trigger that is a word."""
        for word in map(bytes.decode, self.triggers):
            if word.isidentifier():
                yield from file.words(word)

    def run(self, file: CppFile) -> Iterator[Finding]:
        """The findings in code that the affected releases compile."""
        findings = list(self.check_file(file))
        if self.reports_unparsed:
            findings += self._unparsed_beside(findings, file)
        live = (item for item in findings if file.is_live(item, file.on_rocm(self.rocm)).possible)
        wanted = [item for item in live if not self.is_suppressed(item, file) and file.is_compiled()]
        yield from with_merged_guards([_within_choices(item, file) for item in wanted], file.source)

    def _unparsed_beside(self, findings: list[Finding], file: CppFile) -> list[Finding]:
        """A note for each line that has a garbled suspect, and no finding."""
        reported_lines = {file.source.line_number(finding.start_byte) for finding in findings}
        notes = []
        for suspect in self.suspects(file):
            line = file.source.line_number(suspect.start_byte)
            if line not in reported_lines and file.is_garbled(suspect):
                reported_lines.add(line)
                notes.append(self._unparsed(suspect, file))
        return notes

    def _unparsed(self, where: Spanned, file: CppFile) -> Finding:
        return self.finding(
            where,
            f"`{file.text(where)}` was not checked: the code round it could not be parsed",
            advice=f"Check it by hand (see `portfix explain {self.name}`), then add `// portfix: ignore[{self.name}]`",
            severity=Severity.NOTE,
        )


def _within_choices(finding: Finding, file: CppFile) -> Finding:
    """Withholds a fix that begins in a macro's argument and ends outside it, since NVIDIA would get half of it."""
    if finding.fix is None or not file.choices:
        return finding
    offsets = [
        at for edit in finding.fix.edits if edit.path in (None, file.path) for at in (edit.start_byte, edit.end_byte)
    ]
    own = [at for at in offsets if _is_in_statement(at, finding, file)]
    for whole, _ in file.choices:
        if len({whole.start_byte < at < whole.end_byte for at in own}) > 1:
            advice = f"{finding.fix.title}. The fix was withheld: it would reach out of a macro's argument"
            return replace(finding, fix=None, advice=advice)
    return finding


def _is_in_statement(offset: int, finding: Finding, file: CppFile) -> bool:
    first, last = sorted((offset, finding.start_byte))
    return b";" not in file.outline.code[first:last].rstrip(b"; \t\r\n")


class CppCodemod(CppRule):
    """A rule about a shape of code. Give it a `query` and `check`, or override `check_file`."""

    query: ClassVar[str]
    """A tree-sitter query. It sees the masked copy, in which qualifiers and the insides of strings are blank."""

    @classmethod
    def flaw(cls) -> str | None:
        if not hasattr(cls, "query"):
            return "it needs a `query` or a `check_file`" if cls.check_file is CppCodemod.check_file else None
        flaw = queries.flaw_of(cls.query)
        return f"its query {flaw}" if flaw else None

    def check(self, match: Match, file: CppFile) -> Iterable[Finding]:
        raise NotImplementedError

    def check_file(self, file: CppFile) -> Iterable[Finding]:
        for match in file.trees.matches(self.query, self.triggers):
            yield from self.check(match, file)


class NameRule(CppRule):
    """A rule about some names of CUDA's, HIP's or a library's. Give it `names` and `check`."""

    names: ClassVar[tuple[str, ...]]
    """Each with its namespace, such as `std::clamp`. They give the triggers."""

    def __init_subclass__(cls) -> None:
        if "names" in vars(cls):
            cls.triggers = tuple(dict.fromkeys(name.rpartition("::")[2].encode() for name in cls.names))
            if all("::" in name for name in cls.names):
                cls.in_sight = tuple(dict.fromkeys(name.partition("::")[0] for name in cls.names))

    @classmethod
    def flaw(cls) -> str | None:
        names: object = getattr(cls, "names", ())
        return f'its `names` has to be a tuple, as in `("{names}",)`' if isinstance(names, str) else None

    def check(self, use: Use) -> Iterable[Finding]:
        raise NotImplementedError

    def is_projects_own(self, use: Use) -> bool:
        """Whether one of the project's overloads is taken to be meant. By default, any is."""
        return bool(use.overloads)

    def check_file(self, file: CppFile) -> Iterable[Finding]:
        for use in find_uses(file, *self.names):
            if not self.is_projects_own(use):
                yield from self.check(use)

    def suspects(self, file: CppFile) -> Iterable[Spanned]:
        words = possible_uses(file, *self.names)
        exact = (word for word in words if word.text in self.names or is_qualified(word, file))
        return (word for word in exact if file.is_garbled(word) and not file.own_definitions(word.text))
