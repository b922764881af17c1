"""Where the toolkit's C++ and its tables are."""

import re
from functools import cache
from pathlib import Path
from string import Template

from portfix.toolkit.function_table import name_in_helper, supplied_by

INCLUDE = Path(__file__).with_name("include")
HELPERS = INCLUDE / "helpers"
TABLES = Path(__file__).with_name("tables")

_FRAGMENT = re.compile(r'(?m)^#include "([\w/]+\.inc)"\n')
_MACROS = re.compile(r"(?m)^#pragma portfix macros(?: (?P<namespace>[\w:]+))?\n")


@cache
def assembled(header: Path) -> str:
    """A header's text, with each `#include "NAME.inc"` replaced by that fragment: one beside it, or one of `include/`.

    The toolkit and the helpers of `apply` each include a fragment inside a namespace of their own.

    In a helper, `#pragma portfix macros` becomes a macro for each of its functions in tables/functions.toml. They
    stand for CUDA's functions or, if the line goes on to name a namespace, for the helper's own in there.
    """

    def fragment(line: re.Match[str]) -> str:
        beside = header.parent / line[1]
        return assembled(beside if beside.is_file() else INCLUDE / line[1])

    text = header.read_text(encoding="utf-8")
    text = _MACROS.sub(lambda line: _macros(header.name, line["namespace"]), text)
    return _FRAGMENT.sub(fragment, text)


def _macros(helper: str, namespace: str | None) -> str:
    lines = []
    for function in supplied_by(helper):
        meaning = f"{namespace}::{name_in_helper(function.name)}" if namespace else function.name
        lines.append(f"#define {function.macro} {meaning}\n")
    return "".join(lines)


def filled_in(template: str, **values: str) -> str:
    """A file of `include/templates/`."""
    text = (INCLUDE / "templates" / template).read_text(encoding="utf-8")
    return Template(text).substitute(values).rstrip() + "\n"
