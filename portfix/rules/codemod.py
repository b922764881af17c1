"""The classes that rules are written as."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from portfix.config.settings import Option, Settings
from portfix.core.language import Language
from portfix.core.model import Finding, Fix, Severity, Spanned
from portfix.languages.python.file import PythonFile
from portfix.languages.source_file import SourceFile
from portfix.platforms.target import ANY_ROCM, RocmRange, Target


@dataclass(frozen=True)
class Example:
    """Code that a rule reports, and what all fixes make of it, less the helper's `#include`. It is also a test."""

    before: str
    after: str | None = None
    """None if there is no fix."""
    is_clean: bool = False
    settings: Mapping[str, object] = field(default_factory=dict)
    file: str | None = None
    """Its file's name; by default a typical one of the rule's first language."""
    beside: Mapping[str, str] = field(default_factory=dict)
    """Other files of its project, by name."""

    def __post_init__(self) -> None:
        for name in ("before", "after"):
            if (code := getattr(self, name)) is not None:
                object.__setattr__(self, name, textwrap.dedent(code).strip("\n") + "\n")

    @classmethod
    def clean(cls, code: str, file: str | None = None) -> Example:
        """Code that the rule must leave alone."""
        return cls(code, is_clean=True, file=file)


class Codemod:
    """One rule. Its docstring is its page: a summary line, then why it matters and what the fix does."""

    name: ClassVar[str]
    group: ClassVar[str] = "custom"
    languages: ClassVar[tuple[Language, ...]]
    triggers: ClassVar[tuple[bytes, ...]]
    """A file that has none of these outside its comments is not looked at."""
    in_sight: ClassVar[tuple[str, ...]] = ()
    """Types or words, one of which the file or a header that it includes has to name. By default, none has to."""
    severity: ClassVar[Severity] = Severity.ERROR
    """`ERROR` if the build fails or the numbers are wrong; `WARNING` if they may be."""
    enabled_by_default: ClassVar[bool] = True
    rocm: ClassVar[RocmRange] = ANY_ROCM
    """The releases that have the problem."""
    wave_sizes: ClassVar[tuple[int, ...]] = (32, 64)
    """Those of the architectures that have the problem."""
    diagnostics: ClassVar[tuple[str, ...]] = ()
    """What the compiler says, word for word."""
    options: ClassVar[tuple[Option, ...]] = ()
    needs_migration: ClassVar[bool] = False
    """Whether it only holds for a tree that `portfix migrate` has given its compatibility folder."""
    needless_with_toolkit: ClassVar[bool] = False
    """Whether the toolkit mends the problem, so that the rule does not run on code that is built with it."""
    checks_helpers: ClassVar[bool] = False
    """Whether it looks at the headers that portfix wrote, in place of the user's files."""
    lacks: ClassVar[str] = ""
    """What AMD has no equivalent of, where a finding has no fix."""
    finds_cuda_only: ClassVar[bool] = False
    """Whether no ROCm could compile what its errors point at. In a ported project that shows code to be NVIDIA's."""
    audits_suppressions: ClassVar[bool] = False
    """Whether it runs after all others, to learn from `file.suppressions` which comments were needed."""
    is_cacheable: ClassVar[bool] = False
    """A plug-in's promise that the rule learns only from `file`, and keeps nothing but by `memo`."""
    commit: ClassVar[str] = ""
    """For `portfix patches`: a commit's subject, a blank line, and why the fix keeps behaviour."""
    examples: ClassVar[tuple[Example, ...]] = ()

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @classmethod
    def summary(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").partition("\n\n")[0].split())

    @classmethod
    def selectors(cls) -> tuple[str, ...]:
        """The names that select or suppress this rule, from the widest to the narrowest."""
        return ("ALL", cls.group, cls.name)

    @classmethod
    def file_of(cls, example: Example) -> str:
        return example.file or cls.languages[0].typical_name

    @classmethod
    def flaw(cls) -> str | None:
        """Why the rule cannot work as it is written. A plug-in's rule that has one is refused."""
        return None

    @classmethod
    def affects(cls, target: Target) -> bool:
        return bool(cls.rocm.among(target.rocm)) and not target.wave_sizes.isdisjoint(cls.wave_sizes)

    def option(self, option: Option) -> str:
        return self.settings.options.get(option.key, option.choices[0])

    def finding(
        self,
        where: Spanned,
        message: str,
        *,
        fix: Fix | None = None,
        advice: str = "",
        severity: Severity | None = None,
        lacks: str = "",
        is_on_some_releases: bool = False,
    ) -> Finding:
        """Without a fix, `advice` has to say what to do by hand."""
        severity = severity or self.severity
        lacks = lacks or (self.lacks if fix is None and severity is Severity.ERROR else "")
        is_cuda_only = self.finds_cuda_only and severity is Severity.ERROR and not is_on_some_releases
        span = (where.start_byte, where.end_byte)
        return Finding(self.name, severity, *span, message, fix, advice, lacks, is_cuda_only=is_cuda_only)

    def is_suppressed(self, where: Spanned, file: SourceFile) -> bool:
        """Findings are suppressed anyway. This is for a fix that reaches to other places."""
        return file.suppressions.silences(where, self.selectors())

    def check_file(self, file: Any) -> Iterable[Finding]:
        """`file` is of the class that serves its language."""
        raise NotImplementedError

    def run(self, file: Any) -> Iterator[Finding]:
        """What the engine calls."""
        return (finding for finding in self.check_file(file) if not self.is_suppressed(finding, file))


class PythonCodemod(Codemod):
    """A rule for Python. It asks `file.is_live` itself, as only it knows which vendor a finding concerns."""

    languages = (Language.PYTHON,)

    def check_file(self, file: PythonFile) -> Iterable[Finding]:
        raise NotImplementedError
