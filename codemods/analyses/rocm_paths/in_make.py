"""Pinned paths in Makefiles. Make expands a recipe before the shell sees its quotes."""

import re
from collections.abc import Iterator

from portfix.api import Edit, MakeFile
from portfix.languages.buildfiles.make import MakeAssignment, MakeConditional, MakeInclude, MakeLine, MakeRecipeLine

from .paths import (
    ELSEWHERE,
    SET_OTHERWISE,
    PinnedPath,
    Remedy,
    command_of,
    files_above,
    is_destructive,
    is_left_alone_in_command,
    names,
    start_of_paragraph,
    text_before,
    without_lone_defaults,
    works_elsewhere,
)


def remedies(file: MakeFile, paths: list[PinnedPath]) -> Iterator[Remedy]:
    uses = without_lone_defaults({path: _default_of(path, file) for path in paths if _is_pin(path, file)})
    values = _values_of_rocm_path(file)
    for path in uses:
        line = file.line_at(path)
        doubt = SET_OTHERWISE if values - {path.text} else None
        if isinstance(line, MakeRecipeLine) and works_elsewhere(command_of(text_before(path, file, line.start_byte))):
            doubt = ELSEWHERE
        if isinstance(line, MakeAssignment) and line.name == "ROCM_PATH":
            yield _overridable(path, line, file, doubt)
        else:
            yield Remedy(path, _edits(path, uses, file), doubt)


def _edits(path: PinnedPath, uses: list[PinnedPath], file: MakeFile) -> list[Edit]:
    earlier = (line for line in file.assignments("ROCM_PATH") if line.end_byte < path.start_byte)
    if any(not line.conditions and not line.targets for line in earlier):
        return [Edit.replace(path, "$(ROCM_PATH)")]
    if b"ROCM_PATH" in file.source.text or not _may_define(file, uses):
        return [Edit.replace(path, f"$(or $(ROCM_PATH),{path.text})")]
    start = start_of_paragraph(file.lines[0], file)
    gap = "\n" if isinstance(file.lines[0], MakeAssignment) else "\n\n"
    return [Edit(start, start, f"ROCM_PATH ?= {path.text}{gap}"), Edit.replace(path, "$(ROCM_PATH)")]


def _values_of_rocm_path(file: MakeFile) -> set[str]:
    """In this file, and in those that may be read before it."""
    values: set[str] = set()
    for makefile in (file, *files_above(file)):
        if isinstance(makefile, MakeFile):
            values.update(makefile.text(line.value) for line in makefile.assignments("ROCM_PATH"))
    return values


def _may_define(file: MakeFile, uses: list[PinnedPath]) -> bool:
    """A new `ROCM_PATH ?=` would overrule that of a file which is read later."""
    is_alone = "makefile" in file.path.name.lower() and not file.of_kind(MakeInclude)
    return is_alone and len({path.text for path in uses}) == 1


def _overridable(path: PinnedPath, line: MakeAssignment, file: MakeFile, doubt: str | None) -> Remedy:
    is_first = not any(
        item.start_byte < line.start_byte and not item.conditions for item in file.assignments(line.name)
    )
    if file.text(line.value) != path.text or {"override", "define"} & {*line.modifiers} or not is_first:
        return Remedy(path, obstacle="`ROCM_PATH` cannot be defined by itself")
    start = file.source.text.rindex(line.operator.encode(), line.start_byte, path.start_byte)
    return Remedy(path, [Edit(start, start + len(line.operator), "?=")], doubt)


def _default_of(path: PinnedPath, file: MakeFile) -> str | None:
    line = file.line_at(path)
    if not isinstance(line, MakeAssignment) or line.operator != "?=":
        return None
    return line.name if path.is_root(line.name, file.text(line.value)) else None


def _is_pin(path: PinnedPath, file: MakeFile) -> bool:
    line = file.line_at(path)
    if line is None or isinstance(line, MakeConditional):
        return False
    if any(_is_left_alone_in_call(path, file.text(call)) for call in file.references_round(path)):
        return False
    if _is_fallback(path, line, file):
        return False
    if not isinstance(line, MakeAssignment):
        return not is_left_alone_in_command(path, file, line.start_byte)
    if "define" in line.modifiers:
        return not is_left_alone_in_command(path, file, file.source.line_at(path.start_byte).start_byte)
    return not (file.text(line.value) == path.text and _is_managed(line.name, file))


def _is_left_alone_in_call(path: PinnedPath, call: str) -> bool:
    """For the text of a `$(function arguments)`."""
    function, arguments = [*call[2:-1].split(None, 1), ""][:2]
    is_probe = function == "wildcard" and "*" not in arguments
    is_choice = function == "if" and path.is_tested_by(arguments.partition(",")[0])
    is_search = function in ("firstword", "foreach") and path.has_rival_in([arguments])
    return function in names("make", "leave") or is_probe or is_choice or is_search


def _is_fallback(path: PinnedPath, line: MakeLine, file: MakeFile) -> bool:
    """Whether a condition round it asks for the installation, or for the variable that it sets."""
    variable = line.name if isinstance(line, MakeAssignment) else None
    for condition in line.conditions:
        for branch in (*condition.earlier, condition):
            test = file.text(branch.test)
            if path.is_tested_by(test) or variable in re.findall(r"\w+", test):
                return True
    return False


def _is_managed(variable: str, file: MakeFile) -> bool:
    """Whether a recipe removes, moves or links the place that a variable names."""
    for line in file.of_kind(MakeRecipeLine):
        uses = (word for word in file.words(line) if f"$({variable})" in word.text or f"${{{variable}}}" in word.text)
        if any(is_destructive(command_of(text_before(use, file, line.start_byte))) for use in uses):
            return True
    return False
