"""Reads nvcc's command line: what is to be made, from which files, and with which options for whom."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import nvcc_options

_GOALS = {
    **dict.fromkeys(("-c", "--compile"), "object"),
    **dict.fromkeys(("-E", "--preprocess", "-cuda", "--cuda"), "preprocessed"),
    **dict.fromkeys(("-M", "--generate-dependencies", "-MM", "--generate-nonsystem-dependencies"), "dependencies"),
    **dict.fromkeys(("-dlink", "--device-link"), "device link"),
    **dict.fromkeys(("-lib", "--lib"), "library"),
    **dict.fromkeys(("-ptx", "--ptx", "-cubin", "--cubin", "-fatbin", "--fatbin"), "code object"),
}
_SHORT_NAMES = {
    "--output-file": "-o", "--x": "-x", "--library": "-l", "--library-path": "-L", "--define-macro": "-D",
    "--undefine-macro": "-U", "--dependency-output": "-MF", "--dependency-target-name": "-MT", "--shared": "-shared",
    "--generate-dependencies-with-compile": "-MD", "--generate-nonsystem-dependencies-with-compile": "-MMD",
    "--compiler-bindir": "-ccbin", "--output-directory": "-odir", "--debug": "-g", "--verbose": "-v",
    "--options-file": "-optf", "--linker-options": "-Xlinker", "--compiler-options": "-Xcompiler", "--std": "-std",
    "--optimize": "-O",
    "--machine": "-m", "--profile": "-pg", "--version": "-V", "--dryrun": "-dryrun",
}  # fmt: skip
_OWN_WITH_A_VALUE = ("-o", "-x", "-ccbin", "-odir", "-optf", "-Xlinker", "-Xcompiler", "-l", "-L", "-m", "-O")
_LISTS = ("-I", "-D", "-U", "-isystem", "-include")
_WITH_A_VALUE = (*_OWN_WITH_A_VALUE, *_LISTS, "-MF", "-MT", "-MQ", "-std")
# A folder of NVIDIA's real toolkit, as Makefiles spell it out.
_NVIDIAS = re.compile(
    r"(/usr/local|/opt|/usr/lib)?/+(nvidia[-/])?cuda[-\w.]*/+(targets/[\w-]+/)?(?P<kind>include|lib)(64)?(/stubs)?/*"
)


class UsageError(Exception):
    pass


@dataclass
class CommandLine:
    goal: str = "program"
    output: str | None = None
    language: str | None = None
    host_compiler: str | None = None
    suffix: str = ".o"
    folder: str = "."
    inputs: list[str] = field(default_factory=list)
    """Files, and the linker's options."""
    for_hip: list[str] = field(default_factory=list)
    for_host: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    switches: set[str] = field(default_factory=set)


def redirected(folder: str, toolkit: Path) -> str:
    """The toolkit's folder in the place of one of NVIDIA's."""
    found = _NVIDIAS.fullmatch(folder)
    return str(toolkit / found["kind"]) if found else folder


def _options(arguments: list[str], depth: int = 0) -> Iterator[tuple[str, str | None]]:
    """Each by its short name, with its value if it is one that is looked at here. Response files are read."""
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        name = _SHORT_NAMES.get(name, name)
        if argument.startswith("@"):
            name, equals, value = "-optf", "=", argument[1:]
        elif name not in _WITH_A_VALUE and re.match(r"-[IDUL].|-l(?!ib$|ineinfo$|ink$).", argument):
            name, equals, value = argument[:2], "=", argument[2:]
        if name not in _WITH_A_VALUE:
            yield (name if argument in _SHORT_NAMES else argument), None
            continue
        given = value if equals else next(rest, None)
        if given is None or depth > 20:
            raise UsageError(f"`{argument}` needs a value" if given is None else "response files include one another")
        if name != "-optf":
            yield name, given
        for path in given.split(",") if name == "-optf" else ():
            yield from _options(shlex.split(Path(path).read_text(errors="surrogateescape")), depth + 1)


def read(arguments: list[str], toolkit: Path) -> CommandLine:
    line, others = CommandLine(), list[str]()
    for name, value in _options(arguments):
        if value is None:
            others.append(name)
        elif name in ("-o", "-x", "-ccbin", "-odir"):
            setattr(line, {"-o": "output", "-x": "language", "-ccbin": "host_compiler", "-odir": "folder"}[name], value)
        elif name == "-Xlinker":
            line.inputs += (f"-Wl,{item}" for item in nvcc_options.items_of(value))
        elif name == "-Xcompiler":
            line.for_host += nvcc_options.items_of(value)
            line.for_hip += nvcc_options.hip_arguments(nvcc_options.translate([name, value]))
        elif name in ("-l", "-L"):
            others += (name + redirected(item, toolkit) for item in value.split(","))
        else:
            # nvcc splits a list at its commas, but CMake and people alike write -DPAIR=a,b and mean one value.
            values = value.split(",") if name in _LISTS and (name != "-D" or "=" not in value) else [value]
            glue = {"-std": "=", "-m": "", "-O": ""}.get(name)
            for item in (redirected(item, toolkit) for item in values):
                both = [name, item] if glue is None else [name + glue + item]
                line.for_hip += both
                line.for_host += both
    _sort_out(others, line)
    return line


def _sort_out(arguments: list[str], line: CommandLine) -> None:
    for group in nvcc_options.translate(arguments):
        first = group.arguments[0]
        if first in _GOALS:
            line.goal = _GOALS[first] if line.goal in ("program", "object") else line.goal
            line.suffix = "." + first.lstrip("-") if line.goal == "code object" else line.suffix
            line.suffix = ".cu.cpp.ii" if first.endswith("-cuda") else line.suffix
            line.switches.add(first)
        elif first in ("-v", "-dryrun", "-V", "--help", "-h", "--list-gpu-arch", "--list-gpu-code", "-link", "--link"):
            line.switches.add(first)
        elif not first.startswith("-") or (
            first.startswith(("-l", "-L", "-Wl,", "-shared", "-rdynamic")) and group.is_portable
        ):
            line.inputs.append(first)
        elif group.hip is None:
            raise UsageError(f"`{' '.join(group.arguments)}` cannot be translated: {group.note}")
        else:
            line.goal = "object" if "-c" in group.hip and line.goal == "program" else line.goal
            hip = [word for word in group.hip if word != "-c"]
            # What nvcc does not know is the host compiler's.
            is_hosts = group.is_portable and first.startswith(("-f", "-m", "-O", "-g", "-pg"))
            line.for_hip += (
                nvcc_options.hip_arguments(nvcc_options.translate(["-Xcompiler", first])) if is_hosts else hip
            )
            line.for_host += (
                hip if not any(re.match(r"-f(no-)?(gpu|hip)-|-gline|-ffp-contract", word) for word in hip) else ()
            )
            line.notes += [f"`{first}`: {group.note}"] if group.note else []
