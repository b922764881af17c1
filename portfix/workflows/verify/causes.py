"""Says of each error that is left whether a rule knows it, and whether it is a porting fault at all."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from portfix.core.source import Located
from portfix.engine.registry import Registry
from portfix.platforms.target import Vendor
from portfix.toolkit import cuda
from portfix.workflows import logs
from portfix.workflows.verify.verifier import Outcome

_MISSING_HEADER = re.compile(r"'(.+)' file not found|(\S+): No such file or directory|cannot open source file \"(.+)\"")
_NVIDIAS_HEADER = re.compile(r"(?i)cu(?!rl|rses|stom|be|rve|t_)|nv|npp|mma\.h|cooperative_groups/|optix|math_constants")


class Cause(NamedTuple):
    message: str
    path: Path | None = None
    line: int = 0
    rule: str | None = None
    missing_header: str | None = None
    """Of a library that is not installed here, which is no porting fault."""
    needs_migration: bool = False


class Causes:
    def __init__(self, left: Iterable[Located], registry: Registry) -> None:
        self._registry = registry
        self._by_line: dict[tuple[Path, int], str] = {}
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for source, finding in left:
            first, last = source.line_number(finding.start_byte), source.line_number(finding.end_byte)
            self._by_line |= {(source.path, line): finding.rule for line in range(first, last + 1)}
            if finding.lacks:
                for name in re.findall(r"`(?:\w+::)?(\w{4,})`", finding.message):
                    self._by_name[name].add(finding.rule)

    def of(self, outcome: Outcome) -> list[Cause]:
        if outcome.after.ok:
            return []
        return self.in_log(outcome.after.log, outcome.job.unit.directory, outcome.job.compiler.vendor is Vendor.AMD)

    def in_log(self, log: str, directory: Path, is_amd: bool) -> list[Cause]:
        errors = logs.read(log).errors
        found = [
            self._cause(error, directory, is_amd) for error in errors if not error.message.startswith("too many errors")
        ]
        return list(dict.fromkeys(found)) or [Cause(log.strip().rpartition("\n")[2] or "it failed")]

    def _cause(self, error: logs.Diagnostic, directory: Path, is_amd: bool) -> Cause:
        places = [(Path(os.path.normpath(directory / item.path)), item.line) for item in error.places]
        cause = Cause(error.message, *places[0]) if places else Cause(error.message)
        header = _missing_header(error.message)
        if is_amd:
            if rule := self._rule_for(error.message, places):
                return cause._replace(rule=rule)
            if cuda.is_cured_by_migration(error.message):
                return cause._replace(needs_migration=True)
            if header and _NVIDIAS_HEADER.match(header):
                return cause
        return cause._replace(missing_header=header)

    def _rule_for(self, message: str, places: list[tuple[Path, int]]) -> str | None:
        """One with a finding at a place of the error; or else about a name in it; or else one that lists it."""
        for place in places:
            if place in self._by_line:
                return self._by_line[place]
        for name in re.findall(r"'(\w+)'", message):
            if name in self._by_name:
                return min(self._by_name[name])
        knowing = self._registry.knowing(message)
        return knowing[0].name if knowing else None


def _missing_header(message: str) -> str | None:
    found = _MISSING_HEADER.search(message)
    return (found[1] or found[2] or found[3]) if found else None
