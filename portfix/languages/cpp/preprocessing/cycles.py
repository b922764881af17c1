"""Finds the files that include one another in a circle, by Tarjan's algorithm."""

from collections.abc import Callable, Iterable
from pathlib import Path


class Cycles:
    def __init__(self, neighbours: Callable[[Path], Iterable[Path]]) -> None:
        self._neighbours = neighbours
        self._component: dict[Path, list[Path]] = {}

    def around(self, path: Path) -> list[Path]:
        """Sorted, and empty for a file that is in no cycle."""
        if path not in self._component:
            self._visit(path, {})
        return self._component[path]

    def _visit(self, path: Path, stack: dict[Path, int]) -> int:
        """Gives the lowest place on the stack that can be reached from a file."""
        place = lowest = stack[path] = len(stack)
        for other in self._neighbours(path):
            if other not in self._component:
                lowest = min(lowest, stack[other] if other in stack else self._visit(other, stack))
        if lowest == place:
            members = sorted(stack.popitem()[0] for _ in range(len(stack) - place))
            self._component |= dict.fromkeys(members, members if len(members) > 1 else [])
        return lowest
