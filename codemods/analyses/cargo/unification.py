"""Which features a build turns on, and why. Build dependencies are left out: Cargo builds those apart."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from portfix.api import Span
from portfix.core.model import Spanned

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

    def __str__(self) -> str:
        return " -> ".join(item.crate.label + f"/{item.feature}" * bool(item.feature) for item in self.chain)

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
    roots, names = list(roots), ("", *features)
    on: dict[object, Enabled] = {}
    waiting = deque(Enabled(root, name) for root in roots for name in names)
    used: set[Dependency] = set()
    weak: dict[Dependency, list[Enabled]] = defaultdict(list)

    def use(item: Dependency, cause: Enabled) -> None:
        if item not in used:
            used.add(item)
            inherited = item.template.own_features if item.template else ()
            wanted = ("", *item.own_features, *inherited, *["default"] * item.uses_defaults)
            waiting.extend((*(Enabled(item.crate, name, cause, item) for name in wanted), *weak[item]))

    while waiting:
        step = waiting.popleft()
        if on.setdefault(step.key, step) is not step:
            continue
        crate = step.crate
        kinds = ("dependencies", "dev-dependencies") if with_tests and crate in roots else ("dependencies",)
        live = [item for item in crate.dependencies if item.keys[-2] in kinds and not item.is_template]
        live = [item for item in live if item.is_on_linux]
        for item in live:
            is_implied = item.name == step.feature and item.name not in crate.features
            if is_implied or not (step.feature or item.is_optional):
                use(item, step)
        for entry in crate.features.get(step.feature, ()):
            name, slash, feature = entry.removeprefix("dep:").partition("/")
            if name == entry:
                waiting.append(Enabled(crate, entry, step))
                continue
            for item in (item for item in live if item.name == name.rstrip("?")):
                if not name.endswith("?"):
                    use(item, step)
                if slash:
                    (waiting if item in used else weak[item]).append(Enabled(item.crate, feature, step))
    return on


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
    bare = resolve([crate], [])
    kept = [
        name
        for name in crate.features.get("default", ())
        if "/" not in name and ":" not in name and all(item.key in bare for item in pins(resolve([crate], [name])))
    ]
    remaining, defaults = resolve([crate], kept), resolve([crate], ["default"])
    leading = {step.key for item in pins(defaults) for step in item.chain if step.feature == "default"}
    for item in defaults.values():
        is_version = item.key in leading or any(release_of(step.feature) for step in item.chain)
        if item.key not in remaining and not is_version and item.chain[1:]:
            return None
    return kept
