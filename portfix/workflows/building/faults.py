"""What is wrong with a build's outputs, whatever its sources say: they are NVIDIA's, another GPU's, or too old."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from portfix.config.settings import DEFAULT_EXCLUDES
from portfix.toolkit import binaries
from portfix.toolkit.nvcc import record
from portfix.toolkit.nvcc.record import Product, Unit
from portfix.workflows.building.trees import build_folder_above, is_build_folder

_LONG_AGO = 1
"""In seconds. Ninja takes 0 for a file that is missing."""
_LIBRARY_SUFFIXES = (".a", ".so")
_BINARY_SUFFIXES = (*_LIBRARY_SUFFIXES, "", ".o", ".obj", ".out", ".bin", ".exe", ".x")


class Kind(Enum):
    NVIDIAS = "NVIDIA's"
    OTHER_GPU = "for another GPU"
    OUTDATED = "outdated"


class Fault(NamedTuple):
    path: Path
    kind: Kind
    cause: str = ""
    """The GPUs that it has code for, or the file that has changed."""


def faults_of(products: Iterable[Product], gpus: Sequence[str]) -> list[Fault]:
    """`gpus` are those that were asked for."""
    digest_of = cache(record.digest_of)
    faults = []
    for product in products:
        path = Path(product.path)
        if not product.stamp or not path.is_file():
            continue
        files = [item for unit in product.units for item in unit.files.items()]
        changed = [file for file, digest in files if digest_of(file) not in (digest, "") and _is_newer(file, product)]
        if not product.is_as_made and binaries.is_nvidias(path):
            faults.append(Fault(path, Kind.NVIDIAS))
        elif others := _other_gpus(product, gpus):
            faults.append(Fault(path, Kind.OTHER_GPU, ", ".join(sorted(others))))
        elif changed:
            faults.append(Fault(path, Kind.OUTDATED, changed[0]))
    return faults


def expire(faults: Iterable[Fault]) -> None:
    """Dates our own outputs back, so that a build makes them again, although it knows nothing of headers or GPUs."""
    for fault in faults:
        product = record.find(fault.path)
        if product and fault.kind is not Kind.NVIDIAS:
            with suppress(OSError):
                os.utime(fault.path, (_LONG_AGO, _LONG_AGO))


def among_the_inputs(faults: Iterable[Fault], linked: Iterable[Product]) -> list[Fault]:
    """An output that has been dated back is an unrecorded input of a link."""
    inputs = {path for product in linked for path in product.other_inputs}
    return [fault for fault in faults if str(fault.path) in inputs]


def of_unrecorded_inputs(products: Iterable[Product], gpus: Sequence[str]) -> list[Fault]:
    """What a link was given, and the stand-in is not known to have made."""
    faults = []
    for path in sorted({Path(path) for product in products for path in product.other_inputs}):
        present = binaries.gpus_in(path) if gpus and path.suffix == ".o" else set()
        if binaries.is_nvidias(path):
            faults.append(Fault(path, Kind.NVIDIAS))
        elif present and not _names_of(gpus) <= present:
            faults.append(Fault(path, Kind.OTHER_GPU, ", ".join(sorted(present))))
    return faults


def untouched_nvidias(folders: Iterable[Path], units: Iterable[Unit], words: Iterable[str]) -> list[Fault]:
    """What nvcc has left where the command builds, and what the command has therefore found up to date.

    A copy of what was built for AMD too does not count, nor does a library whose sources are not here.
    """
    compiled = {_stem(unit.source) for unit in units if unit.uses_cuda}
    files = [path for folder in folders for path in _files_in(folder)]
    lacking = {_stem(path.name) for path in files if path.suffix == ".cu"} - compiled
    if not compiled:
        files += map(Path.absolute, map(Path, filter(os.path.isfile, words)))
    elif not lacking:
        return []
    candidates = sorted({path for path in files if path.suffix in _BINARY_SUFFIXES})
    nvidias = filter(binaries.is_nvidias, candidates)
    return [Fault(path, Kind.NVIDIAS) for path in nvidias if _is_of_the_build(path, lacking, bool(compiled))]


def _is_of_the_build(path: Path, lacking: set[str], has_others_for_amd: bool) -> bool:
    may_be_foreign = path.suffix in _LIBRARY_SUFFIXES and not build_folder_above(path)
    if has_others_for_amd or may_be_foreign:
        return bool(lacking & binaries.stems_of_nvcc(path))
    return True


def _names_of(gpus: Sequence[str]) -> set[str]:
    """Without features, as in gfx90a:xnack-."""
    return {gpu.partition(":")[0] for gpu in gpus}


def _stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0]


def _files_in(top: Path) -> Iterator[Path]:
    """Without the build folders further down, which belong to other builds."""
    for place, folders, names in os.walk(top):
        kept = [name for name in folders if name not in DEFAULT_EXCLUDES and not name.startswith(".")]
        folders[:] = [name for name in kept if not is_build_folder(Path(place, name))]
        yield from (Path(place, name) for name in names)


def _is_newer(file: str, product: Product) -> bool:
    """What was stripped since, or came from a compiler cache, may have other content than the record says."""
    return product.is_as_made or os.path.getmtime(file) > os.path.getmtime(product.path)


def _other_gpus(product: Product, asked: Sequence[str]) -> set[str]:
    """Those of a unit that lacks one that was asked for."""
    wanted = _names_of(asked)
    present = [set(unit.gpus) for unit in product.units if unit.gpus]
    if wanted and present and not product.is_as_made:
        present = list(filter(None, [binaries.gpus_in(Path(product.path))])) or present
    return next((gpus for gpus in present if not wanted <= gpus), set())
