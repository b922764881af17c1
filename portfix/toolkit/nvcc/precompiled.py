"""Precompiles what every unit reads first: HIP's headers and the toolkit's.

Units share them whatever they define and wherever they search, unless those headers could tell the difference.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from .cache import place_for
from .clang import ENTRY

MOST_KEPT = 64
"""Each takes about 15 MB. Those that were used longest ago are deleted."""

_MACRO_OPTIONS = ("-D", "-U")
_FOLDER_OPTIONS = ("-I", "-isystem", "-iquote")
_OF_THE_UNIT = (
    *("-main-file-name", "-dependency-file", "-MT", "-fcuda-include-gpubinary", "-dumpdir", "-ferror-limit"),
    *("-split-dwarf-file", "-split-dwarf-output", "-dwarf-debug-flags", "-record-command-line", "-stack-usage-file"),
    "-header-include-file",
)
_JOINED_OF_THE_UNIT = re.compile(
    r"-(cuid=|f\w+-compilation-dir=|object-file-name=|coverage-\w+-file=|fdiagnostics-|fcolor-|fmessage-length"
    r"|MP$|sys-header-deps$|w$|W(?!no-)|pedantic$|debug-info-kind=|dwarf-version=)"
)
_MAY_BE_PASTED = re.compile(r"(?!__CUDACC_)_|PORTFIX_")
"""A reserved name may be pasted together, and so not be among the headers' words. Those of nvcc's options never are."""
_ONLY_HIDES_MACROS = ("/hide_short_names.h", "/show_short_names.h")
_WORDS_ONLY = re.sub(rb"\W", b" ", bytes(range(256)))
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)
_FIRST_PART_OF_AN_INCLUDE = re.compile(rb'include(?:_next)?\s*\(?\s*[<"]([^/>"\n]+)')


class _Setting(NamedTuple):
    """A macro or a folder of the unit's, which may not matter to the headers."""

    option: str
    value: str


class _Precompiled:
    """One header in the cache, with what it was made from."""

    def __init__(self, command: list[str]) -> None:
        self._command = command
        is_relative = not all(map(os.path.isabs, values_of(command, _FOLDER_OPTIONS)))
        self.folder = place_for("precompiled", (command, os.getcwd() if is_relative else ""))
        self.header = self.folder / "headers.pch"

    @contextmanager
    def in_use(self) -> Iterator[bool]:
        """Says whether it could be made. Parallel jobs wait for the one that makes it, and none deletes it."""
        import fcntl  # Windows lacks it, and portfix imports this module there too.

        self.folder.mkdir(parents=True, exist_ok=True)
        with open(self.folder / "lock", "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            is_ready = self._is_current()
            if not is_ready:
                fcntl.flock(lock, fcntl.LOCK_UN)
                with open(self.folder / "making", "a") as making:
                    fcntl.flock(making, fcntl.LOCK_EX)
                    fcntl.flock(lock, fcntl.LOCK_SH)
                    is_ready = self._is_current() or self._make()
            os.utime(self.folder)
            yield is_ready

    def can_tell(self, settings: Collection[_Setting]) -> set[_Setting]:
        """Those that would change what the headers say."""
        words = (self.folder / "words").read_bytes()
        found = set()
        for setting in settings:
            if setting.option in _MACRO_OPTIONS:
                name = re.split(r"[=(]", setting.value)[0]
                matters = os.fsencode(f"\n{name}\n") in words
            else:
                matters = bool(self._sought_in(setting.value))
            if matters:
                found.add(setting)
        return found

    def _sought_in(self, folder: str) -> list[str]:
        """Its entries that an `#include` of the headers could mean."""
        sought = set(os.fsdecode((self.folder / "sought").read_bytes()).split("\n"))
        return sorted(sought.intersection(os.listdir(folder))) if os.path.isdir(folder) else []

    def _state_of(self, files: Iterable[str]) -> dict[str, object]:
        """What has to stay as it is for the header to stay right."""
        searched = values_of(self._command, _FOLDER_OPTIONS)
        return {
            "files": {path: [os.path.getsize(path), os.stat(path).st_mtime_ns] for path in files},
            "folders": {folder: self._sought_in(folder) for folder in searched},
        }

    def _is_current(self) -> bool:
        try:
            made_from = json.loads((self.folder / "state.json").read_text())
            return bool(made_from == self._state_of(made_from["files"]))
        except (OSError, ValueError):
            return False

    def _make(self) -> bool:
        draft, listing = self.folder / "draft.pch", self.folder / "read.d"
        outputs = ["-o", str(draft), "-dependency-file", str(listing), "-MT", "pch", "-sys-header-deps"]
        command = [*self._command, "-emit-pch", "-fpch-instantiate-templates", *outputs, "-x", "hip", os.devnull]
        if subprocess.run(command, capture_output=True).returncode:
            return False  # The unit is compiled without, and shows the error.
        read = [path for path in _files_in(listing) if path != os.devnull]
        texts = [Path(path).read_bytes() for path in read if not path.endswith(_ONLY_HIDES_MACROS)]
        code = _COMMENT.sub(b" ", b"\n".join(texts))
        words = set(code.translate(_WORDS_ONLY).split())
        _write(self.folder / "words", b"\n".join([b"", *words, b""]))
        _write(self.folder / "sought", b"\n".join(set(_FIRST_PART_OF_AN_INCLUDE.findall(code))))
        draft.replace(self.header)
        own = [str(self.folder / name) for name in (self.header.name, "words", "sought")]
        _write(self.folder / "state.json", json.dumps(self._state_of([self._command[0], *read, *own])).encode())
        _delete_the_oldest(self.folder.parent)
        return True


@contextmanager
def headers_for(front_end: list[str]) -> Iterator[list[str]]:
    """Gives clang's front end with precompiled headers, or as it is if they cannot be made or kept."""
    with ExitStack() as in_use:
        try:
            chosen = _with_headers(front_end, in_use)
        except OSError:
            chosen = front_end
        yield chosen


def files_read_for(command: list[str]) -> list[str]:
    """Those that went into the precompiled headers of a command from `headers_for`."""
    listings = [Path(header).with_name("read.d") for header in values_of(command, ["-include-pch"])]
    return [path for listing in listings if listing.is_file() for path in _files_in(listing)]


def _with_headers(front_end: list[str], in_use: ExitStack) -> list[str]:
    includes = values_of(front_end, ["-include"])
    entry = next((path for path in includes if path.endswith(str(ENTRY))), None)
    if entry is None:
        return front_end
    count = includes.index(entry) + 1
    first_includes = {_Setting("-include", path) for path in includes[:count]}
    later_includes = {_Setting("-include", path) for path in includes[count:]}
    shared = [word for word in without(front_end, _OF_THE_UNIT) if not _JOINED_OF_THE_UNIT.match(word)]
    ignored = _own_settings(front_end, toolkit=Path(entry).parents[2])
    # A setting may bring more headers, which may then tell another.
    while True:
        candidate = _Precompiled(_leaving_out(shared, ignored | later_includes))
        if not in_use.enter_context(candidate.in_use()):
            return front_end
        telling = candidate.can_tell(ignored)
        if not telling:
            return [*_leaving_out(front_end, first_includes), "-include-pch", str(candidate.header)]
        ignored -= telling


def _own_settings(front_end: list[str], toolkit: Path) -> set[_Setting]:
    """The unit's macros and folders, less those that the headers always depend on."""
    found = set()
    for option, value in zip(front_end, front_end[1:]):
        is_own_macro = option in _MACRO_OPTIONS and not _MAY_BE_PASTED.match(value)
        is_own_folder = option in _FOLDER_OPTIONS and not Path(value).is_relative_to(toolkit)
        if is_own_macro or (is_own_folder and not Path(value, "hip", "hip_runtime.h").exists()):
            found.add(_Setting(option, value))
    return found


def without(words: list[str], options: Collection[str]) -> list[str]:
    """Without these options and their values."""
    return _leaving_out(words, {_Setting(word, after) for word, after in zip(words, words[1:]) if word in options})


def _leaving_out(words: list[str], settings: Collection[_Setting]) -> list[str]:
    kept: list[str] = []
    for word in words:
        if kept and (kept[-1], word) in settings:
            kept.pop()
        else:
            kept.append(word)
    return kept


def values_of(words: list[str], options: Collection[str]) -> list[str]:
    return [value for option, value in zip(words, words[1:]) if option in options]


def _files_in(dependencies: Path) -> list[str]:
    text = os.fsdecode(dependencies.read_bytes()).replace("\\\n", " ").replace("$$", "$")
    return [re.sub(r"\\([ #])", r"\1", name) for name in re.findall(r"(?:\\ |\S)+", text)[1:]]


def _write(path: Path, content: bytes) -> None:
    """A parallel job may be reading it."""
    draft = path.with_suffix(".draft")
    draft.write_bytes(content)
    draft.replace(path)


def _delete_the_oldest(cache: Path) -> None:
    import fcntl

    with suppress(FileNotFoundError):  # Another job is at the same work.
        for folder in sorted(cache.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
            with open(folder / "lock", "a") as lock, suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)
