"""Writes a compatibility folder, and keeps what the user has edited in it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.generated import is_untouched, stamped
from portfix.core.model import Edit
from portfix.core.source import Source
from portfix.engine.changes import ChangeSet, FileChange
from portfix.languages.file_tree import Tree
from portfix.toolkit import cuda, scripts
from portfix.toolkit.folder import ENTRY, Compat, Mode
from portfix.toolkit.headers import Usage, headers_for
from portfix.workflows.migrate.build import Build

_FORMAT_1_WRAPPER = "hipcc-wrapper"
_PASSING_SUFFIXES = (".pyc", ".portfix-tmp")
_TO_THE_DRIVER = f'exec "$(python3 -B "$(dirname "$0")/{scripts.DRIVER}")/bin/nvcc" "$@"\n'


class Folder:
    def __init__(self, tree: Tree, path: Path) -> None:
        self._tree = tree
        self.path = path
        self._compat = Compat(tree, path)
        self.hand_edited: set[Path] = set()
        self.keeps_its_scripts = False

    @property
    def exists(self) -> bool:
        return self._compat.has_file(ENTRY)

    @property
    def stored_mode(self) -> Mode | None:
        """Format 1 had no driver, and no choice."""
        has_driver = self._compat.has_file(f"{scripts.DRIVER}/nvcc.py")
        is_stored = self.exists and (has_driver or self._compat.has_dialect)
        return self._compat.mode if is_stored else None

    def edit_that_keeps_the_mode(self, wanted: Mode) -> Path | None:
        """A file that the user has edited, and that would have to be replaced for another way to compile."""
        if not self.exists or wanted is self._compat.mode:
            return None
        names = [ENTRY]
        if self.stored_mode is None:
            names += [_FORMAT_1_WRAPPER, scripts.FOR_MAKE, scripts.FOR_CMAKE]
        elif wanted is Mode.HIP:
            names += _only_of_the_dialect()
        return next((self.path / name for name in names if self._is_edited(name)), None)

    def headers_in_it(self) -> list[str]:
        return [header for header in cuda.listed_headers() if self._compat.has_header(header)]

    def remove_the_dialect(self, changes: ChangeSet, usage: Usage) -> None:
        for name in _only_of_the_dialect(usage):
            if self._compat.has_file(name) and not self._is_edited(name):
                changes.removed[self.path / name] = self._tree.read(self.path / name)

    def write_headers(self, changes: ChangeSet, usage: Usage, mode: Mode) -> None:
        """One that was edited is only ever added to."""
        for name, header in headers_for(usage, mode).items():
            if not self._is_edited(name):
                self._write(changes, name, header.text, b"//")
                continue
            self.hand_edited.add(self.path / name)
            edited = self._tree.read(self.path / name)
            addition = header.missing_from(edited.text.decode())
            if addition:
                end = len(edited.text)
                changes.files[edited.path], _ = FileChange.none_yet(edited).edited([Edit(end, end, addition)])

    def write_scripts(self, changes: ChangeSet, builds: Sequence[Build] | None) -> None:
        """Those that the builds and the headers need. With None, all."""
        texts = self._wanted_scripts(changes, builds)
        edited = [name for name in texts if self._is_edited(name)]
        self.hand_edited.update(self.path / name for name in edited)
        # The programs of one release work only together, so an edit to one keeps them all.
        self.keeps_its_scripts = self.exists and any(not name.startswith(".") for name in edited)
        if self.keeps_its_scripts and self.stored_mode is None:
            return
        if self.keeps_its_scripts:
            texts = {name: text for name, text in texts.items() if self._is_newly_needed(name)}
        else:
            self._remove_outdated_scripts(changes, texts)
        for name, text in texts.items():
            if name not in edited:
                self._write(changes, name, text, b"//" if name.endswith(".h") else b"#")

    def _wanted_scripts(self, changes: ChangeSet, builds: Sequence[Build] | None) -> dict[str, str]:
        texts = scripts.scripts()
        if builds is not None:
            texts = {name: text for name, text in texts.items() if self._needs(name, changes, builds)}
        if self._compat.has_file(_FORMAT_1_WRAPPER):
            texts[_FORMAT_1_WRAPPER] = _TO_THE_DRIVER
        return texts

    def _remove_outdated_scripts(self, changes: ChangeSet, wanted: Collection[str]) -> None:
        outdated = [name for name in self._names() if name.startswith(scripts.DRIVER) and name not in wanted]
        self._remove_unedited(changes, outdated)

    def _is_newly_needed(self, name: str) -> bool:
        return name in scripts.NEEDED_ONLY_WITH and not self._compat.has_file(name)

    def _needs(self, script: str, changes: ChangeSet, builds: Sequence[Build]) -> bool:
        user = scripts.NEEDED_ONLY_WITH.get(script)
        if user is None or any(build.script == user for build in builds):
            return True
        return self._compat.has_file(user) or self.path / user in changes.files

    def remove(self, changes: ChangeSet) -> None:
        """What the user has edited or added stays, and so does the part of a helper header that lies here."""
        names = [name for name in self._names() if not name.endswith("_amd.h")]
        self._remove_unedited(changes, names)
        self.hand_edited.update({self.path / name for name in names} - changes.removed.keys())

    def _remove_unedited(self, changes: ChangeSet, names: list[str]) -> None:
        for name in names:
            with suppress(PortfixError):  # A link, or a file that is no text, is not ours.
                if not self._is_edited(name):
                    changes.removed[self.path / name] = self._tree.read(self.path / name)

    def _names(self) -> list[str]:
        """Without Python's bytecode, and what a killed run has left for the next one to clear away."""
        files = [path for path in self.path.rglob("*") if path.is_file() and path.suffix not in _PASSING_SUFFIXES]
        return sorted(path.relative_to(self.path).as_posix() for path in files)

    def _is_edited(self, name: str) -> bool:
        path = self.path / name
        found = self._tree.locate(str(path))
        if found not in (None, path):
            raise PortfixError("cannot write: it is reached through a symbolic link", path)
        return found is not None and not is_untouched(self._tree.read(path))

    def _write(self, changes: ChangeSet, name: str, text: str, comment: bytes) -> None:
        path = self.path / name
        old = self._tree.read(path) if self._compat.has_file(name) else None
        new = stamped(text.encode(), comment)
        if old is None or old.text.replace(b"\r\n", b"\n") != new:
            changes.files[path] = FileChange(old, Source(path, new))


def _only_of_the_dialect(usage: Usage | None = None) -> list[str]:
    """The headers that a folder can have only while it compiles as CUDA."""
    everything = Usage(headers=set(usage.headers if usage else ()))
    everything.add_every_header()
    everything.headers.add("torch/extension.h")
    return sorted(headers_for(everything, Mode.CUDA).keys() - headers_for(everything, Mode.HIP).keys())
