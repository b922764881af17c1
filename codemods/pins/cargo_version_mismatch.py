import re
from collections.abc import Iterator

from portfix.api import CargoFile, Codemod, Example, Finding, Fix, Language, RocmRange, Severity

from ..analyses.cargo.crates import Crate, Mention, crate_of
from ..analyses.cargo.manifest_changes import ManifestChanges
from ..analyses.cargo.unification import pins, resolve
from ..analyses.cargo.versions import release_of, shown


class CargoVersionMismatch(Codemod):
    """A Cargo feature chooses a ROCm that is not the one aimed at.

    The bindings check the installed HIP against the feature, and panic if its build differs. That goes for patch
    releases too: 6.3.0 and 6.3.1 have different builds. The rule needs `--rocm`, best with all three numbers.

    The fix names the release that is aimed at. It is safe if that is a single release, and every version of the
    crate that the manifest allows is known to have the feature.
    """

    name = "cargo-version-mismatch"
    group = "pins"
    languages = (Language.CARGO,)
    triggers = (b"rocm", b"dependencies")
    diagnostics = ("Incompatible HIP bindings found", "None of the found ROCm installations match version")
    commit = """Choose the Cargo feature of the ROCm in use

    Only the version that the bindings check for changes.
    """
    examples = (
        Example(
            '[features]\ndefault = ["sys/rocm__6_3_0"]\n\n[dependencies]\n'
            'sys = { package = "cubecl-hip-sys", version = "6.3.1001" }',
            '[features]\ndefault = ["sys/rocm__6_3_1"]\n\n[dependencies]\n'
            'sys = { package = "cubecl-hip-sys", version = "6.3.1001" }',
            settings={"rocm": "6.3.1"},
        ),
        Example(
            '[dependencies]\ncubecl-hip-sys = { version = "6.3.1001", features = ["rocm__6_3_0"] }',
            is_clean=True,
            settings={"rocm": "6.3"},
        ),
    )

    def check_file(self, file: CargoFile) -> Iterator[Finding]:
        target = self.settings.rocm
        if target == RocmRange():
            return
        crate = crate_of(file)
        aim = shown(target.exact) if target.exact else str(target)
        yield from self._in_manifest(crate, aim)
        yield from self._in_published_crates(crate, aim)

    def _in_manifest(self, crate: Crate, aim: str) -> Iterator[Finding]:
        mentions = [item for item in crate.mentions() if release_of(item.feature)]
        for mention in mentions:
            owner = mention.dependency.crate if mention.dependency else crate
            if self._is_aimed_at(mention.feature) or owner.ignores_versions or _is_on_offer(mention, mentions):
                continue
            message = f"`{mention.feature}` is chosen, but the target is ROCm {aim}"
            if wanted := self._replacement(mention, owner):
                fix = self._fix(mention, wanted, crate, owner)
                severity = Severity.WARNING if _has_same_bindings(owner, mention.feature, wanted) else Severity.ERROR
                yield self.finding(mention.place, message, fix=fix, severity=severity)
            else:
                advice = _advice(owner, self.settings.rocm, aim)
                yield self.finding(mention.place, message, advice=advice, severity=Severity.ERROR)

    def _in_published_crates(self, crate: Crate, aim: str) -> Iterator[Finding]:
        """The versions that a direct dependency from outside the project turns on by itself."""
        for pin in pins(resolve([crate], ["default"])):
            if not pin.cause or pin.cause.crate.file or self._is_aimed_at(pin.feature):
                continue
            outside = next(step for step in pin.chain if not step.crate.file)
            if outside.cause and outside.cause.crate is crate:
                advice = f"Use a release of `{outside.crate.name}` that allows it, or one that detects the version"
                yield self.finding(pin.place_in(crate), f"the target is ROCm {aim}, but {pin}", advice=advice)

    def _is_aimed_at(self, feature: str) -> bool:
        return (release_of(feature) or ()) in self.settings.rocm

    def _replacement(self, mention: Mention, owner: Crate) -> str | None:
        exact = self.settings.rocm.exact
        if not owner.manifest:
            digits = map(str, exact or ())
            return re.sub(r"(?<=[_-])\d+", lambda _: next(digits), mention.feature) if exact else None
        offered = {name for item in _releases(mention, owner) for name in item.features if self._is_aimed_at(name)}
        return offered.pop() if len(offered) == 1 else None

    def _fix(self, mention: Mention, wanted: str, crate: Crate, owner: Crate) -> Fix:
        changes, old = ManifestChanges(), mention.place.value
        if mention.inside:
            changes.define(crate, mention.inside, [old.removesuffix(mention.feature) + wanted], [old])
        elif mention.dependency:
            changes.ask_for(mention.dependency, [wanted], [old])
        fix = Fix.safe(*changes.edits, title=f"Choose `{wanted}`")
        if not self.settings.rocm.exact:
            return fix.unsafe_if("the target is a range, and this is the only release in it that the crate has")
        if any(wanted not in item.features for item in _releases(mention, owner) if not item.detects_version):
            return fix.unsafe_if(f"it takes a version of `{owner.name}` that has this feature")
        return fix


def _has_same_bindings(owner: Crate, feature: str, other: str) -> bool:
    entries = owner.features.get(feature)
    return bool(entries) and entries == owner.features.get(other)


def _releases(mention: Mention, owner: Crate) -> list[Crate]:
    is_published = not owner.file and not owner.source
    return mention.dependency.candidates(owner.name) if mention.dependency and is_published else [owner]


def _is_on_offer(mention: Mention, mentions: list[Mention]) -> bool:
    """Whether it stands in one of several features that a user picks from."""
    if mention.inside in (None, "default"):
        return False
    rivals = (item for item in mentions if item.inside != mention.inside)
    return bool(release_of(mention.inside or "")) or any(item.feature != mention.feature for item in rivals)


def _advice(owner: Crate, target: RocmRange, aim: str) -> str:
    if not target.exact and (not owner.manifest or any((release_of(name) or ()) in target for name in owner.features)):
        return "Choose the feature of your release. With all three numbers in `--rocm`, there is a fix"
    return f"This version of `{owner.name}` has no feature for ROCm {aim}. Use one that has, or that detects it"
