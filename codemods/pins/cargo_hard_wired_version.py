from collections.abc import Iterator

from portfix.api import CargoFile, Codemod, Example, Finding, Fix, Language, Severity

from ..analyses.cargo.crates import Dependency, crate_of
from ..analyses.cargo.manifest_changes import ManifestChanges, forwarded
from ..analyses.cargo.unification import conflicts, defaults_without_version, pins, resolve
from ..analyses.cargo.versions import release_of


class CargoHardWiredVersion(Codemod):
    """A library turns on a ROCm version feature that its users cannot turn off.

    Cargo features only add. One that stands on a dependency is on whatever a user of the library asks for, even
    with `default-features = false`. A user on another ROCm gets two versions, and the build script panics.

    The fix moves the feature into `default`. To choose another version, a user then turns the library's defaults
    off and names that version. Crates in the project that had the defaults off keep the version that they had.
    The fix is unsafe if the library can be published and has other defaults, which unseen users may have off.
    Programs are not reported: they are the right place to choose.
    """

    name = "cargo-hard-wired-version"
    group = "pins"
    languages = (Language.CARGO,)
    triggers = (b"rocm",)
    severity = Severity.WARNING
    commit = """Make the ROCm version feature a default

    A build with the default features gets the version that it got before. Users can now turn it off and name another.
    """
    examples = (
        Example(
            """
            [dependencies]
            cubecl-hip-sys = { version = "6.3.0", default-features = false, features = ["rocm__6_3_0"] }
            """,
            """
            [dependencies]
            cubecl-hip-sys = { version = "6.3.0", default-features = false }

            [features]
            default = ["cubecl-hip-sys/rocm__6_3_0"]
            """,
        ),
        Example.clean(
            """
            [[bin]]
            name = "train"

            [dependencies]
            cubecl-hip-sys = { version = "6.3.0", default-features = false, features = ["rocm__6_3_0"] }
            """
        ),
    )

    def check_file(self, file: CargoFile) -> Iterator[Finding]:
        for mention in crate_of(file).mentions():
            entry, feature = mention.dependency, mention.feature
            if not entry or mention.inside or not release_of(feature) or entry.crate.ignores_versions:
                continue
            users = entry.heirs if entry.is_template else [entry]
            libraries = [item for item in users if item.is_normal and item.user.is_library]
            if not libraries:
                continue
            message = f"`{feature}` is hard-wired on `{entry.name}`, so a user cannot choose another ROCm"
            if advice := _advice_if_unfixable(entry, feature, libraries):
                yield self.finding(mention.place, message, advice=advice)
            else:
                yield self.finding(mention.place, message, fix=_fix(entry, feature, users, libraries))


def _advice_if_unfixable(entry: Dependency, feature: str, libraries: list[Dependency]) -> str | None:
    if any(_differs_by_platform(item, feature) for item in libraries):
        return f"`{entry.name}` has other features on another platform. Let a feature of this crate choose"
    versions = [name for name in entry.own_features if release_of(name)]
    if len(versions) > 1:
        return "Keep one version, and move it into `default`"
    return None


def _differs_by_platform(entry: Dependency, feature: str) -> bool:
    twins = (item for item in entry.user.dependencies if item.is_normal and item.name == entry.name)
    return any(release_of(name) and name != feature for item in twins for name in item.own_features)


def _fix(entry: Dependency, feature: str, users: list[Dependency], libraries: list[Dependency]) -> Fix:
    changes, doubt = ManifestChanges(), None
    changes.ask_for(entry, drop=[feature])
    for item in users:
        if item is not entry and any(conflicts(resolve([item.crate], [feature, *item.own_features]))):
            continue  # It inherits the version, and has chosen another.
        if item in libraries:
            _make_default(item, feature, changes)
            doubt = _doubt(item, feature) or doubt
        else:
            changes.ask_for(item, [feature])
    return Fix.safe(*changes.edits, title="Move it into `default`").unsafe_if(doubt)


def _make_default(entry: Dependency, feature: str, changes: ManifestChanges) -> None:
    library = entry.user
    changes.add_default(entry, feature)
    # The dependency's own default would be just as hard-wired.
    brings_version = any(pin.chain[0].feature for pin in pins(resolve([entry.crate], ["default"])))
    if entry.uses_defaults and brings_version:
        kept = defaults_without_version(entry.crate)
        if kept is not None:
            changes.turn_off_defaults(entry, kept)
    for user in library.users:
        if _would_lose_version(user, feature):
            changes.define(library, feature, [forwarded(entry, feature)])
            changes.ask_for(user, [feature])


def _doubt(entry: Dependency, feature: str) -> str | None:
    """Who may be left without a version once it is only a default."""
    library = entry.user
    other_defaults = set(library.features.get("default", ())) - {forwarded(entry, feature)}
    if other_defaults and library.can_be_published:
        return f"users of `{library.name}` elsewhere that have its defaults off will have to choose a version"
    for user in reversed(library.users):
        if user.uses_defaults or _would_lose_version(user, feature):
            continue
        if any(not above.uses_defaults for above in user.user.users):
            return f"users of `{user.user.name}` that have its defaults off may have to choose a version"
    return None


def _would_lose_version(user: Dependency, feature: str) -> bool:
    """Whether it has the library's defaults off, and no choice of its own."""
    if user.uses_defaults:
        return False
    on = resolve([user.user], ["default", user.name], with_tests=True)
    chosen = (pin for pin in pins(on) if pin.feature != feature or pin.cause is None or pin.cause.crate is user.user)
    return (user.crate.identity, "default") not in on and not any(chosen)
