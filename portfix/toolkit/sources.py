"""Where the toolkit's C++ and its tables are."""

import re
from functools import cache
from pathlib import Path

INCLUDE = Path(__file__).with_name("include")
HELPERS = INCLUDE / "helpers"
TABLES = Path(__file__).with_name("tables")

_FRAGMENT = re.compile(r'(?m)^#include "([\w/]+\.inc)"\n')


@cache
def assembled(header: Path) -> str:
    """A header's text, with each `#include "NAME.inc"` replaced by that fragment: one beside it, or one of `include/`.

    The toolkit and the helpers of `apply` each include a fragment inside a namespace of their own.
    """

    def fragment(line: re.Match[str]) -> str:
        beside = header.parent / line[1]
        return assembled(beside if beside.is_file() else INCLUDE / line[1])

    return _FRAGMENT.sub(fragment, header.read_text(encoding="utf-8"))
