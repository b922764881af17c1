"""What is known of C++, CUDA and HIP without reading their headers."""

from functools import cache
from pathlib import Path
from typing import Any

from portfix.core.tables import load_table


@cache
def table(name: str) -> dict[str, Any]:
    return load_table(Path(__file__).parent / "data" / f"{name}.toml")
