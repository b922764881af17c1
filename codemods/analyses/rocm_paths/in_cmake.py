"""Pinned paths in CMake."""

from collections.abc import Iterator

from portfix.api import CMakeFile, Edit
from portfix.core.model import contains
from portfix.languages.buildfiles.cmake import CMakeArgument, CMakeCommand, Quoting

from .paths import (
    ELSEWHERE,
    SET_OTHERWISE,
    PinnedPath,
    Remedy,
    files_above,
    is_left_alone_in_command,
    names,
    start_of_paragraph,
    text_before,
    without_lone_defaults,
)

_USE = "${ROCM_PATH}"


def remedies(file: CMakeFile, paths: list[PinnedPath]) -> Iterator[Remedy]:
    pins = {path: command for path in paths if (command := file.command_at(path)) and _is_pin(path, command, file)}
    uses = {path: pins[path] for path in without_lone_defaults({path: _default_of(path, pins[path]) for path in pins})}
    for path, command in uses.items():
        is_written = command.name in names("cmake", "elsewhere") or {*command.values} & {
            *names("cmake", "elsewhere_after")
        }
        doubt = SET_OTHERWISE if _is_set_otherwise(path, file) else ELSEWHERE if is_written else None
        if _is_a_switch(file):
            doubt = "the file tests whether `ROCM_PATH` is set, and it then always is"
        if _argument(path, command).quoting is Quoting.BRACKETS:
            yield Remedy(path, obstacle="Nothing is expanded in a bracket argument")
        elif any(other.text != path.text for other in uses):
            yield Remedy(path, obstacle="The file names several releases, and `ROCM_PATH` can fall back on only one")
        elif command.name == "set" and command.values == ["ROCM_PATH", path.text]:
            indent, step = file.source.indent_at(command.start_byte), _step(file)
            opening = f"{_from_environment(indent, step)}\n{indent}if(NOT ROCM_PATH)\n{indent}{step}"
            edits = Edit.before(command, opening), _closing(command, f"\n{indent}endif()", file)
            yield Remedy(path, edits, doubt)
        else:
            peers = [other for other in uses.values() if _scope(other) is _scope(command)]
            definition = () if _has_fallback_before(command, file) else (_definition(path, peers, file),)
            yield Remedy(path, (*definition, Edit.replace(path, _USE)), doubt)


def _argument(path: PinnedPath, command: CMakeCommand) -> CMakeArgument:
    return next(item for item in command.arguments if contains(item, path))


def _default_of(path: PinnedPath, command: CMakeCommand) -> str | None:
    values = command.values
    is_cached = command.name == "set" and "CACHE" in values[2:] and not {"FORCE", "INTERNAL"} & {*values}
    return values[0] if is_cached and path.is_root(*values[:2]) else None


def _is_pin(path: PinnedPath, command: CMakeCommand, file: CMakeFile) -> bool:
    values, argument = command.values, _argument(path, command)
    before = values[: command.arguments.index(argument)]
    if command.name in names("cmake", "leave") or {*before[:1], *before[-1:]} & {*names("cmake", "leave_after")}:
        return False
    if "COMMAND" in before:
        words = [item for item in command.arguments[: len(before)] if item.value in ("COMMAND", "-E")]
        if is_left_alone_in_command(path, file, words[-1].end_byte):
            return False
    if command.name == "set" and "CACHE" in before:  # Its description.
        return False
    if "CACHE" in values and _is_for_one_machine(path, file):
        return False
    is_search = command.name.startswith("find_") or command.name == "foreach" or "CMAKE_PREFIX_PATH" in values
    if is_search and (path.has_rival_in(values) or "ENV" in values):
        return False
    variable = values[0] if command.name == "set" else None
    openers = [branch.opener for block in command.blocks for branch in (*block.earlier, block)]
    tests = [opener.values for opener in openers if opener.name in ("if", "elseif")]
    if any(path.is_tested_by(" ".join(test)) or variable in test for test in tests):
        return False
    # A default, which a later branch replaces by the user's choice.
    later = (item for item in file.named("set") if item.start_byte > command.start_byte and item.blocks)
    return not any(
        item.values[:1] == [variable] and "$ENV{" in "".join(item.values[1:2])
        for item in later
        if item.blocks[-1].opener.values != ["NOT", "ROCM_PATH"]
    )


def _is_for_one_machine(path: PinnedPath, file: CMakeFile) -> bool:
    """Settings for `cmake -C` say where things are on a given machine."""
    return path.is_named_in(file.path.name) or "host-configs" in file.path.parts


def _settings(file: CMakeFile) -> list[CMakeCommand]:
    """The commands that give `ROCM_PATH` a value of their own."""
    commands = (item for item in file.named("set", "find_path") if item.values[:1] == ["ROCM_PATH"] and item.values[1:])
    return [item for item in commands if item.values[1] not in ("$ENV{ROCM_PATH}", _USE, "")]


def _is_set_otherwise(path: PinnedPath, file: CMakeFile) -> bool:
    others = [item for item in files_above(file) if isinstance(item, CMakeFile) and not item.count_errors(())]
    return any(command.values[1] != path.text for item in (file, *others) for command in _settings(item))


def _is_a_switch(file: CMakeFile) -> bool:
    """Whether `ROCM_PATH` is tested for another end than giving it a value."""
    setters = (item for item in file.named("set") if item.values[:1] == ["ROCM_PATH"])
    guards = {branch.opener for item in setters for block in item.blocks for branch in (*block.earlier, block)}
    return any("ROCM_PATH" in test.values and test not in guards for test in file.named("if", "elseif"))


def _has_fallback_before(use: CMakeCommand, file: CMakeFile) -> bool:
    def is_always_run(command: CMakeCommand) -> bool:
        own = (block for block in command.blocks if block not in use.blocks)
        return all("ROCM_PATH" in " ".join((*block.earlier, block)[0].opener.values) for block in own)

    return any(item.end_byte <= use.start_byte and is_always_run(item) for item in _settings(file))


def _scope(command: CMakeCommand) -> CMakeCommand | None:
    """A function may be called from a directory that does not see this file's variables."""
    openers = (block.opener for block in reversed(command.blocks))
    return next((opener for opener in openers if opener.name in ("function", "macro")), None)


def _definition(path: PinnedPath, uses: list[CMakeCommand], file: CMakeFile) -> Edit:
    """In the innermost block that holds all uses, so that a build for another vendor does not see it."""
    apart = (block for block in uses[0].blocks if any(block not in use.blocks for use in uses))
    anchor = next(((*block.earlier, block)[0].opener for block in apart), uses[0])
    start, indent, step = start_of_paragraph(anchor, file), file.source.indent_at(anchor.start_byte), _step(file)
    fallback = f'if(NOT ROCM_PATH)\n{indent}{step}set(ROCM_PATH "{path.text}")\n{indent}endif()'
    return Edit(start, start, f"{indent}{_from_environment(indent, step)}\n{indent}{fallback}\n\n")


def _from_environment(indent: str, step: str) -> str:
    return f'if(NOT ROCM_PATH)\n{indent}{step}set(ROCM_PATH "$ENV{{ROCM_PATH}}")\n{indent}endif()'


def _closing(command: CMakeCommand, text: str, file: CMakeFile) -> Edit:
    """After the comment that trails a command."""
    end = file.source.line_at(command.end_byte).end_byte
    is_in_comment = any(item.start_byte < end < item.end_byte for item in file.comments)
    return Edit.after(command, text) if is_in_comment else Edit(end, end, text)


def _step(file: CMakeFile) -> str:
    return next((text_before(item, file) for item in file.commands if len(item.blocks) == 1), "") or "  "
