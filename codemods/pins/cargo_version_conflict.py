from collections.abc import Iterator
from fnmatch import fnmatchcase
from os.path import relpath
from pathlib import PurePath
from posixpath import normpath

from portfix.api import CargoFile, Codemod, Example, Finding, Fix, Language

from ..analyses.cargo.crates import Crate, crate_of
from ..analyses.cargo.manifest_changes import ManifestChanges
from ..analyses.cargo.unification import Enabled, conflicts, defaults_without_version, resolve

Conflicts = dict[object, tuple[Enabled, Enabled]]


class CargoVersionConflict(Codemod):
    """Cargo would turn on two ROCm version features of one crate.

    Cargo builds a crate once, with every feature that anything in the build asks for. Bindings to HIP take one
    version only, and their build script panics. The finding shows the chain that leads to each version, through
    path dependencies, the workspace, and the published `cubecl-hip` and `cubecl-hip-sys` as `Cargo.lock` has them.

    If one version is chosen and the other is only a dependency's default, the fix turns that dependency's
    defaults off and names those that have nothing to do with the version. If it is the default of a member of the
    workspace, which `cargo build` at the top turns on regardless, the fix leaves that member out of `default-members`.
    It is still built, as a dependency.
    """

    name = "cargo-version-conflict"
    group = "pins"
    languages = (Language.CARGO,)
    triggers = (b"package", b"workspace", b"dependencies", b"features")
    diagnostics = ("Multiple ROCm version features are enabled",)
    commit = """Turn on only one ROCm version feature

    The version that was chosen stays, as do all defaults that have nothing to do with the version.
    """
    examples = (
        Example(
            """
            [dependencies]
            cubecl-hip-sys = { version = "=6.3.1000", features = ["rocm__6_3_0"] }
            """,
            """
            [dependencies]
            cubecl-hip-sys = { version = "=6.3.1000", features = ["rocm__6_3_0"], default-features = false }
            """,
        ),
        Example(
            """
            [dependencies]
            cubecl-hip = "0.4.0"
            cubecl-hip-sys = { version = "6.3.1000", default-features = false, features = ["rocm__6_3_1"] }
            """
        ),
        Example.clean(
            """
            [features]
            default = ["rocm__6_3_1"]
            rocm__6_3_0 = ["cubecl-hip-sys/rocm__6_3_0"]
            rocm__6_3_1 = ["cubecl-hip-sys/rocm__6_3_1"]

            [dependencies]
            cubecl-hip-sys = { version = "6.3.1000", default-features = false }
            """
        ),
    )

    def check_file(self, file: CargoFile) -> Iterator[Finding]:
        crate = crate_of(file)
        if not crate.crates.concern_rocm:
            return
        members = _members(crate)
        for key, pair in (_among(resolve(members, ["default"])) | _conflicts_of(crate)).items():
            if _arises_elsewhere(key, pair, crate):
                continue
            chosen, other = sorted(pair, key=lambda item: (bool(_last_default(item)), len(item.chain)))
            message = f"two ROCm versions of `{chosen.crate.name}` are enabled together: {chosen}, and {other}"
            fix = _fix(chosen, other) or _members_fix(crate, members, other) or _members_fix(crate, members, chosen)
            yield self.finding(chosen.place_in(crate), message, fix=fix, advice="" if fix else _advice(other))


def _arises_elsewhere(key: object, pair: tuple[Enabled, Enabled], crate: Crate) -> bool:
    """A conflict is reported where it arises, and not again by all that depend on that crate."""
    steps = (*pair[0].chain, *pair[1].chain)
    others = {step.crate for step in steps if step.crate.file} - {crate}
    return any(key in _conflicts_of(other) for other in others)


def _among(on: dict[object, Enabled]) -> Conflicts:
    return {frozenset(item.key for item in pair): pair for pair in conflicts(on)}


def _conflicts_of(crate: Crate) -> Conflicts:
    """With its defaults, or with any one feature. Two features that are alternatives are the user's business."""

    def compute() -> Conflicts:
        optional = (item.name for item in crate.dependencies if item.is_optional)
        found: Conflicts = {}
        for name in (*crate.features, *optional, "default"):
            found |= _among(resolve([crate], [name], with_tests=True))
        return found

    return crate.crates.project.memo(("version conflicts", crate), compute)


def _members(top: Crate) -> list[Crate]:
    """Those that a plain `cargo build` builds together."""
    assert top.file
    table = top.file.table("workspace")
    patterns = table.get("default-members", [] if "package" in top.manifest else table.get("members"))

    def is_in(crate: Crate, globs: object) -> bool:
        name = _folder(crate, top)
        texts = [normpath(str(glob)) for glob in globs] if isinstance(globs, list) else ()
        return any(fnmatchcase(name, glob) and name.count("/") == glob.count("/") for glob in texts)

    return [crate for crate in top.crates.local if is_in(crate, patterns) and not is_in(crate, table.get("exclude"))]


def _folder(crate: Crate, top: Crate) -> str:
    assert crate.file and top.file
    return PurePath(relpath(crate.file.path.parent, top.file.path.parent)).as_posix()


def _members_fix(top: Crate, members: list[Crate], pin: Enabled) -> Fix | None:
    """Leaves out the members whose defaults bring a version, if the others build them without it."""
    kept = [crate for crate in members if pin.key not in resolve([crate], ["default"])]
    left_out, on = [crate for crate in members if crate not in kept], resolve(kept, ["default"])
    if not left_out or pin.key in on or any((crate.identity, "") not in on for crate in left_out):
        return None
    changes = ManifestChanges()
    changes.build_by_default(top, sorted(_folder(crate, top) for crate in kept))
    names = ", ".join(f"`{crate.name}`" for crate in left_out)
    return Fix.safe(*changes.edits, title=f"Leave {names} out of `default-members`")


def _last_default(pin: Enabled) -> Enabled | None:
    """The step nearest the version at which a dependency's defaults are taken unasked, if they bring the version."""
    for step in reversed(pin.chain):
        if step.dependency and step.dependency.user.file:
            is_unasked = step.feature == "default" and "default" not in step.dependency.own_features
            return step if is_unasked and pin.key not in resolve([step.crate], []) else None
    return None


def _fix(chosen: Enabled, other: Enabled) -> Fix | None:
    step, root = _last_default(other), other.chain[0].crate
    if not step or not step.dependency or _last_default(chosen):
        return None
    entry, kept = step.dependency, defaults_without_version(step.crate)
    if kept is None or chosen.key not in resolve([root], [other.chain[0].feature, chosen.chain[0].feature], True):
        return None
    changes, doubt = ManifestChanges(), None
    changes.turn_off_defaults(entry, kept)
    if entry.user is not root:
        changes.add_default(entry, "default")
        doubt = f"users of `{entry.user.name}` that have its defaults off will have to choose a version"
    elif chosen.key not in resolve([root], ["default"]):
        doubt = f"builds of `{root.name}` that do not choose `{chosen.feature}` lose `{other.feature}`"
    elif not any(step.crate is root for step in chosen.chain[-2:]):
        doubt = f"`{chosen.feature}`, which another dependency asks for, is taken to be the version that is wanted"
    return Fix.safe(*changes.edits, title=f"Turn off the defaults of `{entry.name}`").unsafe_if(doubt)


def _advice(other: Enabled) -> str:
    if step := _last_default(other):
        return f"Choose one: set `default-features = false` on `{step.crate.name}`, and name its other defaults"
    if other.cause and not other.cause.crate.file:
        return f"`{other.cause.crate.label}` insists on `{other.feature}`. Use that version, or a later release of it"
    return "Ask for the same version in both places, or move one into a `default` that the other turns off"
