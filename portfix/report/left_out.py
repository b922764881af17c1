"""Says how much of a project was taken to be NVIDIA's alone."""

from collections.abc import Mapping
from pathlib import Path

from portfix.report.terminal import counted

_MOST_SCRIPTS = 3


def left_out_lines(not_compiled: Mapping[Path, str], findings: Mapping[Path, int]) -> list[str]:
    """One line, or none."""
    parts = []
    if not_compiled:
        scripts = sorted(set(not_compiled.values()))
        listed = ", ".join(scripts[:_MOST_SCRIPTS]) + (" and others" if len(scripts) > _MOST_SCRIPTS else "")
        parts.append(f"{counted(len(not_compiled), 'file')} that AMD does not compile, going by {listed}")
    if findings:
        number, files = counted(sum(findings.values()), "finding"), counted(len(findings), "file")
        parts.append(f"{number} in {files}, in code that seems to be for NVIDIA alone")
    if not parts:
        return []
    return [f"Left out {', and '.join(parts)}. To see them, name a file or add `--config follow-build=false`."]
