"""Tells the findings about PTX that has no translation, which stops a build only where a kernel reaches it."""

from portfix.core.model import Finding


def is_refused_when_reached(finding: Finding) -> bool:
    return finding.lacks == "inline PTX"
