"""`portfix doctor`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from portfix import __version__
from portfix.cli.console import FAILED, print_errors
from portfix.cli.options import Common, load_registry
from portfix.config.settings import Settings
from portfix.core.errors import PortfixError
from portfix.engine.registry import Registry
from portfix.platforms.rocm import Installation, find_rocm
from portfix.platforms.target import RocmRange
from portfix.report.terminal import printable, shown_path
from portfix.toolkit import compiler_faults
from portfix.workflows.verify import compilers

Rows = Iterator[tuple[str, str]]


def doctor(common: Common) -> None:
    """Show the ROCm and the compilers that are installed, their known faults, and the settings in force."""
    print(f"portfix {__version__}")
    try:
        installation, problem = find_rocm(), "not found; portfix needs none to check and fix"
    except PortfixError as error:
        installation, problem = None, str(error)
    _print_section("ROCm", _rocm_rows(installation) if installation else iter([("folder", problem)]))
    _print_section("Compilers", _compiler_rows(installation))
    _print_section("Known faults of the HIP compiler", _fault_rows())
    registry = load_registry(common.plugin)
    print_errors(registry.errors)
    place = Path(os.path.realpath((common.paths or ["."])[0]))
    try:
        if not place.exists():
            raise PortfixError("cannot read: no such file or directory", place)
        settings = common.settings_finder(registry).for_folder(place if place.is_dir() else place.parent)
    except PortfixError as error:
        print_errors([error])
        sys.exit(FAILED)
    _print_section("Settings", _settings_rows(settings, registry, installation))


def _print_section(title: str, rows: Rows) -> None:
    print(f"\n{title}")
    for label, value in rows:
        print(printable(f"  {label:<18} {value}"))


def _rocm_rows(installation: Installation) -> Rows:
    release, build = installation.release, installation.hip_build
    yield "folder", f"{installation.root} (from {installation.found_by})"
    yield (
        "release",
        f"{release.text} (from {release.origin})" if release else f"{installation.series}.x (going by HIP's version)",
    )
    yield "HIP build", f"{build.text} (from {build.origin})" if build else "unknown"


def _compiler_rows(installation: Installation | None) -> Rows:
    found = compilers.installed(installation)
    for name, path in found.items():
        compiler = compilers.identify([path])
        yield name, f"{path}: {compiler.version if compiler else 'does not run'}"
    if not found:
        yield "none", "no hipcc, amdclang++ or nvcc is on PATH"


def _fault_rows() -> Rows:
    compiler = compiler_faults.chosen_compiler()
    present, untried = compiler_faults.verdict_on(compiler)
    yield "compiler", " ".join(compiler)
    for fault in present:
        yield "has", f"{fault.name}: {fault.effect}; {fault.remedy or 'portfix cannot avoid it'}"
    if untried:
        yield "could not try", ", ".join(fault.name for fault in untried)
    elif not present:
        yield "has", "none of them"


def _settings_rows(settings: Settings, registry: Registry, installation: Installation | None) -> Rows:
    is_covered = installation is None or settings.rocm & RocmRange.parse(installation.series)
    selected = registry.selected(settings)
    yield "file", shown_path(settings.origin) if settings.origin else "none"
    yield "rocm", str(settings.rocm) + ("" if is_covered else " (which leaves out the installed one)")
    yield "arch", ", ".join(sorted(settings.arch)) or "all"
    yield "rules", f"{len(selected)} of {len(registry.rules)}"
    yield "rules off", ", ".join(rule.name for rule in registry.rules if rule not in selected) or "none"
    yield "plug-ins", ", ".join(sorted(set(registry.plugins.values()))) or "none"
    yield "unsafe-fixes", str(settings.unsafe_fixes).lower()
    for option in registry.schema.options:
        yield option.key, settings.options.get(option.key, option.choices[0])
    yield "helper-prefix", settings.helper_prefix.name
    for key in ("helper_dir", "include_paths", "defines", "undefines", "device_macros"):
        if value := getattr(settings, key):
            yield key.replace("_", "-"), ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)
