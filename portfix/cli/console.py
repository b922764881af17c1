"""Exit statuses, and how errors are shown."""

import sys
from collections.abc import Iterable

from portfix.errors import PortfixError
from portfix.report.terminal import Painter, printable, shown_path

CLEAN, FOUND, FAILED = 0, 1, 2


def print_errors(errors: Iterable[PortfixError]) -> None:
    label = Painter(sys.stderr)("error", "red")
    lines = (f"{shown_path(error.path)}: {error.cause}" if error.path else error.cause for error in errors)
    for line in sorted(set(lines)):
        print(f"{label}: {printable(line)}", file=sys.stderr)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)
