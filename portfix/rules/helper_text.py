"""The text of a helper header, as it is written into the user's tree."""

from collections.abc import Iterator
from pathlib import Path

from portfix.core.generated import is_untouched, stamped
from portfix.core.model import Edit, Helper
from portfix.core.paths import relative_name
from portfix.core.source import Source
from portfix.languages.cpp.file import CppFile
from portfix.languages.cpp.preprocessing.outline import Branch, Outline, outline_of
from portfix.languages.cpp.preprocessing.pruning import declared_names, trimmed
from portfix.toolkit.folder import Compat
from portfix.toolkit.sources import assembled

_SHORT_PART = 30


def whole(helper: Helper) -> bytes:
    return assembled(helper.template).encode()


def is_divisible(helper: Helper) -> bool:
    """Such a header says so itself. Each of its declarations has to begin a line."""
    return b"// It holds what this project uses" in whole(helper)


def parts(helper: Helper, header: Path, compat: Compat | None, used: set[str]) -> list[tuple[Path, bytes]]:
    """A header of format 1 may keep what only AMD compiles in the compatibility folder. It stays split so."""
    text = helper.prefix.own(trimmed(whole(helper), used) if is_divisible(helper) and not compat else whole(helper))
    if compat is None or helper.requires:
        return [(header, text)]
    for branch in _amd_branches(outline_of(Source(header, text))):
        body = text[branch.start_byte : branch.end_byte]
        if body.count(b"\n") > _SHORT_PART:
            other = compat.folder / "portfix" / f"{header.stem}_amd.h"
            include = f'\n#include "{relative_name(other, header.parent)}"\n'.encode()
            rest = text[: branch.start_byte] + include + text[branch.end_byte :]
            return [(header, rest), (other, body.strip(b"\n") + b"\n")]
    return [(header, text)]


def _amd_branches(outline: Outline) -> Iterator[Branch]:
    """The outermost ones that a test of `__HIP__` gives to AMD."""
    for conditional in outline.conditionals:
        first, *others = conditional.branches
        if first.parent is not outline.guard:
            continue
        test = "".join(token.text for token in outline.tokens(first.directive))
        if test in ("#ifdef__HIP__", "#ifdefined(__HIP__)"):
            yield first
        elif test == "#ifndef__HIP__" and others:
            yield others[0]


def names_in(helper: Helper, header: Source) -> set[str]:
    """What a copy has, it keeps: code outside the tree may use it."""
    return declared_names(helper.prefix.usual(header.text).replace(b"\r\n", b"\n"))


def up_to_date(helper: Helper, file: CppFile) -> list[Edit]:
    """The edits that give a header, and its part in the compatibility folder, today's text. None if it was edited."""
    tree, edits = file.project.tree, []
    is_split = any(include.name.endswith(f"{file.path.stem}_amd.h") for include in file.outline.includes)
    for path, body in parts(helper, file.path, file.compat if is_split else None, names_in(helper, file.source)):
        source = tree.read(path) if tree.locate(str(path)) else None
        if source is None or not is_untouched(source):
            return []
        if source.text.replace(b"\r\n", b"\n") != stamped(body):
            edits.append(Edit(0, len(source.text), stamped(body).decode()).in_file(path))
    return edits
