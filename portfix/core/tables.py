"""Name tables, which live in the `data/` folder of whatever uses them."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load_table(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))
