"""Before Python 3.11.5, a possessive quantifier on a group keeps what its last, failed round had consumed.

Write `(?>(?:ab)*)` for `(?:ab)*+`. Atomic groups, and possessive quantifiers on one character, match rightly.
"""

import ast
import re

import pytest
from support.command import ALIGNAS, REPOSITORY, findings, make_files

POSSESSIVE_GROUP = re.compile(r"(?<!\\)(?:\\\\)*(?:\)|%[sb]|\{[A-Za-z_]\w*\})(?:[*+?]|\{+\d*,?\d*\}+)\+")


def possessive_groups(source):
    """The lines of raw strings that have one. A placeholder may stand for a group."""
    if not POSSESSIVE_GROUP.search(source):
        return []
    strings = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant | ast.JoinedStr))
    written = {(node.lineno, ast.get_source_segment(source, node) or "") for node in strings}
    return sorted({line for line, text in written if re.match("[bf]?r", text) and POSSESSIVE_GROUP.search(text)})


@pytest.mark.parametrize(
    "source", ['rb"(?:ab)*+"', 'r"(a|b){1,3}+"', 'r"(ab)?+"', 'rb"%b++" % a', 'rf"{a}*+"', r'r"(a\\)++"']
)
def test_a_possessive_group_is_found(source):
    assert possessive_groups(source) == [1]


@pytest.mark.parametrize("source", ['r"(?>(?:ab)*)"', r'r"\)*+[ab]++"', '"(*p)++"'])
def test_other_text_is_let_through(source):
    assert possessive_groups(source) == []


def test_no_pattern_has_a_possessive_group():
    files = [path for folder in ("portfix", "codemods", "tools") for path in (REPOSITORY / folder).rglob("*.py")]
    assert files
    assert [f"{path}:{line}" for path in files for line in possessive_groups(path.read_text())] == []


@pytest.mark.parametrize("comment", ["/* It's a kernel.\n#if 0\n*/", "/***/", "/** a * b **/", "// a \\\n#if 0"])
def test_a_comment_ends_where_the_compiler_ends_it(tmp_path, comment):
    make_files(tmp_path, {"k.cu": f"{comment}\n{ALIGNAS}"})
    assert len(findings(tmp_path, "--select", "shared-alignas")) == 1
