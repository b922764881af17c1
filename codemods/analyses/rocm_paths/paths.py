"""Finds paths such as `/opt/rocm-6.0.2`, and holds what all languages share in judging them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from portfix.api import Edit, Language, SourceFile, Spanned, contains
from portfix.core.language import language_of
from portfix.languages.buildfiles.file import BuildFile

from ...tables import table

_PATH = re.compile(rb"/opt/rocm(?:-(\d+\.\d+(?:\.\d+)?)(?:-\d+)?)?(?![\w*?\[{%-]|\$[\w({]|\.[^\s])")
_MUST_EXIST = re.compile(rb"/opt/rocm/(?:(?:(?:lib/)?llvm/|hip/)?bin|\.info)/\w")
_GLUED_OPTION = re.compile(r"(?<![\w/.-])-(?:[ILB]|isystem|idirafter|rpath)$")
_LONGER_PATH = re.compile(r"""(?:[\w.~*]|[^:]/|(?:[^:]}|\)|\$\w+)"?)$""")
_SHELL_DEFAULT = re.compile(r"\$\{\w+:?[-=?+/#%][^}]*$")
ROCM_VARIABLE = re.compile(r"(?:ROCM|HIP)_?(?:INSTALL_)?(?:PATH|HOME|ROOT|DIR|PREFIX)(?![a-z])", re.IGNORECASE)

ELSEWHERE = "the path may be written to, or be meant for another machine"
SET_OTHERWISE = "the project sets `ROCM_PATH` to something else"


class PinnedPath(NamedTuple):
    start_byte: int
    end_byte: int
    text: str
    version: str
    """Empty for `/opt/rocm`."""

    def is_named_in(self, text: str) -> bool:
        return bool(self.version) and self.version in text

    def is_tested_by(self, condition: str) -> bool:
        """Whether a condition makes it a fallback, or a choice among installations."""
        return bool(ROCM_VARIABLE.search(condition)) or self.is_named_in(condition) or "/opt/rocm" in condition

    def is_root(self, variable: str, value: str) -> bool:
        """Whether a variable stands for the installation, and not for one tool or folder in it."""
        return value.rstrip("/") == self.text or bool(ROCM_VARIABLE.fullmatch(variable))

    def has_rival_in(self, candidates: Iterable[str]) -> bool:
        """Whether a list also names another installation."""
        others = (text.replace(self.text, "") for text in candidates)
        return any("/opt/rocm" in text or re.search(rf"(?i)[$(\[]\S*?{ROCM_VARIABLE.pattern}", text) for text in others)


class Remedy(NamedTuple):
    path: PinnedPath
    edits: Sequence[Edit] = ()
    doubt: str | None = None
    obstacle: str = ""
    """Why there are no edits."""


def names(language: str, *roles: str) -> list[str]:
    """The commands or keywords that the table lists for some roles."""
    listed = table("rocm_paths")[language]
    return [name for role in roles for name in listed[role]]


def text_before(where: Spanned, file: SourceFile, start: int | None = None) -> str:
    """By default from the start of its line."""
    start = file.source.line_at(where.start_byte).start_byte if start is None else start
    return file.source.text[start : where.start_byte].decode()


def is_in_comment(where: Spanned, file: SourceFile) -> bool:
    return any(contains(comment, where) for comment in file.comments)


def pinned_paths(file: SourceFile) -> list[PinnedPath]:
    """Less those in comments, at the end of a longer path, or in a shell's `${NAME:-...}`."""
    found = []
    for match in _PATH.finditer(file.source.text):
        path = PinnedPath(*match.span(), match[0].decode(), (match[1] or b"").decode())
        before = text_before(path, file).removesuffix("\\n")
        is_whole = _GLUED_OPTION.search(before) or not _LONGER_PATH.search(before)
        if is_whole and not _SHELL_DEFAULT.search(before) and not is_in_comment(path, file):
            found.append(path)
    return found if _counts_on_the_usual_folder(found, file) else [path for path in found if path.version]


def _counts_on_the_usual_folder(paths: list[PinnedPath], file: SourceFile) -> bool:
    """Whether it runs or reads a file under `/opt/rocm`, and knows of no other place. A search path may be missing."""
    if language_of(file.path) in (Language.DOCKER, Language.CI) or any(path.version for path in paths):
        return False
    is_needed = any(_MUST_EXIST.match(file.source.text, path.start_byte) for path in paths)
    return is_needed and not ROCM_VARIABLE.search(file.source.text.decode())


def without_lone_defaults(pins: Mapping[PinnedPath, str | None]) -> list[PinnedPath]:
    """Each pin comes with the variable whose default it is, if the user can set the whole root through that.

    Such a default is a pin only beside others: left behind, it would mix two releases in one build.
    """
    return [] if all(pins.values()) else [path for path, variable in pins.items() if variable != "ROCM_PATH"]


def command_of(code_before: str) -> str:
    """The program that gets a path, in a line of shell for which there is no syntax tree."""
    words = re.split(r"&&|\|\|?|;|`|\$\$\(|\$\(shell\s", code_before)[-1].replace("\\\n", " ").split()
    if words[:1] == ["sudo"]:
        words = [word for word in words if not word.startswith("-")]
    names_only = (word.lstrip("@+-\"'").removeprefix("$(").removesuffix(")") for word in words if "=" not in word)
    name = next((word for word in names_only if word and word not in names("shell", "prefixes")), "")
    return name.rpartition("/")[2].lower()


def is_destructive(command: str) -> bool:
    """Whether a program removes, moves or links the path that it gets."""
    return command in names("shell", "destructive")


def works_elsewhere(command: str) -> bool:
    """Whether a program may write to the path that it gets, or pass it to another machine."""
    return command in names("shell", "elsewhere")


def is_left_alone_in_command(path: PinnedPath, file: SourceFile, start: int) -> bool:
    before = text_before(path, file, start)
    command, rest = command_of(before), file.text(file.source.line_at(path.start_byte))
    is_message = command in names("shell", "messages") and not re.search(r">(?!&)|\|(?!\|)", rest)
    return command in names("shell", "leave", "destructive") or is_message or before.rstrip().endswith(">")


def files_above(file: BuildFile) -> list[SourceFile]:
    """Those of its language that speak of `ROCM_PATH`, in its folder or above. They may be read before it."""
    assert file.language
    project = file.project
    paths = (path for path in project.paths(file.language, file.path) if path.parent in file.path.parents)
    return [project.file(path) for path in paths if path != file.path and b"ROCM_PATH" in project.tree.read(path).text]


def start_of_paragraph(where: Spanned, file: SourceFile) -> int:
    """The start of its line, or of the comments that touch it from above, unless those head the file."""
    source = file.source
    alone = (comment for comment in file.comments if not text_before(comment, file).strip())
    comment_lines = {source.line_at(comment.start_byte).start_byte for comment in alone}
    start = own = source.line_at(where.start_byte).start_byte
    while start:
        above = source.line_at(start - 1).start_byte
        if above not in comment_lines:
            return start
        start = above
    return own
