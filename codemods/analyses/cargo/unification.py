"""Which features a build turns on, and why. Build dependencies are left out: Cargo builds those apart."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, product

from portfix.api import Span, Spanned

from .crates import Crate, Dependency
from .versions import release_of


@dataclass(frozen=True, eq=False)
class Enabled:
    """A feature that is on, or with the feature "" a crate that is built."""

    crate: Crate
    feature: str
    cause: Enabled | None = None
    dependency: Dependency | None = None
    """The entry that asks for it, unless a feature does."""

    @property
    def key(self) -> tuple[object, str]:
        return self.crate.identity, self.feature

    @property
    def chain(self) -> list[Enabled]:
        return [*(self.cause.chain if self.cause else ()), self]

    @property
    def label(self) -> str:
        return f"{self.crate.label}/{self.feature}" if self.feature else self.crate.label

    def __str__(self) -> str:
        return " -> ".join(item.label for item in self.chain)

    def place_in(self, root: Crate) -> Spanned:
        """Where the chain leaves the manifest that it starts in."""
        assert root.file
        file = root.file
        step = next((item for item in self.chain if item.crate is not root), self)
        if step.dependency and step.dependency.user is root:
            keys = step.dependency.keys
            places = file.strings(*keys, "features")
        else:
            keys = ("features", step.cause.feature) if step.cause else ("workspace",)
            places = file.strings(*keys)
        if found := [place for place in places if place.value.rpartition("/")[2] == step.feature]:
            return found[0]
        nodes = (node.named_children[0] for path, node in file.places.items() if path[: len(keys)] == keys)
        return next(nodes, Span(0, 0))


def resolve(roots: Iterable[Crate], features: Iterable[str], with_tests: bool = False) -> dict[object, Enabled]:
    """Everything that is on, each with its shortest chain."""
    roots = list(roots)
    names = ("", *features)
    resolver = _Resolver(tested=roots if with_tests else [])
    return resolver.starting_from(Enabled(root, name) for root, name in product(roots, names))


class _Resolver:
    """Goes breadth first, so the first chain that reaches a feature is the shortest."""

    def __init__(self, tested: list[Crate]) -> None:
        self._tested = tested
        self._waiting: deque[Enabled] = deque()
        self._used: set[Dependency] = set()
        self._weak: dict[Dependency, list[Enabled]] = defaultdict(list)
        """What `name?/feature` asks of a dependency that nothing has turned on yet."""

    def starting_from(self, steps: Iterable[Enabled]) -> dict[object, Enabled]:
        on: dict[object, Enabled] = {}
        self._waiting.extend(steps)
        while self._waiting:
            step = self._waiting.popleft()
            if step.key not in on:
                on[step.key] = step
                self._follow(step)
        return on

    def _follow(self, step: Enabled) -> None:
        dependencies = self._dependencies_in_build(step.crate)
        for item in dependencies:
            is_required = not step.feature and not item.is_optional
            is_implied = item.name == step.feature and item.name not in step.crate.features
            if is_required or is_implied:
                self._use(item, step)
        for entry in step.crate.features.get(step.feature, ()):
            self._follow_entry(entry, step, dependencies)

    def _dependencies_in_build(self, crate: Crate) -> list[Dependency]:
        kinds = ("dependencies", "dev-dependencies") if crate in self._tested else ("dependencies",)
        own = (item for item in crate.dependencies if not item.is_template)
        return [item for item in own if item.keys[-2] in kinds and item.is_on_linux]

    def _follow_entry(self, entry: str, step: Enabled, dependencies: list[Dependency]) -> None:
        """An entry of a feature is `feature`, `dep:name`, `name/feature` or `name?/feature`."""
        name, slash, feature = entry.removeprefix("dep:").partition("/")
        if name == entry:
            self._waiting.append(Enabled(step.crate, entry, step))
            return
        for item in dependencies:
            if item.name != name.rstrip("?"):
                continue
            if not name.endswith("?"):
                self._use(item, step)
            if slash:
                queue = self._waiting if item in self._used else self._weak[item]
                queue.append(Enabled(item.crate, feature, step))

    def _use(self, item: Dependency, cause: Enabled) -> None:
        if item in self._used:
            return
        self._used.add(item)
        wanted = ["", *item.own_features]
        if item.template:
            wanted += item.template.own_features
        if item.uses_defaults:
            wanted.append("default")
        self._waiting.extend(Enabled(item.crate, name, cause, item) for name in wanted)
        self._waiting.extend(self._weak[item])


def pins(on: dict[object, Enabled]) -> list[Enabled]:
    return [item for item in on.values() if release_of(item.feature) and not item.crate.ignores_versions]


def conflicts(on: dict[object, Enabled]) -> Iterator[tuple[Enabled, Enabled]]:
    """Pairs of versions of one crate. A crate that only forwards them is not the one that minds."""
    found = pins(on)
    forwarding = {step.key for item in found for step in item.chain[:-1]}
    for first, second in combinations((item for item in found if item.key not in forwarding), 2):
        if (
            first.crate.identity == second.crate.identity
            and not _implies(first, second)
            and not _implies(second, first)
        ):
            yield first, second


def _implies(first: Enabled, second: Enabled) -> bool:
    """Some crates have version features that add up, each one taking in the one before."""
    return second.key in resolve([first.crate], [first.feature])


def defaults_without_version(crate: Crate) -> list[str] | None:
    """The features that give all of a crate's defaults but the version; None if a dependent cannot name them."""
    kept = _own_defaults_without_version(crate)
    remaining, defaults = resolve([crate], kept), resolve([crate], ["default"])
    leading = {step.key for item in pins(defaults) for step in item.chain if step.feature == "default"}
    for item in defaults.values():
        is_version = item.key in leading or any(release_of(step.feature) for step in item.chain)
        if item.key not in remaining and not is_version and item.chain[1:]:
            return None
    return kept


def _own_defaults_without_version(crate: Crate) -> list[str]:
    """Those that are features of the crate itself, and bring no version that it does not have anyway."""
    bare = resolve([crate], [])
    own = [name for name in crate.features.get("default", ()) if "/" not in name and ":" not in name]
    return [name for name in own if all(pin.key in bare for pin in pins(resolve([crate], [name])))]
