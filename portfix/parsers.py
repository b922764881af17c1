"""Runs a tree-sitter parser so that the time limit and Ctrl-C can stop it."""

from tree_sitter import Language, Parser, Tree

_PIECE = 2048
_ALWAYS_QUICK = 250_000


def parse(language: Language, text: bytes) -> Tree:
    """Python handles signals only while Python code runs, so a long text is handed over piece by piece."""
    if len(text) <= _ALWAYS_QUICK:
        return Parser(language).parse(text)
    return Parser(language).parse(lambda offset, _: text[offset : offset + _PIECE])
