"""The toolkit's programs. Without an argument, it sets the toolkit up for this machine, and prints its folder."""

import importlib
import os
import shutil
import sys
from pathlib import Path
from types import ModuleType

if sys.version_info < (3, 9):  # noqa: UP036 (a migrated tree is built without portfix)
    sys.exit("Building for AMD needs Python 3.9 or newer as `python3`.")

HERE = Path(__file__).resolve().parent
sys.path[0] = str(HERE.parent)


def load(name: str) -> ModuleType:
    try:
        return importlib.import_module(f"{HERE.name}.{name}")
    except (EOFError, ValueError):
        if not sys.pycache_prefix:
            raise
    shutil.rmtree(sys.pycache_prefix, ignore_errors=True)  # Python does not mend bytecode that was cut short.
    return importlib.import_module(f"{HERE.name}.{name}")


if __name__ == "__main__":
    if sys.argv[1:]:
        toolkit, program, *arguments = sys.argv[1:]
        sys.pycache_prefix, sys.dont_write_bytecode = str(Path(toolkit).parents[1] / "bytecode"), False
        sys.exit(load("nvcc").main(Path(toolkit), program, arguments))
    try:
        print(load("setup").set_up(HERE.parent, os.environ))
    except OSError as error:
        sys.exit(f"portfix: {error}")
