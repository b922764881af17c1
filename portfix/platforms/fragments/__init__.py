"""C++ that the toolkit and the helper headers share. Each includes a fragment inside a namespace of its own."""

import re
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent


@cache
def assembled(header: Path) -> str:
    """A header's text, with each `#include "NAME.inc"` replaced by that fragment: one beside it, or one of these."""

    def fragment(line: re.Match[str]) -> str:
        own = header.parent / line[1]
        return assembled(own if own.is_file() else HERE / line[1])

    return re.sub(r'(?m)^#include "([\w/]+\.inc)"\n', fragment, header.read_text(encoding="utf-8"))
