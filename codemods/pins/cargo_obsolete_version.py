from collections.abc import Iterator

from portfix.api import CargoFile, Codemod, Example, Finding, Fix, Language

from ..analyses.cargo.crates import Crate, Dependency, crate_of
from ..analyses.cargo.manifest_changes import ManifestChanges
from ..analyses.cargo.versions import release_of


class CargoObsoleteVersion(Codemod):
    """A version feature is asked of a crate that now detects the version itself.

    From 6.4.43482 on, `cubecl-hip-sys` asks `hipconfig`. Its `rocm__*` features are gone, so Cargo rejects them,
    and its build script panics if a `hip_*` feature is set by hand.

    The fix drops the feature. A feature of your own that forwarded to it stays, so that its users still build.
    """

    name = "cargo-obsolete-version"
    group = "pins"
    languages = (Language.CARGO,)
    triggers = (b"rocm", b"hip_")
    diagnostics = ("HIP_XXX features should not be set manually",)
    commit = """Drop ROCm version features that no longer exist

    The crate detects the version itself. A feature that forwarded to it stays, so its users still build.
    """
    examples = (
        Example(
            '[dependencies]\ncubecl-hip-sys = { version = "6.4.4348200", features = ["rocm__6_4_0"] }',
            '[dependencies]\ncubecl-hip-sys = { version = "6.4.4348200" }',
        ),
        Example.clean('[dependencies]\ncubecl-hip-sys = { version = "6.4.0", features = ["rocm__6_4_0"] }'),
    )

    def check_file(self, file: CargoFile) -> Iterator[Finding]:
        crate = crate_of(file)
        for mention in crate.mentions():
            entry, written = mention.dependency, mention.place.value
            if not entry or not _detects(entry, mention.feature):
                continue
            changes = ManifestChanges()
            if mention.inside:
                changes.define(crate, mention.inside, _activation(crate, entry, mention.inside, written), [written])
            else:
                changes.ask_for(entry, drop=[written])
            message = f"`{entry.crate.name}` now detects the ROCm version, and fails with `{mention.feature}`"
            yield self.finding(mention.place, message, fix=Fix.safe(*changes.edits, title="Drop the feature"))


def _detects(entry: Dependency, feature: str) -> bool:
    """Cargo falls back on an older release that has a `rocm__*` feature, if the requirement allows one."""
    owner = entry.crate
    if not release_of(feature):
        return owner.detects_version
    releases = [owner] if owner.file or owner.source else entry.candidates(owner.name)
    return all(item.detects_version and feature not in item.features for item in releases)


def _activation(crate: Crate, entry: Dependency, feature: str, written: str) -> list[str]:
    """`name/feature` also turns an optional dependency on, which has to go on happening."""
    if not entry.is_optional or "?" in written:
        return []
    is_explicit = any(f"dep:{entry.name}" in entries for entries in crate.features.values())
    has_feature = entry.name in crate.features or not is_explicit
    if feature == entry.name or not has_feature:
        return [f"dep:{entry.name}"]
    return [entry.name]
