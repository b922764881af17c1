"""The command line."""

import sys

INTERRUPTED = 130


def main() -> None:
    try:
        from portfix.cli.program import run  # Ctrl-C may come while this is imported.

        run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
