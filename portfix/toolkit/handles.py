"""The structs behind CUDA's handles. Projects declare them without a header, and overload on them."""

import re
from functools import cache
from typing import NamedTuple

from portfix.core.tables import load_table
from portfix.toolkit import cuda
from portfix.toolkit.sources import TABLES, filled_in

STRUCT_NAMES = "struct_names"
"""The header that every source reads first, whether it includes CUDA's or not."""


class _Handle(NamedTuple):
    tag: str
    family: str
    untyped: str = ""
    """HIP's typedef, if that is one of `void*`."""
    pointer: str = ""
    """What it is to be instead."""


@cache
def _handles() -> list[_Handle]:
    return [_Handle(*row) for row in cuda.rows("handles.tsv")]


@cache
def paired() -> dict[str, str]:
    """CUDA's structs that HIP has under another name. Of two with one twin, the runtime's comes first."""
    order = list(cuda.families())
    handles = sorted(_handles(), key=lambda handle: order.index(handle.family))
    return {handle.tag: cuda.names()[handle.tag].hip for handle in handles if not handle.untyped}


@cache
def defined_anew() -> list[str]:
    """The structs that are no handles, and that the template of struct_names.h names."""
    return re.findall(r"(?m)^#define (cu\w+)", filled_in("struct_names.h", pairs=""))


def struct_names() -> str:
    pairs = [filled_in("struct_name.h", own=own, hip=hip) for own, hip in paired().items()]
    return filled_in("struct_names.h", pairs="".join(pairs))


def typing(family: str) -> tuple[str, str]:
    """What stands before and after a library's header, so that each of its handles has a type of its own."""
    repeated = load_table(TABLES / "dialect.toml")["repeated_handles"].get(family, "").split()
    handles = [item for item in _handles() if item.untyped and (item.family == family or item.untyped in repeated)]
    if not handles:
        return "", ""
    before = (
        "// HIP's typedef of `void*` is the first use of each name. It alone is renamed, and ours takes its place.\n"
    )
    before += "".join(filled_in("typed_handle.h", name=handle.untyped, pointer=handle.pointer) for handle in handles)
    return before, "".join(f"#undef {handle.untyped}\n" for handle in handles)
