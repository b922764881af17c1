"""The command line."""

import gc
import sys

INTERRUPTED = 130


def main() -> None:
    gc.set_threshold(1_000_000, 30, 100)  # Nearly all that a run allocates lives on, from its imports onwards.
    try:
        from portfix.cli.program import run  # Ctrl-C may come while this is imported.

        run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
