"""Name tables, which live in `data/`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load_table(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def table(name: str) -> dict[str, Any]:
    return load_table(_DATA / f"{name}.toml")


_DATA = Path(__file__).parent / "data"
