"""The command line."""

import gc
import sys

INTERRUPTED = 130


def main() -> None:
    gc.set_threshold(1_000_000, 30, 100)  # Nearly all that a run allocates lives on.
    try:
        from portfix.cli.application import run

        run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # Or Python would search all of it for garbage, only to end.
