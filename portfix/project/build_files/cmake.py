"""Follows a project's CMake files as a build for AMD would, as far as can be told without running them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.language import UNIT_SUFFIXES
from portfix.core.model import Truth
from portfix.languages.buildfiles.cmake import CMakeBlock, CMakeCommand, CMakeFile
from portfix.languages.vendor_names import vendor_of_switch, vendors_in
from portfix.platforms.target import RocmRange, Vendor
from portfix.project.build_files import cmake_conditions
from portfix.project.build_files.cmake_functions import Function, Functions
from portfix.project.build_files.cmake_variables import Value, Variables
from portfix.project.build_files.mentions import ANYTHING, Mentions, definitions_in
from portfix.project.index import Project

_COMPILING = re.compile(r"\w*(library|executable|sources|target|module|extension)\w*")
_DEFINING = ("add_compile_definitions", "target_compile_definitions")
_SILENT = ("message", "if", "elseif", "else", "endif", "install", "source_group", "option")
_ON = ("ON", "TRUE", "1", "YES")
_MOST_STEPS = 50_000
"""In functions. After that many commands, each is run only once for all its calls."""


@dataclass(frozen=True)
class _Place:
    script: Path
    folder: Path
    """CMake's current source folder, which an included script shares."""
    live: Truth
    is_for_amd: bool = False
    """Whether only a build for AMD gets here."""
    switches: frozenset[str] = frozenset()
    """NVIDIA's switches in the conditions round it."""
    outer_switches: frozenset[str] = frozenset()
    """Those of them that stand in other scripts."""
    calls: tuple[Function, ...] = ()
    """The functions that are running, the innermost last."""


@dataclass
class CMakeReader:
    project: Project
    scripts: Sequence[Path]
    mentions: Mentions
    shared_switches: set[str] = field(default_factory=set)
    """Those that are named for CUDA, and that a build for AMD may have on too."""
    tests_for_amd: bool = False
    enabling_hip: set[Path] = field(default_factory=set)
    """The scripts that compile HIP."""
    rocm: RocmRange | None = None
    _variables: Variables = field(default_factory=Variables)
    _computed: set[tuple[str, Path]] = field(default_factory=set)
    """Patterns for the sources whose names are put together, as in `${name}.cu`, each with its script."""
    _words: set[str] = field(default_factory=set)
    """Those of the commands that AMD may run."""
    _switches_before_hip: dict[Path, set[str]] = field(default_factory=lambda: defaultdict(set))
    _visited: set[tuple[Path, Truth]] = field(default_factory=set)
    _called: set[tuple[Function, Truth]] = field(default_factory=set)
    _steps: int = 0

    @cached_property
    def _functions(self) -> Functions:
        return Functions(command for script in self.scripts for command in self._commands(script))

    @cached_property
    def _block_enabling_hip(self) -> CMakeBlock | None:
        """If there is only one, every build for AMD gets there, whatever other switches it stands under."""
        commands = (command for script in self.scripts for command in self._commands(script))
        enabling = [command for command in commands if command.name == "enable_language" and "HIP" in command.values]
        return enabling[0].blocks[-1] if len(enabling) == 1 and enabling[0].blocks else None

    def read(self) -> None:
        """A script that no other leads to is the top of a build, or is reached in a way that was not understood."""
        for script in sorted(self.scripts, key=lambda path: (path.name != "CMakeLists.txt", len(path.parts))):
            if not any((script, live) in self._visited for live in Truth):
                self._run(_Place(script, script.parent, Truth.of(self._builds_for_amd(script)) | Truth.MAYBE))
        for value in self._variables.unused():
            self._mention(value, _Place(value.script, value.folder, Truth.MAYBE))
        for script, switches in self._switches_before_hip.items():
            if not any((script, live) in self._visited for live in (Truth.YES, Truth.MAYBE)):
                self.shared_switches |= switches  # They open the only way to a script that compiles HIP.
        self._mention_computed()

    def _mention_computed(self) -> None:
        for pattern, script in sorted(self._computed):
            before, _, after = pattern.partition(ANYTHING)
            for path in self.mentions.matching(pattern):
                if pattern.count(ANYTHING) > 1 or path.name.removeprefix(before).removesuffix(after) in self._words:
                    self.mentions.add_path(path, Truth.MAYBE, script)

    def _builds_for_amd(self, script: Path) -> bool:
        commands = self._commands(script)
        is_a_top = any(command.name in ("project", "cmake_minimum_required") for command in commands)
        return is_a_top and any(Vendor.AMD in vendors_in(" ".join(command.values)) for command in commands)

    def _commands(self, script: Path) -> list[CMakeCommand]:
        try:
            file = self.project.file(script)
            return file.commands if isinstance(file, CMakeFile) else []
        except PortfixError:  # A rule reports it.
            return []

    def _run(self, start: _Place) -> None:
        if (start.script, start.live) in self._visited:
            return
        self._visited.add((start.script, start.live))
        own = [command for command in self._commands(start.script) if not self._functions.owner_of(command)]
        self._run_commands(own, start)

    def _run_commands(self, commands: list[CMakeCommand], start: _Place, body: CMakeBlock | None = None) -> None:
        """`body` is the block of the function that they make up."""
        places: dict[CMakeBlock, _Place] = {}
        has_returned = False
        for command in commands:
            place = start
            blocks = [block for block in command.blocks if block is not body]
            for block in blocks:
                place = places[block] = places.get(block) or self._inside(block, place)
            if has_returned:
                place = replace(place, live=Truth.NO)
            elif command.name == "return" and blocks:
                has_returned = all(self._is_taken(block) for block in blocks)
            self._follow(command, place)

    def _call(self, function: Function, command: CMakeCommand, place: _Place) -> None:
        """One that treats all vendors alike is run once, and its arguments count as those of any other command."""
        is_traced = self._functions.chooses_by_vendor(function) and self._steps < _MOST_STEPS
        if function in place.calls or not is_traced:
            self._note_sources(command, place)
        if function in place.calls or (not is_traced and (function, place.live) in self._called):
            return
        self._called.add((function, place.live))
        self._steps += len(function.body)
        inner = replace(place, outer_switches=place.switches, calls=(*place.calls, function))
        with self._variables.calling(function, command.values, place.live):
            self._run_commands(function.body, inner, function.block)

    def _inside(self, block: CMakeBlock, outer: _Place) -> _Place:
        is_taken = self._is_taken(block)
        own = (word.strip("${}") for word in block.opener.values if not is_taken.possible)
        switches = outer.switches.union(word for word in own if vendor_of_switch(word) is Vendor.NVIDIA)
        is_for_amd = outer.is_for_amd or (bool(is_taken) and not self._is_taken(block, Vendor.NVIDIA).possible)
        self.tests_for_amd |= any(vendor_of_switch(word.strip("${}")) is Vendor.AMD for word in block.opener.values)
        return replace(outer, live=outer.live & is_taken, is_for_amd=is_for_amd, switches=switches)

    def _is_taken(self, block: CMakeBlock, vendor: Vendor = Vendor.AMD) -> Truth:
        if block.opener.name not in ("if", "elseif", "else"):
            return Truth.MAYBE
        is_taken = Truth.YES if block.opener.name == "else" else self._holds(block, vendor)
        for earlier in block.earlier:
            is_taken &= ~self._holds(earlier, vendor)
        return is_taken

    def _holds(self, block: CMakeBlock, vendor: Vendor) -> Truth:
        def switch(name: str) -> Truth:
            owner = vendor_of_switch(name)
            return Truth.MAYBE if owner is None or name in self.shared_switches else Truth.of(owner is vendor)

        return cmake_conditions.truth(block.opener.values, switch, vendor)

    def _follow(self, command: CMakeCommand, place: _Place) -> None:
        self._note_facts(command, place)
        function = self._functions.called_by(command)
        if command.name in _SILENT or not (command.values or function):
            return
        if place.live.possible:
            self._words.update(map(os.path.basename, command.values))
        self._variables.enter(place.script, place.folder)
        if command.name in ("add_subdirectory", "include") and command.values:
            self._descend(command, place)
            return
        self._note_macros(command, place)
        if function:
            self._call(function, command, place)
        elif not self._variables.follow(command, place.live):
            self._note_sources(command, place)

    def _note_facts(self, command: CMakeCommand, place: _Place) -> None:
        match command.name, command.values:
            case ("enable_language" | "project" | "set_source_files_properties", words) if "HIP" in words:
                self._note_hip(place)
            case "find_package", [name, *words] if name.lower() in ("hip", "rocm"):
                self._note_hip(place)
                self.rocm = _from_release("".join(words[:1])) or self.rocm
            case "set", [name, value, *_] if place.is_for_amd and place.live.possible and value.upper() in _ON:
                if vendor_of_switch(name) is Vendor.NVIDIA:
                    self.shared_switches.add(name)
            case "message", ["FATAL_ERROR", *_] if command.blocks and place.live.possible:
                self.rocm = _demanded_rocm(command.blocks[-1]) or self.rocm

    def _note_hip(self, place: _Place) -> None:
        self.enabling_hip.add(place.script)
        self._switches_before_hip[place.script] |= place.switches
        self.shared_switches |= place.switches - place.outer_switches

    def _descend(self, command: CMakeCommand, place: _Place) -> None:
        for value in self._variables.expand(command.values[0]):
            inner = replace(place, live=place.live & value.live, outer_switches=place.switches)
            target = Path(os.path.normpath(place.folder / value.text))
            if command.name == "include":
                name = target.name if target.suffix else f"{target.name}.cmake"
                namesakes = [script for script in self.scripts if script.name == name]
                if target in namesakes or len(namesakes) == 1:
                    self._run(replace(inner, script=target if target in namesakes else namesakes[0]))
            elif target / "CMakeLists.txt" in self.scripts:
                if not inner.live.possible:
                    self.mentions.nvidia_folders[target] = place.script.name
                self._run(replace(inner, script=target / "CMakeLists.txt", folder=target))

    def _note_macros(self, command: CMakeCommand, place: _Place) -> None:
        live = self._chance_for_amd(command, place)
        is_a_list = command.name in ("set", "list") and any("DEF" in word for word in command.values[:2])
        if command.name in ("set", "list", "string"):
            live = live if "FLAGS" in " ".join(command.values[:2]) or is_a_list else live & Truth.MAYBE
        for word in command.values:
            for definition in definitions_in(word):
                self.mentions.add_macro(definition, live)
        if command.name in _DEFINING or is_a_list or _after_the_property(command):
            for definition in _bare_definitions(command):
                self.mentions.add_macro(definition, live)

    def _chance_for_amd(self, command: CMakeCommand, place: _Place) -> Truth:
        """That AMD's sources get its macros. One that all vendors get may be meant for a single target."""
        if not place.is_for_amd:
            return place.live & Truth.MAYBE
        if place.live.possible and command.blocks and command.blocks[-1] is self._block_enabling_hip:
            return Truth.YES
        return place.live

    def _note_sources(self, command: CMakeCommand, place: _Place) -> None:
        is_compiling = _COMPILING.fullmatch(command.name) is not None and command.name != "add_custom_target"
        is_compiling |= command.name == "set_source_files_properties" and "HIP" in command.values
        keyword = ""
        for word in command.values:
            keyword = word if re.fullmatch("[A-Z_]+", word) else keyword
            # A function of the project's may keep what it is given for NVIDIA.
            is_sure = is_compiling and Vendor.NVIDIA not in vendors_in(f"{command.name} {keyword}")
            is_a_list = command.name == "foreach" and "LISTS" in command.values and word.isidentifier()
            for value in self._variables.use(f"${{{word}}}" if is_a_list else word):
                self._mention(value, place if is_sure else replace(place, live=place.live & Truth.MAYBE))

    def _mention(self, value: Value, place: _Place) -> None:
        if os.path.splitext(value.text)[1].lower() not in UNIT_SUFFIXES:
            return
        live = place.live & value.live
        if ANYTHING in os.path.basename(value.text) and not value.is_a_glob:
            if live.possible:
                self._computed.add((os.path.basename(value.text), place.script))
            return
        tried = (value.text, *(os.path.join(folder, value.text) for folder in (place.folder, value.folder)))
        pattern = next((item for item in tried if os.path.isabs(item) and self.mentions.matching(item)), value.text)
        self.mentions.add_source(pattern, live, place.script)


def _after_the_property(command: CMakeCommand) -> list[str]:
    """The words with which a command sets a property that holds definitions."""
    words = command.values if command.name.startswith("set_") else []
    return next((words[at + 1 :] for at, word in enumerate(words) if word.endswith("COMPILE_DEFINITIONS")), [])


def _bare_definitions(command: CMakeCommand) -> Iterator[str]:
    skipped = {"target_compile_definitions": 1, "set": 1, "list": 2}.get(command.name, 0)
    for word in _after_the_property(command) or command.values[skipped:]:
        if re.fullmatch(r"[A-Za-z_]\w*(=.*)?", word) and word not in ("PUBLIC", "PRIVATE", "INTERFACE"):
            yield word


def _demanded_rocm(block: CMakeBlock) -> RocmRange | None:
    match block.opener.values:
        case [name, "VERSION_LESS", oldest] | ["NOT", name, "VERSION_GREATER_EQUAL", oldest]:
            return _from_release(oldest) if Vendor.AMD in vendors_in(name) else None
    return None


def _from_release(oldest: str) -> RocmRange | None:
    series = re.fullmatch(r"(\d\d?\.\d\d?)(\.\d+)?", oldest)
    return RocmRange.parse(f">={series[1]}") if series else None
