"""The rows of tables/functions.toml: CUDA's device functions that HIP lacks."""

import re
from dataclasses import dataclass
from pathlib import Path

from portfix.core.tables import load_table

HALF_HELPER = "portfix_half.h"
AS_CUDA_HELPER = "portfix_as_cuda.h"


@dataclass(frozen=True, slots=True)
class Function:
    """The head of the table explains the fields."""

    name: str
    helper: str | None
    macro: str
    advice: str
    operands: tuple[str, ...]
    since: str | None
    same_as: str | None


def name_in_helper(name: str) -> str:
    """`atomicAdd_block` gives `atomic_add_block`, and `__dp4a` gives `dp4a`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.lstrip("_")).lower()


_TABLE = load_table(Path(__file__).with_name("tables") / "functions.toml")
HALF_LOADS = tuple(_TABLE["half-loads"])
FUNCTIONS = {
    name: Function(
        name=name,
        helper=row.get("helper"),
        macro=row.get("macro", f"PORTFIX_{name_in_helper(name).upper()}"),
        advice=row.get("advice", ""),
        operands=tuple(row.get("operands", ())),
        since=row.get("since"),
        same_as=row.get("same-as"),
    )
    for row in _TABLE["functions"]
    for name in row["names"]
}


def supplied_by(helper: str) -> list[Function]:
    return [function for function in FUNCTIONS.values() if function.helper == helper]
