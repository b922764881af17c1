"""For a PyTorch extension on ROCm. A file that runs this builds with the toolkit, and no other file does."""

import importlib.util
import sys
from pathlib import Path

if __name__ == "<run_path>":
    if sys.version_info < (3, 9):  # noqa: UP036 (a migrated tree is built without portfix)
        raise RuntimeError("Building for AMD needs Python 3.9 or newer.")
    # Several extensions in one program each have a driver of their own.
    driver = Path(__file__).resolve().with_name("portfix_driver")
    name = f"portfix_driver_{abs(hash(driver))}"
    if spec := importlib.util.spec_from_file_location(name, driver / "__init__.py"):
        sys.modules.setdefault(name, importlib.util.module_from_spec(spec))
    importlib.import_module(f"{name}.pytorch").adopt(globals()["portfix_caller"])
