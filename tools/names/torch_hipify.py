"""Writes the names of CUDA's that PyTorch's hipify renames. Usage: torch_hipify.py TOOLCHAINS [FILE]"""

import importlib
import sys
import textwrap
from pathlib import Path

from portfix.toolkit import cuda

sys.path.insert(0, str(Path(sys.argv[1]).parent / "rocm-torch" / "torch" / "utils"))
renamed = importlib.import_module("hipify.hipify_python").PYTORCH_MAP
names = sorted(name for name in renamed if cuda.lookup(name) or name.startswith("cub::"))
table = sys.argv[2] if sys.argv[2:] else Path(__file__).parents[2] / "codemods" / "tables" / "torch_hipify.toml"
heading = "# The names of CUDA's and CUB's that PyTorch 2.13 renames. `make names` writes this file.\n"
Path(table).write_text(f'{heading}renamed = """\n{textwrap.fill(" ".join(names), 120)}\n"""\n')
