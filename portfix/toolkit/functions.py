"""CUDA's device functions that HIP lacks. One row gives both the toolkit's name and the macro of `portfix apply`."""

import re

from portfix.core.tables import load_table
from portfix.toolkit.cuda import Adapter
from portfix.toolkit.sources import TABLES

_TAKES_THE_NAME = "portfix_as_cuda.h"
"""Its functions have CUDA's names already, and the dialect has them from the same fragments."""


def macro_for(name: str) -> str:
    """`atomicAdd_block` gives PORTFIX_ATOMIC_ADD_BLOCK."""
    return "PORTFIX_" + re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.lstrip("_")).upper()


def forwarded() -> list[Adapter]:
    """CUDA's name for each macro of a helper."""
    adapters = []
    for row in load_table(TABLES / "missing_intrinsics.toml")["family"]:
        helper = row.get("helper")
        if helper in (None, _TAKES_THE_NAME) or "since" in row:
            continue
        for name in row["names"]:
            line = f"PORTFIX_FORWARD({name}, {macro_for(name)})\n"
            adapters.append(Adapter((name,), line, includes=("forwarding.h", helper)))
    return adapters
