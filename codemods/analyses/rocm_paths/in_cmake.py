"""Pinned paths in CMake."""

from collections.abc import Iterator

from portfix.api import CMakeArgument, CMakeCommand, CMakeFile, Edit, contains
from portfix.languages.buildfiles.cmake import CMakeBlock, Quoting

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
    uses = _uses(file, paths)
    for path, command in uses.items():
        if _argument(path, command).quoting is Quoting.BRACKETS:
            yield Remedy(path, obstacle="Nothing is expanded in a bracket argument")
        elif any(other.text != path.text for other in uses):
            yield Remedy(path, obstacle="The file names several releases, and `ROCM_PATH` can fall back on only one")
        else:
            yield Remedy(path, _edits(path, uses, file), _doubt(path, command, file))


def _uses(file: CMakeFile, paths: list[PinnedPath]) -> dict[PinnedPath, CMakeCommand]:
    """The paths to report, each with its command."""
    pins = {}
    for path in paths:
        command = file.command_at(path)
        if command and _is_pin(path, command, file):
            pins[path] = command
    defaults = {path: _default_of(path, command) for path, command in pins.items()}
    return {path: pins[path] for path in without_lone_defaults(defaults)}


def _edits(path: PinnedPath, uses: dict[PinnedPath, CMakeCommand], file: CMakeFile) -> list[Edit]:
    command = uses[path]
    if command.name == "set" and command.values == ["ROCM_PATH", path.text]:
        indent, step = file.source.indent_at(command.start_byte), _step(file)
        opening = f"{_from_environment(indent, step)}\n{indent}if(NOT ROCM_PATH)\n{indent}{step}"
        return [Edit.before(command, opening), _closing(command, f"\n{indent}endif()", file)]
    if _has_fallback_before(command, file):
        return [Edit.replace(path, _USE)]
    peers = [other for other in uses.values() if _scope(other) is _scope(command)]
    return [_definition(path, peers, file), Edit.replace(path, _USE)]


def _doubt(path: PinnedPath, command: CMakeCommand, file: CMakeFile) -> str | None:
    if _is_a_switch(file):
        return "the file tests whether `ROCM_PATH` is set, and it then always is"
    if _is_set_otherwise(path, file):
        return SET_OTHERWISE
    if command.name in names("cmake", "elsewhere") or set(command.values) & set(names("cmake", "elsewhere_after")):
        return ELSEWHERE
    return None


def _argument(path: PinnedPath, command: CMakeCommand) -> CMakeArgument:
    return next(item for item in command.arguments if contains(item, path))


def _default_of(path: PinnedPath, command: CMakeCommand) -> str | None:
    values = command.values
    is_cached = command.name == "set" and "CACHE" in values[2:] and not {"FORCE", "INTERNAL"} & {*values}
    return values[0] if is_cached and path.is_root(*values[:2]) else None


def _is_pin(path: PinnedPath, command: CMakeCommand, file: CMakeFile) -> bool:
    variable = command.values[0] if command.name == "set" else None
    return not (
        _is_left_alone_in(command, path, file)
        or _is_for_one_machine(path, command, file)
        or _is_one_candidate(path, command)
        or _is_fallback(path, command, variable)
        or _gives_way_to_environment(command, variable, file)
    )


def _is_left_alone_in(command: CMakeCommand, path: PinnedPath, file: CMakeFile) -> bool:
    """Going by the command, and by the keywords before the path."""
    earlier = command.arguments[: command.arguments.index(_argument(path, command))]
    before = [item.value for item in earlier]
    if command.name in names("cmake", "leave") or {*before[:1], *before[-1:]} & set(names("cmake", "leave_after")):
        return True
    if "COMMAND" in before:
        keywords = [item for item in earlier if item.value in ("COMMAND", "-E")]
        if is_left_alone_in_command(path, file, keywords[-1].end_byte):
            return True
    return command.name == "set" and "CACHE" in before  # Its description.


def _is_one_candidate(path: PinnedPath, command: CMakeCommand) -> bool:
    values = command.values
    is_search = command.name.startswith("find_") or command.name == "foreach" or "CMAKE_PREFIX_PATH" in values
    return is_search and (path.has_rival_in(values) or "ENV" in values)


def _is_fallback(path: PinnedPath, command: CMakeCommand, variable: str | None) -> bool:
    """Whether a condition round it asks for the installation, or for the variable that it sets."""
    tests = [opener.values for opener in _openers(command) if opener.name in ("if", "elseif")]
    return any(path.is_tested_by(" ".join(test)) or variable in test for test in tests)


def _openers(command: CMakeCommand) -> Iterator[CMakeCommand]:
    """Those of the blocks round a command, and of the branches before each."""
    for block in command.blocks:
        for branch in (*block.earlier, block):
            yield branch.opener


def _first_opener(block: CMakeBlock) -> CMakeCommand:
    """The `if`, for any of its branches."""
    return block.earlier[0].opener if block.earlier else block.opener


def _gives_way_to_environment(command: CMakeCommand, variable: str | None, file: CMakeFile) -> bool:
    """Whether it sets a default, which a later branch replaces by the user's choice."""
    for later in file.named("set"):
        if later.start_byte <= command.start_byte or not later.blocks:
            continue
        is_from_environment = later.values[:1] == [variable] and "$ENV{" in "".join(later.values[1:2])
        if is_from_environment and later.blocks[-1].opener.values != ["NOT", "ROCM_PATH"]:
            return True
    return False


def _is_for_one_machine(path: PinnedPath, command: CMakeCommand, file: CMakeFile) -> bool:
    """Settings for `cmake -C` say where things are on a given machine."""
    return "CACHE" in command.values and (path.is_named_in(file.path.name) or "host-configs" in file.path.parts)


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
    guards = {opener for item in setters for opener in _openers(item)}
    return any("ROCM_PATH" in test.values and test not in guards for test in file.named("if", "elseif"))


def _has_fallback_before(use: CMakeCommand, file: CMakeFile) -> bool:
    def is_always_run(command: CMakeCommand) -> bool:
        own = (block for block in command.blocks if block not in use.blocks)
        return all("ROCM_PATH" in " ".join(_first_opener(block).values) for block in own)

    return any(item.end_byte <= use.start_byte and is_always_run(item) for item in _settings(file))


def _scope(command: CMakeCommand) -> CMakeCommand | None:
    """A function may be called from a directory that does not see this file's variables."""
    openers = (block.opener for block in reversed(command.blocks))
    return next((opener for opener in openers if opener.name in ("function", "macro")), None)


def _definition(path: PinnedPath, uses: list[CMakeCommand], file: CMakeFile) -> Edit:
    """In the innermost block that holds all uses, so that a build for another vendor does not see it."""
    apart = (block for block in uses[0].blocks if any(block not in use.blocks for use in uses))
    anchor = next(map(_first_opener, apart), uses[0])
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
