"""Pinned paths in Makefiles. Make expands a recipe before the shell sees its quotes."""

import re
from collections.abc import Iterator

from portfix.api import Edit, MakeFile, Span
from portfix.languages.buildfiles.make import MakeAssignment, MakeConditional, MakeInclude, MakeRecipeLine

from .paths import (
    ELSEWHERE,
    SET_OTHERWISE,
    PinnedPath,
    Remedy,
    command_of,
    files_above,
    is_left_alone_in_command,
    names,
    start_of_paragraph,
    text_before,
    without_lone_defaults,
)


def remedies(file: MakeFile, paths: list[PinnedPath]) -> Iterator[Remedy]:
    uses = without_lone_defaults({path: _default_of(path, file) for path in paths if _is_pin(path, file)})
    own = file.assignments("ROCM_PATH")
    above = [line for item in files_above(file) if isinstance(item, MakeFile) for line in map(item.text, _values(item))]
    for path in uses:
        line = file.line_at(path)
        assert line
        doubt = SET_OTHERWISE if {*map(file.text, _values(file)), *above} - {path.text} else None
        is_command = isinstance(line, MakeRecipeLine)
        if is_command and command_of(text_before(path, file, line.start_byte)) in names("shell", "elsewhere"):
            doubt = ELSEWHERE
        if line in own:
            assert isinstance(line, MakeAssignment)
            yield _overridable(path, line, file, doubt)
        elif any(item.end_byte < path.start_byte and not item.conditions and not item.targets for item in own):
            yield Remedy(path, [Edit.replace(path, "$(ROCM_PATH)")], doubt)
        elif b"ROCM_PATH" in file.source.text or not _may_define(file, uses):
            yield Remedy(path, [Edit.replace(path, f"$(or $(ROCM_PATH),{path.text})")], doubt)
        else:
            start = start_of_paragraph(file.lines[0], file)
            gap = "\n" if isinstance(file.lines[0], MakeAssignment) else "\n\n"
            definition = Edit(start, start, f"ROCM_PATH ?= {path.text}{gap}")
            yield Remedy(path, [definition, Edit.replace(path, "$(ROCM_PATH)")], doubt)


def _values(file: MakeFile) -> list[Span]:
    return [line.value for line in file.assignments("ROCM_PATH")]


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
    for call in map(file.text, file.references_round(path)):
        function, arguments = [*call[2:-1].split(None, 1), ""][:2]
        is_probe = function == "wildcard" and "*" not in arguments
        is_choice = function == "if" and path.is_tested_by(arguments.partition(",")[0])
        is_search = function in ("firstword", "foreach") and path.has_rival_in([arguments])
        if function in names("make", "leave") or is_probe or is_choice or is_search:
            return False
    variable = line.name if isinstance(line, MakeAssignment) else None
    for test in (file.text(item.test) for branch in line.conditions for item in (*branch.earlier, branch)):
        if path.is_tested_by(test) or variable in re.findall(r"\w+", test):
            return False
    if isinstance(line, MakeAssignment) and "define" not in line.modifiers:
        return not (file.text(line.value) == path.text and _is_managed(line.name, file))
    start = file.source.line_at(path.start_byte).start_byte if variable else line.start_byte
    return not is_left_alone_in_command(path, file, start)


def _is_managed(variable: str, file: MakeFile) -> bool:
    """Whether a recipe removes, moves or links the place that a variable names."""
    for line in file.of_kind(MakeRecipeLine):
        uses = (word for word in file.words(line) if f"$({variable})" in word.text or f"${{{variable}}}" in word.text)
        commands = (command_of(file.text(Span(line.start_byte, use.start_byte))) for use in uses)
        if any(command in names("shell", "destructive") for command in commands):
            return True
    return False
