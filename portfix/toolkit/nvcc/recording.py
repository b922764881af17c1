"""Watches the stand-in's compiles and links, for the record and for a `portfix build` that is running."""

from __future__ import annotations

import json
import os
import re
import socket
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from . import precompiled, processes, record
from .clang import BUILT_IN_FOLDER_OPTIONS
from .machine import Toolkit
from .record import Product, Unit

PRODUCTS = "products"
"""In the folder of a running `portfix build`. It gets an entry for all that this build makes, or fails to make."""
FIXER = "fixer"
"""In the same folder, the socket at which `portfix build --fix` mends a source before it is compiled."""

_PROBE = re.compile(r"/(CMakeFiles/(CMakeTmp|CMakeScratch|[\d.]+(-\w+)?)/|meson-private/|conftest\.\w+$)")
_SYSTEM_FOLDERS = ("/usr/include", "/usr/lib", "/usr/lib64", "/dev")
_CONDITION = re.compile(rb"#[ \t]*(?:el)?if(?:n?def)?\b((?:\\\r?\n|.)*)")
_DEFINITION = re.compile(rb"#[ \t]*define[ \t]+(\w+)")
# Compilers define names that begin with an underscore, and some in lower case, such as `linux`.
_OWN_MACRO = re.compile(rb"\b(?![a-z]+\b)[A-Za-z]\w*")
_UNLISTED_MACROS = ("-include", "-imacros", "-Wp,", "-Xpreprocessor")
_LISTED_HEADER = re.compile(rb"(?:\.+|\.*[!x]) (.+)")


@dataclass
class Seen:
    """What a compiler has shown of one source."""

    files: set[str] = field(default_factory=set)
    gpus: set[str] = field(default_factory=set)
    system_folders: set[str] = field(default_factory=set)
    macros: set[str] = field(default_factory=set)
    """The names of those that the compiler was given."""
    is_complete: bool = True
    """Whether every macro comes from those files or options."""
    unit: Unit | None = None
    """The source before anything was seen of it. None for a build system's probe."""
    has_fixes: bool = False

    def note_options(self, front_end: list[str]) -> None:
        self.system_folders.update(precompiled.values_of(front_end, BUILT_IN_FOLDER_OPTIONS))
        self.macros.update(re.split(r"[=(]", macro)[0] for macro in precompiled.values_of(front_end, ["-D"]))


class Recorder:
    """For one output."""

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit
        self.units: list[Unit] = []
        self.other_inputs: list[str] = []

    @contextmanager
    def compiling(self, sources: list[str], options: list[str], capability: int = 0) -> Iterator[Seen]:
        """The caller fills in what it sees. A source that fails is noted too."""
        directory, headers = os.getcwd(), os.path.realpath(self._toolkit.headers)
        paths = [os.path.abspath(source) for source in sources]
        units = [Unit(path, directory, options, headers, capability, [], {}, [], bool(capability)) for path in paths]
        units = [unit for unit in units if not _PROBE.search(unit.source)]
        for unit in units:
            _wait_for_fixes(unit)
        seen = Seen(unit=units[0] if units else None)
        try:
            yield seen
        finally:
            self.units += [self._completed(unit, seen) for unit in units]

    def link(self, inputs: Iterable[str]) -> None:
        for path in map(os.path.realpath, inputs):
            known = record.find(path)
            if known and known.is_as_made:
                self.units += [unit for unit in known.units if unit not in self.units]
                self.other_inputs += known.other_inputs
            else:
                self.other_inputs.append(path)

    def _completed(self, unit: Unit, seen: Seen) -> Unit:
        forced = [name for name in unit.values("-include") if os.path.isfile(name)]
        read = set(_real_files([unit.source, *forced, *seen.files]))
        of_cuda = folders_of_cuda(self._toolkit)
        of_others = of_cuda + real_folders([*_SYSTEM_FOLDERS, *seen.system_folders])
        own = sorted(path for path in read if not f"{path}/".startswith(of_others))
        return unit._replace(
            gpus=sorted(seen.gpus),
            files={path: record.digest_of(path) for path in own},
            undefined=undefined_in(own, read, unit, seen) if seen.is_complete else [],
            uses_cuda=unit.uses_cuda or any(f"{path}/".startswith(of_cuda) for path in read),
            has_fixes=seen.has_fixes,
        )


@contextmanager
def making(output: str, toolkit: Toolkit) -> Iterator[Recorder]:
    recorder = Recorder(toolkit)
    path, stamp = os.path.realpath(output), []
    try:
        yield recorder
        stamp = record.stamp_of(path)
    finally:
        if (recorder.units or recorder.other_inputs) and not _PROBE.search(path):
            _keep(Product(path, stamp, recorder.units, sorted(set(recorder.other_inputs))))


def run_listing_headers(command: list[str], *watched: Seen) -> None:
    """Runs a host compiler. `-H` leaves the build's own dependency files alone, and every compiler has it."""
    done = processes.quietly([*command, "-H"])
    lines = done.stderr.splitlines(keepends=True)
    listed = [os.fsdecode(found[1]) for found in map(_LISTED_HEADER.match, lines) if found]
    headers = set(filter(os.path.isfile, listed))
    of_the_build = [word for word in command if not word.endswith("/portfix/struct_names.h")]
    for seen in watched:
        seen.files = headers
        seen.is_complete = not any(word.startswith(_UNLISTED_MACROS) for word in of_the_build)
    messages = lines if "-H" in command else _without_listing(lines)
    processes.report(done.returncode, b"".join(messages))


def _without_listing(lines: list[bytes]) -> list[bytes]:
    """GCC ends it with a heading, in the user's language, and the files that lack an include guard."""
    kept: list[bytes] = []
    is_below_heading = False
    for line in lines:
        listed = _LISTED_HEADER.match(line)
        if listed and os.path.isfile(listed[1]):
            is_below_heading = False
        elif not os.path.isfile(line.strip()):
            kept.append(line)
            is_below_heading = False
        elif not line.startswith(b" ") and not is_below_heading:
            del kept[-1:]
            is_below_heading = True
    return kept


def _keep(product: Product) -> None:
    """A cache that cannot be written does not fail the build. The next verdict then lacks this output."""
    if product.stamp and os.path.isfile(product.path):
        with suppress(OSError):
            record.save(product)
    running = processes.folder_of_the_build()
    if running:
        record.write(product, running / PRODUCTS / f"{uuid.uuid4().hex}.json")


def _wait_for_fixes(unit: Unit) -> None:
    running = processes.folder_of_the_build()
    if running and (running / FIXER).exists():
        with socket.socket(socket.AF_UNIX) as connection, suppress(ConnectionError):
            connection.connect(str(running / FIXER))
            connection.sendall(json.dumps(unit._asdict()).encode() + b"\n")
            connection.recv(1)


def _real_files(paths: Iterable[str]) -> Iterator[str]:
    """A unit reads hundreds of headers from a few folders, which are followed once each."""
    real_folder = cache(os.path.realpath)
    for path in paths:
        folder, name = os.path.split(path)
        yield os.path.realpath(path) if os.path.islink(path) else os.path.join(real_folder(folder), name)


def real_folders(paths: Iterable[str | Path]) -> tuple[str, ...]:
    return tuple(f"{os.path.realpath(path)}/" for path in paths)


def folders_of_cuda(toolkit: Toolkit) -> tuple[str, ...]:
    """The toolkit's own, and those of ROCm that it leads to."""
    return real_folders([toolkit.folder, *(toolkit.folder / "include").iterdir(), toolkit.headers])


def files_listed_in(listing: Path) -> list[str]:
    """By clang's `-header-include-file`."""
    return [re.sub(r"\\(.)", r"\1", line) for line in os.fsdecode(listing.read_bytes()).splitlines()]


def undefined_in(own: Iterable[str], read: Iterable[str], unit: Unit, seen: Seen) -> list[str]:
    """The macros that some files test, and that neither a file nor an option defines."""
    given = seen.macros.union(define.partition("=")[0].partition("(")[0] for define in unit.defines)
    conditions = [condition for path in own for condition in _CONDITION.findall(_content(path))]
    tested = set(_OWN_MACRO.findall(b" ".join(conditions)))
    for path in (*own, *read):
        if tested:
            tested.difference_update(_DEFINITION.findall(_content(path)))
    return sorted(set(map(os.fsdecode, tested)) - given)


def _content(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError:
        return b""
