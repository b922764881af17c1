"""The namespaces that a header opens and uses, read from its braces. Hundreds of headers may say the same."""

from __future__ import annotations

import re
from typing import NamedTuple

from portfix.languages.cpp.preprocessing.outline import Outline
from portfix.languages.cpp.semantics.symbols import Namespace

_PIECE = re.compile(
    rb"[{}]|using\s+namespace\s+(?P<used>[\w:\s]+);"
    rb'|(?P<inline>inline\s+)?namespace\b\s*(?P<opened>[\w:\s]*)\{|(?P<linkage>extern\s*"[^"]*"\s*\{)'
)


class Survey(NamedTuple):
    openings: dict[int, Namespace]
    """By the offset of each name in a `namespace NAME {` that is under no condition."""
    directives: set[tuple[Namespace, bytes, bool]]
    """Each `using namespace` outside functions: where it stands, what it names, and whether it is under a condition."""


def survey(outline: Outline) -> Survey | None:
    """None if the braces do not pair up, as where two `#if` branches each open one."""
    found, depth = Survey({}, set()), 0
    around: list[Namespace] = [()]
    for piece in _PIECE.finditer(outline.code_without_directives):
        if piece[0] == b"}":
            if not depth and len(around) == 1:
                return None
            depth, around = (depth - 1, around) if depth else (0, around[:-1])
        elif piece[0] == b"{" or (depth and not piece["used"]):
            depth += 1
        elif not depth:
            is_conditional = any(outline.branches_around(piece.start()))
            if piece["used"]:
                found.directives.add((around[-1], piece["used"].strip(), is_conditional))
                continue
            path = around[-1]
            for word in re.finditer(rb"\w+", b"" if piece["inline"] or piece["linkage"] else piece["opened"]):
                path = (*path, word[0].decode())
                found.openings.update({} if is_conditional else {piece.start("opened") + word.start(): path})
            around.append(path)
    return found if not depth and len(around) == 1 else None
