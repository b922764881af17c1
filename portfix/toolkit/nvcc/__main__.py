"""The toolkit's programs. Without an argument, it sets the toolkit up for this machine, and prints its folder."""

import importlib
import os
import sys
from pathlib import Path

if sys.version_info < (3, 9):  # noqa: UP036 (a migrated tree is built without portfix)
    sys.exit("Building for AMD needs Python 3.9 or newer as `python3`.")

HERE = Path(__file__).resolve().parent
sys.path[0] = str(HERE.parent)

if __name__ == "__main__":
    if sys.argv[1:]:
        toolkit, program, *arguments = sys.argv[1:]
        sys.exit(importlib.import_module(f"{HERE.name}.nvcc").main(Path(toolkit), program, arguments))
    print(importlib.import_module(f"{HERE.name}.setup").set_up(HERE.parent, os.environ))
