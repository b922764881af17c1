"""Tells why a tree-sitter query could never do what its author means."""

from __future__ import annotations

import re

from tree_sitter import QueryError

from portfix.languages.cpp.parsing.trees import compiled_query
from portfix.languages.cpp.tables import table

_PART = re.compile(r';[^\n]*|"(?P<string>(?:[^"\\]|\\.)*)"|\(\s*(?P<kind>\w+)')
_CAPTURED_LITERAL = re.compile(r"\((?:(?:raw_)?string_(?:literal|content)|char_literal)\)\s*@(\w+)")
_FOR_A_KEYWORD = (
    'capture the declaration and ask `"{word}" in file.specifiers(declaration)`, '
    "or override `check_file` and go through `file.qualifiers`"
)
_FOR_MASKED_NODES = {
    "alignas_qualifier": "override `check_file` and go through `file.qualifiers`",
    "attribute_specifier": "override `check_file` and go through `file.qualifiers`",
    "comment": "override `check_file` and go through `file.comments`",
    "gnu_asm_": "override `check_file` and go through `file.asm_statements`",
    "preproc_": "override `check_file` and go through `file.outline.directives`",
}
"""By how the kind of a node begins."""


def flaw_of(query: str) -> str | None:
    """What is wrong with a query, as the rest of a sentence that starts with "its query"."""
    for part in _PART.finditer(query):
        if masked := _masked_text(part["string"] or "") or _masked_node(part["kind"] or ""):
            hidden, way = masked
            return f"looks for `{hidden}`, which is masked before parsing, so that no query can see it. Instead, {way}"
    for capture in _CAPTURED_LITERAL.findall(query):
        if re.search(rf"#[\w-]+\?\s+@{capture}\s", query):
            way = f'test `file.text(match["{capture}"])` in `check`'
            return f"tests the text of the literal `@{capture}`, which is masked before parsing. Instead, {way}"
    try:
        compiled = compiled_query(query)
    except QueryError as error:
        return f"is not valid: {error}"
    if compiled.capture_count == 0:
        return "captures nothing. Write `@name` after each node that `check` needs"
    return None


def _masked_text(string: str) -> tuple[str, str] | None:
    """What in a string is masked, and the way to find it."""
    qualifiers = table("qualifiers")
    for word in re.findall(r"\w+", string):
        if word in qualifiers["keywords"] or word in qualifiers["with-arguments"]:
            return word, _FOR_A_KEYWORD.format(word=word)
    if "<<<" in string:
        return "<<<", "override `check_file` and go through `file.launches`"
    return None


def _masked_node(kind: str) -> tuple[str, str] | None:
    for beginning, way in _FOR_MASKED_NODES.items():
        if kind.startswith(beginning):
            return kind, way
    return None
