"""The commands that a project's builds were seen to run: by a compilation database, or by `portfix build`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from portfix.core.errors import PortfixError
from portfix.platforms.target import Vendor
from portfix.toolkit.nvcc import record
from portfix.toolkit.nvcc.cache import CacheError
from portfix.workflows.verify import database, hip_record
from portfix.workflows.verify.database import Entry
from portfix.workspace.workspace import Workspace

_RECORD = "the record of `portfix build`"


class Listing(NamedTuple):
    name: str
    entries: list[Entry]
    """Only those whose sources are there."""
    time: float
    is_whole: bool = False
    """CMake and Meson list every source of a configuration. Others list what one run happened to compile."""
    is_of_toolkit: bool = False

    @property
    def is_for_amd(self) -> bool:
        return self.is_of_toolkit or any(entry.vendor is Vendor.AMD for entry in self.entries)


def of_project(workspace: Workspace, root: Path, skips_unreadable: bool = True) -> list[Listing]:
    """The newest first. A database that the user has named is the only one, and has to be readable."""
    if named := workspace.settings(root / "any").compile_commands:
        return [_of_database(named / database.NAME if named.is_dir() else named)]
    listings = []
    for path in database.find([root, *(folder for folder in workspace.given_folders if folder.is_relative_to(root))]):
        try:
            listings.append(_of_database(path))
        except PortfixError:
            if not skips_unreadable:  # A build may be writing it, which is not to stop a check.
                raise
    with suppress(CacheError):
        listings += _recorded(root)
    return sorted((listing for listing in listings if listing.entries), key=lambda listing: -listing.time)


def commands_for(vendor: Vendor, workspace: Workspace) -> dict[Path, Entry]:
    """For each source the command that was written for a vendor, or else one from a build for it, or else any."""
    roots = dict.fromkeys(map(workspace.root, workspace.paths))
    listings = [listing for root in roots for listing in of_project(workspace, root, skips_unreadable=False)]
    listings.sort(key=lambda listing: listing.is_for_amd != (vendor is Vendor.AMD))
    entries = sorted((entry for item in listings for entry in item.entries), key=lambda one: one.vendor is not vendor)
    return {entry.source: entry for entry in reversed(entries)}


def _of_database(path: Path) -> Listing:
    entries = [entry for entry in database.load(path) if entry.source.is_file()]
    is_whole = any((path.resolve().parent / name).exists() for name in ("CMakeCache.txt", "meson-private"))
    return Listing(path.name, entries, path.stat().st_mtime, is_whole)


def _recorded(root: Path) -> Iterator[Listing]:
    """The host's compiles belong to whichever build has compiled for a GPU."""
    products = [product for product in record.under(root) if product.stamp]
    units = [unit for product in products for unit in product.units if Path(unit.source).is_file()]
    if own := list(hip_record.under(root)):
        yield Listing(_RECORD, [entry for entry, _ in own], max(time for _, time in own))
    if any(unit.capability for unit in units):
        time = max(product.stamp[1] for product in products) / 1e9
        yield Listing(_RECORD, list(dict.fromkeys(map(_as_entry, units))), time, is_of_toolkit=True)


def _as_entry(unit: record.Unit) -> Entry:
    """The record has a compiler's spelling, of which nvcc shares that of the preprocessor's options."""
    arguments = [f"-D{define}" for define in unit.defines]
    arguments += [f"-I{folder}" for folder in unit.own_folders]
    arguments += [word for name in unit.values("-include") for word in ("-include", name)]
    arguments += [word.replace("gnu++", "c++") for word in unit.options if word.startswith("-std=")]
    if unit.capability:
        arguments += ["-x", "cu", f"-arch=sm_{unit.capability}", "--expt-relaxed-constexpr", "--extended-lambda"]
        arguments += ["-rdc=true"] if "-fgpu-rdc" in unit.options else []
    vendor = Vendor.NVIDIA if unit.capability else None
    return Entry(Path(unit.source).resolve(), Path(unit.directory), tuple(arguments), vendor)
