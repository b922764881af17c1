"""The facts that rules look up: names, headers and releases."""

from pathlib import Path
from typing import Any

from portfix.core.tables import load_table


def table(name: str) -> dict[str, Any]:
    return load_table(Path(__file__).with_name(f"{name}.toml"))
