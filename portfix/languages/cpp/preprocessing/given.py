"""The macros of a command line, as if a file had defined them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from portfix.core.source import Source
from portfix.languages.cpp.preprocessing.outline import Macro, outline_of

COMMAND_LINE = Path("/command line")
"""The name of that file, which lies on no disk."""


@cache
def given_macros(defines: tuple[str, ...]) -> Mapping[str, tuple[Macro, ...]]:
    """By their names. Each of `defines` is NAME=VALUE."""
    text = "".join(f"#define {define.replace('=', ' ', 1)}\n" for define in defines)
    outline = outline_of(Source(COMMAND_LINE, text.encode(errors="replace")))
    return {macro.name: (macro,) for macro in outline.directives if isinstance(macro, Macro)}
