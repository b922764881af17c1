"""Ends a run by saying what it skipped, and what brings the missing compilers."""

import os
import textwrap
from collections import Counter

import pytest

from support.compilers import NOT_INSTALLED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs every compiler, so there a skipped test is a broken install."""
    report = yield
    if report.skipped and os.environ.get("PORTFIX_FORBID_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipping is forbidden here: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)  # After the list of failures.
def pytest_terminal_summary(terminalreporter):
    yield
    reasons = Counter(_reason(report) for report in terminalreporter.stats.get("skipped", ()))
    if reasons:
        terminalreporter.section("skipped", yellow=True)
        for line in _summary(reasons):
            terminalreporter.line(textwrap.fill(line, 100, break_on_hyphens=False))


def _reason(report):
    _file, _line, message = report.longrepr
    return message.removeprefix("Skipped: ")


def _summary(reasons):
    lines, missing = [], Counter()
    for reason, count in sorted(reasons.items()):
        if reason.endswith(NOT_INSTALLED):
            missing[reason.removesuffix(NOT_INSTALLED)] = count
        else:
            lines.append(f"Skipped {_tests(count)}: {reason}")
    if missing:
        names = ", ".join(f"{name} ({count})" for name, count in missing.most_common())
        lines.append(f"Skipped {_tests(missing.total())} for want of a compiler or tool: {names}.")
        lines.append("Run tools/install-toolchains to install them. It needs root on Debian, and no GPU.")
    return lines


def _tests(count):
    return "1 test" if count == 1 else f"{count} tests"
