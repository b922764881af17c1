"""Builds until no fix is left, and gathers all that can be said of the result."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.language import Language
from portfix.core.model import Severity
from portfix.core.source import Located
from portfix.engine.registry import Registry
from portfix.platforms.target import Target, parse_architecture
from portfix.ptx.untranslated import is_refused_when_reached
from portfix.toolkit.folder import Compat
from portfix.toolkit.hooks import Installed
from portfix.toolkit.nvcc import record
from portfix.toolkit.nvcc.record import Product, Unit
from portfix.toolkit.scripts import DRIVER
from portfix.workflows.building import command, faults, products
from portfix.workflows.building.command import Built
from portfix.workflows.building.examining import Examined, Examiner
from portfix.workflows.building.faults import Fault, Kind
from portfix.workflows.building.fixing import Fixer
from portfix.workflows.verify import hip_record
from portfix.workflows.verify.causes import Cause, Causes

_MOST_BUILDS = 20


@dataclass
class Verdict:
    built: Built
    units: list[Unit] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    others: list[Fault] = field(default_factory=list)
    """Of outputs that may be no part of this build."""
    examined: list[Examined] = field(default_factory=list)
    left: list[Located] = field(default_factory=list)
    wrong: list[Located] = field(default_factory=list)
    """Those of `left` that give wrong results."""
    causes: list[Cause] = field(default_factory=list)
    errors: list[PortfixError] = field(default_factory=list)
    is_own_hip: bool = False
    """The project's own build for AMD is only recorded. `check` and `apply` then go by that."""

    @property
    def pending(self) -> set[Path]:
        """The files that a safe fix would change."""
        trees = [tree for tree in self.examined if self.built.status or not tree.has_only_fixes_of_syntax]
        return {path for tree in trees for path in tree.planned.fixed.changes.files}

    @property
    def is_wrong(self) -> bool:
        return bool(self.faults or self.pending or self.wrong)

    @property
    def has_compiled_for_amd(self) -> bool:
        return any(unit.uses_cuda for unit in self.units)


class Builder:
    def __init__(self, words: Sequence[str], examiner_for: Callable[[list[str]], Examiner]) -> None:
        """`examiner_for` is given the GPUs to judge for, or none for all."""
        record.prune()
        self._words = words
        self._gpus = command.gpus_asked_for(words)
        self._examiner_for = examiner_for
        self._examiner = examiner_for([])
        self._copy = _copy_of(self._examiner.toolkit_serving(self._examiner.trees.start))
        self._vendored = self._copy.parent if self._copy else None
        self._start = self._examiner.examine_the_start()

    def build(self) -> Verdict:
        verdict = self._run(None)
        return verdict if verdict.built.interruption or verdict.is_own_hip else self._judged(verdict, [])

    def build_and_fix(self, on_changed: Callable[[set[Path]], None]) -> Verdict:
        fixer = Fixer(self._examiner)
        fixer.fix([self._start])
        for builds_left in reversed(range(_MOST_BUILDS)):
            verdict = self._run(fixer.before_compiling)
            meanwhile = fixer.take_written()
            on_changed(meanwhile)
            if verdict.built.interruption or verdict.is_own_hip:
                return verdict
            examined = self._examiner.examine(verdict.units, self._vendored)
            if not builds_left:
                break
            fixer.fix(examined)
            fixer.follow_hints(verdict.built.hints, examined)
            afterwards = fixer.take_written()
            on_changed(afterwards)
            if fixer.errors:
                return Verdict(verdict.built, errors=fixer.errors)
            is_outdated = any(fault.kind is Kind.OUTDATED for fault in (*verdict.faults, *verdict.others))
            if not afterwards and not (meanwhile and is_outdated):
                break
        return self._judged(verdict, examined)

    def _run(self, fixer: command.Fixer | None) -> Verdict:
        """Its verdict has what the record alone says."""
        before = products.scope_of(self._words)
        faults.expire(faults.faults_of(before.products, self._gpus))
        built = command.run(self._words, command.toolkit_from(self._copy, self._start.planned.recipe), fixer)
        if built.interruption:
            return Verdict(built)
        made = [product for product in built.products if product.stamp or built.status]
        products.forget_unlinked(before, made)
        scope = products.scope_of(self._words, made)
        products.remember(self._words, scope)
        if self._is_own_hip(built, [*made, *scope.own]):
            return Verdict(built, is_own_hip=True)
        others = faults.faults_of(scope.nearby, self._gpus)
        stale = {str(fault.path) for fault in others}
        current = [*made, *scope.own, *(product for product in scope.nearby if product.path not in stale)]
        units = products.units_of(current) + self._examiner.unwatched_units(current)
        found = [fault for fault in faults.faults_of(scope.own, self._gpus) if not self._is_meant(fault, made)]
        found += faults.among_the_inputs(others, made)
        found += faults.of_unrecorded_inputs(current, self._gpus)
        found += faults.untouched_nvidias(scope.folders, units, command.words_of(self._words))
        return Verdict(built, units, list(dict.fromkeys(found)), [fault for fault in others if fault not in found])

    def _is_own_hip(self, built: Built, own: list[Product]) -> bool:
        """Also where it has found everything up to date."""
        start = self._examiner.trees.start
        if any(unit.capability for unit in products.units_of(own)) or self._examiner.toolkit_serving(start):
            return False
        return bool(built.own_hip) or (not built.failures and any(hip_record.under(start)))

    def _is_meant(self, fault: Fault, made: list[Product]) -> bool:
        """A build may write a file anew after it has compiled it, as for each variant of a kernel."""
        is_fresh = any(product.path == str(fault.path) for product in made)
        return is_fresh and fault.kind is Kind.OUTDATED and self._examiner.trees.has_changed(Path(fault.cause))

    def _judged(self, verdict: Verdict, for_all_gpus: list[Examined]) -> Verdict:
        self._note_findings(verdict, for_all_gpus)
        gpus = sorted({gpu for unit in verdict.units for gpu in unit.gpus})
        if _has_one_wave_size(gpus) and (verdict.pending or verdict.wrong or not for_all_gpus):
            # A finding may hold only for GPUs that nothing was built for.
            self._note_findings(verdict, self._examiner_for(gpus).examine_as_built(verdict.units, self._vendored))
        elif not for_all_gpus:
            self._note_findings(verdict, self._examiner.examine_as_built(verdict.units, self._vendored))
        known = Causes(verdict.left, self._examiner.registry)
        for directory, log in verdict.built.failures if verdict.built.status else ():
            verdict.causes += known.in_log(log, directory, is_amd=True)
        return verdict

    def _note_findings(self, verdict: Verdict, examined: list[Examined]) -> None:
        verdict.examined = examined
        verdict.left = list(dict.fromkeys(item for tree in examined for item in tree.left))
        if not verdict.built.status:  # No kernel has reached such code, or it would not have been built.
            overlaid = {path for tree in examined for path in tree.overlaid}
            verdict.left = [item for item in verdict.left if not _is_dormant(item, overlaid)]
        verdict.wrong = _wrong_results(verdict.left, self._examiner.registry)
        verdict.errors = [error for tree in examined for error in tree.errors]


def _copy_of(toolkit: Compat | None) -> Path | None:
    if toolkit is None or isinstance(toolkit, Installed):
        return None
    if not (toolkit.folder / DRIVER).is_dir():
        raise PortfixError("it has no stand-in for nvcc; run `portfix migrate` first", toolkit.folder)
    return toolkit.folder


def _is_dormant(item: Located, overlaid: set[Path]) -> bool:
    return item.source.path in overlaid and is_refused_when_reached(item.finding)


def _wrong_results(left: Iterable[Located], registry: Registry) -> list[Located]:
    """The errors in C++ that no compiler reports, so that a build which passes says nothing about them."""
    unseen = {rule.name for rule in registry.rules if Language.CPP in rule.languages and not rule.diagnostics}
    return [item for item in left if item.finding.severity is Severity.ERROR and item.finding.rule in unseen]


def _has_one_wave_size(gpus: list[str]) -> bool:
    try:
        return len(Target(architectures=frozenset(map(parse_architecture, gpus))).wave_sizes) == 1
    except PortfixError:  # A generic target, such as gfx9-generic.
        return False
