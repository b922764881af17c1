"""Puts helper headers into the user's tree and includes them, or pastes them in where no header can be found."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from portfix.core.errors import PortfixError
from portfix.core.generated import is_untouched, pasted, stamped
from portfix.core.language import UNIT_SUFFIXES
from portfix.core.model import Edit, Helper
from portfix.core.paths import relative_name
from portfix.core.source import Source
from portfix.engine.changes import ChangeSet, FileChange
from portfix.engine.journal import Entry, Need
from portfix.engine.prefixing import clash
from portfix.languages.cpp.preprocessing.outline import MOST_SOURCES_SHARED, Include, Outline, outline_of
from portfix.languages.cpp.preprocessing.placement import add_include, is_nested
from portfix.languages.cpp.preprocessing.pruning import used_names
from portfix.languages.file_tree import Overlay, Tree
from portfix.project.index import Project
from portfix.project.relocation import is_compiled_elsewhere
from portfix.rules.helper_text import formatter_settings, is_divisible, kept_from_formatter, names_in, parts, whole
from portfix.toolkit.folder import Compat


def needed(helpers: Iterable[Helper], edits: Iterable[Edit]) -> list[Helper]:
    """Those of a fix's helpers that its new text in one file uses."""
    text = "".join(edit.text for edit in edits)
    return [helper for helper in helpers if helper.is_used_in(text)]


def _spare_folder(helper: Helper) -> str:
    """Used when a file of the user's has a helper's name."""
    return f"{helper.prefix.name}_helpers"


def _is_above_or_below(folder: Path, other: Path) -> bool:
    return folder.is_relative_to(other) or other.is_relative_to(folder)


def _is_blank_at(source: Source, offset: int) -> bool:
    return not source.text[slice(*source.line_at(offset))].strip()


def _place_to_paste(outline: Outline, helper: Helper) -> int:
    """Where its `#include` would go, but after the helpers that are there already."""
    first_use = helper.first_use(outline.code)
    at = add_include(outline, "", len(outline.code) if first_use is None else first_use).start_byte
    ends = [outline.source.next_line_start(block.end_byte) for block in outline.pasted_helpers.values()]
    return max([at, *(end for end in ends if first_use is None or end <= first_use)])


class HelperPlacer:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._all_files = Project(tree)
        self._project = self._all_files.cpp
        self._graph = self._project.graph

    def obstacle(self, path: Path, helper: Helper, edits: Iterable[Edit]) -> str | None:
        """Why a file cannot be given a helper."""
        if not (helper.template.name.startswith("portfix_") and helper.template.is_file()):
            return f"its helper {helper.template.name} is missing, or is not named portfix_*"
        if not helper.prefix.is_usual:
            key = (clash, helper, self._tree.root(path))
            if own := self._project.memo(key, lambda: clash(helper, self._project, path)):
                return f"{own}, and {helper.name} has that name too; choose another `helper-prefix`"
        if helper.is_pasted:
            return None
        return self._obstacle_to_including(path, helper) or self._lack_of_an_edited_copy(path, helper, edits)

    def _obstacle_to_including(self, path: Path, helper: Helper) -> str | None:
        for host in self._hosts(path):
            if not self._tree.may_edit(host):
                return f"its helper has to be included from {host.name}, which is not among the paths given"
        for link in self._tree.links(path):
            if self._is_taken(link.with_name(helper.name)):
                return f"it is also compiled as {link.parent.name}/{link.name}, where {helper.name} is your own file"
        if self._tree.settings(path).helper_dir and self._tree.links(path):
            return "it is also compiled through a link in another folder, from which `helper-dir` cannot be found"
        return None

    def _lack_of_an_edited_copy(self, path: Path, helper: Helper, edits: Iterable[Edit]) -> str | None:
        """A header that the user has edited is not written again, so it must already have what the edits use."""
        existing = self._existing(path, helper)
        if existing is None or is_untouched(existing):
            return None
        new_text = helper.prefix.usual(" ".join(edit.text for edit in edits))
        template = helper.prefix.own(whole(helper))
        for function, macro in re.findall(r"portfix::(\w+)|(PORTFIX_\w+)", new_text):
            name = helper.prefix.own(function or macro)
            if name.encode() in template and name.encode() not in existing.text:
                return f"{helper.name} was edited and lacks `{name}`; delete it, and it is written anew"
        return None

    def place(self, needs: Mapping[Path, Iterable[Helper]], changes: ChangeSet) -> None:
        groups: dict[tuple[Helper, Path], set[Path]] = defaultdict(set)
        for path, helpers in needs.items():
            for helper in sorted(helpers, key=lambda item: item.name):
                if helper.is_pasted:
                    self._paste(path, helper, changes)
                    continue
                for host in self._hosts(path):
                    changes.bonds.add(frozenset({path, host}))
                    if host != path:
                        changes.journal.needs[host, helper].fixes += changes.journal.needs[path, helper].fixes
                    self._choose_place(host, helper, groups, changes)
        for (helper, header), users in sorted(
            self._headers(groups).items(), key=lambda item: (item[0][0].name, item[0][1])
        ):
            self._supply(users, helper, header, changes)

    def _headers(self, groups: Mapping[tuple[Helper, Path], set[Path]]) -> dict[tuple[Helper, Path], set[Path]]:
        """The users of each copy. Those that may look further share the copy of others, where that lies in reach."""
        headers: dict[tuple[Helper, Path], set[Path]] = defaultdict(set)
        for (helper, place), users in sorted(groups.items(), key=lambda item: (-len(item[0][1].parts), item[0][1])):
            header = place if place.name == helper.name else self._new_location(helper, sorted(users))
            if all(map(self._may_share, users)) and place.name != helper.name:
                in_reach = (copy for other, copy in headers if other == helper and copy.is_relative_to(place))
                in_line = [copy for copy in in_reach if _is_above_or_below(copy.parent, header.parent)]
                header = min(in_line, key=lambda copy: (len(copy.parts), copy), default=header)
            headers[helper, header] |= users
        return headers

    def _may_share(self, user: Path) -> bool:
        """A header may be installed without the folders below it."""
        return user.suffix.lower() in UNIT_SUFFIXES and not self._tree.links(user)

    def _choose_place(
        self, user: Path, helper: Helper, groups: dict[tuple[Helper, Path], set[Path]], changes: ChangeSet
    ) -> None:
        holds_it = helper.name in outline_of(changes.state_of(user, self._tree).after).pasted_helpers
        if holds_it or is_compiled_elsewhere(user, self._all_files):
            self._paste_into_file(user, helper, changes.journal.needs[user, helper], changes)
            self._keep_copies_alike(user, helper, changes)
        else:
            existing = self._existing(user, helper)
            groups[helper, existing.path if existing else self._boundary(user)].add(user)

    def _paste_into_file(self, user: Path, helper: Helper, need: Need, changes: ChangeSet) -> None:
        """With its include guard, since several such files may end up in one unit."""
        header = user.with_name(helper.name)
        used = self._in_use(helper, header, changes)[1] if is_divisible(helper) else set()
        body = kept_from_formatter(parts(helper, header, None, used)[0][1], self._tree, user).decode()
        for required in helper.requires:
            self._paste_into_file(user, required, need, changes)
            body = body.replace(f'#include "{required.name}"\n', "")
        outline = outline_of(changes.state_of(user, self._tree).after)
        if earlier := outline.pasted_helpers.get(helper.name):
            edit = Edit.replace(earlier, pasted(helper.name, body))
        else:
            at = _place_to_paste(outline, helper)
            above = "\n" if at and not _is_blank_at(outline.source, at - 1) else ""
            below = "\n" if _is_blank_at(outline.source, at) else "\n\n"
            edit = Edit(at, at, above + pasted(helper.name, body) + below)
        self._edit(user, [edit], need, changes)

    def _keep_copies_alike(self, user: Path, helper: Helper, changes: ChangeSet) -> None:
        """They share one include guard, so whichever comes first in a unit has to hold what a file has come to use."""
        need = changes.journal.needs[user, helper]
        for path in self._graph.holding(f"// End of {helper.name}", user):
            holds_it = helper.name in outline_of(self._tree.read(path)).pasted_helpers
            if path != user and holds_it and self._tree.may_edit(path):
                self._paste_into_file(path, helper, need, changes)
        for path in self._graph.index(user).named(helper.name):
            if self._generated(path) and not Compat.is_part(path):
                self._write(helper, path, {user: need}, changes)

    def _supply(self, users: set[Path], helper: Helper, header: Path, changes: ChangeSet) -> None:
        self._write(helper, header, {user: changes.journal.needs[user, helper] for user in users}, changes)
        for user in users:
            self._include(user, header, helper, changes)
            for copy in self._copies(user, header):
                self._write(helper, copy, {user: changes.journal.needs[user, helper]}, changes)
        if self._graph.index(header).holding(f"// End of {helper.name}".encode()):
            self._keep_copies_alike(min(users), helper, changes)

    def _copies(self, user: Path, header: Path) -> set[Path]:
        """Where the `#include` of a header leads when its user is compiled through a link."""
        name = relative_name(header, user.parent)
        return {Path(os.path.normpath(link.parent / name)) for link in self._tree.links(user)} - {header}

    def _paste(self, path: Path, helper: Helper, changes: ChangeSet) -> None:
        kernels = Project(Overlay(self._tree, changes.sources)).kernels(path)
        edits = dict.fromkeys(edit for kernel in kernels for edit in kernel.helper_edits(helper))
        self._edit(path, list(edits), changes.journal.needs[path, helper], changes)

    def _edit(self, path: Path, edits: list[Edit], need: Need, changes: ChangeSet) -> None:
        changes.files[path] = changes.state_of(path, self._tree).edited(edits)[0]
        changes.journal.entries.append(Entry(path, [(edit, need) for edit in edits]))

    def _hosts(self, path: Path, seen: frozenset[Path] = frozenset()) -> set[Path]:
        """The files that take the `#include`. A fragment that is included inside a block cannot."""
        includes = self._graph.includers(path) if path not in seen else []
        nested = {include.outline.source.path for include in includes if is_nested(include)}
        hosts = {host for includer in nested for host in self._hosts(includer, seen | {path})}
        return hosts if nested and all(map(is_nested, includes)) else hosts | {path}

    def _boundary(self, path: Path) -> Path:
        """How far up a file's helper may lie, so that the file finds it wherever it is compiled or installed."""
        root = self._tree.root(path)
        if chosen := self._tree.settings(path).helper_dir:
            return chosen
        if self._tree.links(path):
            return path.parent
        public = (folder for folder in path.parents if folder.name == "include" and folder.is_relative_to(root))
        if path.suffix.lower() in UNIT_SUFFIXES:
            return next(public, root)
        reached = (folder for folder in self._reached(path) if folder.is_relative_to(root))
        return next(public, min(reached, key=lambda folder: len(folder.parts), default=path.parent))

    def _reached(self, header: Path) -> Iterator[Path]:
        """The folders that a header's own includes show to be installed with it."""
        for include, other in self._resolved_includes(header):
            steps = Path(include.name).parts
            if steps[0] == "..":
                yield Path(os.path.commonpath([header.parent, other]))
            elif len(steps) > 1:
                top = other.parents[len(steps) - 2]
                if header.is_relative_to(top):
                    yield top

    def _resolved_includes(self, path: Path) -> Iterator[tuple[Include, Path]]:
        outline = self._graph.outline(path)
        if outline is None:
            return
        for include in outline.includes:
            if included := self._graph.resolve(include):
                yield include, included

    def _existing(self, path: Path, helper: Helper) -> Source | None:
        for candidate in self._candidates(path, helper):
            if source := self._generated(candidate):
                return source
        return None

    def _candidates(self, path: Path, helper: Helper) -> Iterator[Path]:
        for include, included in self._resolved_includes(path):
            if os.path.basename(include.name) == helper.name:
                yield included
        boundary = self._boundary(path)
        if self._tree.settings(path).helper_dir is None:
            folders = [folder for folder in path.parents if folder.is_relative_to(boundary)]
        else:
            folders = [boundary]
        for folder in folders:
            yield folder / helper.name
            yield folder / _spare_folder(helper) / helper.name

    def _generated(self, path: Path) -> Source | None:
        try:
            source = self._tree.read(path) if self._tree.locate(str(path)) == path else None
        except PortfixError:
            return None
        return source if source and source.is_generated else None

    def _new_location(self, helper: Helper, users: list[Path]) -> Path:
        folder = self._tree.settings(users[0]).helper_dir or Path(os.path.commonpath([user.parent for user in users]))
        while any(self._is_taken(folder / item.name) for item in (helper, *helper.requires)):
            folder /= _spare_folder(helper)
        return folder / helper.name

    def _is_taken(self, path: Path) -> bool:
        return self._tree.locate(str(path)) is not None and self._generated(path) is None

    def _write(self, helper: Helper, header: Path, users: Mapping[Path, Need], changes: ChangeSet) -> None:
        for required in helper.requires:
            self._write(required, header.with_name(required.name), users, changes)
        compat = Compat.above(self._tree, header.parent)
        is_split = compat and self._tree.locate(str(compat.folder / "portfix" / f"{header.stem}_amd.h"))
        copies, used = self._in_use(helper, header, changes) if is_divisible(helper) else ([], set())
        for path, body in parts(helper, header, compat if is_split else None, used):
            self._write_part(path, body, users, changes)
        for copy in copies:
            self._write_part(copy, parts(helper, copy, None, used)[0][1], users, changes)

    def _in_use(self, helper: Helper, header: Path, changes: ChangeSet) -> tuple[list[Path], set[str]]:
        """The other copies, and what any of them has to hold. They share one include guard, so they stay alike."""
        signs = map(helper.prefix.own, ("PORTFIX_", "portfix::"))
        stored = {path for sign in signs for path in self._graph.holding(sign, header)}
        namesakes = [path for path in sorted(stored) if path.name == helper.name and not Compat.is_part(path)]
        copies = list(filter(None, map(self._generated, (*namesakes, header))))
        used = self._used_by(stored | changes.sources.keys(), helper, changes)
        for copy in copies:
            used |= names_in(helper, copy)
        return [copy.path for copy in copies if copy.path != header and b"_amd.h" not in copy.text], used

    def _used_by(self, paths: Iterable[Path], helper: Helper, changes: ChangeSet) -> set[str]:
        """The helpers' names that the user's own files among some use, after the changes."""
        used: set[str] = set()
        for path in paths:
            source = changes.state_of(path, self._tree).after
            if not source.is_generated:
                used |= _names_used_in(helper.prefix.usual(source.text))
        return used

    def _write_part(self, header: Path, body: bytes, users: Mapping[Path, Need], changes: ChangeSet) -> None:
        existing = self._generated(header)
        newline = (existing or self._tree.read(min(users))).newline_at(0)
        text = stamped(kept_from_formatter(body, self._tree, header))
        text = text.replace(b"\n", b"\r\n" if newline == b"\r\n" else b"\n")
        if existing is None or (is_untouched(existing) and existing.text != text):
            changes.files[header] = FileChange(existing, Source(header, text))
            changes.helpers.setdefault(header, set()).update(users)
            changes.journal.headers[header] += users.values()

    def _include(self, user: Path, header: Path, helper: Helper, changes: ChangeSet) -> None:
        outline = outline_of(changes.state_of(user, self._tree).after)
        found = helper.first_use(outline.code)
        first_use = len(outline.code) if found is None else found
        for include in outline.includes:
            is_in_time = include.start_byte < first_use and include.branch in (None, outline.guard)
            if is_in_time and os.path.basename(include.name) == helper.name:
                return
        edit = add_include(outline, f'"{relative_name(header, user.parent)}"', first_use)
        above = outline.source.text[: edit.start_byte].splitlines()[-1:]
        is_out_of_order = any(line.startswith(b"#include") and line > edit.text.encode() for line in above)
        if is_out_of_order and formatter_settings(self._tree, user):  # It sorts the includes of each block.
            edit = Edit(edit.start_byte, edit.end_byte, f"\n{edit.text}")
        self._edit(user, [edit], changes.journal.needs[user, helper], changes)


@lru_cache(maxsize=MOST_SOURCES_SHARED)
def _names_used_in(text: bytes) -> frozenset[str]:
    """Each copy of each helper asks about all changed files."""
    return frozenset(used_names(text))
