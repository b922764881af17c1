"""The functions and macros that a project's CMake files define."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from portfix.languages.buildfiles.cmake import CMakeBlock, CMakeCommand
from portfix.languages.vendor_names import vendors_in


@dataclass(frozen=True, eq=False)
class Function:
    block: CMakeBlock
    body: list[CMakeCommand]

    @property
    def parameters(self) -> list[str]:
        return self.block.opener.values[1:]

    @property
    def is_a_macro(self) -> bool:
        return self.block.opener.name == "macro"


class Functions:
    """Only those are followed that are defined once, and are seen to be called."""

    def __init__(self, commands: Iterable[CMakeCommand]) -> None:
        bodies: dict[CMakeBlock, list[CMakeCommand]] = defaultdict(list)
        called = set()
        for command in commands:
            definition = _definition_round(command)
            if definition:
                bodies[definition].append(command)
            if definition is None or _name(definition) != command.name:
                called.add(command.name)
        namesakes = defaultdict(list)
        for block, body in bodies.items():
            namesakes[_name(block)].append(Function(block, body))
        self._followed = {name: found[0] for name, found in namesakes.items() if len(found) == 1 and name in called}
        self._choosing: dict[Function, bool] = {}

    def called_by(self, command: CMakeCommand) -> Function | None:
        return self._followed.get(command.name)

    def owner_of(self, command: CMakeCommand) -> Function | None:
        """The function whose calls run a command. None for one that is read where it stands."""
        definition = _definition_round(command)
        return self._followed.get(_name(definition)) if definition else None

    def chooses_by_vendor(self, function: Function) -> bool:
        """Whether a condition in it, or in a function that it calls, names a vendor."""
        if function not in self._choosing:
            self._choosing[function] = False  # Ends a recursion.
            tests = (" ".join(command.values) for command in function.body if command.name in ("if", "elseif"))
            callees = filter(None, map(self.called_by, function.body))
            self._choosing[function] = any(map(vendors_in, tests)) or any(map(self.chooses_by_vendor, callees))
        return self._choosing[function]


def _definition_round(command: CMakeCommand) -> CMakeBlock | None:
    return next((block for block in command.blocks if block.opener.name in ("function", "macro")), None)


def _name(definition: CMakeBlock) -> str:
    return "".join(definition.opener.values[:1]).lower()
