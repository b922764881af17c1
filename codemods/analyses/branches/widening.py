"""Adds a clause to the test of an `#if`."""

from collections.abc import Iterator

from portfix.api import CppFile, Edit
from portfix.languages.cpp import lexer
from portfix.languages.cpp.preprocessing.outline import Directive


def extended(directive: Directive, clause: str, file: CppFile) -> Iterator[Edit]:
    """`clause` begins with `&&` or `||`."""
    if directive.keyword.endswith("def"):
        keyword, negation = (
            directive.keyword.removesuffix("def").removesuffix("n"),
            "!" * directive.keyword.endswith("ndef"),
        )
        at = file.source.text.index(directive.keyword.encode(), directive.start_byte)
        yield Edit(at, directive.end_byte, f"{keyword} {negation}defined({file.text(directive.argument)}) {clause}")
    elif directive.keyword != "else":
        is_loose = any(
            len(lexer.split_at(directive.tokens, symbol)) > 1
            for symbol in ("||", "&&", "?", "or", "and")
            if symbol != clause[:2]
        )
        yield from (
            Edit.wrap(directive.argument, "(", f") {clause}")
            if is_loose
            else [Edit.after(directive.argument, f" {clause}")]
        )
