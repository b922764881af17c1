"""Searches NVIDIA's generations, newest first, for a branch of an `#if` chain that AMD could take too."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from portfix.api import Branch, Conditional, CppFile, Fix, Span, field

from .arch_branches import GENERATIONS, Trial, has_kernel, is_idle, taken_on_amd
from .arch_terms import ARCH, ArchTest, Split

DEVICE_PASS = "__HIP_DEVICE_COMPILE__"
_OLDEST_CURRENT = 800


class Enabling(NamedTuple):
    fix: Fix
    stranded: list[bool]
    """For each setting of the project's switches, whether AMD has nothing to run."""


class Obstacle(NamedTuple):
    need: str
    """What the newest of the branches needs, and AMD lacks."""
    is_stranded: bool


class ArchGuard:
    """A chain that depends on `__CUDA_ARCH__`, in its place in a file."""

    def __init__(self, chain: Conditional, extent: Span, file: CppFile) -> None:
        self._chain = chain
        self._extent = extent
        self._file = file
        around = file.trees.node_at(extent)
        self.function = file.function_around(around) if around else None

    @cached_property
    def fills_a_function(self) -> bool:
        """Whether it stands in a function that does nothing else."""
        body = field(self.function, "body")
        if body is None:
            return False
        before, after = Span(body.start_byte, self._extent.start_byte), Span(self._extent.end_byte, body.end_byte)
        return is_idle(before, self._file) and is_idle(after, self._file)

    def search(self) -> Enabling | Obstacle | None:
        """None if AMD is as well off as it can be."""
        obstacle = None
        for generation in GENERATIONS:
            test = ArchTest(self._chain, generation, self._file)
            splits = [split for split in test.splits() if self._is_a_loss(split)]
            if not splits:
                if self._may_take_an_older_branch(generation, obstacle):
                    continue
                break
            wanted = list(dict.fromkeys(split.nvidia for split in splits))
            stranded = [self._is_stranded(split.amd) for split in splits]
            if not any(stranded) and self._has_asm(wanted):
                return None  # Translated PTX is no better than the code that AMD has.
            trial = Trial(self._file, f"{ARCH}={generation}")
            if need := _first_obstacle(trial, wanted):
                obstacle = obstacle or Obstacle(need, any(stranded))
            elif any(wanted) or not obstacle:
                return self._enabling(test, trial, wanted, stranded)
        return obstacle

    def _is_a_loss(self, split: Split) -> bool:
        """Whether AMD misses anything by parting from NVIDIA."""
        if is_idle(split.nvidia, self._file) and not self._gives_up(split.amd):
            return False
        if self.function:
            return True
        # Outside functions, other definitions matter only if some code that is enabled needs them.
        return is_idle(split.amd, self._file) and (self._is_refused(split.amd) or self._holds_a_kernel())

    def _may_take_an_older_branch(self, generation: int, obstacle: Obstacle | None) -> bool:
        """An older GPU's branch matters only where AMD has nothing, and can take no current one."""
        has_nothing = is_idle(taken_on_amd(self._chain, self._file), self._file)
        return has_nothing and (obstacle is not None or generation > _OLDEST_CURRENT)

    def _gives_up(self, own: Branch | None) -> bool:
        return own is not None and is_idle(own, self._file) and bool(self._file.tokens(own))

    def _is_stranded(self, own: Branch | None) -> bool:
        is_alone = field(self.function, "body") is None or self.fills_a_function
        return self._gives_up(own) or (is_alone and is_idle(own, self._file))

    def _is_refused(self, own: Branch | None) -> bool:
        errors = (item for item in self._file.outline.directives if item.keyword == "error")
        return own is not None and any(item.branch is own for item in errors)

    def _holds_a_kernel(self) -> bool:
        return any(has_kernel(branch, self._file) for branch in self._chain.branches)

    def _has_asm(self, branches: Sequence[Branch | None]) -> bool:
        return "asm" in _words_in(branches, self._file)

    def _enabling(
        self, test: ArchTest, trial: Trial, wanted: list[Branch | None], stranded: list[bool]
    ) -> Enabling | None:
        """The chains whose definitions the wanted branches use are opened along with this one."""
        file = self._file
        edits = list(test.edits(_macro_for(self._chain, wanted, file)))
        for other in dict.fromkeys(branch.conditional for branch in trial.needed):
            if other is not self._chain:
                needed = [branch for branch in trial.needed if branch.conditional is other]
                edits += ArchTest(other, test.generation, file).edits(_macro_for(other, needed, file))
        if not edits:
            return None
        fix = Fix.safe(*edits, title="Take NVIDIA's branch on AMD too")
        return Enabling(fix.unsafe_if(trial.doubt).unsafe_if(test.doubt), stranded)


def _first_obstacle(trial: Trial, branches: Sequence[Branch | None]) -> str | None:
    for branch in filter(None, branches):
        if obstacle := trial.obstacle(branch):
            return obstacle
    return None


def _words_in(branches: Sequence[Branch | None], file: CppFile) -> set[str]:
    return {token.text for branch in filter(None, branches) for token in file.tokens(branch)}


def _macro_for(chain: Conditional, wanted: Sequence[Branch | None], file: CppFile) -> str:
    """Clang's host pass parses device code too, so it has to see the definitions that such code uses."""
    around = file.trees.node_at(Span(chain.branches[0].directive.start_byte, chain.branches[-1].end_byte))
    if around and file.function_around(around):
        return DEVICE_PASS
    is_definition = None in wanted or not _words_in(wanted, file).isdisjoint(("__global__", "__device__"))
    return "__HIP__" if is_definition else DEVICE_PASS
