"""Adds a clause to the test of an `#if`."""

from collections.abc import Iterator

from portfix.api import CppFile, Directive, Edit, lexer


def extended(directive: Directive, clause: str, file: CppFile) -> Iterator[Edit]:
    """`clause` begins with `&&` or `||`."""
    if directive.keyword.endswith("def"):
        yield _spelled_out(directive, clause, file)
    elif directive.keyword == "else":
        return
    elif _needs_parentheses(directive, clause):
        yield from Edit.wrap(directive.argument, "(", f") {clause}")
    else:
        yield Edit.after(directive.argument, f" {clause}")


def _spelled_out(directive: Directive, clause: str, file: CppFile) -> Edit:
    """`#ifndef A` becomes `#if !defined(A)`, to which a clause can be added."""
    keyword = directive.keyword.removesuffix("def").removesuffix("n")
    test = "!defined" if directive.keyword.endswith("ndef") else "defined"
    at = file.source.text.index(directive.keyword.encode(), directive.start_byte)
    return Edit(at, directive.end_byte, f"{keyword} {test}({file.text(directive.argument)}) {clause}")


def _needs_parentheses(directive: Directive, clause: str) -> bool:
    others = {"||", "&&", "?", "or", "and"} - {clause[:2]}
    return any(len(lexer.split_at(directive.tokens, symbol)) > 1 for symbol in others)
